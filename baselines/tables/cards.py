"""Cards: TOML files that say how a corpus is read, what its labels mean and how it is cited."""

import tomllib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ..basics.errors import InputError, error_prefix, first_few
from ..basics.notes import warn
from ..basics.spelling import as_number, key
from ..hierarchy import Hierarchy, Task
from ..metrics.scores import require_class_rule
from .citations import Citation, listed_authors, split_authors, unpaired_braces
from .dataset import Dataset, Published
from .options import FILE_OPTIONS, LABEL_FILE_OPTIONS, OPTIONS, ReadOptions
from .table_file import TableFile

_PATHS = ("train", *FILE_OPTIONS)
_FACTS = ("meanings", "questions", "citation", "published", "classes")
_CITATION_KEYS = ("authors", "year", "title", "venue", "arxiv")
_PUBLISHED_KEYS = ("system", "scores", "reference")


def is_card(source: Any) -> bool:
    """Return True if the source is the path of a card, which ends in .toml."""
    return isinstance(source, str) and source.lower().endswith(".toml")


@dataclass(frozen=True)
class Card:
    """A card's content: its training table, its options, and the facts that describe the corpus."""

    path: str
    train: str
    options: ReadOptions
    facts: Mapping[str, Any]

    @classmethod
    def read(cls, path: str) -> "Card":
        """Read and check a card. Paths in the card are relative to the card's folder."""
        text = "".join(TableFile(path).text_lines())
        with error_prefix(path, tomllib.TOMLDecodeError, RecursionError):
            entries = tomllib.loads(text)
            _require_known(entries, ("train", *OPTIONS, *_FACTS))
            if "train" not in entries:
                raise InputError('it needs the table of training rows, as in train = "posts.csv"')
            for name in entries.keys() & _PATHS:
                value = entries[name]
                if name in LABEL_FILE_OPTIONS and isinstance(value, list):
                    entries[name] = [_existing_path(path, f"each of {name}", one) for one in value]
                else:
                    entries[name] = _existing_path(path, name, value)
            given = {name: value for name, value in entries.items() if name in OPTIONS}
            given.setdefault("name", Path(path).stem)
            options = ReadOptions.of(**given)
        # Read as decimals, a published 0.70 keeps its last digit, and so does an arXiv number.
        return cls(path, entries["train"], options, tomllib.loads(text, parse_float=Decimal))

    def describe(self, data: Dataset) -> Dataset:
        """Add the card's questions, meanings, citation and published rows to the data."""
        with error_prefix(self.path):
            classes = self.facts.get("classes", "gold")
            require_class_rule(classes)
            meanings, questions = self._section("meanings"), self._section("questions")
            tasks = [_explained(task, meanings, questions) for task in data.hierarchy]
            published = tuple(_published(row, data.hierarchy.names) for row in self._published_rows)
            citation = self._citation() if "citation" in self.facts else None
        self._warn_of_unknown_names(data.hierarchy)
        return replace(
            data,
            hierarchy=Hierarchy(*tasks),
            classes=classes,
            published=published,
            citation=citation,
        )

    def _section(self, name: str) -> dict[str, Any]:
        """Return the entries under the heading [name], if the card has it."""
        entries = self.facts.get(name, {})
        if not isinstance(entries, dict):
            raise InputError(f'{name} must be a table: write [{name}], then NAME = "text" lines')
        return entries

    @property
    def _published_rows(self) -> list[Any]:
        rows = self.facts.get("published", [])
        return rows if isinstance(rows, list) else [rows]

    def _citation(self) -> Citation:
        """Read a table of the citation's fields, or one string: a title or a BibTeX entry."""
        entry = self.facts["citation"]
        if not isinstance(entry, str):
            _require_known(entry, _CITATION_KEYS, " in citation")
            names = entry.get("authors", "")
            is_list = isinstance(names, list)
            authors = listed_authors(map(str, names)) if is_list else split_authors(str(names))
            fields = {name: str(value) for name, value in entry.items() if name != "authors"}
            return Citation(authors, **fields)
        citation = Citation.of_text(entry)
        if unpaired_braces(citation.bibtex):
            warn(
                f"{self.path}: the braces of its BibTeX entry do not pair up, so references.bib "
                "has it as plain text",
                under_table=False,
            )
            return Citation(title=entry)
        return citation

    def _warn_of_unknown_names(self, hierarchy: Hierarchy) -> None:
        """Warn about the card's entries that name a task or a label which the data lacks."""
        # --labels may have chosen only some of the card's columns. The others are no mistake.
        tasks = [*hierarchy.names, *self.options.labels]
        labels = [label for task in hierarchy for label in task.labels]
        self._warn_if_unknown("questions", self._section("questions"), "task", tasks)
        scored = [name for row in self._published_rows for name in row["scores"]]
        self._warn_if_unknown("published", scored, "task", tasks)

        meanings = self._section("meanings")
        by_task = {name: texts for name, texts in meanings.items() if isinstance(texts, dict)}
        self._warn_if_unknown("meanings", by_task, "task", tasks)
        if len(hierarchy) >= len(self.options.labels):
            for_any_task = [name for name in meanings if name not in by_task]
            self._warn_if_unknown("meanings", for_any_task, "label", labels)
        for task in hierarchy:
            named = _by_key(by_task).get(key(task.name), {})
            self._warn_if_unknown(f"meanings.{task.name}", named, "label", task.labels)

    def _warn_if_unknown(
        self, section: str, names: Iterable[str], kind: str, known: Sequence[Any]
    ) -> None:
        known_keys = {key(str(name)) for name in known}
        unknown = [repr(name) for name in dict.fromkeys(names) if key(name) not in known_keys]
        if unknown:
            warn(
                f"{self.path}: ignoring {first_few(unknown)} in {section}, since there is no "
                f"such {kind}; the {kind}s are {first_few(dict.fromkeys(known), 20)}",
                under_table=False,
            )


def _require_known(entries: Any, known: Collection[str], where: str = "") -> None:
    """Raise an error unless the value is a TOML table that has only `known` keys."""
    if not isinstance(entries, dict):
        raise InputError(f"expected a table{where}, with the keys {', '.join(known)}")
    for name in entries:
        if name not in known:
            close = get_close_matches(name, known, 1)
            way_out = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"
            raise InputError(f"unknown key {name!r}{where}; {way_out}")


def _existing_path(card_path: str, name: str, value: Any) -> str:
    """Return the path that the key `name` holds, starting from the card's folder."""
    if not isinstance(value, str) or "://" in value:
        raise InputError(f"{name} must be the path of a file; a card downloads nothing")
    path = Path(card_path).parent / value
    if not path.exists():
        raise InputError(f"{name} names {path}, which does not exist; paths start at the card")
    return str(path)


def _by_key(entries: Mapping[str, Any]) -> dict[str, Any]:
    """Return the same entries with normalised names, so that letter case does not matter."""
    return {key(name): value for name, value in entries.items()}


def _explained(task: Task, meanings: Mapping[str, Any], questions: Mapping[str, Any]) -> Task:
    """Give a task its question and its labels' meanings. [meanings.TASK] wins over [meanings]."""
    texts = _by_key(meanings)
    for_this_task = texts.get(key(task.name))
    if isinstance(for_this_task, dict):
        texts |= _by_key(for_this_task)
    found = {label: texts.get(key(label)) for label in task.labels}
    stated = {label: text for label, text in found.items() if isinstance(text, str)}
    return replace(
        task,
        # What the card leaves unsaid may be known from the file's class names.
        meanings={**task.meanings, **stated},
        question=str(_by_key(questions).get(key(task.name), task.question)),
    )


def _published(row: Any, tasks: list[str]) -> Published:
    """Check one [[published]] row, and put its scores in the order of the tasks."""
    _require_known(row, _PUBLISHED_KEYS, " in published")
    missing = [name for name in _PUBLISHED_KEYS if not row.get(name)]
    if missing:
        raise InputError(f"each published row needs {first_few(missing)}")
    if not isinstance(row["scores"], dict):
        raise InputError(f"published scores go by task, as in scores = {{ {tasks[0]} = 0.75 }}")
    printed = {key(task): _printed_score(score) for task, score in row["scores"].items()}
    scores = tuple(printed.get(key(task)) for task in tasks)
    return Published(str(row["system"]), scores, str(row["reference"]))


def _printed_score(score: Any) -> str:
    """Format a published macro-F1 as our tables do, as in ".74"."""
    printed = str(score).strip().replace(",", ".").removeprefix("0") or "0"
    number = as_number(printed)
    if not 0 <= number <= 1:
        raise InputError(f"a published macro-F1 must be a number from 0 to 1, not {number}")
    return printed
