"""The options for reading a user's files, whether they come from a command, Python or a card."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, cast

from ..basics.advice import as_flag
from ..basics.errors import InputError, error_prefix
from ..basics.notes import warn
from ..basics.spelling import clean, key
from ..labels.parents import parse_under
from ..labels.relabelling import Relabelling, parse_cuts, parse_map
from .table_file import TableFile

if TYPE_CHECKING:
    import pandas as pd


# The parts that a source may have, and what sentences call each.
PARTS = {"train": "training", "dev": "development", "test": "test"}
# The options whose value may be the path of a file, or several such paths.
LABEL_FILE_OPTIONS = ("train_labels", "dev_labels", "test_labels")
TABLE_OPTIONS = ("dev", "test", *LABEL_FILE_OPTIONS)
WORD_LIST_OPTIONS = ("lexicon", "identity_terms")
FILE_OPTIONS = (*TABLE_OPTIONS, *WORD_LIST_OPTIONS)
# The options that matter only where a system's answers are read.
ANSWER_OPTIONS = ("predictions_are", "invalid_as_wrong")


@dataclass(frozen=True, eq=False)
class ReadOptions:
    """The options for reading files, named as on the command line; see docs/files.md.

    An option that was not given is None or empty, so that a card's value can be used in its place.
    """

    text: str | None = None
    id: str | None = None
    labels: tuple[str, ...] = ()
    multi: tuple[str, ...] = ()
    group: str | None = None
    columns: tuple[str, ...] = ()
    delimiter: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool | None = None
    lines: bool | None = None
    split_column: str | None = None
    train_labels: "tuple[str | pd.DataFrame, ...]" = ()
    dev: "str | pd.DataFrame | None" = None
    dev_labels: "tuple[str | pd.DataFrame, ...]" = ()
    test: "str | pd.DataFrame | None" = None
    test_labels: "tuple[str | pd.DataFrame, ...]" = ()
    keep_copies: bool | None = None
    map: Mapping[str, str] = field(default_factory=dict)
    cut: Mapping[str, float] = field(default_factory=dict)
    under: Mapping[str, str] = field(default_factory=dict)
    predictions_are: str | None = None
    invalid_as_wrong: bool | None = None
    harmless: Any = None
    language: str | None = None
    name: str | None = None
    lexicon: Any = None
    identity_terms: Any = None
    # The columns of --by. Only the command line has this option; cards and Python do not.
    by: tuple[str, ...] = ()

    @classmethod
    def of(cls, **given: Any) -> "ReadOptions":
        """Check the values that a user gave, and convert each to its field's type."""
        checked = {}
        for name, value in given.items():
            if name not in OPTIONS:
                raise InputError(f"there is no option {name!r}; choose from {', '.join(OPTIONS)}")
            parse: Callable[..., Any] = _PARSERS.get(name, _string)
            try:
                if _is_given(value):
                    checked[name] = parse(value)
            except TypeError:
                raise InputError(f"{name} cannot be {value!r}") from None
        return cls(**checked)

    @property
    def given(self) -> list[str]:
        """The names of the options that have a value."""
        return [name for name in OPTIONS if _is_given(getattr(self, name))]

    @property
    def describes_a_table(self) -> bool:
        """Whether an option such as --labels or --test shows that the source is a full table.

        A plain id,label file needs no such option.
        """
        of_tables = {"labels", "multi", "under", "lines", *TABLE_OPTIONS}
        return bool(of_tables.intersection(self.given) or self.named_split_column)

    @property
    def named_split_column(self) -> str | None:
        """The column that --split-column names. It is None for "--split-column none"."""
        return None if key(self.split_column or "none") == "none" else self.split_column

    def warn_if_given(self, names: Iterable[str], reason: str) -> None:
        """Warn that these options have no effect, for the `reason`, if any of them was given."""
        idle = [as_flag(name) for name in names if _is_given(getattr(self, name))]
        if idle:
            warn(f"ignored {', '.join(idle)}: {reason}", under_table=False)

    def over(self, card: "ReadOptions") -> "ReadOptions":
        """Return these options, with the card's value for each one that was not given.

        --map, --cut and --under are merged with the card's, and these options win a conflict.
        """
        from_card = {name: getattr(card, name) for name in card.given if name not in self.given}
        filled = replace(self, **from_card)
        return replace(
            filled,
            map={**card.map, **self.map},
            cut={**card.cut, **self.cut},
            under={**card.under, **self.under},
        )

    def with_label_columns(self) -> "ReadOptions":
        """Fill in `labels`: the columns of --labels and of --multi, or else the column "label"."""
        columns = {key(name): name for name in self.labels}
        if len(columns) < len(self.labels):
            raise InputError(f"--labels names a column twice: {', '.join(self.labels)}")
        for name in self.multi:
            columns.setdefault(key(name), name)
        labels = tuple(columns.values()) or ("label",)
        return replace(self, labels=labels, multi=tuple(columns[key(name)] for name in self.multi))

    def without_named(self, columns: Mapping[str, list[str]]) -> dict[str, list[str]]:
        """Return a table's columns, less those that hold its labels or its groups."""
        named = {key(name) for name in (*self.with_label_columns().labels, self.group) if name}
        return {heading: cells for heading, cells in columns.items() if key(heading) not in named}

    @property
    def relabelling(self) -> Relabelling:
        """The rules of --map and --cut."""
        return Relabelling(self.map, self.cut)

    def held_out_table(self, part: str) -> "str | pd.DataFrame | None":
        """Return the path or DataFrame of --dev or --test, according to `part`."""
        return {"dev": self.dev, "test": self.test}[part]

    def label_files(self, part: str) -> "tuple[str | pd.DataFrame, ...]":
        """Return the files of --train-labels, --dev-labels or --test-labels for this `part`."""
        return {"train": self.train_labels, "dev": self.dev_labels, "test": self.test_labels}[part]

    def paths(self, options: Iterable[str] = FILE_OPTIONS) -> list[str]:
        """Return the file paths among these options' values. DataFrames and lists are skipped."""
        values: list[Any] = []
        for option in options:
            value = getattr(self, option)
            values += value if option in LABEL_FILE_OPTIONS else [value]
        return [os.fspath(value) for value in values if isinstance(value, str | os.PathLike)]

    def file_of_part(self, part: str, table: Any) -> TableFile:
        """Return one split's table. If its labels are in other files, it has no label columns."""
        columns = self.columns
        if self.label_files(part):
            label_keys = set(map(key, self.with_label_columns().labels))
            columns = tuple(name for name in columns if key(name) not in label_keys)
        return self.file(table, columns=columns, lines=bool(self.lines))

    def file(self, table: Any, **changes: Any) -> TableFile:
        """Wrap a path or a DataFrame for reading with these options.

        `changes` override some of them.
        """
        table = _table(table)
        path, frame = (table, None) if isinstance(table, str) else ("table", table)
        file = TableFile(
            path,
            self.encoding or "utf-8",
            columns=self.columns,
            delimiter=self.delimiter,
            skip_bad_rows=bool(self.skip_bad_rows),
            frame=frame,
        )
        return replace(file, **changes)


def _is_given(value: Any) -> bool:
    """Return False for None, () and {}, which stand for an option that was left out."""
    if isinstance(value, tuple | dict):
        return bool(value)
    return value is not None


# Each parser below converts a value for `ReadOptions`, and raises TypeError for a wrong type.


def _string(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise TypeError
    return value


def _names(value: Any) -> tuple[str, ...]:
    names = value.split(",") if isinstance(value, str) else value
    return tuple(clean(str(name)) for name in names)


def _delimiter(value: Any) -> str:
    sign = "\t" if value in ("\\t", "tab") else value
    if not isinstance(sign, str) or len(sign) != 1 or sign in '"\r\n':
        raise InputError(f"--delimiter takes one character, or tab, and not {value!r}")
    return sign


def _encoding(value: Any) -> str:
    with error_prefix("--encoding", LookupError):
        "text".encode(_string(value))
    return str(value)


def _raw_or_final(value: Any) -> str:
    if value not in ("raw", "final"):
        raise InputError(f"predictions_are takes raw or final, and not {value!r}")
    return str(value)


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise TypeError
    return value


def _table(value: Any) -> "str | pd.DataFrame":
    """Return a path as a string, and a table from pandas or polars as a pandas DataFrame."""
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    frame = value.to_pandas() if hasattr(value, "to_pandas") else value
    if not hasattr(frame, "itertuples"):
        raise InputError(f"expected a path or a DataFrame, not {type(value).__name__}")
    return cast("pd.DataFrame", frame)


def _tables(value: Any) -> "tuple[str | pd.DataFrame, ...]":
    tables = value if isinstance(value, list | tuple) else [value]
    return tuple(map(_table, tables))


OPTIONS = tuple(option.name for option in fields(ReadOptions) if option.name != "by")
_PARSERS: dict[str, Callable[..., Any]] = {
    "labels": _names,
    "multi": _names,
    "columns": _names,
    "delimiter": _delimiter,
    "skip_bad_rows": _flag,
    "lines": _flag,
    "keep_copies": _flag,
    "invalid_as_wrong": _flag,
    "encoding": _encoding,
    "train_labels": _tables,
    "dev": _table,
    "dev_labels": _tables,
    "test": _table,
    "test_labels": _tables,
    "map": parse_map,
    "cut": parse_cuts,
    "under": parse_under,
    "predictions_are": _raw_or_final,
    "harmless": str,
    "name": lambda value: clean(_string(value)),
    "lexicon": lambda value: value,
    "identity_terms": lambda value: value,
}
