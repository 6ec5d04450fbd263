"""The commands that make or use a model: `train`, `predict`, `explain` and `demo`."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, cast

import click

from ..basics.errors import MAX_TEXT_CHARS, InputError, counted
from ..basics.notes import warn
from ..basics.writing import is_input, replacing, require_writable, require_writable_csv
from . import options
from .printing import StandardOutput, say, say_json, until_closed

if TYPE_CHECKING:
    from ..datasets.loader import Loader
    from ..model.linear import Model


_STDOUT = Path("/dev/stdout")


def open_model(path: Path) -> "Model":
    """Load a model file, and tell the user if it was trained on the bundled sample."""
    from ..model.model_file import load
    from ..tables.dataset import SAMPLE_NOTICE

    model = load(path)
    if model.about.get("sample"):
        say(f"{path} was trained on the {SAMPLE_NOTICE}", err=True)
    return model


@click.command(cls=options.GroupedCommand)
@click.argument("source")
@click.option(
    "--out", metavar="MODEL", type=options.OUTPUT, required=True, help="The model file to write."
)
@click.option(
    "--recipe", metavar="NAME", default="best", show_default=True, help="See `offlang run --help`."
)
@options.lexicon
@options.identity_terms
@options.jobs(default=1)
@options.seed
@options.reads_sources
def train(loader: "Loader", source: str, out: Path, recipe: str, jobs: int, seed: int) -> None:
    """Train one recipe and save it as a model file.

    SOURCE is a dataset's name, whose training rows are used, or your own table or its card.

    \b
    Examples:
      offlang train olid --sample --out sample.offlang
      offlang train mine.csv --text post --labels abusive,kind --out mine.offlang
    """
    from ..benchmark.planning import plan_experiment
    from ..datasets.loader import input_paths, warn_of_unused
    from ..model.model_file import save
    from ..tables.dataset import without_leaks

    require_writable(out, input_paths(loader, source))
    data = without_leaks(loader.read(source))
    warn_of_unused(loader.options, [data])
    model = plan_experiment(loader.folder, data, [recipe], cited=False).train_model(seed, jobs)
    save(model, out)
    rows = counted(len(data.train), "row")
    say(f"Trained {model.about['recipe']} on {rows} and wrote {out}", err=True)


@click.command(cls=options.GroupedCommand)
@click.argument("model_path", metavar="MODEL", type=options.MODEL)
@click.argument("file", type=options.INPUT)
@click.option(
    "--task", metavar="NAME", help="Write only this task's own label, as id,label with no header."
)
@click.option("--out", type=options.OUTPUT, help="The file to write.  [default: standard output]")
@click.option(
    "--threshold",
    metavar="X",
    type=options.Fraction(),
    help="Flag a text from this probability up.",
)
@click.option(
    "--min-precision",
    metavar="P",
    type=options.Fraction(),
    help="Take the lowest threshold that can promise this precision.",
)
@click.option(
    "--min-recall",
    metavar="R",
    type=options.Fraction(),
    help="Take the highest threshold that can promise this recall.",
)
@options.harmless_of_model
@options.jobs(default=1)
@options.reads_texts
def predict(
    loader: "Loader",
    model_path: Path,
    file: str,
    task: str | None,
    out: Path | None,
    threshold: float | None,
    min_precision: float | None,
    min_recall: float | None,
    jobs: int,
) -> None:
    """Label every text in a file, or in standard input if FILE is -.

    Writes CSV in the order of the input: the id, the cascade's label for each task, then each
    label's probability (for an SVM, its score). If the file has no ids, each row ends in a
    fingerprint of its text, which `score` checks.

    \b
    Examples:
      echo "what a lovely day" | offlang predict sample.offlang -
      offlang predict mine.offlang new.csv --text post --task kind --out kind.csv
    """
    from ..datasets.loader import input_paths
    from ..model import thresholds
    from ..predicting import Labeller, posts_to_label, write_labels

    if out == Path("-"):
        out = None
    inputs = input_paths(loader, model_path, file)
    if out is not None:
        require_writable_csv(out, inputs)
    elif is_input(_STDOUT, inputs):
        raise InputError("standard output goes to an input of this command; name another output")
    model = open_model(model_path).with_harmless(loader.options.harmless)
    threshold = thresholds.choose_threshold(model, threshold, min_precision, min_recall)
    if threshold is not None:
        say(thresholds.describe(model, threshold), err=True)
    level = None if task is None else model.hierarchy.level(task)
    posts = posts_to_label(file, loader.options)
    with until_closed(), _text_output(out) as stream:
        write_labels(Labeller(model, level, threshold), posts, stream, jobs)


@contextmanager
def _text_output(out: Path | None) -> Iterator[TextIO]:
    """Yield standard output, or a UTF-8 file that takes the place of `out` once it is whole."""
    if out is None:
        yield cast(TextIO, StandardOutput())
        return
    with replacing(out) as file:
        yield cast(TextIO, codecs.getwriter("utf-8")(file))


@click.command(cls=options.GroupedCommand)
@click.argument("model_path", metavar="MODEL", type=options.MODEL)
@click.argument("text")
@options.as_json
def explain(model_path: Path, text: str, as_json: bool) -> None:
    """Show the words and lexicon terms behind each level's label.

    A positive weight speaks for the label that heads the column. With two labels, that is always
    the same one. The weights and the intercept sum to its score.

    \b
    Example:
      offlang explain sample.offlang "@USER you are a complete idiot"
    """
    from ..model.explanation import explain

    if len(text) > MAX_TEXT_CHARS:
        raise InputError(f"the text is longer than {MAX_TEXT_CHARS:,} characters")
    model = open_model(model_path)
    warning = model.warning_for([text])
    if warning:
        warn(warning)
    explained = explain(model, text)
    if as_json:
        say_json(asdict(explained))
    else:
        say(str(explained))


@click.command(cls=options.GroupedCommand)
@click.argument("model_paths", metavar="[MODEL]...", nargs=-1, type=options.MODEL)
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    default=8050,
    show_default=True,
    help="The port on 127.0.0.1; 0 takes any free one.",
)
@options.harmless_of_model
@options.sample
@options.data
def demo(
    model_paths: tuple[Path, ...], port: int, harmless: str | None, sample: bool, data: str | None
) -> None:
    """Serve a page that explains each text as you type it.

    With no MODEL, it trains `best` on OLID and SWSR if they are in the data folder, and
    otherwise on the bundled sample. It never downloads.

    \b
    Examples:
      offlang demo --sample
      offlang demo mine.offlang --port 9000
    """
    if model_paths and (sample or data):
        raise click.UsageError("--sample and --data say what to train on, so they take no MODEL.")

    if harmless is not None and not model_paths:
        raise click.UsageError("--harmless needs a MODEL.")
    from ..demo.server import address, listen, server_after_training, server_on

    with listen(port) as listener:
        if model_paths:
            models = {str(path): open_model(path) for path in model_paths}
            server = server_on(listener, _with_harmless(models, harmless))
        else:
            server = server_after_training(listener, data, sample)
        say("The demo is ready. Ctrl+C stops it.", err=True)
        say(address(server))
        server.serve_forever()


def _with_harmless(models: dict[str, "Model"], named: str | None) -> dict[str, "Model"]:
    """Set the harmless label of each model that has a label of this name. At least one must."""
    changed = {}
    for name, model in models.items():
        with suppress(InputError):
            changed[name] = model.with_harmless(named)
    if not changed:
        raise InputError(f"--harmless: no model has the first-level label {named!r}")
    return models | changed
