"""The options that several commands share."""

import math
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

Command = Callable[..., None]
INPUT = click.Path(dir_okay=False, allow_dash=True)
MODEL = click.Path(exists=True, dir_okay=False, path_type=Path)


class Fraction(click.FloatRange):
    """A number from 0 to 1. NaN would pass a plain range, and then every threshold."""

    def __init__(self) -> None:
        super().__init__(0, 1)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        """Refuse NaN as well."""
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail("it must be a number from 0 to 1.", param, ctx)
        return number


def comma_list(ctx: click.Context, param: click.Parameter, value: str | None) -> tuple[str, ...]:
    """Split "a, b" into names."""
    names = tuple(filter(None, (name.strip() for name in (value or "").split(","))))
    if value is not None and not names:
        raise click.BadParameter("it names nothing.")
    return names


def _worker_count(ctx: click.Context, param: click.Parameter, value: int) -> int:
    if value == 0 or value < -1:
        raise click.BadParameter("give a number of processes, or -1 for one per core.")
    return value


def jobs(default: int) -> Callable[[Command], Command]:
    """Add --jobs."""
    return click.option(
        "--jobs",
        metavar="N",
        default=default,
        show_default=True,
        callback=_worker_count,
        help="Processes to use; -1 is one per core. The output does not depend on it.",
    )


text = click.option(
    "--text", metavar="COLUMN", help="A table's texts.  [default: text, tweet, ...]"
)
identifier = click.option(
    "--id", "id_", metavar="COLUMN", help="A table's ids.  [default: id, else row numbers]"
)
encoding = click.option(
    "--encoding",
    metavar="NAME",
    default="utf-8",
    show_default=True,
    help="The encoding of your files.",
)
seed = click.option(
    "--seed",
    metavar="N",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    help="Moves the folds and the resampling.  [default: 0]",
)
split = click.option(
    "--split",
    type=click.Choice(["test", "cv", "grouped-cv"]),
    help="[default: test if there is a test set, else cv]",
)
test = click.option("--test", type=INPUT, help="Test rows for your table, with the same columns.")
lexicon = click.option(
    "--lexicon", type=INPUT, help="Your own word list, in place of the standard lexicon."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
sample = click.option(
    "--sample", is_flag=True, help="Use the bundled, model-written sample; no download."
)
data = click.option(
    "--data",
    type=click.Path(file_okay=False),
    help="The data folder.  [default: $OFFLANG_DATA, else your cache]",
)

_SOURCE_OPTIONS = (
    text,
    identifier,
    click.option(
        "--labels",
        metavar="COLUMN,...",
        callback=comma_list,
        help="A table's label columns, coarse to fine.  [default: label]",
    ),
    click.option("--group", metavar="COLUMN", help="A table's groups, for --split grouped-cv."),
    click.option(
        "--language",
        metavar="CODE",
        help="A table's language: en, zh or other.  [default: detected]",
    ),
    encoding,
    sample,
    data,
)


def reads_sources(command: Command) -> Command:
    """Add the options that describe a SOURCE, and pass them on as one `loader` argument."""

    @wraps(command)
    def with_loader(**given: Any) -> None:
        from .._data.datasets.fetch import Store
        from .._data.loader import Loader
        from .._data.tables.labelled import TableOptions
        from .._data.tables.posts import Columns

        take = given.pop
        columns = Columns(take("text"), take("id_"), take("labels"), take("group"))
        table = TableOptions(columns, take("language"), take("encoding"), take("test", None))
        store = Store(take("data"), take("sample"))
        command(loader=Loader(store, table, take("lexicon", None)), **given)

    decorated: Command = with_loader
    for option in reversed(_SOURCE_OPTIONS):
        decorated = option(decorated)
    return decorated
