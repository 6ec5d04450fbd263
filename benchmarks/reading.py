"""Whether the same words get the same label: `python -m benchmarks.reading`."""

import random

import pandas as pd
from opencc import OpenCC

from baselines import load_dataset, make_model, metrics

from .measuring import run_parts, show

_JOINED_TEXTS = 1000


def scripts() -> None:
    """Label COLD's test texts as they are, and as OpenCC writes them in traditional characters."""
    train, test = load_dataset("cold"), load_dataset("cold", "test")
    model = make_model("best", "zh").fit(train["text"], train["binary"])
    labels = model.predict(test["text"])
    rows = []
    for name, conversion in (("Traditional", "s2t"), ("Taiwan", "s2tw"), ("Hong Kong", "s2hk")):
        converted = model.predict(test["text"].map(OpenCC(conversion).convert))
        rows.append([name, f"{(converted != labels).mean():.2%}"])
    show("COLD's test labels that change", ["Characters", "Share"], rows)


def long_texts() -> None:
    """Join test posts that `best` gets right, and count how many of the long texts it flags."""
    chance = random.Random(0)
    rows = []
    for name, harmless in (("olid", "NOT"), ("edos", "not sexist")):
        train, test = load_dataset(name), load_dataset(name, "test")
        model = make_model("best", "en").fit(train["text"], train[["a", "b", "c"]])
        right = test[model.predict(test["text"], "a") == test["a"]]
        for is_harmless, posts in right.groupby(right["a"] == harmless)["text"]:
            shares = []
            for n_posts in (10, 30, 100):
                texts = [
                    " ".join(chance.sample(list(posts), n_posts)) for _ in range(_JOINED_TEXTS)
                ]
                shares.append(f"{(model.predict(texts, 'a') != harmless).mean():.1%}")
            rows.append([name, "harmless" if is_harmless else "abusive", *shares])
    show("Long texts that are flagged", ["Dataset", "Posts", "10", "30", "100"], rows)


def two_languages() -> None:
    """Train on OLID's and COLD's rows together, and on each alone."""
    trains, tests = {}, {}
    for name, task, harmless in (("olid", "a", "NOT"), ("cold", "binary", "safe")):
        for parts, part in ((trains, "train"), (tests, "test")):
            table = load_dataset(name, part).sample(frac=1, random_state=0)
            parts[name] = table.assign(label=table[task] != harmless)

    rows = []
    for sizes in ({"olid": 1500, "cold": 500}, {"olid": 1000, "cold": 1000}):
        both = pd.concat(trains[name][:size] for name, size in sizes.items())
        together = make_model().fit(both["text"], both["label"])
        for name, size in sizes.items():
            alone = make_model().fit(trains[name]["text"][:size], trains[name]["label"][:size])
            test = tests[name]
            scores = [
                metrics.score(test["label"], one.predict(test["text"])) for one in (alone, together)
            ]
            rows.append(
                [name, size, *(f"{one.macro_f1:.3f}" for one in scores), together.language_]
            )
    show("Macro-F1 of best", ["Dataset", "Rows", "Alone", "Together", "Read as"], rows)


if __name__ == "__main__":
    run_parts(scripts, long_texts, two_languages)
