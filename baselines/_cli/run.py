"""`offlang run`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .._base.errors import MissingDataError, counted
from .._base.spelling import clean, guarded
from .._base.writing import csv_text, is_input
from . import options
from .printing import FAILED, say

if TYPE_CHECKING:
    from .._data.loader import Loader

_FOLDER = click.Path(file_okay=False, path_type=Path)


def _systems(
    ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, list[str]]:
    systems: dict[str, list[str]] = {}
    for name, _, pattern in (pair.partition("=") for pair in pairs):
        if not pattern:
            raise click.BadParameter(
                f'give NAME=PATTERN, as in "Ours=preds/{{task}}.csv", not {name!r}.'
            )
        systems.setdefault(clean(name), []).append(pattern)
    return systems


def _seeds(ctx: click.Context, param: click.Parameter, value: str | None) -> list[int]:
    seeds = (options.SEED(own, param, ctx) for own in options.comma_list(ctx, param, value))
    return list(dict.fromkeys(seeds))


@click.command(cls=options.GroupedCommand)
@click.argument("names", metavar="[SOURCE]...", nargs=-1)
@click.option(
    "--recipes",
    metavar="A,B",
    callback=options.comma_list,
    help="best, majority, unigram-svm, {word,char,wordchar}-{lr,svm}[-lex], best-blind.  "
    "[default: all but best-blind]",
)
@click.option(
    "--add",
    metavar="NAME=PATTERN",
    multiple=True,
    callback=_systems,
    help="Your system's predictions as a row. PATTERN may hold {dataset}, {task}, and * for "
    "several runs.",
)
@click.option(
    "--seeds", metavar="0,1,2", callback=_seeds, help="Run once for each seed, and show the means."
)
@options.split
@options.lexicon
@options.identity_terms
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
    add: dict[str, list[str]],
    seeds: list[int],
    split: str | None,
    out: Path,
    jobs: int,
    seed: int,
    expect: str | None,
    tolerance: float,
    or_sample_into: Path | None,
) -> None:
    """Train and score the baselines, and write the table.

    A SOURCE is a dataset's name (olid, swsr, edos, cold), or the path of your own table or its
    card. With none, every dataset runs on its standard split.

    \b
    Examples:
      offlang run --sample
      offlang run olid --recipes best,wordchar-svm
      offlang run olid --add "Ours=preds/{task}-seed*.csv" --recipes majority,best
      offlang run mine.csv --text post --labels abusive,kind,target
    """
    from .._data.tables.table_file import TableFile
    from .._report.expectation import Expectation
    from .._report.markup import terminal
    from .._report.sheet import score_sheet
    from .._run import Run

    if seeds and seed:
        raise click.UsageError("give --seed or --seeds, not both.")
    expectation = None if expect is None else Expectation.read(TableFile(expect))
    if expectation:
        expectation.require_comparable(is_sample=loader.store.sample)
    try:
        prepared = Run.prepare(loader, names, recipes, split, add)
    except MissingDataError as error:
        if or_sample_into is None:
            raise
        say(
            f"{error}\nThe real data is not available, so this run uses the bundled sample.",
            err=True,
        )
        loader, out = replace(loader, store=replace(loader.store, sample=True)), or_sample_into
        prepared = Run.prepare(loader, names, recipes, split, add)
    prepared.require_writable(out)

    boards = prepared.train(seeds or [seed], jobs)
    say(terminal(list(map(score_sheet, boards))))
    if (
        expect
        and expectation
        and is_input(out / "results.csv", [expect])
        and not expectation.is_matched_by(boards)
    ):
        say(
            f"\nWrote nothing, so that {expect} stays the reference; --out names another folder",
            err=True,
        )
    else:
        prepared.write(boards, out)
        say(f"\nWrote the tables, report and predictions to {out}", err=True)
    if expectation and (fallen := expectation.regressions(boards, tolerance)):
        heading = f"{counted(len(fallen), 'score')} fell by more than {tolerance}:"
        say("\n  ".join([heading, *fallen]), err=True)
        raise SystemExit(FAILED)


@click.command(cls=options.GroupedCommand)
@click.argument("source")
@click.option("--split", type=click.Choice(["cv", "grouped-cv"]), default="cv", show_default=True)
@options.seed
@options.reads_sources
def folds(loader: "Loader", source: str, split: str, seed: int) -> None:
    """Print id,fold: the folds in which `run` cross-validates.

    To compare your system on them, predict each fold's rows after training on all the others.

    \b
    Example:
      offlang folds swsr --sample > folds.csv
    """
    from .._evaluation.splits import fold_numbers

    data = loader.load(source)
    rows = zip(map(guarded, data.train.ids), map(str, fold_numbers(data, split, seed)), strict=True)
    say(csv_text([("id", "fold"), *rows]).removesuffix("\n"))
