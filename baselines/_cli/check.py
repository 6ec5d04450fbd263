"""`offlang check`."""

from typing import TYPE_CHECKING

import click

from . import options
from .printing import FAILED, say

if TYPE_CHECKING:
    from .._data.loader import Loader


@click.command()
@click.argument("source", required=False)
@options.test
@options.reads_sources
def check(loader: "Loader", source: str | None) -> None:
    """Check the installation, or the quality of a dataset or table.

    With no SOURCE, it trains and scores on the bundled sample, offline. With one, conflicting
    labels, overlap of training and test, and a broken hierarchy fail the check; duplicates and
    rare classes are warnings.

    \b
    Examples:
      offlang check
      offlang check mine.csv --text post --labels abusive,kind --test held-out.csv
    """
    from .._evaluation.checks.data_quality import check_data
    from .._evaluation.checks.installation import check_installation

    failed = False
    for finding in check_installation() if source is None else check_data(loader.load(source)):
        status = "ok" if finding.passed else "FAIL" if finding.serious else "warn"
        say(f"{status:<5} {finding.name}: {finding.detail}")
        failed |= status == "FAIL"
    if failed:
        raise SystemExit(FAILED)
