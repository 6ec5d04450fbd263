"""What `run --expect` passes and fails with no options: `python -m benchmarks.gate`."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner
from joblib import Parallel, delayed

from baselines import load_dataset
from baselines.cli.program import main

from .measuring import run_parts, show

N_ROWS = 2000
LEVELS = {"olid": ["a", "b"], "swsr": ["binary"], "edos": ["a", "b"]}

Edits = Iterator[tuple[str, pd.DataFrame]]


def harmless_edits(table: pd.DataFrame, spare: pd.DataFrame) -> Edits:
    """Yield tables that should pass."""
    for seed in range(4):
        yield "Rows shuffled", table.sample(frac=1, random_state=seed)
        yield (
            "5 to 20 rows removed",
            table.drop(table.sample(5 * seed + 5, random_state=seed).index),
        )
    for seed, percent in enumerate((1, 2, 5, 10, 15, 20)):
        added = spare.sample(len(table) * percent // 100, random_state=seed)
        yield "Grown by 1% to 20%", pd.concat([table, added])


def damage(table: pd.DataFrame, levels: list[str]) -> Edits:
    """Yield tables that should fail."""
    top, last = levels[0], levels[-1]
    common, rare = table[top].value_counts().index
    swap = {common: rare, rare: common}
    yield "A class lost", table[table[last] != table[last].value_counts().index[-1]]
    yield "Two classes swapped", table.assign(**{top: table[top].map(swap)})
    yield "Texts shifted by a row", table.assign(text=np.roll(table["text"], 1))
    for seed in range(2):
        chance = np.random.RandomState(seed).rand(len(table))
        lost = {level: table[level].mask(chance < 0.41) for level in levels}
        yield "41% of the labels lost", table.assign(**lost)
        flipped = table[top].mask(chance < 0.1, table[top].map(swap))
        yield "10% of the labels flipped", table.assign(**{top: flipped})


def _status(table: pd.DataFrame, levels: list[str], *options: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "posts.csv")
        table.to_csv(path, index=False)
        arguments = [str(path), "--labels", ",".join(levels), "--recipes", "best", "--jobs", "1"]
        out = () if "--out" in options else ("--out", f"{folder}/out")
        result = CliRunner().invoke(main, ["run", *arguments, *out, *options])
    if result.exit_code not in (0, 1):
        raise RuntimeError(result.output)
    return result.exit_code


def edits() -> None:
    """Make a reference of each dataset's table, and hold every edit against it."""
    tried: Counter[str] = Counter()
    failed: Counter[str] = Counter()
    for name, levels in LEVELS.items():
        rows = load_dataset(name).sample(frac=1, random_state=0)[["text", *levels]]
        table, spare = rows[:N_ROWS], rows[N_ROWS:]
        edited = [*harmless_edits(table, spare), *damage(table, levels)]
        with tempfile.TemporaryDirectory() as reference:
            _status(table, levels, "--out", reference)
            expect = "--expect", f"{reference}/results.csv"
            statuses = Parallel(-1)(delayed(_status)(one, levels, *expect) for _, one in edited)
        for (kind, _), status in zip(edited, statuses, strict=True):
            tried[kind] += 1
            failed[kind] += status
    show(
        "The gate",
        ["Edit", "Tables", "Failed"],
        [[kind, n, failed[kind]] for kind, n in tried.items()],
    )


if __name__ == "__main__":
    run_parts(edits)
