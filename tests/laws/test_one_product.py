"""One product: the command line and Python give the same result, or the same refusal."""

import inspect
import json
import re

import pandas as pd
import pytest
from drawing import LABEL_SETS, draw_labels, draw_texts, macro_f1, save

from baselines import Classifier, InputError, load_model, metrics, run_benchmark
from baselines.cli.program import main

SPELLINGS = [str, str, str.upper, str.title, " {} ".format]
OF_ANSWERS = [*SPELLINGS, "{}.".format, '"{}"'.format, "“{}.”".format]
NO_CLASSES = ["#REF!", "NA", "fine, rude"]


def named_options(message):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", str(message)))


def options_of(command):
    return {name for option in main.commands[command].params for name in option.opts}


# The texts are made-up words.
@pytest.mark.filterwarnings("ignore:the model has almost no features")
def test_fit_and_train_agree(offlang, rng):
    labels = [rng.choice(SPELLINGS)(label) for label in draw_labels(rng, ("fine", "rude"), 24)]
    levels = {rng.choice(["label", "abusive", "approved"]): labels}
    if rng.random() < 0.5:
        below = iter(["aimed", "loose"] * 12)
        gap = rng.choice(["", "NULL", "none"])
        levels["kind"] = [next(below) if "rude" in label.lower() else gap for label in labels]
    fault = rng.choice([None, None, "", *NO_CLASSES])
    if fault is not None:
        labels += [fault, fault]
        levels.get("kind", []).extend(["", ""])
    texts = draw_texts(rng, len(labels))
    recipe = rng.choice(["majority", "word-lr", "char-svm", "word-svm-lex"])

    source = save(rng, "posts", {"text": texts, **levels})
    options = "--labels", ",".join(levels), "--recipe", recipe, "--language", "en"
    estimator = Classifier(recipe, language="en")
    if fault in NO_CLASSES or recipe.endswith("-lex"):
        said = offlang("train", source, *options, "--out", "model", status=2).stderr
        with pytest.raises(InputError) as refusal:
            estimator.fit(texts, pd.DataFrame(levels))
        cause = repr(fault) if fault in NO_CLASSES else "needs a lexicon"
        assert cause in said.splitlines()[-1]
        assert cause in str(refusal.value)
        assert named_options(said) <= options_of("train")
        keywords = {f"--{name}" for name in inspect.signature(Classifier).parameters}
        assert named_options(refusal.value) <= keywords
        return
    offlang("train", source, *options, "--out", "model")
    trained, fitted = load_model("model"), estimator.fit(texts, pd.DataFrame(levels))
    assert trained.tasks_ == fitted.tasks_ == list(levels)
    for task in levels:
        answers = [[*map(str.strip, model.predict(texts, task))] for model in (trained, fitted)]
        assert [*map(str.lower, answers[0])] == [*map(str.lower, answers[1])]


def test_score_run_and_metrics_agree(offlang, rng):
    classes = rng.choice(LABEL_SETS)
    labels, answers = (draw_labels(rng, classes, 24) for _ in range(2))
    labels[0] = rng.choice([labels[0], ""])
    gold = [rng.choice(SPELLINGS)(label) for label in labels]
    written = [rng.choice(OF_ANSWERS)(answer) for answer in answers]
    is_invalid = rng.random() < 0.3
    if is_invalid:
        answers[1] = written[1] = rng.choice(["", "I would rather not say"])
    ids = [f"p{row}" for row in range(24)]
    source = save(rng, "gold", {"id": ids, "text": draw_texts(rng, 24), "label": gold})
    mine = save(rng, "mine", {"id": ids, "prediction": written})
    run = {"recipes": "majority", "add": {"Mine": mine}, "language": "en", "jobs": 1}

    if is_invalid:
        said = offlang("score", source, mine, status=2).stderr
        with pytest.raises(InputError, match="--invalid-as-wrong") as refusal:
            run_benchmark(source, **run)
        assert str(refusal.value) in said
        assert named_options(refusal.value) <= options_of("run")
    right = pytest.approx(macro_f1(labels, answers))
    printed = offlang("score", source, mine, "--json", *["--invalid-as-wrong"] * is_invalid).stdout
    assert json.loads(printed)["macro_f1"] == right
    table = run_benchmark(source, **run, invalid_as_wrong=is_invalid)
    assert table.loc[table["recipe"] == "Mine", "macro_f1"].iloc[0] == right
    # In `metrics`, an answer where gold has no label is a cascade's false alarm.
    scored = [row for row, label in enumerate(labels) if label]
    assert (
        metrics.score(*([cells[row] for row in scored] for cells in (gold, written))).macro_f1
        == right
    )
