"""The order and the length of what `run` prints."""

import logging

from baselines import load_dataset
from baselines.basics.notes import warn
from baselines.cli.printing import warnings_last

QUICK = "--recipes", "majority", "--jobs", 1, "--out"


def test_a_clean_run_prints_one_block_for_each_source(offlang, tmp_path):
    result = offlang("run", "olid", "cold", "--sample", *QUICK, tmp_path)
    olid, cold, _legend = result.stdout.strip().split("\n\n")
    assert (olid[:4], cold[:4]) == ("OLID", "COLD")
    assert len(olid.splitlines()) == 6
    assert result.stderr.count("bundled sample") == 1


def test_warnings_come_last(offlang, tmp_path):
    rows = load_dataset("olid", sample=True)[["text", "a"]]
    rows.loc[:3, "a"] = None
    rows.to_csv(tmp_path / "posts.csv", index=False)
    printed = offlang(
        "run", tmp_path / "posts.csv", "--labels", "a", *QUICK, tmp_path / "out"
    ).output
    assert printed.count("warning:") == 1
    assert "leaving out 4 rows with no label" in printed.splitlines()[-1]


def test_a_warning_is_given_once(caplog):
    with caplog.at_level(logging.INFO), warnings_last():
        for message in ("100% wrong", "another", "100% wrong"):
            warn(message)
        assert not caplog.messages
    assert caplog.messages == ["warning: 100% wrong", "warning: another"]
