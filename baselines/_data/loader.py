"""Loading a SOURCE, which is a dataset's name, a card, a table or a DataFrame, and its lexicon."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .._base.errors import InputError, MissingDataError, counted
from .._base.notes import note
from .._taxonomy import Taxonomy
from .._taxonomy.harmless import with_harmless
from .._text.group_names import GroupNames
from .._text.languages import get_language
from .cards import Card, is_card
from .copies import note_copies
from .datasets import DATASETS
from .datasets.fetch import Store, checksum
from .datasets.lexicons import standard_files, standard_lexicon
from .reading import Reading
from .records import SAMPLE_NOTICE, Data, Lexicon
from .tables.labelled import read_labelled
from .tables.word_lists import as_lexicon


def dataset_name(source: Any) -> str | None:
    """Return the name of the known dataset that a source is, if it is one."""
    return source.lower() if isinstance(source, str) and source.lower() in DATASETS else None


@dataclass(frozen=True)
class Loader:
    """Where datasets come from, and how the user's own files are read."""

    store: Store = field(default_factory=Store)
    reading: Reading = field(default_factory=Reading)

    def load(
        self,
        source: Any,
        split: str | None = None,
        *,
        needs_text: bool = True,
        needs_ids: bool = False,
    ) -> Data:
        """Read a source. Only a `split` of "dev" changes what is read."""
        if name := dataset_name(source):
            data = self._dataset(name, split)
        else:
            source = os.fspath(source) if isinstance(source, os.PathLike) else source
            data = self._users(source, needs_text=needs_text, needs_ids=needs_ids)
        if not needs_text:
            return data
        harmless = with_harmless(data.taxonomy, data.train.codes[:, 0], data.reading.harmless)
        data = replace(data, taxonomy=harmless)
        if data.is_users:
            _describe(data)
        return data

    def with_lexicon(self, data: Data, *, required: bool = False) -> Data:
        """Add the user's own lexicon, or else the language's standard one if it is at hand."""
        if (own := data.reading.lexicon) is not None:
            lexicon: Lexicon = as_lexicon(own, data.reading.encoding or "utf-8")
            return _with_inputs(replace(data, lexicon=lexicon), [own])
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

    @staticmethod
    def with_group_names(data: Data) -> Data:
        """Add the user's own list of identity terms, or else the language's."""
        if (own := data.reading.identity_terms) is None:
            return replace(data, group_names=GroupNames.standard(get_language(data.language)))
        lists = as_lexicon(own, data.reading.encoding or "utf-8").values()
        names = GroupNames(tuple(term for terms in lists for term in terms))
        return _with_inputs(replace(data, group_names=names), [own])

    def _dataset(self, name: str, split: str | None) -> Data:
        if self.reading.test is not None:
            raise InputError(f"--test is for your own table; {name} has its own split")
        if self.store.sample:
            note(f"{name}: {SAMPLE_NOTICE}")
        data = DATASETS[name].load(self.store, "dev" if split == "dev" else "test")
        return _relabelled(replace(data, reading=self.reading))

    def _users(self, source: Any, *, needs_text: bool, needs_ids: bool) -> Data:
        name = source if isinstance(source, str) else "a DataFrame"
        if name is source and source != "-" and not Path(source).exists():
            raise InputError(
                f"there is no dataset or file of that name: {source} is neither a file nor a "
                f"dataset ({', '.join(DATASETS)})"
            )
        if self.store.sample:
            raise InputError(f"--sample is for the datasets, and {name} is your own table")
        card = Card.read(source) if is_card(source) else None
        table, reading = (
            (card.train, self.reading.over(card.reading)) if card else (source, self.reading)
        )
        data = read_labelled(table, reading, needs_text=needs_text, needs_ids=needs_ids)
        data = _with_inputs(data, [source, table, reading.test, *reading.test_labels])
        return card.describe(data) if card else data


def _with_inputs(data: Data, tables: Iterable[Any]) -> Data:
    paths = dict.fromkeys(os.fspath(own) for own in tables if isinstance(own, str | os.PathLike))
    # A pipe cannot be read twice.
    found = {path.name: checksum(path.read_bytes()) for path in map(Path, paths) if path.is_file()}
    return replace(data, checksums=data.checksums | found, inputs=(*data.inputs, *paths))


def _relabelled(data: Data) -> Data:
    """Apply --map to a known dataset, by reading its rows as a user's table."""
    rules = replace(data.reading.relabelling, cuts={})
    changes = [rules.changes(task.name, task.labels) for task in data.taxonomy]
    if not any(changes):
        return data
    train, test = data.train.frame(data.taxonomy), data.test and data.test.frame(data.taxonomy)
    reading = replace(
        data.reading,
        text="text",
        id="id",
        labels=tuple(data.taxonomy.names),
        multi=(),
        group=None,
        test=test,
    )
    read = read_labelled(train, reading)
    tasks = [
        replace(
            new,
            question=old.question,
            meanings={
                label: text
                for label, text in old.meanings.items()
                if label not in {*own, *own.values()}
            },
            harmless=own.get(old.harmless, old.harmless) or None,
        )
        for old, new, own in zip(data.taxonomy, read.taxonomy, changes, strict=True)
    ]
    groups = data.train.groups
    if groups is not None:
        kept = set(read.train.ids)
        groups = groups[[identifier in kept for identifier in data.train.ids]]
    rows = replace(read.train, groups=groups)
    # The published scores are for other labels.
    return replace(data, taxonomy=Taxonomy(*tasks), train=rows, test=read.test, published=())


def _describe(data: Data) -> None:
    """Show the user how their table was understood."""
    size = counted(len(data.train), "row")
    heading = f"{data.name}: {size}, {get_language(data.language).name}. Its hierarchy:"
    harmless = f"the harmless label is {data.taxonomy.tasks[0].harmless}"
    note("\n  ".join([heading, *data.taxonomy.describe(), harmless]))
    for level, task in enumerate(data.taxonomy):
        if broken := int(data.taxonomy.broken(data.train.codes, level).sum()):
            note(
                f"{data.name}: {task.name} is missing or contradicts the level above in "
                f"{counted(broken, 'row')}; `offlang check` lists them"
            )
    note_copies(data)
