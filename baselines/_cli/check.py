"""`offlang check`."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .._base.errors import counted
from .._base.spelling import guarded
from .._base.writing import csv_text, replacing, require_writable_csv
from . import options
from .printing import FAILED, say

if TYPE_CHECKING:
    from .._data import Data
    from .._data.loader import Loader
    from .._evaluation.checks.finding import Finding


@click.command(cls=options.GroupedCommand)
@click.argument("source", required=False)
@click.option(
    "--allow",
    metavar="SHARE",
    type=options.Fraction(),
    default=0.0,
    help="The share of faulty rows that only warns, such as 0.001.",
)
@click.option(
    "--signal", is_flag=True, help="Also ask whether the text predicts each level; exit 1 if not."
)
@click.option(
    "--suspects",
    metavar="OUT.csv",
    type=options.OUTPUT,
    help="Write the ids of the rows whose labels the model most doubts.",
)
@options.lexicon
@options.seed
@options.reads_sources
def check(
    loader: "Loader",
    source: str | None,
    allow: float,
    signal: bool,
    suspects: Path | None,
    seed: int,
) -> None:
    """Check the installation, or the quality of a dataset or table.

    With no SOURCE, it trains and scores on the bundled sample, offline. With one, conflicting
    labels, copies across training and test, a broken hierarchy and a task with one class fail the
    check; other copies and rare classes are warnings.

    \b
    Examples:
      offlang check
      offlang check mine.csv --text post --labels abusive,kind --test held-out.csv
      offlang check swsr --sample --signal --suspects doubtful.csv
    """
    from .._data.inputs import input_paths
    from .._data.records import EVERY_PART
    from .._evaluation.checks.data_quality import check_data
    from .._evaluation.checks.installation import check_installation
    from .._evaluation.checks.signal import check_signal

    if source is None:
        if signal or suspects:
            raise click.UsageError("--signal and --suspects need a SOURCE.")
        _say_findings(check_installation())
        return
    data = loader.load(source, EVERY_PART)
    if suspects:
        require_writable_csv(suspects, input_paths(loader, source))
        _write_suspects(loader, data, suspects, seed)
    findings = check_data(data, allow)
    if signal:
        findings = chain(findings, check_signal(data, seed))
    _say_findings(findings)


def _say_findings(findings: Iterable["Finding"]) -> None:
    """Print each finding as it comes, and exit with 1 at the end if any was a failure."""
    has_failed = False
    for finding in findings:
        say(f"{finding.status:<5} {finding.name}: {finding.detail}")
        has_failed |= finding.status == "FAIL"
    if has_failed:
        raise SystemExit(FAILED)


def _write_suspects(loader: "Loader", data: "Data", out: Path, seed: int) -> None:
    from .._evaluation.checks.suspects import Suspect, find_suspects

    found = find_suspects(loader, data, seed)
    rows = [[*map(guarded, names), f"{probability:.6f}"] for *names, probability in found]
    with replacing(out) as file:
        file.write(csv_text([Suspect._fields, *rows]).encode())
    say(f"Wrote {counted(len(found), 'doubted label')} to {out}, the most doubtful first", err=True)
