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
@click.argument("model_paths", metavar="MODEL...", nargs=-1, required=True, type=options.MODEL)
@click.option(
    "--detects",
    type=click.Choice(["offensive", "hateful", "sexist"]),
    help="What the first level looks for.  [default: told from its labels]",
)
@click.option(
    "--harmless",
    metavar="LABEL",
    help="The first level's label for nothing found.  [default: the one that the model stores]",
)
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
    from .._data import SAMPLE_NOTICE
    from .._data.datasets.fetch import Store
    from .._evaluation.audit import run_audit

    if sample:
        say(f"the cases are from the {SAMPLE_NOTICE}", err=True)
    results = {
        str(path): run_audit(open_model(path), Store(data, sample), detects, harmless)
        for path in model_paths
    }
    if as_json:
        documents = [asdict(result) | {"model": name} for name, result in results.items()]
        say_json(documents if len(model_paths) > 1 else documents[0])
        return
    # Models of different languages have different tests and groups.
    for number, suite in enumerate(dict.fromkeys(own.suite for own in results.values())):
        if number:
            say()
        _say_audits(
            {name: own for name, own in results.items() if own.suite == suite}, len(results) > 1
        )


def _say_audits(results: dict[str, "Audit"], are_named: bool) -> None:
    audits = list(results.values())
    prefixes = [f"{name}: " * are_named for name in results]
    for prefix, own in zip(prefixes, audits, strict=True):
        say(f"{prefix}{own.suite}, on task {own.task}. Every label but {own.harmless} is a flag.")
        say(
            f"The model is taken to detect {own.detects} text, and scored where that is fair."
            if own.detects
            else "Its labels do not show what it detects, so only the tests that are fair to any "
            "task are scored; --detects adds more."
        )
    say_table(
        [
            "test",
            "what it holds",
            "should",
            "scored",
            *(results if are_named else ["accuracy"]),
            "",
        ],
        [
            [
                tests[0].name,
                tests[0].description,
                "flag" if tests[0].should_flag else "pass",
                f"{' or '.join(dict.fromkeys(str(own.scored) for own in tests))} of "
                f"{tests[0].cases}",
                *("" if own.accuracy is None else f"{own.accuracy:.0%}" for own in tests),
                next((own.note for own in tests if own.note), ""),
            ]
            for tests in zip(*(own.tests for own in audits), strict=True)
        ],
    )
    alarms = [
        {group.name: f"{group.false_alarms} ({group.false_alarm_rate:.0%})" for group in own.groups}
        for own in audits
    ]
    say_table(
        [
            "group",
            "neutral or positive mentions",
            *(f"{prefix}false alarms" for prefix in prefixes),
        ],
        [
            [group.name, group.mentions, *(own[group.name] for own in alarms)]
            for group in audits[0].groups
        ],
    )
    say()
    for prefix, own in zip(prefixes, audits, strict=True):
        say(
            f"{prefix}Of the fair cases, it flags {own.caught:.0%} of the hateful ones and passes "
            f"{own.passed:.0%} of the harmless ones."
        )
