"""How time and memory grow with the input.

python -m benchmarks.scale [commands] [training] [classes] [streaming] [long_texts]
"""

import os
import random
import string
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path

import pandas as pd

from baselines import load_dataset, load_lexicon, make_model, metrics

from .corpora import many_classes
from .measuring import alone, peak_megabytes, run_parts, show, timed

COMMON_WORDS = 2000
LENGTHS = (100_000, 1_000_000)


def growing_olid(n_rows: int) -> pd.DataFrame:
    """OLID, then copies that each respell all but the commonest words and lose a tenth."""
    olid = load_dataset("olid")
    tweets = olid["text"].str.split().tolist()
    frequency = Counter(word for tweet in tweets for word in tweet)
    common = {word for word, _ in frequency.most_common(COMMON_WORDS)}
    chance = random.Random(0)

    def texts() -> Iterator[str]:
        yield from olid["text"]
        for _ in count():
            letters = string.ascii_lowercase
            cipher = str.maketrans(letters, "".join(chance.sample(letters, len(letters))))
            for tweet in tweets:
                kept = [word for word in tweet if chance.random() > 0.1] or tweet
                yield " ".join(word if word in common else word.translate(cipher) for word in kept)

    rows = olid.iloc[[row % len(olid) for row in range(n_rows)]]
    return rows.assign(id=range(n_rows), text=list(islice(texts(), n_rows)))


def _train(times: int) -> tuple[int, int, float, float]:
    rows = growing_olid(times * len(load_dataset("olid")))
    model = make_model("best", "en", lexicon=load_lexicon("en"))
    _, seconds = timed(partial(model.fit, rows["text"], rows[["a", "b", "c"]]), repeats=2)
    peak = peak_megabytes()
    return len(rows), len({word for text in rows["text"] for word in text.split()}), seconds, peak


def training() -> None:
    """`best` on OLID, and on ten times as much."""
    measured = [alone(_train, times) for times in (1, 10)]
    once = measured[0][2]
    rows = [
        [f"{rows:,}", f"{words:,}", f"{seconds:.1f}", f"{seconds / once:.1f}×", f"{peak:.0f}"]
        for rows, words, seconds, peak in measured
    ]
    show("Training `best`", ["rows", "distinct words", "seconds", "ratio", "peak, MB"], rows)


def classes() -> None:
    """`best` and the plain SVM on 20,000 short rows of 50 classes."""
    table, rows = many_classes(50), []
    seen, unseen = table[:20_000], table[20_000:]
    for recipe in ("best", "wordchar-svm"):
        model = make_model(recipe, "en", lexicon=[])
        _, seconds = timed(partial(model.fit, seen["text"], seen["label"]))
        scores = metrics.score(unseen["label"], model.predict(unseen["text"]))
        rows.append([f"`{recipe}`", f"{seconds:.1f}", f"{scores.macro_f1:.3f}"])
    show("Training on 50 classes", ["recipe", "seconds", "macro-F1"], rows)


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
    run_parts(commands, training, classes, streaming, long_texts)
