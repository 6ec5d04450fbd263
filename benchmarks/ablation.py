"""What each ingredient of `best` gains, by cross-validation on training rows over three seeds.

python -m benchmarks.ablation [DATASET...]
"""

import sys
from dataclasses import replace

import numpy as np

from baselines import metrics
from baselines._data.loader import Loader
from baselines._evaluation.benchmark import run_experiments
from baselines._features.counting import Cues, Terms
from baselines._training.experiment import Experiment
from baselines._training.recipes import Recipe, recipes

from .measuring import show

SEEDS = (1, 2, 3)


def variants(language: str) -> dict[str, Recipe]:
    """Return `best`, then `best` with one thing changed, then the plain SVM."""
    named = recipes(language)
    best, (word,) = named["best"], named["word-svm"].blocks

    def without(kind: type) -> Recipe:
        kept = (block for block in best.blocks if not isinstance(block.counted, kind))
        return replace(best, blocks=tuple(kept))

    def learner(**changes: object) -> Recipe:
        return replace(best, learner=replace(best.learner, **changes))

    ungraded = tuple(
        replace(block, counted=Terms()) if isinstance(block.counted, Terms) else block
        for block in best.blocks
    )
    others = tuple(block for block in best.blocks if block != word)
    changed = {
        "no lexicon": without(Terms),
        "no lexicon strengths or inflections": replace(best, blocks=ungraded),
        "no cues": without(Cues),
        "no word n-grams": replace(best, blocks=others),
        "word n-grams added": best
        if word in best.blocks
        else replace(best, blocks=(word, *others)),
        "no naive Bayes view": learner(views=best.learner.views[:2]),
        "one view only": learner(views=best.learner.views[:1]),
        "no sharing between levels": learner(share_levels=False),
        "no class offsets": learner(tune_offsets=False),
    }
    differing = {name: recipe for name, recipe in changed.items() if recipe != best}
    return {"`best`": best, **differing, "`wordchar-svm`": named["wordchar-svm"]}


def ablate(dataset: str) -> None:
    """Print the mean score of `best`, and each variant's mean difference from it."""
    loader = Loader()
    data = loader.with_lexicon(loader.load(dataset), required=True)
    named = [replace(recipe, name=name) for name, recipe in variants(data.language).items()]
    scores = np.zeros((len(named), len(data.taxonomy), len(SEEDS)))
    for place, seed in enumerate(SEEDS):
        (outcome,) = run_experiments([Experiment(data, named)], "cv", seeds=[seed])
        for row, name in enumerate(outcome.systems):
            for level, task in enumerate(data.taxonomy.names):
                labels = outcome.labels(name, (task, "independent"))
                scores[row, level, place] = metrics.score(*labels, data.classes).macro_f1
    scores[1:] -= scores[0]
    rows = [
        [name, *(f"{seeds.mean():{'+' * bool(row)}.3f} ±{seeds.std(ddof=1):.3f}" for seeds in own)]
        for row, (name, own) in enumerate(zip(outcome.systems, scores, strict=True))
    ]
    title = f"{data.title}: mean and standard deviation over the seeds {SEEDS}"
    show(title, ["", *data.taxonomy.names], rows)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("olid", "swsr"):
        ablate(name)
