"""Downloads, against a server of the test's own on loopback."""

import ssl
import threading
import urllib.error
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from baselines import InputError
from baselines.basics.errors import MissingDataError
from baselines.benchmark.planning import plan_experiment
from baselines.datasets import fetch
from baselines.datasets.fetch import DataFolder, RemoteFile, checksum
from baselines.datasets.loader import Loader

CONTENT = b"id,text\n1,hello\n"


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path == "/silent":
            self.server.finished.wait()
            return
        if self.path[1:].isdigit() and len(self.server.asked) < 3:
            self.send_error(int(self.path[1:]))
            return
        self.path = "/good" if self.path[1:].isdigit() else self.path
        bodies = {
            "/stalled": CONTENT[:5],
            "/good": CONTENT,
            "/short": CONTENT[:5],
            "/altered": CONTENT.upper(),
        }
        self.send_response(200 if self.path in bodies else 404)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(bodies.get(self.path, b""))
        if self.path == "/stalled":
            self.server.finished.wait()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("OFFLANG_OFFLINE")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(fetch, "TIMEOUT_SECONDS", 0.5)
    monkeypatch.setattr(fetch, "RETRY_SECONDS", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        mirror.asked, mirror.finished = [], threading.Event()
        threading.Thread(target=mirror.serve_forever, args=[0.01], daemon=True).start()
        yield mirror
        mirror.finished.set()
        mirror.shutdown()


def remote(server, *paths):
    urls = tuple(f"http://127.0.0.1:{server.server_port}/{path}" for path in paths)
    return RemoteFile("set/rows.csv", checksum(CONTENT), urls)


def test_a_file_is_downloaded_once(server, tmp_path):
    for _ in range(2):
        assert DataFolder(tmp_path).get(remote(server, "good")).read_bytes() == CONTENT
    assert server.asked == ["/good"]


@pytest.mark.parametrize("fault", ["absent", "short", "altered", "silent"])
def test_the_second_mirror_makes_up_for_the_first(server, tmp_path, fault):
    assert DataFolder(tmp_path).get(remote(server, fault, "good")).read_bytes() == CONTENT


@pytest.mark.parametrize("fault", ["absent", "short", "altered"])
def test_a_failure_leaves_nothing_and_says_what_to_put_where(server, tmp_path, fault):
    file = remote(server, fault)
    with pytest.raises(MissingDataError) as error:
        DataFolder(tmp_path).get(file)
    assert file.urls[0] in str(error.value)
    assert str(tmp_path / "set" / "rows.csv") in str(error.value)
    assert list(tmp_path.iterdir()) == []


def test_offline_asks_nobody(server, tmp_path, monkeypatch):
    with pytest.raises(MissingDataError):
        DataFolder(tmp_path, download=False).get(remote(server, "good"))
    monkeypatch.setenv("OFFLANG_OFFLINE", "1")
    with pytest.raises(MissingDataError, match="OFFLANG_OFFLINE"):
        DataFolder(tmp_path).get(remote(server, "good"))
    assert server.asked == []


def test_every_load_is_verified_with_crlf_read_as_lf(server, tmp_path):
    path = DataFolder(tmp_path).get(file := remote(server, "good"))
    path.write_bytes(CONTENT.replace(b"\n", b"\r\n"))
    assert DataFolder(tmp_path).get(file) == path
    assert sorted(tmp_path.rglob("*")) == [path.parent, path]
    path.write_bytes(CONTENT + b"2,more\n")
    with pytest.raises(InputError, match="checksum differs"):
        DataFolder(tmp_path).get(file)


def test_loading_hashes_each_file_once(real_data, monkeypatch):
    hashed = []
    monkeypatch.setattr(fetch, "checksum", lambda raw: hashed.append(raw) or checksum(raw))
    loader = Loader(DataFolder(real_data))
    _, plan = plan_experiment(loader.folder, loader.load("swsr"))
    assert list(plan.checksums.values()) == list(map(checksum, hashed))


@pytest.mark.parametrize("status", ["429", "503"])
def test_a_busy_server_is_asked_again(server, tmp_path, status):
    assert DataFolder(tmp_path).get(remote(server, status)).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("fault", "times"), [("short", 3), ("stalled", 3), ("absent", 1), ("altered", 1)]
)
def test_only_a_passing_fault_is_tried_again(server, tmp_path, fault, times):
    with pytest.raises(MissingDataError):
        DataFolder(tmp_path).get(remote(server, fault))
    assert len(server.asked) == times


def test_missing_certificates_get_their_remedy(server, tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise urllib.error.URLError(ssl.SSLCertVerificationError("unable to get local issuer"))

    monkeypatch.setattr("urllib.request.urlopen", refuse)
    with pytest.raises(MissingDataError, match="Install Certificates"):
        DataFolder(tmp_path).get(remote(server, "good"))
