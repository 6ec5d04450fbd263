"""Random tables as people keep them, and a scorer. Nothing here uses the package."""

import csv
import json
from pathlib import Path
from statistics import fmean
from string import ascii_lowercase

LABEL_SETS = [("fine", "rude"), ("NOT", "OFF"), ("0", "1"), ("fine", "mock", "scorn")]
KEY_NAMES = ["id", "tweet_id", "post_id", "key", "uid", "Example", "guid", "row", "url", "编号"]


def draw_labels(rng, classes, n_rows):
    """Give every class at least three rows."""
    labels = [*classes * 3, *rng.choices(classes, k=n_rows - 3 * len(classes))]
    rng.shuffle(labels)
    return labels


def draw_texts(rng, n_rows):
    """Return texts of which none is a copy of another, even nearly."""
    words = ["".join(rng.choices(ascii_lowercase, k=5)) for _ in range(4 * n_rows)]
    return [
        " ".join([*words[row::n_rows], rng.choice(["today", "again"])]) for row in range(n_rows)
    ]


def draw_key(rng, n_rows):
    """Return a column that tells the rows apart."""
    start = rng.choice([0, 1, 9001])
    return rng.choice(
        [
            [str(start + row) for row in range(n_rows)],
            [str(start + row) for row in rng.sample(range(n_rows), n_rows)],
            [str(number) for number in rng.sample(range(10**5, 10**6), n_rows)],
            [f"{rng.getrandbits(40):x}z" for _ in range(n_rows)],
        ]
    )


def draw_extra_columns(rng, n_rows, names):
    """Return a few columns that say nothing of the labels, and that no other file shares."""
    kinds = {
        "user_id": lambda: [str(rng.randrange(500, 506)) for _ in range(n_rows)],
        "request_id": lambda: [f"r{rng.getrandbits(40)}" for _ in range(n_rows)],
        "topic": lambda: rng.choices(["sport", "news", "music", ""], k=n_rows),
        "seconds": lambda: [f"{rng.random():.6f}" for _ in range(n_rows)],
        "model": lambda: ["mine"] * n_rows,
        "remark": lambda: [""] * n_rows,
        "likes": lambda: [str(rng.randrange(3000)) for _ in range(n_rows)],
    }
    return {name: kinds[name]() for name in rng.sample(names, rng.randrange(4))}


def save(rng, stem, columns, order=None):
    """Save the columns in a random order and format, and return the file's name."""
    headings = rng.sample(list(columns), len(columns))
    n_rows = len(columns[headings[0]])
    rows = [[columns[name][row] for name in headings] for row in order or range(n_rows)]
    path = Path(stem + rng.choice([".csv", ".csv", ".tsv", ".jsonl"]))
    with path.open("w", newline="", encoding="utf-8") as file:
        if path.suffix == ".jsonl":
            file.writelines(
                json.dumps(dict(zip(headings, row, strict=True))) + "\n" for row in rows
            )
        else:
            delimiter = "\t" if path.suffix == ".tsv" else ","
            csv.writer(file, delimiter=delimiter).writerows([headings, *rows])
    return str(path)


def macro_f1(gold, answers):
    """Average F1 over gold's classes. A row with an empty gold label does not count."""
    pairs = [(label, answer) for label, answer in zip(gold, answers, strict=True) if label]
    return fmean(
        2 * pairs.count((label, label)) / sum(pair.count(label) for pair in pairs)
        for label in set(gold) - {""}
    )


def flags(options):
    """Write keywords as the command line takes them."""
    words = []
    for name, value in options.items():
        words.append("--" + name.replace("_", "-"))
        if value is not True:
            words.append(str(value))
    return words
