"""`offlang run`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .._base.errors import MissingDataError, counted
from . import options
from .printing import FAILED, say

if TYPE_CHECKING:
    from .._data.loader import Loader

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("names", metavar="[SOURCE]...", nargs=-1)
@click.option(
    "--recipes",
    metavar="A,B",
    callback=options.comma_list,
    help="best, majority, unigram-svm, {word,char,wordchar}-{lr,svm}[-lex].  [default: all]",
)
@options.split
@options.test
@options.lexicon
@click.option(
    "--out", type=_FOLDER, default="results/local", show_default=True, help="Where the files go."
)
@options.jobs(default=-1)
@options.seed
@click.option(
    "--expect", type=options.INPUT, help="An earlier results.csv; exit 1 if a score fell."
)
@click.option(
    "--tolerance",
    type=options.Fraction(),
    default=0.005,
    show_default=True,
    help="The fall in macro-F1 that --expect allows.",
)
# What a bare run_all.sh passes: where the sample's results go if the data cannot be had.
@click.option("--or-sample-into", type=_FOLDER, hidden=True)
@options.reads_sources
def run(
    loader: "Loader",
    names: tuple[str, ...],
    recipes: tuple[str, ...],
    split: str | None,
    out: Path,
    jobs: int,
    seed: int,
    expect: str | None,
    tolerance: float,
    or_sample_into: Path | None,
) -> None:
    """Train and score the baselines, and write the table.

    A SOURCE is a dataset's name (olid, swsr, edos, cold) or the path of your own table. With
    none, every dataset runs on its standard split.

    \b
    Examples:
      offlang run --sample
      offlang run olid --recipes best,wordchar-svm
      offlang run mine.csv --text post --labels abusive,kind,target
    """
    from .. import _run
    from .._data.tables.table_file import TableFile
    from .._report.expectation import Expectation
    from .._report.markup import terminal
    from .._report.result_files import result_records
    from .._report.sheet import score_sheet

    expectation = None if expect is None else Expectation.read(TableFile(expect))
    if expectation:
        expectation.require_comparable(is_sample=loader.store.sample)
    try:
        prepared = _run.prepare(loader, names, recipes)
    except MissingDataError as error:
        if or_sample_into is None:
            raise
        say(
            f"{error}\nThe real data is not available, so this run uses the bundled sample.",
            err=True,
        )
        loader, out = replace(loader, store=replace(loader.store, sample=True)), or_sample_into
        prepared = _run.prepare(loader, names, recipes)

    boards = _run.run(prepared, split, out, seed, jobs)
    say(terminal([score_sheet(board, seed) for board in boards]))
    say(f"\nWrote the tables, report and predictions to {out}", err=True)
    if expectation and (fallen := expectation.regressions(result_records(boards), tolerance)):
        heading = f"{counted(len(fallen), 'score')} fell by more than {tolerance}:"
        say("\n  ".join([heading, *fallen]), err=True)
        raise SystemExit(FAILED)
