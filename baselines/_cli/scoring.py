"""`offlang score` and `compare`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from .._base.errors import InputError, counted
from . import options
from .printing import FAILED, say, say_json, say_table

if TYPE_CHECKING:
    from .._data.gold import Aligned, Gold, LabelColumn
    from .._data.loader import Loader
    from ..metrics import Comparison, Scores

_NO_LABEL = "(none)"
_task = click.option(
    "--task", metavar="NAME", help="The task that was predicted.  [default: told from the labels]"
)


@click.command()
@click.argument("source", metavar="GOLD")
@click.argument("predictions", type=options.INPUT)
@_task
@options.as_json
@click.option(
    "--min-macro-f1", "floor", type=options.Fraction(), help="Exit 1 if macro-F1 is lower."
)
@options.split
@options.test
@options.seed
@options.reads_sources
def score(
    loader: "Loader",
    source: str,
    predictions: str,
    task: str | None,
    as_json: bool,
    floor: float | None,
    split: str | None,
    seed: int,
) -> None:
    """Score any system's predictions, joined to the gold labels by id.

    GOLD is a dataset's name, your own table with --labels, or an id,label file. PREDICTIONS is
    an id,label file, with or without a header.

    \b
    Examples:
      offlang score olid results/local/predictions/olid/a/best.csv --sample
      offlang score labels-levela.csv mine.csv --min-macro-f1 0.75
    """
    from .. import metrics
    from .._data.gold import Gold

    gold = Gold.read(loader, source, task, split, needs_text=False)
    own = gold.align(loader, predictions, task)
    scores = metrics.score(own.gold, own.predicted, gold.classes)
    low, high = metrics.interval(own.gold, own.predicted, gold.classes, seed=seed)
    if as_json:
        confusion = {
            _shown(label): {_shown(guess): rows for guess, rows in row.items()}
            for label, row in scores.confusion.items()
        }
        bounds = {"macro_f1_low": low, "macro_f1_high": high}
        say_json(_context(gold, own) | asdict(scores) | bounds | {"confusion": confusion})
    else:
        say(_heading(gold, own, scores.n))
        say(f"macro-F1     {scores.macro_f1:.4f}  (95% interval {low:.4f} to {high:.4f})")
        say(f"accuracy     {scores.accuracy:.4f}\nweighted F1  {scores.weighted_f1:.4f}")
        _say_classes(scores)
    # Rounded, so that a score of exactly the minimum is not failed by floating-point error.
    if floor is not None and round(scores.macro_f1, 12) < floor:
        say(f"macro-F1 {scores.macro_f1:.6f} is below the minimum of {floor}", err=True)
        raise SystemExit(FAILED)


@click.command()
@click.argument("source", metavar="GOLD")
@click.argument("predictions", type=options.INPUT)
@click.argument("other", type=options.INPUT, required=False)
@_task
@options.as_json
@options.split
@options.test
@options.lexicon
@options.jobs(default=-1)
@options.seed
@options.reads_sources
def compare(
    loader: "Loader",
    source: str,
    predictions: str,
    other: str | None,
    task: str | None,
    as_json: bool,
    split: str | None,
    jobs: int,
    seed: int,
) -> None:
    """Test whether one system's predictions beat another's.

    The files are as for `score`. Without OTHER, the rival is the recipe `best`, trained now
    on GOLD, which must then be a dataset or a table with texts.

    \b
    Examples:
      offlang compare olid results/local/predictions/olid/a/word-lr.csv --sample
      offlang compare labels-levela.csv mine.csv theirs.csv
    """
    from .. import metrics
    from .._data.gold import Gold

    gold = Gold.read(loader, source, task, split, needs_text=other is None)
    own = gold.align(loader, predictions, task)
    if other is None:
        rival = _best(loader, gold, own, split, jobs, seed)
    else:
        theirs = gold.align(loader, other, own.task)
        if theirs.is_cascade != own.is_cascade:
            raise InputError("one file holds a cascade's labels and the other does not")
        rival = theirs.predicted
    result = metrics.compare(own.gold, own.predicted, rival, gold.classes, seed=seed)
    names = predictions, other or "the baseline `best`"
    rows = sum(
        any(label is not None for label in row)
        for row in zip(own.gold, own.predicted, rival, strict=True)
    )
    if as_json:
        systems = {"n": rows, "first_name": predictions, "second_name": other or "best"}
        say_json(
            _context(gold, own) | systems | asdict(result) | {"verdict": _verdict(result, *names)}
        )
        return
    say(_heading(gold, own, rows))
    say_table(
        ["system", "macro-F1"],
        [[names[0], f"{result.first:.4f}"], [names[1], f"{result.second:.4f}"]],
    )
    say(
        f"\ndifference {result.difference:+.4f}  (95% interval {result.low:+.4f} to "
        f"{result.high:+.4f}), p = {result.p_value:.4f}\n\n{_verdict(result, *names)}"
    )


def _best(
    loader: "Loader", gold: "Gold", own: "Aligned", split: str | None, jobs: int, seed: int
) -> "LabelColumn":
    from .._evaluation.benchmark import run_experiments
    from .._training.experiment import plan

    assert gold.data is not None
    (outcome,) = run_experiments([plan(loader, gold.data, ["best"])], split, seed=seed, n_jobs=jobs)
    return list(
        outcome.labels("best", (own.task, "cascade" if own.is_cascade else "independent"))[1]
    )


def _verdict(result: "Comparison", first: str, second: str) -> str:
    from ..metrics._significance import ALPHA

    if result.p_value >= ALPHA:
        return f"These rows cannot tell {first} from {second}: the difference may well be chance."
    relation = "better" if result.difference > 0 else "worse"
    return f"{first} is {relation} than {second}, by more than chance would explain."


def _context(gold: "Gold", own: "Aligned") -> dict[str, Any]:
    return {
        "task": own.task,
        "scoring": "cascade" if own.is_cascade else "independent",
        "classes": gold.classes,
        "sample": gold.data is not None and gold.data.is_sample,
    }


def _heading(gold: "Gold", own: "Aligned", rows: int) -> str:
    source = "" if gold.data is None else f"{gold.data.title}, "
    return (
        f"{source}task {own.task}, {_context(gold, own)['scoring']} scoring, {counted(rows, 'row')}"
    )


def _say_classes(scores: "Scores") -> None:
    say_table(
        ["class", "precision", "recall", "F1", "support"],
        [
            [label, f"{own.precision:.4f}", f"{own.recall:.4f}", f"{own.f1:.4f}", own.support]
            for label, own in [*scores.per_class.items(), ("weighted avg", scores.weighted)]
        ],
    )
    say_table(
        ["gold \\ predicted", *map(_shown, scores.confusion)],
        [[_shown(label), *row.values()] for label, row in scores.confusion.items()],
    )


def _shown(label: str | None) -> str:
    return _NO_LABEL if label is None else label
