"""`offlang train`, `predict` and `explain`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .._base.errors import InputError, counted
from .._base.limits import MAX_TEXT_CHARS
from . import options
from .printing import say, say_json, say_table

if TYPE_CHECKING:
    from .._data.loader import Loader
    from .._model import Model
    from .._model.explanation import Decision

_OUTPUT = click.Path(dir_okay=False, path_type=Path)
_WORDS_SHOWN = 10


def open_model(path: Path) -> "Model":
    """Load a model file, saying so if it only knows the sample."""
    from .._data import SAMPLE_NOTICE
    from .._model.model_file import load

    model = load(path)
    if model.about.get("sample"):
        say(f"{path} was trained on the {SAMPLE_NOTICE}", err=True)
    return model


def _keep_inputs(out: Path, *inputs: str | Path | None) -> None:
    if out.is_file() and any(
        path and Path(path).exists() and out.samefile(path) for path in inputs
    ):
        raise InputError(
            f"--out would overwrite {out}, which this command reads; name another file"
        )


@click.command()
@click.argument("source")
@click.option(
    "--out", metavar="MODEL", type=_OUTPUT, required=True, help="The model file to write."
)
@click.option(
    "--recipe", metavar="NAME", default="best", show_default=True, help="See `offlang run --help`."
)
@options.lexicon
@options.seed
@options.reads_sources
def train(loader: "Loader", source: str, out: Path, recipe: str, seed: int) -> None:
    """Train one recipe and save it as a model file.

    SOURCE is a dataset's name, whose training rows are used, or the path of your own table.

    \b
    Examples:
      offlang train olid --sample --out sample.offlang
      offlang train mine.csv --text post --labels abusive,kind --out mine.offlang
    """
    from .._model.model_file import save
    from .._training import final_model
    from .._training.experiment import plan

    _keep_inputs(out, source, loader.lexicon)
    data, (chosen,) = plan(loader, loader.load(source), [recipe], cited=False)
    save(final_model.train(data, chosen, seed), out)
    say(f"Trained {recipe} on {counted(len(data.train), 'row')} and wrote {out}", err=True)


@click.command()
@click.argument("model_path", metavar="MODEL", type=options.MODEL)
@click.argument("file", type=options.INPUT)
@click.option(
    "--task", metavar="NAME", help="Write only this task's own label, as id,label with no header."
)
@click.option("--out", type=_OUTPUT, help="The file to write.  [default: standard output]")
@options.text
@options.identifier
@click.option("--lines", is_flag=True, help="FILE holds one post a line, whatever it looks like.")
@options.encoding
@options.jobs(default=1)
def predict(
    model_path: Path,
    file: str,
    task: str | None,
    out: Path | None,
    text: str | None,
    id_: str | None,
    lines: bool,
    encoding: str,
    jobs: int,
) -> None:
    """Label every text in a file, or in standard input if FILE is -.

    Writes CSV in the order of the input: the id, the cascade's label for each task, then each
    label's probability (for an SVM, its score).

    \b
    Examples:
      echo "what a lovely day" | offlang predict sample.offlang -
      offlang predict mine.offlang new.csv --text post --task kind --out kind.csv
    """
    from .._base.writing import replacing
    from .._data.tables.posts import Columns, read_posts
    from .._data.tables.table_file import TableFile
    from .._model.streaming import Labeller, write_labels

    model = open_model(model_path)
    labeller = Labeller(model, None if task is None else model.taxonomy.level(task))
    posts = read_posts(TableFile(file, encoding, lines), Columns(text, id_))
    if out is None or str(out) == "-":
        write_labels(labeller, posts, sys.stdout, jobs)
        return
    _keep_inputs(out, model_path, file)
    with replacing(out) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        write_labels(labeller, posts, stream, jobs)


@click.command()
@click.argument("model_path", metavar="MODEL", type=options.MODEL)
@click.argument("text")
@options.as_json
def explain(model_path: Path, text: str, as_json: bool) -> None:
    """Show the words and lexicon terms behind each level's label.

    A positive weight speaks for the label shown. The weights and the intercept sum to its score.

    \b
    Example:
      offlang explain sample.offlang "@USER you are a complete idiot"
    """
    from .._model import explanation

    if len(text) > MAX_TEXT_CHARS:
        raise InputError(f"the text is longer than {MAX_TEXT_CHARS:,} characters")
    model = open_model(model_path)
    if warning := model.warning_for([text]):
        say(f"warning: {warning}", err=True)
    explained = explanation.explain(model, text)
    if as_json:
        say_json(asdict(explained))
        return
    for level, decision in enumerate(explained.levels):
        say("\n" * bool(level) + _heading(decision))
        say_table(["weight", "from", "text"], _parts(decision))


def _heading(decision: "Decision") -> str:
    heading = f"{decision.task}: {decision.label}"
    if not decision.applies:
        return f"{decision.task}: does not apply; on its own it would say {decision.label}"
    if decision.probabilities is not None:
        heading += f", probability {decision.probabilities[decision.label]:.3f}"
    if abs(decision.offset) >= 0.0005:
        heading += f" (the decision adds a class offset of {decision.offset:+.3f} to the score)"
    return heading


def _parts(decision: "Decision") -> list[list[str]]:
    parts = []
    for kind, evidence in {"word": decision.words, "lexicon": decision.lexicon}.items():
        strongest = sorted(evidence, key=lambda part: -abs(part.weight))
        shown, rest = strongest[:_WORDS_SHOWN], strongest[_WORDS_SHOWN:]
        parts += [(part.weight, kind, part.text) for part in shown]
        if rest:
            parts.append((sum(part.weight for part in rest), kind, f"({len(rest):,} more)"))
    parts += [(decision.intercept, "intercept", ""), (decision.score, "= score", "")]
    return [[f"{weight:+.3f}", kind, text] for weight, kind, text in parts]
