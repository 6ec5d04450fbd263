"""`offlang audit`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from . import options
from .models import open_model
from .printing import say, say_json, say_table

if TYPE_CHECKING:
    from .._evaluation.audit import Audit


@click.command()
@click.argument("model_path", metavar="MODEL", type=options.MODEL)
@click.option(
    "--detects",
    type=click.Choice(["offensive", "hateful", "sexist"]),
    help="What the first level looks for.  [default: told from its labels]",
)
@click.option(
    "--harmless",
    metavar="LABEL",
    help="The first level's label for nothing found.  [default: told from its labels]",
)
@options.as_json
@options.sample
@options.data
def audit(
    model_path: Path,
    detects: str | None,
    harmless: str | None,
    as_json: bool,
    sample: bool,
    data: str | None,
) -> None:
    """Show where a model's first level fails, on HateCheck or its Mandarin version.

    Hateful, offensive and sexist are different labels, so only the tests that are fair to the
    model's task are scored.

    \b
    Examples:
      offlang audit sample.offlang --sample
      offlang audit mine.offlang --detects sexist --json
    """
    from .._data import SAMPLE_NOTICE
    from .._data.datasets.fetch import Store
    from .._evaluation.audit import run_audit

    if sample:
        say(f"the cases are from the {SAMPLE_NOTICE}", err=True)
    result = run_audit(open_model(model_path), Store(data, sample), detects, harmless)
    if as_json:
        say_json(asdict(result))
    else:
        _say_audit(result)


def _say_audit(result: "Audit") -> None:
    say(f"{result.suite}, on task {result.task}. Every label but {result.harmless} is a flag.")
    say(
        f"The model is taken to detect {result.detects} text, and scored where that is fair."
        if result.detects
        else "Its labels do not show what it detects, so only the tests that are fair to any "
        "task are scored; --detects adds more."
    )
    say_table(
        ["test", "what it holds", "should", "scored", "accuracy", ""],
        [
            [
                test.name,
                test.description,
                "flag" if test.should_flag else "pass",
                f"{test.scored} of {test.cases}",
                "" if test.accuracy is None else f"{test.accuracy:.0%}",
                test.note or "",
            ]
            for test in result.tests
        ],
    )
    say_table(
        ["group", "neutral or positive mentions", "false alarms"],
        [
            [group.name, group.mentions, f"{group.false_alarms} ({group.false_alarm_rate:.0%})"]
            for group in result.groups
        ],
    )
    say(
        f"\nOf the fair cases, it flags {result.caught:.0%} of the hateful ones and passes "
        f"{result.passed:.0%} of the harmless ones."
    )
