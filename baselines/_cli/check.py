"""`offlang check`."""

from typing import TYPE_CHECKING

import click

from . import options
from .printing import FAILED, say

if TYPE_CHECKING:
    from .._data.loader import Loader


@click.command(cls=options.GroupedCommand)
@click.argument("source", required=False)
@click.option(
    "--allow",
    metavar="SHARE",
    type=options.Fraction(),
    default=0.0,
    help="The share of faulty rows that only warns, such as 0.001.",
)
@options.reads_sources
def check(loader: "Loader", source: str | None, allow: float) -> None:
    """Check the installation, or the quality of a dataset or table.

    With no SOURCE, it trains and scores on the bundled sample, offline. With one, conflicting
    labels, overlap of training and test, a broken hierarchy and a task with one class fail the
    check; duplicates and rare classes are warnings.

    \b
    Examples:
      offlang check
      offlang check mine.csv --text post --labels abusive,kind --test held-out.csv
    """
    from .._evaluation.checks.data_quality import check_data
    from .._evaluation.checks.installation import check_installation

    failed = False
    for finding in (
        check_installation() if source is None else check_data(loader.load(source), allow)
    ):
        status = "ok" if finding.passed else "FAIL" if finding.serious else "warn"
        say(f"{status:<5} {finding.name}: {finding.detail}")
        failed |= status == "FAIL"
    if failed:
        raise SystemExit(FAILED)
