"""Progress bars, which appear only on a terminal, so that logs stay clean."""

from typing import NoReturn

from tqdm import tqdm


def progress_bar(
    doing: str, unit: str, total: int | None = None, *, delay: float = 0
) -> "tqdm[NoReturn]":
    """Return a bar on standard error. It appears after `delay` seconds, and goes when closed."""
    return tqdm(
        desc=doing,
        unit=unit,
        total=total,
        delay=delay,
        leave=False,
        # To tqdm, None means: hide the bar unless the stream is a terminal.
        disable=None,
    )
