"""Loading a SOURCE, which is a dataset's name or a table's path, and its lexicon."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .._base.errors import InputError, MissingDataError, counted
from .._base.notes import note
from .._text.languages import get_language
from . import SAMPLE_NOTICE, Data, Lexicon
from .datasets import DATASETS
from .datasets.fetch import Store, checksum
from .datasets.lexicons import standard_files, standard_lexicon
from .tables.labelled import TableOptions, read_labelled
from .tables.word_lists import as_lexicon


@dataclass(frozen=True)
class Loader:
    """Where datasets come from, how tables are read, and the user's own lexicon, if any."""

    store: Store = field(default_factory=Store)
    table: TableOptions = field(default_factory=TableOptions)
    lexicon: Any = None

    def load(self, source: str, *, needs_text: bool = True) -> Data:
        """Read a dataset by name or a table by path."""
        if source.lower() in DATASETS:
            if self.table.test is not None:
                raise InputError(f"--test is for your own table; {source} has its own split")
            if self.store.sample:
                note(f"{source}: {SAMPLE_NOTICE}")
            return DATASETS[source.lower()].load(self.store)
        if source != "-" and not Path(source).exists():
            raise InputError(f"{source} is neither a file nor a dataset ({', '.join(DATASETS)})")
        if self.store.sample:
            raise InputError(f"--sample is for the datasets, and {source} is your own table")
        data = read_labelled(source, self.table, needs_text=needs_text)
        if needs_text:
            _describe(data)
        paths = [Path(path) for path in (source, self.table.test) if path]
        return replace(data, checksums=_checksums(paths))

    def with_lexicon(self, data: Data, *, required: bool = False) -> Data:
        """Add the user's own lexicon, or else the language's standard one if it is at hand."""
        if self.lexicon is not None:
            lexicon: Lexicon = as_lexicon(self.lexicon, self.table.encoding)
            is_file = isinstance(self.lexicon, str | os.PathLike)
            checksums = _checksums([Path(self.lexicon)] if is_file else [])
        else:
            try:
                lexicon = standard_lexicon(data.language, self.store)
            except MissingDataError as error:
                if required:
                    raise
                note(str(error).partition("\n")[0])
                return data
            files = standard_files(data.language).values()
            checksums = {file.path: checksum(self.store.get(file).read_bytes()) for file in files}
        return replace(data, lexicon=lexicon, checksums=data.checksums | checksums)


def _checksums(paths: Sequence[Path]) -> dict[str, str]:
    # A pipe cannot be read twice.
    return {path.name: checksum(path.read_bytes()) for path in paths if path.is_file()}


def _describe(data: Data) -> None:
    """Show the user how their table was understood."""
    size = counted(len(data.train), "row")
    heading = f"{data.name}: {size}, {get_language(data.language).name}. Its hierarchy:"
    note("\n  ".join([heading, *data.taxonomy.describe()]))
    for level, task in enumerate(data.taxonomy):
        if broken := int(data.taxonomy.broken(data.train.codes, level).sum()):
            note(
                f"{data.name}: {task.name} is missing or contradicts the level above in "
                f"{counted(broken, 'row')}; `offlang check` lists them"
            )
