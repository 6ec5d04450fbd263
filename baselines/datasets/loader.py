"""Loading a SOURCE, which is a dataset's name, a card, a table or a DataFrame, and its lexicon."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ..basics.errors import InputError, MissingDataError, counted, first_few
from ..basics.notes import note, warn
from ..basics.spelling import key, unused_name
from ..basics.types import Lexicon
from ..hierarchy import NONE, Hierarchy, Task
from ..labels.harmless import with_harmless
from ..labels.relabelling import EVERY_TASK
from ..tables.cards import Card, is_card
from ..tables.dataset import CROSS_VALIDATED, SAMPLE_NOTICE, Dataset, Rows, describe_copies
from ..tables.labelled import read_labelled
from ..tables.reading import ANSWER_OPTIONS, TABLE_OPTIONS, Reading
from ..tables.strays import warn_of_votes
from ..tables.word_lists import as_lexicon
from ..text.group_names import GroupNames
from ..text.languages import get_language
from .fetch import Store, checksum
from .known import DATASETS
from .resources import STANDARD_FILES, standard_files, standard_lexicon

# Where the only sources are built-in datasets, just these options have an effect,
_OPTIONS_OF_DATASETS = (
    "keep_copies",
    "map",
    "harmless",
    "lexicon",
    "identity_terms",
    *ANSWER_OPTIONS,
)
# and these too if a file of predictions is read beside them.
_OPTIONS_OF_PREDICTIONS = ("id", "columns", "delimiter", "encoding", "skip_bad_rows", "cut")


def dataset_name(source: Any) -> str | None:
    """Return the name of the known dataset that a source is, if it is one."""
    if isinstance(source, str) and source.lower() in DATASETS:
        return source.lower()
    return None


@dataclass(frozen=True)
class Loader:
    """Where datasets come from, and how the user's own files are read."""

    store: Store = field(default_factory=Store)
    reading: Reading = field(default_factory=Reading)
    # The name of each dataset that has been loaded, and None for a user's table.
    _loaded: list[str | None] = field(default_factory=list, compare=False)

    def load(self, source: Any, split: str | None = None, *, needs_text: bool = True) -> Dataset:
        """Read a source to be scored by a split, which by default is its standard one."""
        wanted = [] if split in CROSS_VALIDATED else [split or "test"]
        data = self.read(source, wanted, needs_text=needs_text).with_split(split)
        if needs_text and data.usual_folds == "grouped-cv" != data.split:
            warn(
                f"{data.name}: the split {data.split} does not keep the groups of --group apart "
                "from training, as --split grouped-cv would. Only the inner folds of best do.",
                under_table=data.is_cross_validated,
            )
        return data

    def load_for_folds(self, source: Any, split: str | None) -> Dataset:
        """Read a source to be cross-validated, even if it has a test set."""
        if split is not None:
            return self.load(source, split)
        data = self.read(source)
        return data.with_split(data.usual_folds)

    def read(self, source: Any, wanted: Sequence[str] = (), *, needs_text: bool = True) -> Dataset:
        """Read a source's training rows, and the labels of only the `wanted` held-out parts.

        Scoring a file of predictions needs no texts, but needs ids that tell the rows apart.
        """
        name = dataset_name(source)
        self._loaded.append(name)
        if name is not None:
            data = self._read_dataset(name, wanted)
        else:
            data = self._read_table(source, wanted, needs_text=needs_text)
        if not needs_text:
            return data
        data = replace(data, hierarchy=with_harmless(data.hierarchy, data.reading.harmless))
        if data.is_users:
            warn_of_votes(data)
            _describe(data)
        return data

    def refuse_cut_of_no_task(self, hierarchy: Hierarchy) -> None:
        """Refuse a --cut for a task that a table lacks, which would leave its ratings uncut."""
        unknown = self.reading.cut.keys() - {EVERY_TASK, *map(key, hierarchy.names)}
        if unknown:
            tasks = first_few(hierarchy.names, 20)
            raise InputError(f"--cut finds no task {min(unknown)!r}; choose from {tasks}")

    def warn_of_unused(self) -> None:
        """Once everything has been read, point out the options that changed nothing."""
        reading = self.reading
        reading.relabelling.warn_of_unused()
        if not self._loaded or None in self._loaded:
            return
        used = set(_OPTIONS_OF_DATASETS)
        if reading.has_opened_a_file:
            used.update(_OPTIONS_OF_PREDICTIONS)
        if reading.lexicon is not None or reading.identity_terms is not None:
            used.add("encoding")
        datasets = ", ".join(dict.fromkeys(map(str, self._loaded)))
        reading.warn_if_given(
            [name for name in reading.given if name not in used],
            f"such options describe your own files, and not a built-in dataset ({datasets})",
        )

    def with_lexicon(self, data: Dataset, *, required: bool = False) -> Dataset:
        """Add the user's own lexicon, or else the language's standard one if it is at hand."""
        users_lexicon = data.reading.lexicon
        if users_lexicon is not None:
            lexicon: Lexicon = as_lexicon(users_lexicon, data.reading.encoding or "utf-8")
            return _with_inputs(replace(data, lexicon=lexicon), [users_lexicon])
        try:
            lexicon = standard_lexicon(data.language, self.store)
        except MissingDataError as error:
            if required:
                raise
            note(str(error).splitlines()[0])
            return data
        checksums = self.store.checksums(standard_files(data.language).values())
        return replace(data, lexicon=lexicon, checksums=data.checksums | checksums)

    @staticmethod
    def with_group_names(data: Dataset) -> Dataset:
        """Add the user's own list of identity terms, or else the language's."""
        users_terms = data.reading.identity_terms
        if users_terms is None:
            return replace(data, group_names=GroupNames.standard(get_language(data.language)))
        word_lists = as_lexicon(users_terms, data.reading.encoding or "utf-8").values()
        names = GroupNames(tuple(term for terms in word_lists for term in terms))
        return _with_inputs(replace(data, group_names=names), [users_terms])

    def _read_dataset(self, name: str, wanted: Sequence[str]) -> Dataset:
        for part in ("dev", "test"):
            if self.reading.held_out_table(part) is not None:
                raise InputError(f"--{part} is for your own table; {name} has its own split")
        if self.store.sample:
            note(f"using the {SAMPLE_NOTICE}")
        data = DATASETS[name].load(self.store, wanted if "dev" in wanted else ["test"])
        return _relabelled(replace(data, reading=self.reading))

    def _read_table(self, source: Any, wanted: Sequence[str], *, needs_text: bool) -> Dataset:
        """Read a DataFrame, or the path of the user's own table or of its card."""
        if isinstance(source, os.PathLike):
            source = os.fspath(source)
        if isinstance(source, str) and source != "-" and not Path(source).exists():
            raise InputError(
                f"there is no dataset or file of that name: {source} is neither a file nor a "
                f"dataset ({', '.join(DATASETS)})"
            )
        if self.store.sample:
            name = source if isinstance(source, str) else "a DataFrame"
            raise InputError(f"--sample is for the datasets, and {name} is your own table")
        card, table, reading = None, source, self.reading
        if is_card(source):
            card = Card.read(source)
            table, reading = card.train, reading.over(card.reading)
        # Labels that this split does not score are never opened, but a wrong path is still a slip.
        for path in reading.paths(TABLE_OPTIONS):
            if path != "-" and not Path(path).exists():
                raise InputError(f"there is no file {path}")
        data = read_labelled(table, reading, wanted, needs_text=needs_text)
        self.refuse_cut_of_no_task(data.hierarchy)
        if not data.held_out and (
            data.held_out_texts or reading.dev is not None or reading.test is not None
        ):
            # A pair of --map may be for a label that only the unread test rows have.
            reading.relabelling.count_pairs_as_used()
        data = _with_inputs(data, [source, table, *reading.paths(TABLE_OPTIONS)])
        return card.describe(data) if card else data


def _with_inputs(data: Dataset, given: Iterable[Any]) -> Dataset:
    """Record the files among `given`, with their checksums. What is no path is passed over."""
    paths = dict.fromkeys(os.fspath(path) for path in given if isinstance(path, str | os.PathLike))
    # A pipe cannot be read twice, so it gets no checksum.
    files = [Path(path) for path in paths if path not in data.inputs and Path(path).is_file()]
    checksums = dict(data.checksums)
    for file in files:
        # Files in two folders may share a name, as train/0000.parquet and test/0000.parquet do.
        checksums[unused_name(file.name, checksums)] = checksum(file.read_bytes())
    return replace(data, checksums=checksums, inputs=(*data.inputs, *paths))


def _relabelled(data: Dataset) -> Dataset:
    """Apply --map to a known dataset, by reading its rows as a user's table."""
    rules = replace(data.reading.relabelling, cuts={})
    renamings = [rules.changes(task.name, task.labels) for task in data.hierarchy]
    rules.refuse_misspelt({task.name: task.labels for task in data.hierarchy})
    if not any(renamings):
        return data
    frames = {part: rows.frame(data.hierarchy) for part, rows in data.held_out.items()}
    labels = tuple(data.hierarchy.names)
    reading = data.reading.with_only_map(text="text", id="id", labels=labels, **frames)
    mapped = read_labelled(data.train.frame(data.hierarchy), reading, list(frames))
    hierarchy = Hierarchy(*map(_with_declared_facts, mapped.hierarchy, data.hierarchy, renamings))
    train = _with_codes_of(mapped.train, data.train)
    held_out = {part: _with_codes_of(mapped.held_out[part], data.held_out[part]) for part in frames}
    if data.published:
        left_out = "The published scores are left out: they are for other labels."
        data = replace(data, published=(), caveat=f"{data.caveat} {left_out}".strip())
    return replace(data, hierarchy=hierarchy, train=train, held_out=held_out)


def _with_codes_of(mapped: Rows, original: Rows) -> Rows:
    """Give a dataset's rows their labels after --map, which may have left some rows out."""
    return replace(original.select(np.isin(original.ids, mapped.ids)), codes=mapped.codes)


def _with_declared_facts(mapped: Task, declared: Task, renamed: Mapping[str, str]) -> Task:
    """Give a task what its dataset declares of it, as far as that still holds after --map."""
    touched = {*renamed, *renamed.values()}
    meanings = {label: text for label, text in declared.meanings.items() if label not in touched}
    harmless = renamed.get(declared.harmless, declared.harmless) or None
    return replace(mapped, question=declared.question, meanings=meanings, harmless=harmless)


def _describe(data: Dataset) -> None:
    """Show the user how their table was understood."""
    heading = f"{data.name}: {counted(len(data.train), 'row')}. Its hierarchy:"
    lines = [heading, *data.hierarchy.describe()]
    harmless = data.hierarchy.tasks[0].harmless
    if harmless is None:
        lines.append("no label is known to be harmless; for thresholds, name it with --harmless")
    else:
        lines.append(f"the harmless label is {harmless}")
    for level, task in enumerate(data.hierarchy):
        broken_rows = int(data.train.broken(data.hierarchy, level).sum())
        n_blank = int((data.train.codes[:, level] == NONE).sum())
        if n_blank and task.parent is None:
            lines.append(
                f"{task.name} has no label in {counted(n_blank, 'row')}, which it leaves out"
            )
        if broken_rows:
            lines.append(
                f"{task.name} is missing or contradicts the level above in "
                f"{counted(broken_rows, 'row')}; `offlang check` lists them"
            )
    note("\n  ".join([*lines, *describe_copies(data.train)]))


def input_paths(loader: Loader, *sources: Any) -> list[str]:
    """Return every file behind some sources, the reading options and the standard lexicons.

    A source is a dataset's name, a DataFrame, or the path of a table, a card, a model or
    predictions. All of a card's files count, even those that this command has no use for.
    """
    paths = loader.reading.paths()
    standard = [*STANDARD_FILES.values()]
    for source in sources:
        name = dataset_name(source)
        if name is not None:
            standard += chain(DATASETS[name].files, *DATASETS[name].parts.values())
        elif isinstance(source, str | os.PathLike):
            path = os.fspath(source)
            paths.append(path)
            if is_card(path) and os.path.isfile(path):
                card = Card.read(path)
                paths += [card.train, *card.reading.paths()]
    return paths + [str(loader.store.path_of(file)) for file in standard]
