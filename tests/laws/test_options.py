"""Options: each takes effect, or the command says that it cannot. None may be given twice."""

import json
from collections import Counter
from pathlib import Path

import click
import pandas as pd
import pytest
from drawing import draw_labels, draw_texts, flags, macro_f1, save

from baselines.cli.program import main

CLASSES = ("fine", "rude")
SINGLE_VALUED = [
    (name, option.opts[0])
    for name, command in main.commands.items()
    for option in command.params
    if isinstance(option, click.Option) and not (option.multiple or option.is_flag)
]


@pytest.mark.parametrize(("command", "option"), SINGLE_VALUED)
def test_an_option_that_takes_one_value_is_refused_two(offlang, command, option):
    said = offlang(command, "missing.csv", option, 1, f"{option}=0", status=2).stderr
    assert f"{option} is given twice" in said


def draw_posts(rng, n_rows):
    return {
        "text": draw_texts(rng, n_rows),
        "label": draw_labels(rng, CLASSES, n_rows),
        "thread": [f"t{row % 7}" for row in range(n_rows)],
    }


def test_a_pair_of_options_takes_effect_in_run(offlang, rng):
    posts, held_out = draw_posts(rng, 35), draw_posts(rng, 14)
    Path("found.txt").write_text(posts["text"][0].split()[0])
    Path("absent.txt").write_text("nowhere\n")
    choices = {
        "group": "thread",
        "test": save(rng, "test", held_out),
        "dev": save(rng, "dev", held_out),
        "split": rng.choice(["cv", "grouped-cv", "dev", "test"]),
        "lexicon": rng.choice(["found.txt", "absent.txt"]),
        "identity_terms": "found.txt",
        "recipes": "word-svm-lex",
        "map": rng.choice(["rude=bad", "other=bad"]),
        "cut": 0.5,
        "name": "forum",
        "seed": 3,
        "predictions_are": "final",
        "invalid_as_wrong": True,
    }
    given = {name: choices[name] for name in rng.sample(sorted(choices), rng.choice([2, 3]))}
    options = {"recipes": "majority", "language": "en", "jobs": 1, "out": "out"} | given
    needs = {"grouped-cv": "group", "dev": "dev", "test": "test"}.get(given.get("split"))
    is_impossible = (needs and needs not in given) or (
        "recipes" in given and "lexicon" not in given
    )
    source = save(rng, "posts", posts)
    said = offlang("run", source, *flags(options), status=2 if is_impossible else 0).stderr
    if is_impossible:
        return

    name, run = json.loads(Path("out/run.json").read_text())["datasets"].popitem()
    usual_split = "test" if "test" in given else "grouped-cv" if "group" in given else "cv"
    assert (name, run["split"]) == (given.get("name", "posts"), given.get("split", usual_split))
    assert f"seed:{given.get('seed', 0)}|" in run["signature"]
    rude = "bad" if given.get("map") == "rude=bad" else "rude"
    assert run["class_rows"]["training"]["label"][rude] == Counter(posts["label"])["rude"]
    if run["split"] == "grouped-cv":
        folds = pd.read_csv(f"out/folds/{name}.csv")["fold"]
        assert folds.groupby(posts["thread"]).nunique().max() == 1

    works = {
        "group": run["split"] == "grouped-cv",
        "lexicon": "recipes" in given and given.get("lexicon") == "found.txt",
        # A pair of --map may be meant for held-out labels that this split does not read.
        "map": rude == "bad"
        or ("cv" in run["split"] and not given.keys().isdisjoint(["dev", "test"])),
        **dict.fromkeys(["identity_terms", "cut", "predictions_are", "invalid_as_wrong"], False),
    }
    warnings = " ".join(line for line in said.splitlines() if line.startswith("warning: "))
    for option in given.keys() & works:
        assert (flags({option: True})[0] in warnings) != works[option], (option, said)


def test_a_pair_of_options_takes_effect_in_score(offlang, rng):
    posts = draw_posts(rng, 30) | {"other": draw_labels(rng, CLASSES, 30)}
    answers = {name: draw_labels(rng, CLASSES, 30) for name in ("prediction", "second")}
    impossible = {"split": "dev", "id": "nothing", "text": "nothing", "sample": True}
    idle = {"harmless": "fine", "language": "de", "keep_copies": True, "group": "thread"}
    choices = {"labels": "other", "predicted": "second", "by": "thread", **impossible, **idle}
    given = {name: choices[name] for name in rng.sample(sorted(choices), 2)}
    files = save(rng, "gold", posts), save(rng, "mine", answers)
    is_refused = not given.keys().isdisjoint(impossible)
    result = offlang("score", *files, *flags(given), "--json", status=2 if is_refused else 0)
    if is_refused:
        return
    printed = json.loads(result.stdout)
    gold, mine = posts[given.get("labels", "label")], answers[given.get("predicted", "prediction")]
    assert printed["macro_f1"] == pytest.approx(macro_f1(gold, mine))
    assert ("slices" in printed) == ("by" in given)
    for option in given.keys() & idle:
        assert flags({option: True})[0] in result.stderr
