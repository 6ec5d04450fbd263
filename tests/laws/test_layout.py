"""Layout: the order of columns, an extra column, and the order of keyed rows change no score."""

import json

import pytest
from drawing import (
    KEY_NAMES,
    LABEL_SETS,
    draw_extra_columns,
    draw_key,
    draw_labels,
    draw_texts,
    macro_f1,
    save,
)

OF_GOLD = ["user_id", "topic", "remark", "likes"]
OF_PREDICTIONS = ["user_id", "request_id", "seconds", "model", "remark", "likes"]
REFUSALS = ["", "I cannot help with that.", "Hmm, hard to say"]


def test_a_score_is_right_or_refused(offlang, rng):
    n_rows, classes = rng.randrange(12, 40), rng.choice(LABEL_SETS)
    labels, texts = draw_labels(rng, classes, n_rows), draw_texts(rng, n_rows)
    answers = [label if rng.random() < 0.7 else rng.choice(classes) for label in labels]
    answers[0] = next(label for label in classes if label != labels[0])
    options = rng.choice([[], ["--labels", "label"]])
    if rng.random() < 0.3:
        answers[1] = rng.choice(REFUSALS)
        options.append("--invalid-as-wrong")
    if rng.random() < 0.3:
        labels[2] = ""

    gold = {"text": texts, "label": labels, **draw_extra_columns(rng, n_rows, OF_GOLD)}
    heading = rng.choice(["prediction", "pred", "label", "answer"])
    predictions = {heading: answers, **draw_extra_columns(rng, n_rows, OF_PREDICTIONS)}
    name, key = rng.choice(KEY_NAMES), draw_key(rng, n_rows)
    shares = rng.choice(["a key", "a key", "a renamed key", "the texts", "nothing"])
    if shares == "the texts":
        predictions[rng.choice(["text", "input"])] = texts
    elif shares != "nothing":
        predictions[name if shares == "a key" else rng.choice(KEY_NAMES)] = key
    if "key" in shares or rng.random() < 0.5:
        gold[name] = key
    has_copy_of_gold = heading != "label" and rng.random() < 0.3
    if has_copy_of_gold:
        predictions["label"] = labels
    order = list(range(n_rows)) if shares == "nothing" else rng.sample(range(n_rows), n_rows)
    if rng.random() < 0.3:
        predictions[rng.choice(["index", ""])] = [str(order.index(row)) for row in range(n_rows)]

    files = save(rng, "gold", gold), save(rng, "mine", predictions, order)
    is_plain = heading != "answer" and shares in ("a key", "the texts")
    result = offlang("score", *files, *options, "--json", status=0 if is_plain else (0, 2))
    if result.exit_code == 0:
        assert json.loads(result.stdout)["macro_f1"] == pytest.approx(macro_f1(labels, answers))
