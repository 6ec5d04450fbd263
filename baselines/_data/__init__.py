"""Files to labelled rows, whether from a known dataset or from a user's table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from .._base.arrays import Ints, Labels
from .._base.errors import InputError
from .._taxonomy import Taxonomy
from ..metrics._confusion import ClassRule

SAMPLE_NOTICE = "bundled sample: model-written and model-labelled; not a benchmark result"

# The name of each list, then each of its terms with a strength.
Lexicon: TypeAlias = Mapping[str, Mapping[str, float]]


class Published(NamedTuple):
    """Macro-F1 per task as its reference prints it, with None where it gives no figure."""

    system: str
    scores: tuple[str | None, ...]
    reference: str


class Citation(NamedTuple):
    """The paper that a dataset or lexicon asks to have cited."""

    authors: str
    year: int
    title: str
    venue: str = ""
    arxiv: str = ""


@dataclass(frozen=True)
class Rows:
    """Texts with their ids, label codes and, optionally, groups."""

    ids: list[str]
    texts: list[str]
    codes: Ints
    groups: Labels | None = None

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class Data:
    """Everything that is needed to train on one source and to score it."""

    name: str
    title: str
    language: str
    taxonomy: Taxonomy
    train: Rows
    test: Rows | None = None
    classes: ClassRule = "gold"
    checksums: dict[str, str] = field(default_factory=dict)
    published: tuple[Published, ...] = ()
    citation: Citation | None = None
    lexicon: Lexicon = field(default_factory=dict)
    shaped_best: bool = False
    is_sample: bool = False
    is_users: bool = False

    def split(self, asked: str | None) -> str:
        """Return the split to use, refusing one that this data does not have."""
        if asked not in (None, "test", "cv", "grouped-cv"):
            raise InputError(f"there is no split {asked!r}; choose from test, cv, grouped-cv")
        if asked == "test" and self.test is None:
            way_out = "name one with --test" if self.is_users else "use --split cv"
            raise InputError(f"{self.name} has no test set; {way_out}")
        if asked == "grouped-cv" and self.train.groups is None:
            way_out = "name their column with --group" if self.is_users else "use --split cv"
            raise InputError(f"{self.name} has no groups; {way_out}")
        return asked or ("cv" if self.test is None else "test")

    def scored_rows(self, split: str) -> Rows:
        """Return the rows that a split predicts."""
        return self.test if split == "test" and self.test is not None else self.train

    def all_rows(self, split: str) -> Rows:
        """Return the rows that a split touches, the training rows first."""
        train, scored = self.train, self.scored_rows(split)
        if scored is train:
            return train
        codes = np.vstack([train.codes, scored.codes])
        return Rows(train.ids + scored.ids, train.texts + scored.texts, codes)
