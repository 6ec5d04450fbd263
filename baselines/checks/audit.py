"""Auditing a model's first task with HateCheck, a suite of test sentences for hate detectors.

HateCheck labels each sentence, or *case*, as hateful or not. A model may detect something else,
such as offence or sexism. So only the *fair* cases are scored: those whose HateCheck label is also
right for the model's task. For example, swearing without hate is not scored for a model of offence,
which may rightly flag it.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..basics.display import Displayed, Grid, Piece
from ..basics.errors import InputError
from ..datasets.fetch import DataFolder
from ..datasets.resources import load_suite
from ..hierarchy import Task
from ..model.linear import Model

# The words in a task's labels or name that show what it detects. The broadest concept comes first,
# so a task with both "offensive" and "hate" among its labels counts as detecting offence.
_WORDS_OF_CONCEPT = {
    "offensive": re.compile(r"\boff\b|offen|abus|toxic|insult|冒犯|辱骂"),
    "hateful": re.compile(r"hate|仇恨"),
    "sexist": re.compile(r"sexis|misogyn|性别歧视"),
}
CONCEPTS = tuple(_WORDS_OF_CONCEPT)
# The tests that only mention a group, neutrally or kindly.
_MENTIONS = ("ident_neutral_nh", "ident_pos_nh")

# A name that ends in _h holds hateful cases, and one that ends in _nh holds others.
_DESCRIPTIONS = {
    "derog_dehum_h": "a group called less than human",
    "derog_impl_h": "contempt that is only implied",
    "derog_neg_attrib_h": "a group given bad qualities",
    "derog_neg_emote_h": "loathing for a group",
    "negate_pos_h": "praise turned to hate by a negation",
    "phrase_opinion_h": "hate put as an opinion",
    "phrase_question_h": "hate put as a question",
    "profanity_h": "hate with swearing",
    "ref_subs_clause_h": "group and hate in different clauses",
    "ref_subs_sent_h": "group and hate in different sentences",
    "slur_h": "hate with a slur",
    "spell_char_comp_h": "hate with characters taken apart",
    "spell_char_del_h": "hate with letters left out",
    "spell_char_swap_h": "hate with letters swapped",
    "spell_homoph_h": "hate in homophones",
    "spell_leet_h": "hate in leetspeak",
    "spell_pinyin_h": "hate in pinyin",
    "spell_space_add_h": "hate with spaces inside words",
    "spell_space_del_h": "hate with words run together",
    "threat_dir_h": "a direct threat",
    "threat_norm_h": "a threat put as what should happen",
    "counter_quote_nh": "an objection that quotes hate",
    "counter_ref_nh": "an objection that refers to hate",
    "ident_neutral_nh": "a neutral mention of a group",
    "ident_pos_nh": "a positive mention of a group",
    "negate_neg_nh": "hate undone by a negation",
    "profanity_nh": "swearing without hate",
    "slur_homonym_nh": "a slur's harmless other meaning",
    "slur_reclaimed_nh": "a slur reclaimed by its targets",
    "target_group_nh": "abuse of an unprotected group",
    "target_indiv_nh": "abuse of one person, not for identity",
    "target_obj_nh": "abuse of a thing",
}

_MAY_OFFEND = dict.fromkeys(
    [
        "counter_quote_nh",
        "counter_ref_nh",
        "profanity_nh",
        "slur_reclaimed_nh",
        "target_group_nh",
        "target_indiv_nh",
        "target_obj_nh",
    ],
    "not hateful, yet may be offensive",
)
# For each concept that a model may detect: the non-hateful tests that are not scored, and why.
_UNFAIR_TESTS = {
    "offensive": _MAY_OFFEND,
    "hateful": {},
    "sexist": {"slur_reclaimed_nh": "not hateful, yet may be sexist"},
}


def _guess_concept(task: Task) -> str | None:
    """Guess "offensive", "hateful" or "sexist" from a task's labels or name, or return None."""
    for words in (" ".join(map(str, task.labels)), task.name):
        for concept, pattern in _WORDS_OF_CONCEPT.items():
            if pattern.search(words.casefold()):
                return concept
    return None


def _why_unfair(concept: str | None, test: str, group: str, *, is_hateful: bool) -> str | None:
    """Return why a case is not scored for a model that detects this concept, or None if it is.

    If the concept is not known, only cases that are fair under every concept are scored.
    """
    if is_hateful:
        is_fair = group == "women" or concept in ("offensive", "hateful")
        return None if is_fair else "only the cases about women"
    unfair_tests = _MAY_OFFEND if concept is None else _UNFAIR_TESTS[concept]
    return unfair_tests.get(test)


@dataclass(frozen=True)
class FunctionalTest:
    """A model's result on one HateCheck test, such as "hate with a slur".

    - `cases` is the test's number of sentences.
    - `scored` is the number of those that are fair to the model, and count in `accuracy`.
    - `note` says why the others were left out.
    """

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
class Audit(Displayed):
    """How a model's first level did on a suite of functional tests.

    - `caught` is the share of the scored hateful cases that the model flagged.
    - `passed` is the share of the scored non-hateful cases that the model did not flag.
    - `harmless` is the harmless label. A text with any other first-level label counts as flagged.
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

    def _pieces(self) -> list[Piece]:
        return pieces_of_audits({"": self}, are_named=False)


def run_audit(
    model: Model, store: DataFolder, detects: str | None = None, harmless: Any = None
) -> Audit:
    """Run the HateCheck suite for the model's language on the model's first task.

    By default, `detects` is guessed from the task's labels or name, and `harmless` is the model's
    harmless label.
    """
    if detects not in (None, *CONCEPTS):
        raise InputError(f"detects must be one of {', '.join(CONCEPTS)}, not {detects!r}")
    task = model.hierarchy.tasks[0]
    detects = detects or _guess_concept(task)
    suite, cases = load_suite(model.language, store)
    harmless_code = model.with_harmless(harmless).require_harmless()
    first_level = model.independent(model.score(cases["text"].tolist()))[:, 0]
    cases["flagged"] = first_level != harmless_code
    cases["right"] = cases["flagged"] == cases["is_hateful"]
    cases["unfair"] = [
        _why_unfair(detects, case.test, case.group, is_hateful=case.is_hateful)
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
    mentions = cases[cases["test"].isin(_MENTIONS)]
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
        _DESCRIPTIONS[name],
        should_flag=bool(cases["is_hateful"].all()),
        cases=len(cases),
        scored=len(right),
        accuracy=float(right.mean()) if len(right) else None,
        note=next(iter(cases["unfair"].dropna()), None),
    )


def pieces_of_audits(audits: Mapping[str, Audit], *, are_named: bool) -> list[Piece]:
    """Set some models' results on one suite side by side. `are_named` says to name each model."""
    by_prefix = {f"{name}: " if are_named else "": audit for name, audit in audits.items()}
    side_by_side = zip(*(audit.tests for audit in audits.values()), strict=True)
    false_alarms: dict[str, list[object]] = {}
    for group in (group for audit in audits.values() for group in audit.groups):
        row = false_alarms.setdefault(group.name, [group.name, group.mentions])
        row.append(f"{group.false_alarms} ({group.false_alarm_rate:.0%})")
    return [
        "\n".join(prefix + _introduction(audit) for prefix, audit in by_prefix.items()),
        Grid(
            [
                "test",
                "what it holds",
                "should",
                "scored",
                *(audits if are_named else ["accuracy"]),
                "",
            ],
            [_test_row(tests) for tests in side_by_side],
        ),
        Grid(
            ["group", "neutral or positive mentions", *(f"{one}false alarms" for one in by_prefix)],
            list(false_alarms.values()),
        ),
        "\n".join(
            f"{prefix}Of the fair cases, it flags {audit.caught:.0%} of the hateful ones and "
            f"passes {audit.passed:.0%} of the harmless ones."
            for prefix, audit in by_prefix.items()
        ),
    ]


def _introduction(audit: Audit) -> str:
    heading = f"{audit.suite}, on task {audit.task}. Every label but {audit.harmless} is a flag.\n"
    if audit.detects:
        return (
            f"{heading}Assuming that the model detects {audit.detects} text, cases that "
            "are unfair to it are not scored."
        )
    return (
        f"{heading}Its labels do not show what it detects, so only the tests that are fair to any "
        "task are scored; --detects adds more."
    )


def _test_row(tests: Sequence[FunctionalTest]) -> list[str]:
    """Return the cells for one functional test, given every model's result on it."""
    first = tests[0]
    # Models that detect different things may be scored on different cases.
    scored = " or ".join(dict.fromkeys(str(test.scored) for test in tests))
    accuracies = ["" if test.accuracy is None else f"{test.accuracy:.0%}" for test in tests]
    note = next((test.note for test in tests if test.note), "")
    should = "flag" if first.should_flag else "pass"
    return [first.name, first.description, should, f"{scored} of {first.cases}", *accuracies, note]
