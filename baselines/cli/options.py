"""The options that several commands share."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from ..basics.advice import offering
from ..basics.errors import HIGHEST_SEED

Command = Callable[..., None]
Decorator = Callable[[Command], Command]
AS_TYPED = "offlang.arguments"
INPUT = click.Path(dir_okay=False, allow_dash=True)
OUTPUT = click.Path(dir_okay=False, path_type=Path)
MODEL = click.Path(exists=True, dir_okay=False, path_type=Path)
SEED = click.IntRange(0, HIGHEST_SEED)

_WITH_COMMAS = "give it once, with commas between the names."
_IF_REPEATED = {
    "text": "join the columns into one first: see docs/pandas.md#several-text-columns",
    **dict.fromkeys(["labels", "recipes", "predicted", "seeds"], _WITH_COMMAS),
}


class Fraction(click.FloatRange):
    """A number from 0 to 1. Unlike click's `FloatRange`, this refuses NaN."""

    def __init__(self) -> None:
        super().__init__(0, 1)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        """Parse the number as `FloatRange` does, and refuse NaN."""
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail("it must be a number from 0 to 1.", param, ctx)
        return number


def comma_list(ctx: click.Context, param: click.Parameter, value: str | None) -> tuple[str, ...]:
    """Split "a, b" into names."""
    if value is None:
        return ()
    names = tuple(name.strip() for name in value.split(",") if name.strip())
    if not names:
        raise click.BadParameter("it names nothing.")
    return names


def _worker_count(ctx: click.Context, param: click.Parameter, value: int) -> int:
    if value == 0 or value < -1:
        raise click.BadParameter("give a number of processes, or -1 for one per core.")
    return value


def jobs(default: int) -> Decorator:
    """Add --jobs."""
    return click.option(
        "--jobs",
        metavar="N",
        default=default,
        show_default=True,
        callback=_worker_count,
        help="Processes to use; -1 is one per core. The output does not depend on it.",
    )


seed = click.option(
    "--seed",
    metavar="N",
    type=SEED,
    default=0,
    help="Moves the folds and the resampling.  [default: 0]",
)
split = click.option(
    "--split",
    type=click.Choice(["test", "dev", "cv", "grouped-cv"]),
    help="[default: test if there is a test set, else cv, or grouped-cv with --group]",
)
lexicon = click.option(
    "--lexicon", type=INPUT, help="Your own word list, in place of the standard lexicon."
)
identity_terms = click.option(
    "--identity-terms",
    type=INPUT,
    help="Your own list of the groups' names that best-blind ignores.",
)
predictions_are = click.option(
    "--predictions-are",
    type=click.Choice(["raw", "final"]),
    help="raw: --map and --cut apply to predictions as they do to gold. final: predictions hold "
    "the labels that are scored.  [default: the one that fits]",
)
invalid_as_wrong = click.option(
    "--invalid-as-wrong",
    is_flag=True,
    default=None,
    help="Count an answer that is empty or no label as a miss, and do not refuse the file.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
harmless_of_model = click.option(
    "--harmless",
    metavar="LABEL",
    help='The first-level label that means "nothing found".  [default: the model\'s]',
)
sample = click.option(
    "--sample", is_flag=True, help="Use the bundled, model-written sample; no download."
)
data = click.option(
    "--data",
    type=click.Path(file_okay=False),
    help="The data folder.  [default: $OFFLANG_DATA, else your cache]",
)


class _Grouped(click.Option):
    """An option that --help lists under a heading, below the command's own."""

    def __init__(self, *names: Any, heading: str, **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.heading = heading


class GroupedCommand(click.Command):
    """A command that takes each option once, and whose --help lists them under headings."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Refuse an option that is given twice, of which click would keep the last value."""
        ctx.meta[AS_TYPED] = list(args)
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, uses in Counter(given).items():
            if (
                uses > 1
                and isinstance(option, click.Option)
                and not (option.multiple or option.is_flag)
            ):
                advice = _IF_REPEATED.get(str(option.name), "give one value.")
                raise click.UsageError(f"{option.opts[0]} is given twice; {advice}", ctx)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command, and drop any advice in its messages about options that it lacks."""
        with offering([flag.removeprefix("--") for option in self.params for flag in option.opts]):
            return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the options by heading."""
        groups: dict[str, list[tuple[str, str]]] = {"Options": []}
        for option in self.get_params(ctx):
            record = option.get_help_record(ctx) if isinstance(option, click.Option) else None
            if record is not None:
                groups.setdefault(getattr(option, "heading", "Options"), []).append(record)
        for heading, records in groups.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def _under_heading(
    heading: str, name: str, metavar: str | None, description: str, **settings: Any
) -> Decorator:
    """Declare an option that --help lists under this heading."""
    return click.option(
        name, cls=_Grouped, heading=heading, metavar=metavar, help=description, **settings
    )


_of_columns = partial(
    _under_heading, "Your table's columns (a name may be a dotted path, such as data.text)"
)
_of_splits = partial(_under_heading, "Your corpus's own split, and labels in files of their own")
_of_labels = partial(_under_heading, "What the labels mean")
_of_files = partial(_under_heading, "How files are read")


def _label_files(name: str, description: str) -> Decorator:
    return _of_splits(name, "FILE", description, type=INPUT, multiple=True)


_TEXT = _of_columns("--text", "COLUMN", "The texts.  [default: text, tweet, ...]")
_ID = _of_columns("--id", "COLUMN", "The ids.  [default: id or the like, else row numbers]")
_FILE_OPTIONS = (
    _of_files(
        "--lines",
        None,
        "Files of texts hold one post a line, whatever they look like.",
        is_flag=True,
        default=None,
    ),
    _of_files("--columns", "A,B,C", "Names for the columns of a table with no header."),
    _of_files("--delimiter", "CHAR", "A separator other than comma, semicolon or tab."),
    _of_files("--encoding", "NAME", "For files that are neither UTF-8 nor marked as UTF-16."),
    _of_files(
        "--skip-bad-rows",
        None,
        "Count and name malformed rows, and go on.",
        is_flag=True,
        default=None,
    ),
)
_SOURCE_OPTIONS = (
    _TEXT,
    _of_columns(
        "--labels",
        "COLUMN,...",
        "The labels, coarse to fine.  [default: label]",
        callback=comma_list,
    ),
    _ID,
    _of_columns("--group", "COLUMN", "Groups, such as threads, that each stay in one fold."),
    _of_columns("--language", "CODE", "en, zh or any other.  [default: detected]"),
    _of_columns("--name", "NAME", "What the results call it.  [default: the file's name]"),
    _of_splits(
        "--split-column",
        "COLUMN",
        "Puts each row in train, dev or test; none reads one set.  [default: detected]",
    ),
    _of_splits("--test", "FILE", "Test rows, with the same columns.", type=INPUT),
    _of_splits("--dev", "FILE", "Development rows, which --split dev scores.", type=INPUT),
    _label_files(
        "--train-labels", "Labels for a SOURCE of texts: id,label or labels alone; once per task."
    ),
    _label_files("--test-labels", "The same for --test."),
    _label_files("--dev-labels", "The same for --dev."),
    _of_splits(
        "--keep-copies",
        None,
        "Train even on the rows that copy a development or test row.",
        is_flag=True,
        default=None,
    ),
    _of_labels(
        "--map",
        "OLD=NEW,...",
        "Rename or merge labels; TASK:OLD=NEW is for one task, and OLD= is no label.",
        multiple=True,
    ),
    _of_labels(
        "--cut",
        "X",
        "Numbers become 1 from X up, and 0 below; TASK:X is for one task.",
        multiple=True,
    ),
    _of_labels(
        "--multi", "COLUMN", "Make a yes/no task of each label that its cells list.", multiple=True
    ),
    _of_labels(
        "--under",
        "CHILD=PARENT",
        "State a level's parent; with PARENT:LABEL,... it applies only under those labels.",
        multiple=True,
    ),
    _of_labels("--harmless", "LABEL", 'The first-level label that means "nothing found".'),
    *_FILE_OPTIONS,
)


def _with_loader(command: Command, declared: Sequence[Decorator]) -> Command:
    """Add the `declared` options, and give the command one `loader` in place of their values."""

    @wraps(command)
    def call_with_loader(**given: Any) -> None:
        from ..datasets.fetch import DataFolder
        from ..datasets.loader import Loader
        from ..tables.options import OPTIONS, ReadOptions

        read_options = ReadOptions.of(
            **{name: given.pop(name) for name in OPTIONS if name in given}
        )
        read_options = replace(read_options, by=given.pop("by", ()))
        loader = Loader(
            DataFolder(given.pop("data", None), given.pop("sample", False)), read_options
        )
        command(loader=loader, **given)

    decorated: Command = call_with_loader
    for option in reversed(declared):
        decorated = option(decorated)
    return decorated


def reads_sources(command: Command) -> Command:
    """Add the options that describe a SOURCE, and pass them on as one `loader` argument."""
    return sample(data(_with_loader(command, _SOURCE_OPTIONS)))


def reads_texts(command: Command) -> Command:
    """Add the options that describe a table without labels, and pass them on as one `loader`."""
    test_rows = _of_columns("--split-column", "COLUMN", "Label only the rows that it puts in test.")
    return _with_loader(command, (_TEXT, _ID, test_rows, *_FILE_OPTIONS))
