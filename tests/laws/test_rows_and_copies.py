"""Rows: a training row is left out if, and only if, it is itself a copy of a held-out row."""

import numpy as np
import pandas as pd
from drawing import draw_texts
from sklearn.model_selection import GroupKFold

from baselines import load_dataset, load_folds


def are_copies(first, second):
    grams = [{f" {text} "[at : at + 4] for at in range(len(text) - 1)} for text in (first, second)]
    is_long = min(map(len, grams)) >= 12
    return first == second or (is_long and 2 * len(grams[0] & grams[1]) >= len(grams[0] | grams[1]))


def draw_variants(rng, n_texts):
    """Return chains of rewordings, fillings of a template, one viral post and stock phrases."""
    words = " ".join(draw_texts(rng, 60)).split()
    texts = [" ".join(rng.sample(words, 8))]
    while len(texts) < n_texts:
        old = rng.choice([texts[0], texts[-1], rng.choice(texts)]).split()
        kept = rng.randrange(len(old) + 1)
        texts.append(rng.choice([" ".join(old[:kept] + rng.sample(words, 8 - kept))] * 9 + ["lol"]))
    return rng.sample(texts, n_texts)


def table(texts, **columns):
    return pd.DataFrame(
        {"text": texts, "label": np.resize(["fine", "rude"], len(texts)), **columns}
    )


def test_exactly_the_copies_of_held_out_rows_are_left_out(rng, caplog):
    variants = draw_variants(rng, 70)
    test, train = variants[: rng.randrange(2, 12)], variants[12:] + draw_texts(rng, 20)
    typed = [rng.choice([text, text.upper(), f"RT @a_{len(text)}: {text}!"]) for text in train]
    kept = [
        as_typed
        for text, as_typed in zip(train, typed, strict=True)
        if not any(are_copies(text, held_out) for held_out in test)
    ]
    assert load_dataset(table(typed), test=table(test))["text"].tolist() == kept
    is_large_loss = len(train) - len(kept) > len(train) / 10
    assert ("warning: table: leaving out" in caplog.text) == is_large_loss


def test_five_groups_make_five_even_folds_whatever_they_share(rng):
    sizes = [rng.choice([3, 8, rng.randrange(2, 40)]) for _ in range(rng.choice([5, 6, 12, 40]))]
    groups = np.arange(len(sizes)).repeat(sizes)
    texts = draw_texts(rng, len(groups))
    for row in rng.sample(range(len(texts)), len(texts) // rng.choice([4, 30])):
        texts[row] = rng.choice(["lol", "Thanks!", rng.choice(texts)])
    folds = load_folds(table(texts, thread=groups), group="thread")["fold"]
    assert folds.groupby(groups).nunique().max() == 1
    assert folds.nunique() == 5
    plain = [len(rows) for _, rows in GroupKFold(5).split(texts, groups=groups)]
    assert np.ptp(folds.value_counts()) <= np.ptp(plain) + 0.2 * np.mean(plain)
