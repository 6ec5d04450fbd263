"""The group of commands, and the exit status that each kind of failure gets."""

import atexit
import gc
import io
import logging
import signal
import sys
import threading
import traceback
from concurrent.futures import BrokenExecutor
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
from .run import folds, run
from .scoring import compare, score

_BAD_INPUT, _BROKEN = 2, 3
_SIGNALLED = 128


class _Terminated(KeyboardInterrupt):
    """SIGTERM, which unwinds as Ctrl-C does, so that workers and scratch files go too."""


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
        if threading.current_thread() is threading.main_thread():
            previous = signal.signal(signal.SIGTERM, _terminate)
            ctx.call_on_close(lambda: signal.signal(signal.SIGTERM, previous))
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except BrokenExecutor:
            say(
                "Error: a worker was killed, most likely for lack of memory. Try --jobs 1.",
                err=True,
            )
            status = _BROKEN
        except (InputError, OSError) as error:
            names_file = isinstance(error, OSError) and error.filename
            say(f"Error: {_about_file(error) if names_file else error}", err=True)
            status = _BAD_INPUT
        except KeyboardInterrupt as stop:
            say("Interrupted.", err=True)
            status = _SIGNALLED + (
                signal.SIGTERM if isinstance(stop, _Terminated) else signal.SIGINT
            )
        except MemoryError:
            say("Error: out of memory. Try --jobs 1, or fewer rows.", err=True)
            status = _BROKEN
        except Exception:
            # Python's own status would be 1, which reads as a failed check.
            say(f"{traceback.format_exc()}Error: this is a fault in offlang itself.", err=True)
            status = _BROKEN
        finally:
            LOGGER.removeHandler(notes)
        raise click.exceptions.Exit(status)


def _terminate(number: int, frame: object) -> None:
    raise _Terminated


def _about_file(error: Any) -> str:
    return f"{error.filename}: {error.strerror}"


@click.group(
    cls=_Offlang,
    commands=[run, score, compare, folds, train, predict, explain, check, audit, demo],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 done, 1 a check or threshold failed, 2 bad input or usage, "
    "3 the program itself failed.",
)
@click.version_option(__version__, prog_name="offlang-baselines")
def main() -> None:
    """Classical baselines for hierarchical offensive-language classification."""
    # Python's last search of every imported object for garbage is a sixth of a short command.
    atexit.register(gc.freeze)
