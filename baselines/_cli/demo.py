"""`offlang demo`."""

from pathlib import Path

import click

from . import options
from .models import open_model
from .printing import say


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
@options.sample
@options.data
def demo(model_paths: tuple[Path, ...], port: int, sample: bool, data: str | None) -> None:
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

    from .._demo.server import address, listen, server_after_training, server_on

    with listen(port) as listener:
        if model_paths:
            models = {str(path): open_model(path) for path in model_paths}
            server = server_on(listener, models)
        else:
            server = server_after_training(listener, data, sample)
        say("The demo is ready. Ctrl+C stops it.", err=True)
        say(address(server))
        server.serve_forever()
