"""The audit, on the bundled stand-in for HateCheck."""

import json

import pytest

from baselines import InputError, load_model, make_model
from baselines.datasets.fetch import DataFolder
from baselines.datasets.resources import load_suite


def constant(label, other, language="en"):
    """A model that always answers `label`."""
    return make_model("majority", language).fit(["a", "b", "c"], [label, label, other])


def scored(audit):
    return {test.name: test.scored for test in audit.tests}


@pytest.mark.parametrize("language", ["en", "zh"])
def test_flagging_everything_or_nothing(language):
    everything = constant("hateful", "not hateful", language).audit(sample=True)
    assert (everything.caught, everything.passed) == (1, 0)
    assert {group.false_alarm_rate for group in everything.groups} == {1}
    nothing = constant("not hateful", "hateful", language).audit(sample=True)
    assert (nothing.caught, nothing.passed) == (0, 1)
    assert {group.false_alarms for group in nothing.groups} == {0}


def test_the_task_decides_which_tests_are_fair():
    _, cases = load_suite("en", DataFolder(sample=True))
    hateful, offensive, sexist, unknown = (
        constant(label, "not").audit(sample=True) for label in ("hate", "OFF", "sexist", "x")
    )
    assert scored(hateful) == cases["test"].value_counts().to_dict()
    assert scored(offensive)["profanity_nh"] == scored(unknown)["profanity_nh"] == 0
    assert scored(sexist)["profanity_nh"] > 0
    about_women = (cases["is_hateful"] & (cases["group"] == "women")).sum()
    assert sum(test.scored for test in sexist.tests if test.should_flag) == about_women
    assert unknown.detects is None
    assert scored(constant("x", "not").audit(detects="sexist", sample=True)) == scored(sexist)


def test_false_alarms_are_the_models_own_answers(offlang, sample_models):
    _, cases = load_suite("en", DataFolder(sample=True))
    mentions = cases[cases["test"].str.startswith("ident_")]
    flagged = load_model(sample_models["olid"]).predict(mentions["text"], "a") == "OFF"
    expected = mentions.assign(flagged=flagged).groupby("group")["flagged"].sum().to_dict()
    audit = json.loads(offlang("audit", sample_models["olid"], "--sample", "--json").stdout)
    assert {group["name"]: group["false_alarms"] for group in audit["groups"]} == expected
    assert (audit["detects"], audit["harmless"], audit["sample"]) == ("offensive", "NOT", True)


def test_the_printed_audit_says_what_it_scored(offlang, sample_models):
    printed = offlang("audit", sample_models["swsr"], "--sample").stdout
    assert printed.startswith("A stand-in for Mandarin HateCheck")
    assert "only the cases about women" in printed


def test_the_harmless_label_can_be_named():
    assert constant("x", "y").audit(harmless="Y", sample=True).caught == 1
    with pytest.raises(InputError, match="no label 'z'"):
        constant("x", "y").audit(harmless="z", sample=True)


def test_another_language_has_no_suite():
    with pytest.raises(InputError, match="English and Chinese"):
        constant("x", "y", "de").audit(sample=True)
