"""Running the functional tests on a model, and counting its false alarms on each group."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..._base.errors import InputError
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
    """How a model's first level did on a suite of functional tests.

    `caught` is the accuracy on the fair hateful cases, and `passed` on the fair harmless ones.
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
    """Run the HateCheck suite of the model's language on its first level.

    If they are not given, what the model `detects` and its `harmless` label come from the model.
    """
    if detects not in (None, *CONCEPTS):
        raise InputError(f"detects must be one of {', '.join(CONCEPTS)}, not {detects!r}")
    task = model.taxonomy.tasks[0]
    detects = detects or guess_concept(task)
    suite, cases = load_suite(model.language, store)
    harmless_code = model.with_harmless(harmless).require_harmless()
    first_level = model.independent(model.score(cases["text"].tolist()))[:, 0]
    cases["flagged"] = first_level != harmless_code
    cases["right"] = cases["flagged"] == cases["is_hateful"]
    cases["unfair"] = [
        why_unfair(detects, case.test, case.group, is_hateful=case.is_hateful)
        for case in cases.itertuples()
    ]
    fair = cases[cases["unfair"].isna()]
    tests = [_summarise_test(name, test_cases) for name, test_cases in cases.groupby("test")]
    return Audit(
        suite,
        store.sample,
        task.name,
        detects,
        task.labels[harmless_code],
        caught=float(fair["right"][fair["is_hateful"]].mean()),
        passed=float(fair["right"][~fair["is_hateful"]].mean()),
        tests=sorted(tests, key=lambda test: not test.should_flag),
        groups=_false_alarms(cases),
    )


def _false_alarms(cases: pd.DataFrame) -> list[IdentityGroup]:
    """Count the flagged harmless mentions of each group, and put the worst group first."""
    mentions = cases[cases["test"].isin(MENTIONS)]
    groups = [
        IdentityGroup(name, len(flagged), int(flagged.sum()), float(flagged.mean()))
        for name, flagged in mentions.groupby("group")["flagged"]
    ]
    return sorted(groups, key=lambda group: -group.false_alarm_rate)


def _summarise_test(name: str, cases: pd.DataFrame) -> FunctionalTest:
    """Score the fair cases of one functional test."""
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
