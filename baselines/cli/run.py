"""`offlang run` and `offlang folds`."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from ..basics.errors import MissingDataError
from ..basics.spelling import clean
from ..basics.writing import guarded_csv
from . import options
from .printing import FAILED, say, warnings_last

if TYPE_CHECKING:
    from ..checks.gate import Reference, Tolerance
    from ..datasets.loader import Loader


_OF_THE_GATE = ("--expect", "--tolerance", "--out")
_FOLDER = click.Path(file_okay=False, path_type=Path)


def _patterns_by_name(
    ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, list[str]]:
    """Read the NAME=PATTERN pairs of --add. A name may have several patterns."""
    patterns: dict[str, list[str]] = {}
    for pair in pairs:
        name, _, pattern = pair.partition("=")
        if not pattern:
            raise click.BadParameter(
                f'give NAME=PATTERN, as in "Ours=preds/{{task}}.csv", not {name!r}.'
            )
        patterns.setdefault(clean(name), []).append(pattern)
    return patterns


def _seed_list(ctx: click.Context, param: click.Parameter, value: str | None) -> list[int] | None:
    if value is None:
        return None
    return [options.SEED(seed, param, ctx) for seed in options.comma_list(ctx, param, value)]


def _tolerance(ctx: click.Context, param: click.Parameter, value: str | None) -> "Tolerance | None":
    """Read a number from 0 to 1, or the word "interval"."""
    if value is None:
        return None
    if value.lower() == "interval":
        return "interval"
    try:
        return float(options.Fraction()(value, param, ctx))
    except click.BadParameter:
        raise click.BadParameter(f"give interval or a number from 0 to 1, not {value!r}.") from None


@click.command(cls=options.GroupedCommand)
@click.argument("names", metavar="[SOURCE]...", nargs=-1)
@click.option(
    "--recipes",
    metavar="A,B",
    callback=options.comma_list,
    help="best, majority, unigram-svm, {word,char,wordchar}-{lr,svm}[-lex], best-blind, "
    "best[-blind]-nolex.  [default: all but those last three]",
)
@click.option(
    "--add",
    metavar="NAME=PATTERN",
    multiple=True,
    callback=_patterns_by_name,
    help="Your system's predictions as a row. PATTERN may hold {dataset}, {task}, and * for "
    "several runs.",
)
@click.option(
    "--seeds",
    metavar="0,1,2",
    callback=_seed_list,
    help="Run once for each seed, and show the means.",
)
@options.predictions_are
@options.invalid_as_wrong
@options.split
@options.lexicon
@options.identity_terms
@click.option(
    "--out", type=_FOLDER, default="results/local", show_default=True, help="Where the files go."
)
@options.jobs(default=-1)
@options.seed
@click.option(
    "--expect",
    type=options.INPUT,
    help="An earlier results.csv; exit 1 if a score fell or a class shrank.",
)
@click.option(
    "--tolerance",
    metavar="X|interval",
    callback=_tolerance,
    help="The fall in macro-F1 that --expect allows. With interval, a score may fall to the low "
    "end of its earlier 95% interval.  [default: 0.005 on the same data, else interval]",
)
# For run_all.sh: if the real data is unavailable, run on the sample and write to this folder.
@click.option("--or-sample-into", type=_FOLDER, hidden=True)
@options.reads_sources
def run(
    loader: "Loader",
    names: tuple[str, ...],
    recipes: tuple[str, ...],
    add: dict[str, list[str]],
    seeds: list[int] | None,
    split: str | None,
    out: Path,
    jobs: int,
    seed: int,
    expect: str | None,
    tolerance: "Tolerance | None",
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
    from ..checks.gate import Reference, failures, would_be_lost
    from ..report.markup import terminal
    from ..report.result_tables import score_table
    from ..report.write import write_results
    from ..run import Run, seeds_to_run

    has_seed = click.get_current_context().get_parameter_source("seed") != ParameterSource.DEFAULT
    chosen_seeds = seeds_to_run(seed if has_seed else None, seeds)
    reference = None
    if expect is not None:
        reference = Reference.read(expect, tolerance, is_sample=loader.folder.sample)
    elif tolerance is not None:
        raise click.UsageError("--tolerance checks nothing without --expect.")
    with warnings_last():
        try:
            prepared = Run.prepare(loader, names, recipes, split, add)
        except MissingDataError as error:
            if or_sample_into is None:
                raise
            instead = "The real data is not available, so this run uses the bundled sample."
            say(f"{error}\n{instead}", err=True)
            on_sample = replace(loader, folder=replace(loader.folder, sample=True))
            prepared = Run.prepare(on_sample, names, recipes, split, add)
            out = or_sample_into
        prepared.require_writable(out, expect)

        boards = prepared.train(chosen_seeds, jobs)
        say(terminal([score_table(board) for board in boards]))
        messages = failures(reference, boards, add) if reference else []
        if reference and would_be_lost(reference, boards, out, has_failed=bool(messages)):
            kept = f"{reference.name} stays the reference"
            say(f"\nWrote nothing, so that {kept}; --out names another folder", err=True)
        else:
            write_results(boards, out, prepared.inputs)
            say(f"\nWrote the tables, report and predictions to {out}", err=True)
    if reference and messages:
        accept = f"If that was meant, accept it with:\n  {_command_to_accept(reference)}"
        say("\n".join(["", *messages, accept]), err=True)
        raise SystemExit(FAILED)


def _command_to_accept(reference: "Reference") -> str:
    """Return the command that would make this run the new reference."""
    from ..report.folder import RESULTS_CSV, RUN_JSON, files_of_runs

    command = ["offlang", "run"]
    words = iter(click.get_current_context().meta[options.AS_TYPED])
    for word in words:
        if word in _OF_THE_GATE:
            next(words)
        elif word.partition("=")[0] not in _OF_THE_GATE:
            command.append(word)
    path = Path(reference.path)
    if path.name == RESULTS_CSV.name and RESULTS_CSV in files_of_runs(path.parent):
        return shlex.join([*command, "--out", str(path.parent)])
    # A run does not replace a file that was renamed or edited.
    scratch = Path("results", "accepted")
    copies = [["cp", str(scratch / RESULTS_CSV), str(path)]]
    copies.append(["cp", str(scratch / RUN_JSON), str(path.parent)])
    return " && ".join(map(shlex.join, [[*command, "--out", str(scratch)], *copies]))


@click.command(cls=options.GroupedCommand)
@click.argument("source")
@click.option(
    "--split",
    type=click.Choice(["cv", "grouped-cv"]),
    help="[default: cv, or grouped-cv with --group]",
)
@options.seed
@options.reads_sources
def folds(loader: "Loader", source: str, split: str | None, seed: int) -> None:
    """Print id,fold: the folds in which `run` cross-validates.

    To compare your system on them, predict each fold's rows after training on all the others.

    \b
    Example:
      offlang folds swsr --sample > folds.csv
    """
    from ..benchmark.splits import fold_numbers
    from ..datasets.loader import warn_of_unused

    data = loader.load_for_folds(source, split)
    warn_of_unused(loader.options, [data])
    fold_of_row = zip(data.train.ids, fold_numbers(data, seed), strict=True)
    say(guarded_csv([("id", "fold"), *fold_of_row]).decode().removesuffix("\n"))
