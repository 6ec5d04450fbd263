"""What --map and --cut do to the labels of every file that a command reads."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .._base.errors import InputError, first_few
from .._base.notes import warn
from .._base.spelling import as_number, clean, key


def parse_map(given: str | Iterable[str] | Mapping[Any, Any]) -> dict[str, str]:
    """Read "OLD=NEW,...", several of those, or a dict in which a task may have its own dict."""
    pairs: list[tuple[str, Any]] = []
    if isinstance(given, Mapping):
        for old, new in given.items():
            own = new if isinstance(new, Mapping) else None
            pairs += [(f"{old}:{o}", n) for o, n in own.items()] if own else [(str(old), new)]
    else:
        for text in [given] if isinstance(given, str) else map(str, given):
            # A single pair may hold commas, as some labels do.
            for pair in text.split(",") if text.count("=") > 1 else [text]:
                if pair.count("=") != 1:
                    raise InputError(
                        f"--map takes OLD=NEW pairs, not {pair!r}. Give a label that holds a "
                        "comma a --map of its own."
                    )
                pairs.append((pair.partition("=")[0], pair.partition("=")[2]))
    renamed: dict[str, str] = {}
    for old, new in pairs:
        label = "" if new is None else clean(str(new))
        if renamed.setdefault(_entry(old), label) != label:
            raise InputError(f"--map gives {old!r} two new names")
    return renamed


def _entry(text: str) -> str:
    return ":".join(map(key, text.split(":")))


@dataclass(frozen=True)
class Relabelling:
    """`pairs` comes from `parse_map`, and `used` collects those of them that met a label.

    A column of only 0 and 1 is not cut again, unless its task is among the `graded`.
    """

    pairs: Mapping[str, str] = field(default_factory=dict)
    cut: float | None = None
    graded: Collection[str] = ()
    used: set[str] = field(default_factory=set, compare=False)

    def changes(self, task: str, cells: Collection[Any]) -> dict[Any, str]:
        """Return the new label, or "" for none, of those distinct cells that get one."""
        kept = {cell for cell in cells if self._renamed(task, cell) != ""}
        changed = dict.fromkeys(set(cells) - kept, "")
        cut = self.cut if task in self.graded or is_graded(kept) else None
        for cell in kept:
            if cut is not None and not math.isnan(number := as_number(str(cell))):
                side = str(int(number >= cut))
                changed[cell] = self._renamed(task, side) or side
            elif new := self._renamed(task, cell):
                changed[cell] = new
        return changed

    def warn_of_unused(self) -> None:
        """Point out pairs that changed nothing, which are most likely misspelt."""
        if unused := [repr(old) for old in self.pairs if old not in self.used]:
            warn(f"--map found no label {first_few(unused)}")

    def _renamed(self, task: str, cell: Any) -> str | None:
        for entry in map(_entry, (f"{task}:{cell}", str(cell))) if self.pairs else ():
            if entry in self.pairs:
                self.used.add(entry)
                return self.pairs[entry]
        return None


def is_graded(cells: Iterable[Any]) -> bool:
    """Tell whether these cells hold any number but 0 and 1."""
    numbers = (as_number(str(cell)) for cell in cells)
    return any(number not in (0, 1) and not math.isnan(number) for number in numbers)
