"""What makes ids unfit to join on."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ..._base.errors import InputError, counted, first_few
from ..._base.notes import warn
from ..._base.spelling import key

_ROUNDED = re.compile(r"\d[.,]?\d*[eE]\+\d\d")


def id_fault(ids: Sequence[str]) -> str | None:
    """Say why these ids do not tell rows apart, if they do not."""
    if "" in ids:
        rows = [place for place, identifier in enumerate(ids, start=1) if not identifier]
        return f"has no id in {counted(len(rows), 'row')} (data row {first_few(rows)})"
    repeated = [repr(identifier) for identifier, uses in Counter(ids).items() if uses > 1]
    if repeated:
        return f"repeats {counted(len(repeated), 'id')}: {first_few(repeated)}"
    return None


def require_joinable(name: str, ids: Sequence[str]) -> None:
    """Refuse empty and repeated ids."""
    fault = id_fault(ids)
    if fault:
        raise InputError(f"{name} {fault}")


def warn_if_rounded(name: str, ids: Iterable[str]) -> bool:
    """Warn of the first id whose last digits a spreadsheet has lost, and say if there was one."""
    for rounded in filter(_ROUNDED.fullmatch, ids):
        warn(
            f"{name} has ids such as {rounded}, which a spreadsheet has rounded. "
            "To keep every digit, import the original file with its ids as text."
        )
        return True
    return False


def likely_id_column(names: Sequence[str]) -> int | None:
    """Return the position of the ids in a table that has no column "id", if its names show it.

    It is the first column if its name ends in "id", or else the only one named like post_id.
    """
    if names and key(names[0]).endswith("id"):
        return 0
    places = [place for place, name in enumerate(names) if re.search(r"[\W_]id$", key(name))]
    return places[0] if len(places) == 1 else None
