"""What a dataset declares, and how a declaration is loaded."""

from collections.abc import Callable
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any

import pandas as pd

from ..._base.spelling import means_none
from ..._taxonomy import Taxonomy
from ...metrics._confusion import ClassRule
from .. import Citation, Data, Published, Rows
from .fetch import RemoteFile, Store, checksum


@dataclass(frozen=True)
class Dataset:
    """A known dataset.

    `read` takes the paths of `files`, in order, and returns a table of strings under "train"
    and, if there is an official test set, under "test". The columns are id, text, one per task
    and, optionally, group. `shaped_best` says that `best` was designed on its training rows.
    """

    name: str
    title: str
    language: str
    taxonomy: Taxonomy
    files: tuple[RemoteFile, ...]
    read: Callable[..., dict[str, pd.DataFrame]]
    citation: Citation | None = None
    classes: ClassRule = "gold"
    published: tuple[Published, ...] = ()
    shaped_best: bool = False

    def load(self, store: Store) -> Data:
        """Verify and read the files."""
        paths = {file.path: store.get(file) for file in self.files}
        parts = {part: self._rows(table) for part, table in self.read(*paths.values()).items()}
        return Data(
            self.name,
            f"{self.title} sample" if store.sample else self.title,
            self.language,
            self.taxonomy,
            parts["train"],
            parts.get("test"),
            self.classes,
            checksums={name: checksum(path.read_bytes()) for name, path in paths.items()},
            published=() if store.sample else self.published,
            citation=self.citation,
            shaped_best=self.shaped_best and not store.sample,
            is_sample=store.sample,
        )

    def _rows(self, table: pd.DataFrame) -> Rows:
        labels = [
            [None if means_none(cell) else cell for cell in table[task].fillna("")]
            for task in self.taxonomy.names
        ]
        groups = table["group"].to_numpy(dtype=object) if "group" in table else None
        return Rows(
            table["id"].tolist(), table["text"].tolist(), self.taxonomy.encode(labels), groups
        )


def read_strings(path: Path, **options: Any) -> pd.DataFrame:
    """Read a CSV-quoted file with every cell as written, even one that reads "null"."""
    content = StringIO(path.read_text(encoding="utf-8-sig"))
    return pd.DataFrame(pd.read_csv(content, dtype=str, keep_default_na=False, **options))
