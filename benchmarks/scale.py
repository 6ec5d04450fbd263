"""How time and memory grow with the input.

python -m benchmarks.scale [commands] [training] [large] [medium] [classes] [streaming] [long_texts]
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import pandas as pd

from baselines import load_dataset, load_lexicon, make_model, metrics
from baselines.learners import stack

from . import peers
from .corpora import many_classes
from .large_table import common_words, large_table, random_cipher, respell
from .measuring import alone, peak_megabytes, run_parts, show, timed

LENGTHS = (100_000, 1_000_000)
PEER = "scikit-learn"


def growing_olid(n_rows: int) -> pd.DataFrame:
    """OLID, then copies that each respell all but the commonest words and lose a tenth."""
    olid = load_dataset("olid")
    tweets = olid["text"].str.split().tolist()
    common = common_words(olid["text"])
    chance = random.Random(0)

    def texts() -> Iterator[str]:
        yield from olid["text"]
        while True:
            cipher = random_cipher(chance)
            for tweet in tweets:
                yield respell(tweet, common, cipher, chance)

    rows = olid.iloc[[row % len(olid) for row in range(n_rows)]]
    return rows.assign(id=range(n_rows), text=list(islice(texts(), n_rows)))


def _train(times: int) -> tuple[int, int, float, float]:
    """Train on some multiple of OLID, and return the rows, distinct words, seconds and peak."""
    rows = growing_olid(times * len(load_dataset("olid")))
    model = make_model("best", "en", lexicon=load_lexicon("en"))
    _, seconds = timed(partial(model.fit, rows["text"], rows[["a", "b", "c"]]))
    peak = peak_megabytes()
    return len(rows), len({word for text in rows["text"] for word in text.split()}), seconds, peak


def training() -> None:
    """`best` on OLID, and on ten times as much."""
    rows = []
    for times in (1, 10):
        n_rows, n_words, seconds, peak = alone(_train, times)
        rows.append([f"{n_rows:,}", f"{n_words:,}", f"{seconds:.1f}", f"{peak:.0f}"])
    show("Training `best`", ["rows", "distinct words", "seconds", "peak, MB"], rows)


class Trained(NamedTuple):
    """What one fit cost, and how it scores on unseen rows."""

    cpu_seconds: float
    peak: float
    macro_f1: float


def _fit_and_score(model: Any, seen: pd.DataFrame, unseen: pd.DataFrame) -> Trained:
    started = time.process_time()
    model.fit(seen["text"], seen["label"])
    cpu_seconds, peak = time.process_time() - started, peak_megabytes()
    scores = metrics.score(unseen["label"], model.predict(unseen["text"]))
    return Trained(cpu_seconds, peak, scores.macro_f1)


def _beside_the_peer(n_rows: int) -> None:
    """Train the peer and two recipes on the large table, each in a process of its own."""
    seen, unseen = large_table(n_rows)
    models = {
        PEER: peers.pipeline("wordchar-svm", "en"),
        "`best`": make_model("best", "en", lexicon=load_lexicon("en")),
        "`wordchar-svm`": make_model("wordchar-svm", "en"),
    }
    measured = {name: alone(_fit_and_score, model, seen, unseen) for name, model in models.items()}
    peer = measured[PEER]
    rows = [
        [
            name,
            f"{trained.cpu_seconds:.0f}",
            f"{trained.cpu_seconds / peer.cpu_seconds:.2f}×",
            f"{trained.peak:,.0f}",
            f"{trained.peak / peer.peak:.2f}×",
            f"{trained.macro_f1:.3f}",
        ]
        for name, trained in measured.items()
    ]
    title = f"Training on {n_rows:,} rows of {seen['text'].str.len().mean():.0f} characters"
    show(title, ["system", "CPU seconds", "ratio", "peak, MB", "ratio", "macro-F1"], rows)


def large() -> None:
    """Time and memory on 160,000 long rows. The peer needs 6 GB."""
    _beside_the_peer(160_000)


def medium() -> None:
    """The same on a tenth of those rows, and on half."""
    for n_rows in (16_000, 80_000):
        _beside_the_peer(n_rows)


def classes() -> None:
    """`best` and the plain SVM on short rows of 50 classes, and `best` without its shortcut."""
    table, rows = many_classes(50), []
    unseen = table[20_000:]

    def cell(recipe: str, n_rows: int) -> str:
        trained = _fit_and_score(make_model(recipe, "en"), table[:n_rows], unseen)
        return f"{trained.macro_f1:.3f} in {trained.cpu_seconds:.1f} s"

    for n_rows in (200, 500, 1500, 4000, 4100, 20_000):
        whole_stack = ""
        if n_rows <= 4000:
            with patch.object(stack, "MANY_LABELS", 50):
                whole_stack = cell("best-nolex", n_rows)
        rows.append(
            [f"{n_rows:,}", cell("best-nolex", n_rows), whole_stack, cell("wordchar-svm", n_rows)]
        )
    header = ["rows", "`best`", "with every view and fold", "`wordchar-svm`"]
    show("Macro-F1 and CPU seconds on 50 classes", header, rows)


def _resident_megabytes(pid: int) -> float:
    """Add up a process and its descendants."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return 0
    below = sum(_resident_megabytes(int(child)) for child in " ".join(lists).split())
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20 + below


def _offlang(*arguments: object) -> float:
    """Run the command, and return the most memory that all its processes held at once."""
    peak = 0.0
    command = [sys.executable, "-m", "baselines", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, _resident_megabytes(process.pid))
            time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak


def commands() -> None:
    """Whole commands, start-up included. Later ones read what earlier ones wrote."""
    lines = [
        "run --out {0}/all",
        "run olid swsr --out {0}/core",
        "run --sample --out {0}/sample",
        "train olid --out {0}/model",
        "train olid --jobs 2 --out {0}/model",
        "check",
        "score olid {0}/core/predictions/olid/a/best.csv",
        "explain {0}/model hello",
    ]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for line in lines:
            arguments = (word.format(folder) for word in line.split())
            peak, seconds = timed(partial(_offlang, *arguments))
            rows.append([line.format("."), f"{seconds:.1f}", f"{peak:.0f}"])
    show("Whole commands", ["offlang", "seconds", "peak of all processes, MB"], rows)


def streaming() -> None:
    """`offlang predict`, from one file to another. Memory is read from Linux's /proc."""
    rows, posts = [], growing_olid(1_000_000)[["id", "text"]]
    with tempfile.TemporaryDirectory() as folder:
        model, table, out = (Path(folder, name) for name in ("model", "in.csv", "out.csv"))
        _offlang("train", "olid", "--out", model)
        for n_rows, jobs in [(100_000, 1), (1_000_000, 1), (1_000_000, 2)]:
            posts[:n_rows].to_csv(table, index=False)
            arguments = "predict", model, table, "--out", out, "--jobs", jobs
            peak, seconds = timed(partial(_offlang, *arguments))
            rows.append([f"{n_rows:,}", jobs, f"{seconds:.1f}", f"{peak:.0f}"])
    show("`offlang predict`", ["rows", "--jobs", "seconds", "peak of all processes, MB"], rows)


def long_texts() -> None:
    """One text of ten times the length should take about ten times as long."""
    olid, swsr = load_dataset("olid"), load_dataset("swsr")
    english = make_model("best", "en").fit(olid["text"], olid["a"])
    chinese = make_model("wordchar-svm", "zh").fit(swsr["text"], swsr["binary"])
    rare = [chr(point) for point in range(0x9F00, 0x9FA5)]
    cases = {
        "English prose": (english, " ".join(olid["text"])),
        "one sign, repeated": (english, "!" * LENGTHS[-1]),
        "one word": (english, "ab" * LENGTHS[-1]),
        "Chinese prose, with jieba": (chinese, "".join(swsr["text"]) * 2),
        "one Chinese character, repeated": (chinese, "哈" * LENGTHS[-1]),
        "rare Chinese characters": (chinese, "".join(random.Random(0).choices(rare, k=10**6))),
    }
    rows = []
    for name, (model, text) in cases.items():
        short, long = (timed(partial(model.predict, [text[:size]]), 2)[1] for size in LENGTHS)
        rows.append([name, f"{short:.3f}", f"{long:.3f}", f"{long / short:.1f}×"])
    show("Predicting one text", ["text", *(f"{n:,} characters, s" for n in LENGTHS), "ratio"], rows)


if __name__ == "__main__":
    run_parts(commands, training, large, medium, classes, streaming, long_texts)
