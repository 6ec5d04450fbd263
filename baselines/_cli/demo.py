"""`offlang demo`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .._base.errors import InputError
from . import options
from .models import open_model
from .printing import say

if TYPE_CHECKING:
    from .._model import Model


@click.command()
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
    from .._demo.server import address, listen, server_after_training, server_on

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
    """Name the harmless label of each model that has such a label. One of them must."""
    changed = {}
    for name, model in models.items():
        with suppress(InputError):
            changed[name] = model.with_harmless(named)
    if not changed:
        raise InputError(f"--harmless: no model has the first-level label {named!r}")
    return models | changed
