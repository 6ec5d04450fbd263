"""The `offlang` command: arguments, printing and exit status.

Commands import what they need when they run, so that `--help` is instant.
"""

import io
import logging
import os
import sys
from typing import Any

import click

from .. import __version__
from .._base.errors import InputError
from .._base.notes import LOGGER
from .audit import audit
from .check import check
from .demo import demo
from .models import explain, predict, train
from .printing import say
from .run import run
from .scoring import compare, score

_BAD_INPUT = 2
_INTERRUPTED = 130


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), err=True)


class _Offlang(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        LOGGER.addHandler(notes := _Notes())
        LOGGER.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            # The reader, such as `head`, has all that it wants.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
        except (InputError, OSError) as error:
            names_file = isinstance(error, OSError) and error.filename
            say(f"Error: {_about_file(error) if names_file else error}", err=True)
            ctx.exit(_BAD_INPUT)
        except KeyboardInterrupt:
            say("Interrupted.", err=True)
            ctx.exit(_INTERRUPTED)
        finally:
            LOGGER.removeHandler(notes)


def _about_file(error: Any) -> str:
    return f"{error.filename}: {error.strerror}"


@click.group(
    cls=_Offlang,
    commands=[run, train, predict, score, compare, explain, check, audit, demo],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 done, 1 a check or threshold failed, 2 bad input or usage.",
)
@click.version_option(__version__, prog_name="offlang-baselines")
def main() -> None:
    """Classical baselines for hierarchical offensive-language classification."""
