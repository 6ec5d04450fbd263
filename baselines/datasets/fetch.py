"""Finding, downloading and verifying data files."""

import hashlib
import os
import time
import urllib.request
from collections.abc import Iterable
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from ssl import SSLCertVerificationError
from urllib.error import HTTPError

from platformdirs import user_cache_path

from ..basics.errors import InputError, MissingDataError
from ..basics.notes import note
from ..basics.writing import replacing

TIMEOUT_SECONDS = 20
RETRY_SECONDS = (1.0, 4.0)
_CERTIFICATE_HELP = (
    "On macOS, run 'Install Certificates.command' in Python's folder under Applications; "
    "elsewhere, set SSL_CERT_FILE to a file of CA certificates"
)
_LARGEST_DOWNLOAD = 50_000_000
_SAMPLE_FOLDER = Path(__file__).parent / "sample"


@dataclass(frozen=True)
class RemoteFile:
    """A downloadable file: its path in the data folder, its checksum, and the URLs to try."""

    path: str
    sha256: str
    urls: tuple[str, ...]


def on_github(path: str, sha256: str, *places: str) -> RemoteFile:
    """Describe a file on GitHub. Each of `places` is a folder, as "owner/repository/commit/..."."""
    name = path.rpartition("/")[2]
    urls = (f"https://raw.githubusercontent.com/{place}/{name}" for place in places)
    return RemoteFile(path, sha256, tuple(urls))


def checksum(content: bytes) -> str:
    """Return the SHA-256 with CRLF read as LF, since such copies are the same data."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


@dataclass(frozen=True)
class DataFolder:
    """Where data files come from: a data folder, or the bundled sample."""

    folder: str | os.PathLike[str] | None = None
    sample: bool = False
    download: bool = True

    def path_of(self, file: RemoteFile) -> Path:
        """Return the place where a file belongs, whether or not it is there yet."""
        if self.sample:
            return _SAMPLE_FOLDER / file.path
        folder = self.folder or os.environ.get("OFFLANG_DATA") or user_cache_path("offlang")
        return Path(folder).expanduser() / file.path

    def get(self, file: RemoteFile) -> Path:
        """Return the path of a verified copy, downloading it if need be."""
        path = self.path_of(file)
        if self.sample:
            return path
        if not path.exists():
            self._download(file, path)
        if checksum(path.read_bytes()) != file.sha256:
            raise InputError(
                f"{path} is not the expected file: its checksum differs. Delete it to download "
                f"it again, or replace it with {file.urls[0]}"
            )
        return path

    def checksums(self, files: Iterable[RemoteFile]) -> dict[str, str]:
        """Return the checksums of files that `get` has already verified."""
        return {
            file.path: checksum(self.path_of(file).read_bytes()) if self.sample else file.sha256
            for file in files
        }

    def _download(self, file: RemoteFile, path: Path) -> None:
        """Save the file from the first address that gives it whole, or say how to get it."""
        if os.environ.get("OFFLANG_OFFLINE", "0") not in ("", "0"):
            raise _missing(file, path, ["OFFLANG_OFFLINE forbids downloads"])
        if not self.download:
            raise _missing(file, path, ["downloads are off"])
        failures = []
        for url in file.urls:
            note(f"downloading {file.path}")
            try:
                content = _fetch(url)
                if checksum(content) == file.sha256:
                    with replacing(path) as scratch:
                        scratch.write(content)
                    return
                failures.append("the download was cut short or altered")
            except (OSError, HTTPException) as error:
                is_untrusted = isinstance(getattr(error, "reason", None), SSLCertVerificationError)
                failures.append(f"{error}. {_CERTIFICATE_HELP}" if is_untrusted else str(error))
        raise _missing(file, path, failures)


def _missing(file: RemoteFile, path: Path, reasons: list[str]) -> MissingDataError:
    """Return an error that says why a file was not downloaded, and how to get it by hand."""
    return MissingDataError(
        f"{file.path} is missing and was not downloaded ({'; '.join(dict.fromkeys(reasons))}).\n"
        f"  Get it from {' or '.join(file.urls)}\n  and save it as {path}"
    )


def _fetch(url: str, attempt: int = 0) -> bytes:
    """Download a file. Ask again, after a pause, if the server is busy, stalls or breaks off."""
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            content: bytes = response.read(_LARGEST_DOWNLOAD)
            if response.length and len(content) < _LARGEST_DOWNLOAD:
                raise IncompleteRead(content, response.length)
            return content
    except (HTTPError, IncompleteRead, ConnectionResetError, TimeoutError) as error:
        may_pass = True
        if isinstance(error, HTTPError):
            # The error is a response too, and holds the connection.
            error.close()
            may_pass = error.code == HTTPStatus.TOO_MANY_REQUESTS or error.code >= 500
        if not may_pass or attempt == len(RETRY_SECONDS):
            raise
    time.sleep(RETRY_SECONDS[attempt])
    return _fetch(url, attempt + 1)
