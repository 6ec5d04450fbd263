"""`offlang check` and `offlang audit`."""

from collections.abc import Iterable
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..basics.display import as_text
from ..basics.errors import counted
from ..basics.writing import guarded_csv, replacing, require_writable_csv
from . import options
from .models import open_model
from .printing import FAILED, say, say_json

if TYPE_CHECKING:
    from ..checks.audit import Audit
    from ..checks.result import CheckResult
    from ..datasets.loader import Loader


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
    from ..checks.data import check_data
    from ..checks.installation import check_installation
    from ..checks.signal import check_signal
    from ..checks.suspects import Suspect, find_suspects
    from ..datasets.loader import input_paths, warn_of_unused

    if source is None:
        if signal or suspects:
            raise click.UsageError("--signal and --suspects need a SOURCE.")
        loader.options.warn_if_given(loader.options.given, "there is no SOURCE")
        _say_findings(check_installation())
        return
    data = loader.read(source, ["dev", "test"])
    warn_of_unused(loader.options, [data])
    if suspects:
        require_writable_csv(suspects, input_paths(loader, source))
        found = find_suspects(loader.folder, data, seed)
        with replacing(suspects) as file:
            file.write(guarded_csv([Suspect._fields, *found], decimals=6))
        doubted = counted(len(found), "doubted label")
        say(f"Wrote {doubted} to {suspects}, the most doubtful first", err=True)
    else:
        loader.options.warn_if_given(["lexicon"], "only --suspects reads it")
    findings = check_data(data, allow)
    if signal:
        findings = chain(findings, check_signal(data, seed))
    _say_findings(findings)


def _say_findings(findings: Iterable["CheckResult"]) -> None:
    """Print each finding as it comes, and exit with 1 at the end if any was a failure."""
    has_failed = False
    for finding in findings:
        say(f"{finding.status:<5} {finding.name}: {finding.detail}")
        has_failed |= finding.status == "FAIL"
    if has_failed:
        raise SystemExit(FAILED)


@click.command(cls=options.GroupedCommand)
@click.argument("model_paths", metavar="MODEL...", nargs=-1, required=True, type=options.MODEL)
@click.option(
    "--detects",
    type=click.Choice(["offensive", "hateful", "sexist"]),
    help="What the first level looks for.  [default: told from its labels]",
)
@options.harmless_of_model
@options.as_json
@options.sample
@options.data
def audit(
    model_paths: tuple[Path, ...],
    detects: str | None,
    harmless: str | None,
    as_json: bool,
    sample: bool,
    data: str | None,
) -> None:
    """Show where a model's first level fails, on HateCheck or its Mandarin version.

    Hateful, offensive and sexist are different labels, so only the tests that are fair to the
    model's task are scored. Several models are printed side by side.

    \b
    Examples:
      offlang audit sample.offlang --sample
      offlang audit best.offlang blind.offlang
      offlang audit mine.offlang --detects sexist --json
    """
    from ..checks.audit import pieces_of_audits, run_audit
    from ..datasets.fetch import DataFolder
    from ..tables.dataset import SAMPLE_NOTICE

    if sample:
        say(f"the cases are from the {SAMPLE_NOTICE}", err=True)
    results = {
        str(path): run_audit(open_model(path), DataFolder(data, sample), detects, harmless)
        for path in model_paths
    }
    if as_json:
        documents = [asdict(result) | {"model": name} for name, result in results.items()]
        say_json(documents if len(model_paths) > 1 else documents[0])
        return
    # Models of different languages have different tests and groups.
    by_suite: dict[str, dict[str, Audit]] = {}
    for name, result in results.items():
        by_suite.setdefault(result.suite, {})[name] = result
    are_named = len(results) > 1
    say(
        "\n\n".join(
            as_text(pieces_of_audits(one, are_named=are_named)) for one in by_suite.values()
        )
    )
