"""Does a threshold keep its promise on new rows? `python -m benchmarks.thresholds`.

`best` is trained on eight small samples of each dataset's training rows, and asked for a precision
or a recall. The result is measured on 6,000 of the other training rows.
"""

from contextlib import suppress
from itertools import product

from joblib import Parallel, delayed

from baselines import InputError, load_dataset, make_model

from .measuring import run_parts, show

DATASETS = {"olid": ("en", "a", "NOT"), "edos": ("en", "a", "not sexist")}
DATASETS["swsr"] = "zh", "binary", "non-sexist"
MEASURES = "precision", "recall"
TARGETS = 0.7, 0.8, 0.9
N_SAMPLES, TRAINING_ROWS, NEW_ROWS = 8, 1500, 6000


def _trials(name: str, seed: int) -> dict[str, list[bool]]:
    """Say for each target that got a threshold whether it was met."""
    language, task, harmless = DATASETS[name]
    rows = load_dataset(name).sample(TRAINING_ROWS + NEW_ROWS, random_state=seed)
    train, new = rows[:TRAINING_ROWS], rows[TRAINING_ROWS:]
    model = make_model("best", language, harmless=harmless).fit(train["text"], train[task])
    is_harmful = (new[task] != harmless).to_numpy()
    met: dict[str, list[bool]] = {measure: [] for measure in MEASURES}
    for measure, target in product(MEASURES, TARGETS):
        with suppress(InputError):
            is_flagged = model.predict(new["text"], **{f"min_{measure}": target}) != harmless
            reached = is_harmful[is_flagged] if measure == "precision" else is_flagged[is_harmful]
            met[measure].append(reached.mean() >= target)
    return met


def promises() -> None:
    """Print how many requests got a threshold, and how many of those met their target."""
    rows = []
    for name in DATASETS:
        samples = Parallel(n_jobs=-1)(delayed(_trials)(name, seed) for seed in range(N_SAMPLES))
        for measure in MEASURES:
            met = [is_met for sample in samples for is_met in sample[measure]]
            rows.append([name, measure, N_SAMPLES * len(TARGETS), len(met), sum(met)])
    show("Targets of .7, .8 and .9", ["Dataset", "Target", "Asked", "Answered", "Met"], rows)


if __name__ == "__main__":
    run_parts(promises)
