"""What a user says about their files: the same record from options, keywords or a card."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from .._base.errors import InputError
from .._base.spelling import clean, key
from .._taxonomy.relabelling import Relabelling, parse_cuts, parse_map
from .tables.table_file import TableFile


@dataclass(frozen=True, eq=False)
class Reading:
    """Each field is the long option of that name; docs/files.md describes them.

    A field that was not given is None or empty, so that a card's value can show through.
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
    test: Any = None
    test_labels: tuple[Any, ...] = ()
    map: Mapping[str, str] = field(default_factory=dict)
    cut: Mapping[str, float] = field(default_factory=dict)
    predictions_are: str | None = None
    harmless: Any = None
    language: str | None = None
    name: str | None = None
    lexicon: Any = None
    identity_terms: Any = None
    _used_rules: set[tuple[str, str]] = field(default_factory=set)

    @classmethod
    def of(cls, **given: Any) -> "Reading":
        """Check values from outside, and bring them to one form."""
        checked = {}
        for name, value in given.items():
            if name not in OPTIONS:
                raise InputError(f"there is no option {name!r}; choose from {', '.join(OPTIONS)}")
            try:
                if _is_given(value):
                    form: Callable[..., Any] = _FORMS.get(name, _string)
                    checked[name] = form(value)
            except TypeError:
                raise InputError(f"{name} cannot be {value!r}") from None
        return cls(**checked)

    def over(self, card: "Reading") -> "Reading":
        """Fill what was not given from a card. Their maps are merged, and so are their cuts."""
        own = {name: value for name, value in vars(self).items() if _is_given(value)}
        own["map"] = {**card.map, **self.map}
        own["cut"] = {**card.cut, **self.cut}
        return replace(card, **own)

    def with_label_columns(self) -> "Reading":
        """Settle which columns hold labels: those named, those of --multi, or else "label"."""
        if len(set(map(key, self.labels))) < len(self.labels):
            raise InputError(f"--labels names a column twice: {', '.join(self.labels)}")
        names = {key(name): name for name in self.labels}
        multi = tuple(names.setdefault(key(name), name) for name in self.multi)
        return replace(self, labels=tuple(names.values()) or ("label",), multi=multi)

    @property
    def relabelling(self) -> Relabelling:
        """What --map and --cut do."""
        return Relabelling(self.map, self.cut, used=self._used_rules)

    def file(self, table: Any, **changes: Any) -> TableFile:
        """Return a path or a DataFrame, to be read with these options."""
        is_path = isinstance(table, str | os.PathLike)
        file = TableFile(
            os.fspath(table) if is_path else "table",
            self.encoding or "utf-8",
            columns=self.columns,
            delimiter=self.delimiter,
            skip_bad_rows=bool(self.skip_bad_rows),
            frame=None if is_path else _table(table),
        )
        return replace(file, **changes)


def _is_given(value: Any) -> bool:
    return value is not None and not (isinstance(value, tuple) and not value)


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


def _raw_or_final(value: Any) -> str:
    if value not in ("raw", "final"):
        raise InputError(f"predictions_are takes raw or final, and not {value!r}")
    return str(value)


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise TypeError
    return value


def _table(value: Any) -> Any:
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    frame = value.to_pandas() if hasattr(value, "to_pandas") else value
    if not hasattr(frame, "itertuples"):
        raise InputError(f"expected a path or a DataFrame, not {type(value).__name__}")
    return frame


def _tables(value: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(map(_table, value if isinstance(value, list | tuple) else [value]))


OPTIONS = tuple(own.name for own in fields(Reading) if not own.name.startswith("_"))
_FORMS: dict[str, Callable[..., Any]] = {
    "labels": _names,
    "multi": _names,
    "columns": _names,
    "delimiter": _delimiter,
    "skip_bad_rows": _flag,
    "test": _table,
    "test_labels": _tables,
    "map": parse_map,
    "cut": parse_cuts,
    "predictions_are": _raw_or_final,
    "harmless": str,
    "name": lambda value: clean(_string(value)),
    "lexicon": lambda value: value,
    "identity_terms": lambda value: value,
}
