"""Cards: TOML files that say how a corpus is read, what its labels mean and how it is cited."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from .._base.errors import InputError, first_few, naming
from .._base.notes import note
from .._base.spelling import as_number, key
from .._taxonomy import Task, Taxonomy
from ..metrics._confusion import ClassRule
from .reading import OPTIONS, Reading
from .records import Citation, Data, Published
from .tables.table_file import TableFile

_PATHS = ("train", "test", "test_labels", "lexicon", "identity_terms")
_FACTS = ("meanings", "questions", "citation", "published", "classes")


def is_card(source: Any) -> bool:
    """Tell a card by its name."""
    return isinstance(source, str) and source.lower().endswith(".toml")


@dataclass(frozen=True)
class Card:
    """The training table, how it is read, and the facts that `describe` adds to its rows."""

    path: str
    train: str
    reading: Reading
    facts: Mapping[str, Any]

    @classmethod
    def read(cls, path: str) -> "Card":
        """Read and check a card. Its paths are relative to itself."""
        text = "".join(TableFile(path).text_lines())
        with naming(path, tomllib.TOMLDecodeError, RecursionError):
            entries = tomllib.loads(text)
            _require_known(entries, ("train", *OPTIONS, *_FACTS))
            if "train" not in entries:
                raise InputError('it needs the table of training rows, as in train = "posts.csv"')
            for name in entries.keys() & _PATHS:
                entries[name] = _beside(path, name, entries[name])
            options = {name: value for name, value in entries.items() if name in OPTIONS}
            reading = Reading.of(**{"name": Path(path).stem} | options)
        return cls(path, entries["train"], reading, entries)

    def describe(self, data: Data) -> Data:
        """Add the meanings, the citation and the published rows."""
        facts, names = self.facts, data.taxonomy.names
        with naming(self.path):
            if (classes := facts.get("classes", "gold")) not in get_args(ClassRule):
                raise InputError(f"classes must be 'gold' or 'union', not {classes!r}")
            meanings, questions = _table(facts, "meanings"), _table(facts, "questions")
            tasks = [_explained(task, meanings, questions) for task in data.taxonomy]
            known = {key(str(own)) for task in tasks for own in (task.name, *task.labels)}
            if unused := [repr(name) for name in (*meanings, *questions) if key(name) not in known]:
                note(f"{self.path}: no label or task is called {first_few(unused)}")
            rows = facts.get("published", [])
            published = tuple(
                _published(row, names) for row in (rows if isinstance(rows, list) else [rows])
            )
            citation = _citation(facts["citation"]) if "citation" in facts else None
        return replace(
            data, taxonomy=Taxonomy(*tasks), classes=classes, published=published, citation=citation
        )


def _require_known(entries: Any, known: Collection[str], where: str = "") -> None:
    if not isinstance(entries, dict):
        raise InputError(f"expected a table{where}, with the keys {', '.join(known)}")
    for name in entries:
        if name not in known:
            close = get_close_matches(name, known, 1)
            way_out = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"
            raise InputError(f"unknown key {name!r}{where}; {way_out}")


def _beside(card: str, name: str, value: Any) -> Any:
    if name == "test_labels" and isinstance(value, list):
        return [_beside(card, "each of test_labels", own) for own in value]
    if not isinstance(value, str) or "://" in value:
        raise InputError(f"{name} must be the path of a file; a card downloads nothing")
    if not (path := Path(card).parent / value).exists():
        raise InputError(f"{name} names {path}, which does not exist; paths start at the card")
    return str(path)


def _table(facts: Mapping[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(table := facts.get(name, {}), dict):
        raise InputError(f'{name} must be a table: write [{name}], then NAME = "text" lines')
    return table


def _explained(task: Task, meanings: Mapping[str, Any], questions: Mapping[str, Any]) -> Task:
    """A label's meaning stands under its task's name, or else for all tasks."""
    shared = {key(name): own for name, own in meanings.items()}
    own = shared.get(key(task.name))
    texts = shared | (
        {key(name): text for name, text in own.items()} if isinstance(own, dict) else {}
    )
    found = {label: texts.get(key(label)) for label in task.labels}
    return replace(
        task,
        meanings={label: text for label, text in found.items() if isinstance(text, str)},
        question=next(
            (str(text) for name, text in questions.items() if key(name) == key(task.name)), ""
        ),
    )


def _citation(entry: Any) -> Citation:
    if isinstance(entry, str):
        return Citation(title=entry)
    _require_known(entry, Citation._fields, " in citation")
    return Citation(**{name: str(value) for name, value in entry.items()})


def _published(row: Any, tasks: list[str]) -> Published:
    _require_known(row, Published._fields, " in published")
    if missing := [name for name in Published._fields if not row.get(name)]:
        raise InputError(f"each published row needs {first_few(missing)}")
    if not isinstance(row["scores"], dict):
        raise InputError(f"published scores go by task, as in scores = {{ {tasks[0]} = 0.75 }}")
    scores = {
        key(name): str(score).removeprefix("0") or "0" for name, score in row["scores"].items()
    }
    if wrong := [own for own in map(as_number, scores.values()) if not 0 <= own <= 1]:
        raise InputError(f"a published macro-F1 must be a number from 0 to 1, not {wrong[0]}")
    return Published(
        str(row["system"]), tuple(scores.get(key(task)) for task in tasks), str(row["reference"])
    )
