"""What a dataset declares, and how a declaration is loaded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from typing import Any

import pandas as pd

from ..._base.spelling import key
from ..._taxonomy import Taxonomy
from ..._taxonomy.labels import BLANK_BELOW
from ...metrics._confusion import ClassRule
from ..citations import Citation
from ..records import Data, Published, Rows
from .fetch import RemoteFile, Store, checksum


@dataclass(frozen=True)
class Dataset:
    """A known dataset.

    `read` takes the paths of `files`, in order, and returns a table of strings under "train"
    and each of `parts`. The columns are id, text, one per task and, optionally, group. Any others
    are on offer to --by. The files that `parts` lists for a part are fetched and passed on only
    when that part is asked for.
    `shaped_best` says that `best` was designed on its training rows, and `caveat` what
    anyone who cites its table should know.
    """

    name: str
    title: str
    language: str
    taxonomy: Taxonomy
    files: tuple[RemoteFile, ...]
    read: Callable[..., dict[str, pd.DataFrame]]
    parts: Mapping[str, tuple[RemoteFile, ...]] = field(default_factory=dict)
    citation: Citation | None = None
    classes: ClassRule = "gold"
    published: tuple[Published, ...] = ()
    caveat: str = ""
    shaped_best: bool = False

    def load(self, store: Store, part: str = "test") -> Data:
        """Verify and read the training rows, and the test or development set if there is one."""
        if part not in self.parts:
            part = "test"
        paths = {file.path: store.get(file) for file in (*self.files, *self.parts.get(part, ()))}
        tables = self.read(*paths.values())
        return Data(
            self.name,
            f"{self.title} sample" if store.sample else self.title,
            self.language,
            self.taxonomy,
            self._rows(tables["train"]),
            self._rows(tables[part]) if part in tables else None,
            self.classes,
            checksums={name: checksum(path.read_bytes()) for name, path in paths.items()},
            published=() if store.sample or part == "dev" else self.published,
            citation=self.citation,
            caveat="" if store.sample else self.caveat,
            shaped_best=self.shaped_best and not store.sample,
            is_sample=store.sample,
            test_name=part,
            held_out_names=tuple(self.parts),
        )

    def _rows(self, table: pd.DataFrame) -> Rows:
        """Turn a table of strings into rows, in which a cell such as NULL is no label."""
        labels = [
            [None if key(cell) in BLANK_BELOW else cell for cell in table[task].fillna("")]
            for task in self.taxonomy.names
        ]
        groups = table["group"].to_numpy(dtype=object) if "group" in table else None
        columns = {name: table[name].fillna("").tolist() for name in table.columns}
        codes = self.taxonomy.encode(labels)
        return Rows(columns["id"], columns["text"], codes, groups, columns=columns)


def read_strings(path: Path, **options: Any) -> pd.DataFrame:
    """Read a CSV-quoted file with every cell as written, even one that reads "null"."""
    content = StringIO(path.read_text(encoding="utf-8-sig"))
    return pd.DataFrame(pd.read_csv(content, dtype=str, keep_default_na=False, **options))
