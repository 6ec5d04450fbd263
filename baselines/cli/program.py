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
from functools import partial
from typing import Any

import click

from .. import __version__
from ..basics.errors import InputError
from ..basics.notes import LOGGER
from ..basics.writing import TERMINATING_SIGNALS
from .checking import audit, check
from .models import demo, explain, predict, train
from .printing import say
from .run import folds, run
from .scoring import compare, score

_BAD_INPUT, _BROKEN = 2, 3
# A shell reports a program that a signal ended as 128 plus the signal's number.
_SIGNALLED = 128


class _Terminated(KeyboardInterrupt):
    """Raised on SIGTERM or SIGHUP, with the signal's number, so that clean-up runs as on Ctrl-C."""


class _Notes(logging.Handler):
    """Prints the package's log records to standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), err=True)


class _Offlang(click.Group):
    """The group of commands. It turns every failure into a short message and an exit status."""

    def main(self, *arguments: Any, **settings: Any) -> Any:
        """Stop click from expanding wildcards on Windows, where it expands even quoted patterns."""
        settings["windows_expand_args"] = False
        return super().main(*arguments, **settings)

    def list_commands(self, ctx: click.Context) -> list[str]:
        """List the commands as they were added, and not by the alphabet."""
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the chosen command."""
        _set_up(ctx)
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except (Exception, KeyboardInterrupt) as error:
            message, status = _message_and_status(error)
        say(message, err=True)
        raise click.exceptions.Exit(status)


def _set_up(ctx: click.Context) -> None:
    """Print as UTF-8 and, until the command ends, show notes and treat a kill as Ctrl-C."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    notes = _Notes()
    LOGGER.addHandler(notes)
    LOGGER.setLevel(logging.INFO)
    ctx.call_on_close(lambda: LOGGER.removeHandler(notes))
    # Only the main thread may set a signal's handler.
    if threading.current_thread() is threading.main_thread():
        for number in TERMINATING_SIGNALS:
            # Under nohup, SIGHUP must stay ignored.
            if signal.getsignal(number) != signal.SIG_IGN:
                previous = signal.signal(number, _terminate)
                ctx.call_on_close(partial(signal.signal, number, previous))


def _terminate(number: int, frame: object) -> None:
    raise _Terminated(number)


def _message_and_status(error: BaseException) -> tuple[str, int]:
    """Return what to print for a failure, and the exit status."""
    if isinstance(error, KeyboardInterrupt):
        number = error.args[0] if isinstance(error, _Terminated) else signal.SIGINT
        return "Interrupted.", _SIGNALLED + number
    if isinstance(error, OSError) and error.filename:
        return f"Error: {error.filename}: {error.strerror}", _BAD_INPUT
    if isinstance(error, InputError | OSError):
        return f"Error: {error}", _BAD_INPUT
    if isinstance(error, BrokenExecutor):
        return "Error: a worker was killed, most likely for lack of memory. Try --jobs 1.", _BROKEN
    if isinstance(error, MemoryError):
        return "Error: out of memory. Try --jobs 1, or fewer rows.", _BROKEN
    # Python's own status would be 1, which reads as a failed check.
    details = "".join(traceback.format_exception(error))
    return f"{details}Error: this is a fault in offlang itself.", _BROKEN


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
    # Skip Python's garbage collection at exit, which takes a sixth of a short command's time.
    atexit.register(gc.freeze)
