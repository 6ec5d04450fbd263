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
_predicted = click.option(
    "--predicted",
    "predicted",
    metavar="COLUMN",
    callback=options.comma_list,
    help="The column of predictions, which may be in GOLD itself.",
)


@click.command(cls=options.GroupedCommand)
@click.argument("source", metavar="GOLD")
@click.argument("predictions", metavar="[PREDICTIONS|MODEL]", type=options.INPUT, required=False)
@_task
@_predicted
@options.as_json
@click.option(
    "--min-macro-f1", "floor", type=options.Fraction(), help="Exit 1 if macro-F1 is lower."
)
@options.split
@options.seed
@options.reads_sources
def score(
    loader: "Loader",
    source: str,
    predictions: str | None,
    task: str | None,
    predicted: tuple[str, ...],
    as_json: bool,
    floor: float | None,
    split: str | None,
    seed: int,
) -> None:
    """Score any system's predictions, or a saved model, against gold labels.

    GOLD is a dataset's name, a card, your own table with --labels, or an id,label file.
    PREDICTIONS is an id,label file, labels alone, or what `predict` wrote. A MODEL is scored on
    every level, independently and in a cascade.

    \b
    Examples:
      offlang score olid results/local/predictions/olid/a/best.csv --sample
      offlang score labels-levela.csv mine.csv --min-macro-f1 0.75
      offlang score both.csv --labels gold --predicted mine
      offlang score olid sample.offlang --sample
    """
    from .. import metrics

    systems = _systems(source, [predictions], predicted)
    if len(systems) > 1:
        raise click.UsageError("score takes one column of predictions; compare takes two.")
    gold, (aligned,) = _read(loader, source, systems, task, split)
    if as_json and task is not None:
        aligned = aligned[:1]
    documents = []
    by_task: dict[str, Scores] = {}
    for own in aligned:
        scores = metrics.score(own.gold, own.predicted, gold.classes)
        low, high = metrics.interval(own.gold, own.predicted, gold.classes, seed=seed)
        confusion = {
            _shown(label): {_shown(guess): rows for guess, rows in row.items()}
            for label, row in scores.confusion.items()
        }
        bounds = {"macro_f1_low": low, "macro_f1_high": high}
        documents.append(_context(gold, own) | asdict(scores) | bounds | {"confusion": confusion})
        by_task.setdefault(own.task, scores)
        if not as_json:
            say("\n" * (len(documents) > 1) + _heading(gold, own, scores.n))
            say(f"macro-F1     {scores.macro_f1:.4f}  (95% interval {low:.4f} to {high:.4f})")
            say(f"accuracy     {scores.accuracy:.4f}\nweighted F1  {scores.weighted_f1:.4f}")
            _say_classes(scores)
    if as_json:
        say_json(documents[0] if len(documents) == 1 else {"results": documents})
    # Rounded, so that a score of exactly the minimum is not failed by floating-point error.
    if low_ones := [
        name for name, own in by_task.items() if round(own.macro_f1, 12) < (floor or 0)
    ]:
        for name in low_ones:
            say(
                f"{name}: macro-F1 {by_task[name].macro_f1:.6f} is below the minimum of {floor}",
                err=True,
            )
        raise SystemExit(FAILED)


@click.command(cls=options.GroupedCommand)
@click.argument("source", metavar="GOLD")
@click.argument("predictions", type=options.INPUT, required=False)
@click.argument("other", type=options.INPUT, required=False)
@_task
@_predicted
@options.as_json
@options.split
@options.lexicon
@options.jobs(default=-1)
@options.seed
@options.reads_sources
def compare(
    loader: "Loader",
    source: str,
    predictions: str | None,
    other: str | None,
    task: str | None,
    predicted: tuple[str, ...],
    as_json: bool,
    split: str | None,
    jobs: int,
    seed: int,
) -> None:
    """Test whether one system beats another on one task.

    Each is predictions or a model, as for `score`. Without OTHER, the rival is the recipe `best`,
    trained now on GOLD, which must then be a dataset or a table with texts.

    \b
    Examples:
      offlang compare olid results/local/predictions/olid/a/word-lr.csv --sample
      offlang compare labels-levela.csv mine.csv theirs.csv
      offlang compare all.csv --labels gold --predicted mine,theirs
    """
    from .. import metrics

    systems = _systems(source, [predictions, other], predicted)
    gold, aligned = _read(loader, source, systems, task, split, trains=len(systems) == 1)
    names = [column if path == source and column else path for path, column in systems]
    own, theirs = _common(names, aligned)
    rival = theirs.predicted if len(systems) > 1 else _best(gold, own, jobs, seed)
    result = metrics.compare(own.gold, own.predicted, rival, gold.classes, seed=seed)
    rows = sum(
        any(label is not None for label in row)
        for row in zip(own.gold, own.predicted, rival, strict=True)
    )
    first, second, *_ = *names, "the baseline `best`"
    verdict = _verdict(result, first, second)
    if as_json:
        named = {"n": rows, "first_name": first, "second_name": [*names, "best"][1]}
        say_json(_context(gold, own) | named | asdict(result) | {"verdict": verdict})
        return
    say(_heading(gold, own, rows))
    say_table(
        ["system", "macro-F1"], [[first, f"{result.first:.4f}"], [second, f"{result.second:.4f}"]]
    )
    say(
        f"\ndifference {result.difference:+.4f}  (95% interval {result.low:+.4f} to "
        f"{result.high:+.4f}), p = {result.p_value:.4f}\n\n{verdict}"
    )


def _systems(
    source: str, given: list[str | None], columns: tuple[str, ...]
) -> list[tuple[str, str | None]]:
    """Pair each system's file with its column. A column with no file is in gold's own."""
    paths = [path for path in given if path is not None]
    if not (paths or columns) or len(columns) > 2:
        raise click.UsageError("name a file of predictions, a model, or a column with --predicted.")
    paths = paths or [source]
    size = max(len(paths), len(columns))
    return list(zip((2 * paths)[:size], (2 * columns or (None, None))[:size], strict=True))


def _read(
    loader: "Loader",
    source: str,
    systems: list[tuple[str, str | None]],
    task: str | None,
    split: str | None,
    *,
    trains: bool = False,
) -> tuple["Gold", list[list["Aligned"]]]:
    from .._data.gold import Gold
    from .._data.tables.posts import MissingColumnError
    from .._evaluation.saved_models import answers_of
    from .._model.model_file import is_model

    if is_model(source):
        raise InputError(f"{source} is a model file; the gold labels come first, then the model")
    are_models = [is_model(path) for path, _ in systems]
    try:
        gold = Gold.read(loader, source, task, split, needs_text=trains or any(are_models))
    except MissingColumnError as error:
        if error.column != "text" or not trains:
            raise
        raise InputError(
            f"{error} Training `best` needs texts; without any, give a second file of "
            "predictions to compare with."
        ) from None
    aligned = [answers_of(gold, path, task, column) for path, column in systems]
    if not all(are_models):
        gold.note_folds()
    return gold, aligned


def _common(names: list[str], aligned: list[list["Aligned"]]) -> tuple["Aligned", "Aligned"]:
    """Return the first task that both systems answer in the same way."""
    pairs = [
        (own, theirs) for own in aligned[0] for theirs in aligned[-1] if own.task == theirs.task
    ]
    if not pairs:
        raise InputError(
            f"{names[0]} is for the task {aligned[0][0].task}, and {names[-1]} for "
            f"{aligned[-1][0].task}; name the task with --task"
        )
    for own, theirs in pairs:
        if own.is_cascade == theirs.is_cascade:
            if len({pair[0].task for pair in pairs}) > 1:
                say(f"comparing on the task {own.task}; --task names another", err=True)
            return own, theirs
    cascade, alone = names if pairs[0][0].is_cascade else reversed(names)
    task = pairs[0][0].task
    raise InputError(
        f"{cascade} holds a cascade's labels, which are empty where the level above stopped, and "
        f"{alone} the task's own label for each row. Make both alike: `offlang predict --task "
        f"{task}` writes the second kind."
    )


def _best(gold: "Gold", own: "Aligned", jobs: int, seed: int) -> "LabelColumn":
    from .._evaluation.benchmark import run_experiments
    from .._training.experiment import plan

    assert gold.data is not None
    experiment = plan(gold.loader, gold.data, ["best"])
    (outcome,) = run_experiments([experiment], gold.split, seeds=[seed], n_jobs=jobs)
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
