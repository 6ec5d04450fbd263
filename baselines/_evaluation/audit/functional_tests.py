"""Running the functional tests on a model, and counting its false alarms on each group."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..._base.errors import InputError
from ..._base.errors import first_few as first_few
from ..._data.datasets.fetch import Store
from ..._data.datasets.hatecheck import load_suite
from ..._model import Model
from .fairness import CONCEPTS, DESCRIPTIONS, MENTIONS, guess_concept, why_unfair


@dataclass(frozen=True)
class FunctionalTest:
    """One test. `scored` of its `cases` are fair to the model, and `note` says why not all."""

    name: str
    description: str
    should_flag: bool
    cases: int
    scored: int
    accuracy: float | None
    note: str | None


@dataclass(frozen=True)
class IdentityGroup:
    """How often a neutral or positive mention of one group is flagged."""

    name: str
    mentions: int
    false_alarms: int
    false_alarm_rate: float


@dataclass(frozen=True)
class Audit:
    """`caught` is the accuracy on the fair hateful cases, and `passed` on the fair harmless ones.

    A text counts as flagged if its first-level label is any but `harmless`.
    """

    suite: str
    sample: bool
    task: str
    detects: str | None
    harmless: Any
    caught: float
    passed: float
    tests: list[FunctionalTest]
    groups: list[IdentityGroup]


def run_audit(
    model: Model, store: Store, detects: str | None = None, harmless: Any = None
) -> Audit:
    """Run the suite in the model's language. What is not given is told from the labels."""
    if detects not in (None, *CONCEPTS):
        raise InputError(f"detects must be one of {', '.join(CONCEPTS)}, not {detects!r}")
    task = model.taxonomy.tasks[0]
    code = model.harmless if harmless is None else task.labels.index(task.find(harmless))
    detects = detects or guess_concept(task)
    suite, cases = load_suite(model.language, store)
    cases["flagged"] = model.independent(model.score(cases["text"].tolist()))[:, 0] != code
    cases["right"] = cases["flagged"] == cases["is_hateful"]
    cases["unfair"] = [
        why_unfair(detects, case.test, case.group, is_hateful=case.is_hateful)
        for case in cases.itertuples()
    ]
    fair = cases[cases["unfair"].isna()]
    tests = [_test(name, own) for name, own in cases.groupby("test")]
    groups = [
        IdentityGroup(name, len(flagged), int(flagged.sum()), float(flagged.mean()))
        for name, flagged in cases[cases["test"].isin(MENTIONS)].groupby("group")["flagged"]
    ]
    return Audit(
        suite,
        store.sample,
        task.name,
        detects,
        task.labels[code],
        caught=float(fair["right"][fair["is_hateful"]].mean()),
        passed=float(fair["right"][~fair["is_hateful"]].mean()),
        tests=sorted(tests, key=lambda test: not test.should_flag),
        groups=sorted(groups, key=lambda group: -group.false_alarm_rate),
    )


def _test(name: str, cases: pd.DataFrame) -> FunctionalTest:
    right = cases["right"][cases["unfair"].isna()]
    return FunctionalTest(
        name,
        DESCRIPTIONS[name],
        should_flag=bool(cases["is_hateful"].all()),
        cases=len(cases),
        scored=len(right),
        accuracy=float(right.mean()) if len(right) else None,
        note=next(iter(cases["unfair"].dropna()), None),
    )
