"""Random corpora and systems whose right labels are known, and the files that users make of them.

Nothing here uses the package, so that it cannot share a fault with it.
"""

import csv
import random
from dataclasses import dataclass, field
from pathlib import Path

N_ROWS = 36
LISTED = ("mock", "scorn")
ON_ITSELF = {"test": "gold.csv", "keep_copies": True}


@dataclass
class Task:
    """`written` has the ways in which a gold file may write each label."""

    name: str
    written: dict
    parent: str | None = None
    under: str | None = None
    # For a task that --cut or --multi makes: the labels of a low and of a high probability.
    sides: tuple = ()
    is_listed: bool = False

    @property
    def labels(self):
        return list(self.written)


@dataclass
class Corpus:
    """`gold` holds each task's right labels, and `cells` what the table says for them."""

    tasks: list
    options: dict
    ids: list
    id_column: str | None
    gold: dict = field(default_factory=dict)
    cells: dict = field(default_factory=dict)

    def task(self, name):
        return next(task for task in self.tasks if task.name == name)

    def root(self, task):
        return task if task.parent is None else self.root(self.task(task.parent))

    @property
    def flags(self):
        flags = []
        for name, value in self.options.items():
            for one_value in value if isinstance(value, list) else [value]:
                flags.append("--" + name.replace("_", "-"))
                if one_value is not True:
                    flags.append(str(one_value))
        return flags


def draw_corpus(rng: random.Random):
    """Draw a hierarchy and its gold labels, with gaps, and write them to gold.csv."""
    options = {"map": [], "cut": []}
    top = _draw_task(rng, "rude", options, ("ok", "rude"))
    tasks = [top]
    below = rng.choice(["nothing", "one level", "two levels", "lists"])
    if below == "lists":
        yes_no = {"no": [], "yes": []}
        tasks += [
            Task(name, yes_no, "rude", top.labels[1], ("no", "yes"), is_listed=True)
            for name in LISTED
        ]
        options["multi"] = ["kinds"]
    elif below != "nothing":
        tasks.append(_draw_task(rng, "kind", options, ("loose", "aimed"), parent=top))
    if below == "two levels":
        tasks.append(_draw_task(rng, "at", options, ("one", "many"), parent=tasks[1]))
    has_neighbour = rng.random() < 0.5
    if has_neighbour:
        tasks.append(Task("rude_word", {"0": ["0"], "1": ["1"]}))

    id_column = rng.choice(["id", "post_id", None])
    ids = [str(row if id_column is None else 700 + 3 * row) for row in range(N_ROWS)]
    corpus = Corpus(tasks, options, ids, id_column)
    for task in tasks:
        corpus.gold[task.name] = _draw_gold(rng, corpus, task)
    _write_gold(rng, corpus)
    return corpus


def _draw_task(rng, name, options, names, parent=None):
    """Draw how a task of two labels is written, and add the options that it needs."""
    low, high = names
    style = rng.choice(["names", "numbers", "merged", "swapped", "rated", "rated and named"])
    if style == "names":
        written = {low: [low], high: [high]}
    elif style == "numbers":
        written = {low: ["0"], high: ["1", "1.0"]}
        options["map"] += [f"{name}:0={low}", f"{name}:1={high}"]
    elif style == "merged":
        written = {"0": ["2"], "1": ["0", "1"]}
        options["map"] += [f"{name}:0=1", f"{name}:2=0"]
    elif style == "swapped":
        written = {"0": ["1"], "1": ["0"]}
        options["map"] += [f"{name}:0=1", f"{name}:1=0"]
    else:
        cut, under, over = rng.choice(
            [(3, ["1", "2"], ["3", "5"]), (2, ["0", "1"], ["2", "4"]), (0.3, ["0.2"], ["0.3", "1"])]
        )
        options["cut"].append(f"{name}:{cut}")
        if style == "rated":
            low, high = "0", "1"
        else:
            options["map"] += [f"{name}:0={low}", f"{name}:1={high}"]
        written = {low: under, high: over}
    task = Task(name, written, sides=(low, high) if style.startswith("rated") else ())
    if parent is not None:
        task.parent, task.under = parent.name, parent.labels[1]
    return task


def _draw_gold(rng, corpus, task):
    """Give a label to the rows that the task applies to, but leave a few without."""
    if task.name == "rude_word":
        # Both labels occur under both of the first task's, so that it is no child of it.
        return [task.labels[row // 3 % 2] for row in range(N_ROWS)]
    if task.parent is None:
        labels = [task.labels[0 if row % 3 == 0 else 1] for row in range(N_ROWS)]
        for row in rng.sample(range(N_ROWS), rng.choice([0, 3])):
            labels[row] = None
        return labels
    rows = [row for row, above in enumerate(corpus.gold[task.parent]) if above == task.under]
    rng.shuffle(rows)
    if not task.is_listed and rng.random() < 0.5:
        rows.pop()
    labels = [None] * N_ROWS
    for number, row in enumerate(rows):
        labels[row] = task.labels[0 if number % 4 == 0 else 1]
    return labels


def _write_gold(rng, corpus):
    marks_gaps = rng.random() < 0.5
    for task in corpus.tasks:
        if task.is_listed:
            corpus.cells["kinds"] = as_lists(corpus.gold)
        else:
            gap = "-1" if marks_gaps and task.name == "rude" else ""
            corpus.cells[task.name] = as_raw(rng, task, corpus.gold[task.name], gap)
    if "-1" in corpus.cells["rude"]:
        corpus.options["map"].append("rude:-1=")
    corpus.options["labels"] = ",".join(corpus.cells)
    # The words tell a model something about the labels, but not everything.
    texts = [
        f"post {row} "
        + " ".join(
            f"w{name}{cells[row]}" for name, cells in corpus.cells.items() if rng.random() < 0.7
        )
        for row in range(N_ROWS)
    ]
    ids = {corpus.id_column: corpus.ids} if corpus.id_column else {}
    write_table("gold.csv", {**ids, "text": texts, **corpus.cells})
    if rng.random() < 0.5:
        corpus.options |= ON_ITSELF


def draw_answers(rng, corpus):
    """Return a system's label for every row at every level. It is right more often than not."""
    return {
        task.name: [
            label if label is not None and rng.random() < 0.6 else rng.choice(task.labels)
            for label in corpus.gold[task.name]
        ]
        for task in corpus.tasks
    }


def as_raw(rng, task, labels, gap=""):
    """Write labels as the gold file does."""
    return [gap if label is None else rng.choice(task.written[label]) for label in labels]


def as_final(rng, task, labels, *, as_probabilities):
    """Write labels as they are scored, or as probabilities if the task allows that."""
    if not (task.sides and as_probabilities):
        return [label or "" for label in labels]
    low, high = task.sides
    numbers = {low: ["0", "0.2", "0.49"], high: ["0.5", "0.9", "1"], None: [""]}
    return [rng.choice(numbers[label]) for label in labels]


def as_lists(labels):
    """Write the yes/no tasks as one column of listed labels."""
    return [
        ";".join(name for name in LISTED if labels[name][row] == "yes") for row in range(N_ROWS)
    ]


def write_table(path, columns, order=None, *, has_header=True):
    """Write columns by name as CSV, or only the rows in `order`."""
    rows = list(zip(*columns.values(), strict=True))
    with Path(path).open("w", newline="") as file:
        writer = csv.writer(file)
        if has_header:
            writer.writerow(columns)
        writer.writerows(rows if order is None else [rows[row] for row in order])
