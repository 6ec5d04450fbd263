"""Rows: each is trained on, scored or counted as left out, and no held-out row is trained on."""

import pytest
from drawing import LABEL_SETS, draw_extra_columns, draw_labels, draw_texts, flags, save

from baselines import InputError, load_dataset

WORDS = {
    "train": ["train", "Train", "training"],
    "dev": ["dev", "validation", "val"],
    "test": ["test", "TEST"],
    "unknown": ["eval", "holdout", "test_hard", ""],
}


def draw_table(rng, classes, n_rows):
    labels = [*draw_labels(rng, classes, n_rows - 2), *rng.choices([classes[0], ""], k=2)]
    return {"text": draw_texts(rng, n_rows), "label": labels}


def labelled(table):
    return [text for text, label in zip(table["text"], table["label"], strict=True) if label]


def test_only_training_rows_are_trained_on_and_the_others_are_counted(offlang, rng):
    classes = rng.choice(LABEL_SETS)
    marks = ["train", *rng.sample(["dev", "test", "unknown"], rng.randrange(3))]
    tables = {mark: draw_table(rng, classes, rng.randrange(12, 40)) for mark in marks}
    heading = rng.choice(["split", "Set", "fold"])
    whole = {"text": [], "label": [], heading: []}
    for mark in rng.sample(marks, len(marks)):
        whole["text"] += tables[mark]["text"]
        whole["label"] += tables[mark]["label"]
        whole[heading] += [rng.choice(WORDS[mark])] * len(tables[mark]["text"])
    whole |= draw_extra_columns(rng, len(whole["text"]), ["user_id", "topic", "likes"])
    source = save(rng, "posts", whole)
    in_files = {
        part: draw_table(rng, classes, 12) for part in ("dev", "test") if rng.random() < 0.4
    }
    options = {part: save(rng, part, table) for part, table in in_files.items()}
    if rng.random() < 0.3:
        options["split_column"] = heading

    command = "train", source, *flags(options), "--recipe", "majority", "--language", "en"
    if "unknown" in marks:
        assert "--split-column none" in offlang(*command, "--out", "model", status=2).stderr
        with pytest.raises(InputError, match="split"):
            load_dataset(source, **options)
        return
    said = offlang(*command, "--out", "model").stderr
    training = labelled(tables["train"])
    assert f"on {len(training)} rows" in said
    for part, table in (tables | in_files).items():
        assert load_dataset(source, part, **options)["text"].tolist() == labelled(table)

    for mark, name in {"dev": "development", "test": "test"}.items():
        assert mark not in tables or f"{len(tables[mark]['text'])} {name} rows" in said
    n_unlabelled = len(tables["train"]["text"]) - len(training)
    assert not n_unlabelled or f"leaving out {n_unlabelled} row" in said
