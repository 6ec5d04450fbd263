"""`offlang score` and `offlang compare`: their arguments, and the steps that they take."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..basics.errors import InputError, counted
from ..basics.writing import require_writable_csv
from . import options
from .printing import FAILED, say

if TYPE_CHECKING:
    from ..datasets.loader import Loader
    from ..predictions.runs import Submission


_OF_TRAINING = ("language", "lexicon", "harmless", "group", "keep_copies")
_task = click.option(
    "--task", metavar="NAME", help="The task that was predicted.  [default: told from the labels]"
)
_predicted = click.option(
    "--predicted",
    metavar="COLUMN",
    callback=options.comma_list,
    help="The column of predictions, which may be in GOLD itself.",
)
_by = click.option(
    "--by",
    metavar="COLUMN",
    multiple=True,
    help="Give the figures again for each value of this column of GOLD. May be repeated.",
)


@click.command(cls=options.GroupedCommand)
@click.argument("source", metavar="GOLD")
@click.argument("predictions", metavar="[PREDICTIONS|MODEL]", type=options.INPUT, required=False)
@_task
@_predicted
@options.predictions_are
@options.invalid_as_wrong
@_by
@options.as_json
@click.option(
    "--min-macro-f1", "minimum", type=options.Fraction(), help="Exit 1 if macro-F1 is lower."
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
    minimum: float | None,
    split: str | None,
    seed: int,
) -> None:
    """Score any system's predictions, or a saved model, against gold labels.

    GOLD is a dataset's name, a card, your own table with --labels, or an id,label file.
    PREDICTIONS is an id,label file, labels alone, what `predict` wrote, or a quoted pattern of
    runs such as "preds/a-seed*.csv". A MODEL is scored on every level, independently and in a
    cascade.

    \b
    Examples:
      offlang score olid results/local/predictions/olid/a/best.csv --sample
      offlang score labels-levela.csv mine.csv --min-macro-f1 0.75
      offlang score both.csv --labels gold --predicted mine
      offlang score olid sample.offlang --sample
    """
    from ..benchmark.systems import score_system
    from ..checks.minimum import below_minimum, reasons_to_fail
    from ..predictions.gold import read_gold
    from ..predictions.runs import read_systems
    from .score_output import print_scores

    submitted = _submitted(source, [predictions], predicted)
    if len(submitted) > 1:
        raise click.UsageError("score takes one column of predictions; compare takes two.")
    data = read_gold(loader, source, task, split, needs_text=submitted[0].is_model)
    loader.options.warn_if_given(_OF_TRAINING, "nothing is trained")
    (system,) = read_systems(data, submitted, task, loader.options)
    entries = {column: score_system(data, column, system, seed) for column in system.predictions}
    # A program that names a task gets one object back, even for a model's two scorings.
    shown = dict(list(entries.items())[:1]) if as_json and task is not None else entries
    print_scores(data, system, shown, seed, as_json=as_json)
    if minimum is None:
        return
    failures = [
        *reasons_to_fail(data, system, task, is_for_every_task=submitted[0].answers_every_task),
        *below_minimum(entries, minimum),
    ]
    if failures:
        say("\n".join(failures), err=True)
        raise SystemExit(FAILED)


@click.command(cls=options.GroupedCommand)
@click.argument("source", metavar="GOLD")
@click.argument("predictions", type=options.INPUT, required=False)
@click.argument("other", type=options.INPUT, required=False)
@_task
@_predicted
@options.predictions_are
@options.invalid_as_wrong
@_by
@click.option(
    "--out",
    type=options.OUTPUT,
    help="Write the rows where the two differ to this CSV file.",
)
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
    out: Path | None,
    as_json: bool,
    split: str | None,
    jobs: int,
    seed: int,
) -> None:
    """Test whether one system beats another on one task, and show where they differ.

    Each is predictions, a pattern of runs or a model, as for `score`. Without OTHER, the rival is
    the recipe `best`, trained now on GOLD, which must then be a dataset or a table with texts.

    \b
    Examples:
      offlang compare olid results/local/predictions/olid/a/word-lr.csv --sample
      offlang compare labels-levela.csv mine.csv theirs.csv
      offlang compare all.csv --labels gold --predicted mine,theirs
    """
    from ..datasets.loader import input_paths
    from ..predictions.comparing import shared_column, train_best, write_differing_rows
    from ..predictions.gold import read_gold
    from ..predictions.runs import read_systems
    from ..tables.table import MissingColumnError
    from .score_output import print_comparison

    submitted = _submitted(source, [predictions, other], predicted)
    if out is not None:
        files = [path for submission in submitted for path in submission.files]
        require_writable_csv(out, input_paths(loader, source, *files))
    trains_best = len(submitted) == 1
    needs_text = trains_best or any(submission.is_model for submission in submitted)
    try:
        data = read_gold(loader, source, task, split, needs_text=needs_text)
    except MissingColumnError as error:
        if error.column != "text" or not trains_best:
            raise
        raise InputError(
            f"{error} Training `best` needs texts; without any, give a second file of "
            "predictions to compare with."
        ) from None
    if not trains_best:
        loader.options.warn_if_given(_OF_TRAINING, "nothing is trained")
    systems = read_systems(data, submitted, task, loader.options)
    pair = systems[0], train_best(loader, data, seed, jobs) if trains_best else systems[1]
    column = shared_column(*pair)
    if out is not None:
        n_rows = write_differing_rows(data, column, pair, out)
        say(f"wrote the {counted(n_rows, 'row')} where the two differ to {out}", err=True)
    print_comparison(data, column, pair, seed, as_json=as_json)


def _submitted(
    source: str, arguments: list[str | None], columns: tuple[str, ...]
) -> list["Submission"]:
    """Return the systems that the arguments and --predicted name."""
    from ..predictions.runs import submissions

    paths = [path for path in arguments if path is not None]
    if not (paths or columns) or len(columns) > 2:
        raise click.UsageError("name a file of predictions, a model, or a column with --predicted.")
    return submissions(source, paths, columns)
