"""Loading a SOURCE, which is a dataset's name, a card, a table or a DataFrame, and its lexicon."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from ..basics.errors import InputError, counted, first_few
from ..basics.notes import note, notes_are_shown, warn
from ..basics.spelling import key, unused_name
from ..hierarchy import NONE, Hierarchy, Task
from ..labels.relabelling import EVERY_TASK
from ..tables.cards import Card, is_card
from ..tables.dataset import CROSS_VALIDATED, SAMPLE_NOTICE, Dataset, describe_copies
from ..tables.doubtful_labels import warn_of_votes
from ..tables.labelled import label_splits, read_labelled
from ..tables.options import ANSWER_OPTIONS, TABLE_OPTIONS, ReadOptions
from ..tables.posts import RawSplit
from .fetch import DataFolder, checksum
from .known import DATASETS
from .resources import STANDARD_FILES

# The only options that have an effect if all the sources are built-in datasets.
_OPTIONS_OF_DATASETS = (
    "keep_copies",
    "map",
    "harmless",
    "lexicon",
    "identity_terms",
    *ANSWER_OPTIONS,
)
# These options also have an effect there, if a file of predictions is read.
_OPTIONS_OF_PREDICTIONS = ("id", "columns", "delimiter", "encoding", "skip_bad_rows", "cut")


def dataset_name(source: Any) -> str | None:
    """Return the source's name in lower case if it is a built-in dataset, or else None."""
    if isinstance(source, str) and source.lower() in DATASETS:
        return source.lower()
    return None


@dataclass(frozen=True)
class Loader:
    """Loads sources, given a data folder and the options for reading a user's files."""

    folder: DataFolder = field(default_factory=DataFolder)
    options: ReadOptions = field(default_factory=ReadOptions)

    def load(self, source: Any, split: str | None = None, *, needs_text: bool = True) -> Dataset:
        """Read a source, and choose the split that is scored. The default is its standard split."""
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
        if name is not None:
            data = self._read_dataset(name, wanted)
        else:
            data = self._read_table(source, wanted, needs_text=needs_text)
        if not needs_text:
            return data
        data = replace(data, hierarchy=data.hierarchy.with_harmless(data.options.harmless))
        if data.is_users:
            warn_of_votes(data)
            if notes_are_shown():
                _describe(data)
        return data

    def refuse_cut_of_no_task(self, hierarchy: Hierarchy) -> None:
        """Raise an error if --cut names a task that the table lacks."""
        unknown = self.options.cut.keys() - {EVERY_TASK, *map(key, hierarchy.names)}
        if unknown:
            tasks = first_few(hierarchy.names, 20)
            raise InputError(f"--cut finds no task {min(unknown)!r}; choose from {tasks}")

    def _read_dataset(self, name: str, wanted: Sequence[str]) -> Dataset:
        for part in ("dev", "test"):
            if self.options.held_out_table(part) is not None:
                raise InputError(f"--{part} is for your own table; {name} has its own split")
        if self.folder.sample:
            note(f"using the {SAMPLE_NOTICE}")
        data = DATASETS[name].load(self.folder, wanted if "dev" in wanted else ["test"])
        return _relabelled(replace(data, options=self.options))

    def _read_table(self, source: Any, wanted: Sequence[str], *, needs_text: bool) -> Dataset:
        """Read a DataFrame, or the path of the user's own table or of its card."""
        if isinstance(source, os.PathLike):
            source = os.fspath(source)
        if isinstance(source, str) and source != "-" and not Path(source).exists():
            raise InputError(
                f"there is no dataset or file of that name: {source} is neither a file nor a "
                f"dataset ({', '.join(DATASETS)})"
            )
        if self.folder.sample:
            name = source if isinstance(source, str) else "a DataFrame"
            raise InputError(f"--sample is for the datasets, and {name} is your own table")
        card, table, options = None, source, self.options
        if is_card(source):
            card = Card.read(source)
            table, options = card.train, options.over(card.options)
        # Labels that this split does not score are never opened, but a wrong path is an error.
        for path in options.paths(TABLE_OPTIONS):
            if path != "-" and not Path(path).exists():
                raise InputError(f"there is no file {path}")
        data = read_labelled(table, options, wanted, needs_text=needs_text)
        self.refuse_cut_of_no_task(data.hierarchy)
        checksums = file_checksums([source, table, *options.paths(TABLE_OPTIONS)], {})
        data = replace(data, path=source if isinstance(source, str) else None, checksums=checksums)
        return card.describe(data) if card else data


def file_checksums(given: Iterable[Any], earlier: Mapping[str, str]) -> dict[str, str]:
    """Add the checksums of the files among `given` to the `earlier` ones, by the files' names."""
    paths = dict.fromkeys(Path(path) for path in given if isinstance(path, str | os.PathLike))
    checksums = dict(earlier)
    # A pipe cannot be read twice, so it gets no checksum.
    for file in filter(Path.is_file, paths):
        # Files in two folders may share a name, as train/0000.parquet and test/0000.parquet do.
        checksums[unused_name(file.name, checksums)] = checksum(file.read_bytes())
    return checksums


def warn_of_unused(
    options: ReadOptions,
    datasets: Sequence[Dataset],
    used_rules: Iterable[str] = (),
    *,
    reads_predictions: bool = False,
) -> None:
    """Warn of the options that had no effect.

    `used_rules` holds the rules of --map and --cut that applied to files of predictions.
    """
    options.relabelling.warn_of_unused(set(used_rules).union(*(one.used_rules for one in datasets)))
    if any(data.is_users for data in datasets):
        return
    used = {*_OPTIONS_OF_DATASETS, *(_OPTIONS_OF_PREDICTIONS if reads_predictions else ())}
    if options.lexicon is not None or options.identity_terms is not None:
        used.add("encoding")
    names = ", ".join(data.name for data in datasets)
    options.warn_if_given(
        [name for name in options.given if name not in used],
        f"such options describe your own files, and not a built-in dataset ({names})",
    )


def _relabelled(data: Dataset) -> Dataset:
    """Apply --map to a known dataset, just as it applies to a user's table."""
    options, tasks = ReadOptions(map=data.options.map), data.hierarchy.tasks
    rules = options.relabelling
    renamings = [rules.changes(task.name, task.labels) for task in tasks]
    if not any(renamings):
        rules.refuse_misspelt({task.name: task.labels for task in tasks}, used=())
        return data
    splits = {
        name: RawSplit(
            data.name,
            replace(rows, places=[f"{data.name}, id {row}" for row in rows.ids]),
            dict(
                zip(data.hierarchy.names, data.hierarchy.decode(rows.codes).T.tolist(), strict=True)
            ),
        )
        for name, rows in {"train": data.train, **data.held_out}.items()
    }
    hierarchy, rows, _, used_rules = label_splits(splits, options, class_names={})
    hierarchy = Hierarchy(*map(_with_declared_facts, hierarchy, tasks, renamings))
    if data.published:
        left_out = "The published scores are left out: they are for other labels."
        data = replace(data, published=(), caveat=f"{data.caveat} {left_out}".strip())
    train = rows.pop("train")
    return replace(data, hierarchy=hierarchy, train=train, held_out=rows, used_rules=used_rules)


def _with_declared_facts(mapped: Task, declared: Task, renamed: Mapping[str, str]) -> Task:
    """Copy a dataset's question, meanings and harmless label to a task that --map has changed."""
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
    """Return the path of every file that a command may read, so that no output overwrites one.

    A source is a dataset's name, a DataFrame, or the path of a table, a card, a model or
    predictions. All of a card's files count, even those that this command has no use for.
    """
    paths = loader.options.paths()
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
                paths += [card.train, *card.options.paths()]
    return paths + [str(loader.folder.path_of(file)) for file in standard]
