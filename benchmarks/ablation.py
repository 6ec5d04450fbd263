"""What each ingredient of `best` gains, by cross-validation on training rows over three seeds.

python -m benchmarks.ablation [DATASET...]
"""

import sys
from dataclasses import replace

import numpy as np

from baselines import metrics
from baselines.basics.types import Floats
from baselines.benchmark.planning import Experiment, plan_experiment
from baselines.benchmark.running import train_systems
from baselines.datasets.fetch import DataFolder
from baselines.datasets.loader import Loader
from baselines.features.ngrams import Cues, Terms
from baselines.recipes import Recipe, recipes

from .measuring import show

SEEDS = (1, 2, 3)


def variants(language: str) -> dict[str, Recipe]:
    """Return `best`, then `best` with one thing changed, then the plain SVM."""
    by_name = recipes(language)
    best = by_name["best"]
    (word_block,) = by_name["word-svm"].blocks
    without_words = tuple(block for block in best.blocks if block != word_block)
    with_words = best.blocks if word_block in best.blocks else (word_block, *best.blocks)
    changed = {
        "no lexicon": _without_blocks(best, Terms),
        "no lexicon strengths or inflections": _with_ungraded_lexicon(best),
        "no cues": _without_blocks(best, Cues),
        "no word n-grams": replace(best, blocks=without_words),
        "word n-grams added": replace(best, blocks=with_words),
        "no naive Bayes view": _with_learner_settings(best, views=best.learner.views[:2]),
        "one view only": _with_learner_settings(best, views=best.learner.views[:1]),
        "no sharing between levels": _with_learner_settings(best, share_levels=False),
        "no class offsets": _with_learner_settings(best, tune_offsets=False),
    }
    # Some changes are no change in a language: Chinese has no word n-grams to remove.
    differing = {name: recipe for name, recipe in changed.items() if recipe != best}
    return {"`best`": best, **differing, "`wordchar-svm`": by_name["wordchar-svm"]}


def _without_blocks(recipe: Recipe, kind: type) -> Recipe:
    """Return the recipe without the blocks that count this kind of thing."""
    kept = tuple(block for block in recipe.blocks if not isinstance(block.counted, kind))
    return replace(recipe, blocks=kept)


def _with_ungraded_lexicon(recipe: Recipe) -> Recipe:
    """Return the recipe with lexicon terms counted as listed, and all of one strength."""
    blocks = tuple(
        replace(block, counted=Terms()) if isinstance(block.counted, Terms) else block
        for block in recipe.blocks
    )
    return replace(recipe, blocks=blocks)


def _with_learner_settings(recipe: Recipe, **settings: object) -> Recipe:
    return replace(recipe, learner=replace(recipe.learner, **settings))


def _cross_validate(experiment: Experiment) -> dict[str, Floats]:
    """Return each recipe's macro-F1, as an array of tasks by seeds."""
    data, compared = experiment.data, experiment.plan.recipes
    scores = {recipe.name: np.zeros((len(data.hierarchy), len(SEEDS))) for recipe in compared}
    for run, seed in enumerate(SEEDS):
        (systems,) = train_systems([experiment], seeds=[seed])
        for name in scores:
            for level, task in enumerate(data.hierarchy.names):
                gold = data.gold(task)
                (predicted,) = systems[name].scored_runs(data, (task, "independent"))
                scores[name][level, run] = metrics.score(gold, predicted, data.classes).macro_f1
    return scores


def _cells(tasks_by_seeds: Floats, mean_format: str) -> list[str]:
    """Write each task's mean and standard deviation over the seeds."""
    return [f"{runs.mean():{mean_format}} ±{runs.std(ddof=1):.3f}" for runs in tasks_by_seeds]


def ablate(dataset: str) -> None:
    """Print the mean score of `best`, and each variant's mean difference from it."""
    data, plan = plan_experiment(DataFolder(), Loader().load(dataset, "cv"), ["best"])
    compared = [replace(recipe, name=name) for name, recipe in variants(data.language).items()]
    scores = _cross_validate(Experiment(data, replace(plan, recipes=compared)))
    best_scores = scores.pop("`best`")
    rows = [["`best`", *_cells(best_scores, ".3f")]]
    for name, variant_scores in scores.items():
        rows.append([name, *_cells(variant_scores - best_scores, "+.3f")])
    title = f"{data.title}: mean and standard deviation over the seeds {SEEDS}"
    show(title, ["", *data.hierarchy.names], rows)


if __name__ == "__main__":
    for dataset_name in sys.argv[1:] or ("olid", "swsr"):
        ablate(dataset_name)
