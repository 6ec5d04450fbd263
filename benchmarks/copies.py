"""What copies do to a score, and what finding them costs: `python -m benchmarks.copies`."""

import random
import time

import pandas as pd

from baselines import load_dataset, make_model, run_benchmark
from baselines.text.copies import find_families

from .large_table import large_table
from .measuring import alone, peak_megabytes, run_parts, show, timed


def scores() -> None:
    """Cross-validate `best` on tweets with copies, and again with their true sources as groups."""
    chance = random.Random(0)
    tweets = load_dataset("olid").sample(2000, random_state=0)
    tweets = tweets.assign(source=tweets["id"])[["text", "a", "source"]]
    retweeted, offensive = tweets[:700], tweets[tweets["a"] == "OFF"]
    added = {
        "2,000 OLID tweets": tweets[:0],
        "With 700 of them retweeted and cut short": retweeted.assign(
            text=[_retweet(text, chance) for text in retweeted["text"]]
        ),
        "With each offensive one added again, reworded": offensive.assign(
            text=[_reworded(text, chance) for text in offensive["text"]]
        ),
    }
    rows = []
    for name, copies in added.items():
        table = pd.concat([tweets, copies], ignore_index=True)
        options = {"labels": "a", "recipes": "best", "seeds": [0, 1, 2]}
        found = run_benchmark(table, **options)
        true = run_benchmark(table, group="source", split="grouped-cv", **options)
        rows.append([name, *(f"{result['macro_f1'][0]:.3f}" for result in (found, true))])
    show("Macro-F1 of best, mean of three seeds", ["Table", "By families", "By source"], rows)


def _retweet(text: str, chance: random.Random) -> str:
    kept = text[: len(text) * 4 // 5]
    return f"RT @user{chance.randrange(999)}: {kept}… https://t.example/{chance.getrandbits(32):x}"


def _reworded(text: str, chance: random.Random) -> str:
    """Drop a tenth of the words, and swap two."""
    words = [word for word in text.split() if chance.random() > 0.1] or text.split()
    first, second = chance.randrange(len(words)), chance.randrange(len(words))
    words[first], words[second] = words[second], words[first]
    return " ".join(words)


def cost() -> None:
    """Time the search against training, and on tables of two sizes."""
    olid = load_dataset("olid")
    _, searching = timed(lambda: find_families(list(olid["text"])), repeats=3)
    _, training = timed(lambda: make_model("best", "en").fit(olid["text"], olid[["a", "b", "c"]]))
    print(f"\nOn OLID the search adds {searching / (training - searching):.0%} to training.")
    rows = []
    for kind in ("different", "all alike"):
        (small, _), (large, peak) = (alone(_search, kind, n) for n in (16_000, 160_000))
        rows.append([kind, f"{small:.1f}", f"{large:.1f}", f"{large / small:.1f}", f"{peak:.0f}"])
    show("CPU seconds", ["Long rows", "16,000", "160,000", "Ratio", "Peak, MB"], rows)


def _search(kind: str, n_rows: int) -> tuple[float, float]:
    texts = list(large_table(n_rows)[0]["text"])
    if kind == "all alike":
        template = " ".join(texts[:3])[:300]
        texts = [f"{template} {text[:40]}" for text in texts]
    started = time.process_time()
    find_families(texts)
    return time.process_time() - started, peak_megabytes()


if __name__ == "__main__":
    run_parts(scores, cost)
