"""What --map and --cut do to the labels of every file that a command reads."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, NamedTuple

from ..basics.errors import InputError, first_few
from ..basics.notes import warn
from ..basics.spelling import as_number, clean, key, require_clear_commas

# The key in `cuts` for a plain `--cut X`, which names no task.
EVERY_TASK = ""
NO_LABEL = ""
# The prefix of a --cut rule in a set of used rules. The keys of --map are lower case, so differ.
_CUT_OF = "CUT OF "


def parse_map(given: str | Iterable[str] | Mapping[Any, Any]) -> dict[str, str]:
    """Read "OLD=NEW,...", several of those, or a dict in which a task may have its own dict."""
    pairs: list[tuple[str, Any]] = []
    if isinstance(given, Mapping):
        for name, value in given.items():
            if isinstance(value, Mapping):
                pairs += [(f"{name}:{old}", new) for old, new in value.items()]
            else:
                pairs.append((str(name), value))
    else:
        for text in [given] if isinstance(given, str) else map(str, given):
            # A single pair may hold commas, as some labels do.
            pairs += map(_old_and_new, text.split(",") if text.count("=") > 1 else [text])
    renamed: dict[str, str] = {}
    for old, new in pairs:
        label = NO_LABEL if new is None else clean(str(new))
        if renamed.setdefault(_map_key(old), label) != label:
            raise InputError(f"--map gives {old!r} two new names")
    return renamed


def _old_and_new(pair: str) -> tuple[str, str]:
    if pair.count("=") != 1:
        raise InputError(
            f"--map takes OLD=NEW pairs, not {pair!r}. Give a label that holds a comma a --map of "
            "its own."
        )
    old, new = pair.split("=")
    return old, new


def _map_key(old: str) -> str:
    """Normalise "LABEL" or "TASK:LABEL" for look-up, so that case and spacing do not matter."""
    return ":".join(map(key, old.split(":")))


def parse_cuts(given: Any) -> dict[str, float]:
    """Read a number, "TASK:X", a list of those, or a dict from tasks to numbers."""
    if isinstance(given, Mapping):
        entries = [f"{task}:{number}" for task, number in given.items()]
    elif isinstance(given, list | tuple):
        entries = list(map(str, given))
    else:
        entries = [str(given)]
    cuts: dict[str, float] = {}
    for entry in entries:
        task, _, number = entry.rpartition(":")
        require_clear_commas([number])
        cut = as_number(number)
        if not math.isfinite(cut):
            raise InputError(f"cut cannot be {entry!r}; --cut takes a number or TASK:NUMBER")
        if cuts.setdefault(key(task), cut) != cut:
            raise InputError(f"--cut is given twice for {task or 'every task'}; give one number")
    return cuts


class RatingRange(NamedTuple):
    """The lowest and the highest number in a column, before --cut turned it into 0 and 1."""

    lowest: float
    highest: float


@dataclass(frozen=True)
class Relabelling:
    """The rules of --map and --cut.

    - `pairs` maps old labels to new ones, as `parse_map` returns them.
    - `cuts` maps tasks to thresholds, as `parse_cuts` returns them.
    - `graded` names the tasks whose training labels were ratings or shares. For any other task, a
      column of only 0 and 1 is taken to be cut already, and is left alone.
    """

    pairs: Mapping[str, str] = field(default_factory=dict)
    cuts: Mapping[str, float] = field(default_factory=dict)
    graded: Collection[str] = ()

    def changes(self, task: str, cells: Collection[Any]) -> dict[Any, str]:
        """Return the new label of each cell that --map or --cut changes. NO_LABEL drops the label.

        The order is: --map drops labels (as in `--map 9=`), --cut turns numbers into 0 and 1, and
        then --map renames labels.
        """
        sides = self._sides(task, cells)
        changed = {}
        for cell in cells:
            new = (
                self.name_of_side(task, sides[cell]) if cell in sides else self.new_name(task, cell)
            )
            if new is not None:
                changed[cell] = new
        return changed

    def cut_of(self, task: str) -> float | None:
        """Return the task's own cut, or else the one for every task, or else None."""
        return self.cuts.get(key(task), self.cuts.get(EVERY_TASK))

    def name_of_side(self, task: str, side: str) -> str:
        """Return what --map renames "0" (below the cut) or "1" to, or else `side` unchanged."""
        return self.new_name(task, side) or side

    def scales(self, columns: Mapping[str, Iterable[Any]]) -> dict[str, RatingRange]:
        """Return the lowest and highest number of each column that --cut turns into 0 and 1."""
        scales = {}
        for task, cells in columns.items():
            numbers = self._numbers_to_cut(task, set(cells)).values()
            if numbers:
                scales[task] = RatingRange(min(numbers), max(numbers))
        return scales

    def require_both_sides(self, task: str, cells: Iterable[Any]) -> None:
        """Refuse a cut that gives all the numbers of a label column the same label."""
        sides = set(self._sides(task, set(cells)).values())
        if len(sides) == 1:
            relation = "at or above" if "1" in sides else "under"
            raise InputError(
                f"every number in the label column {task!r} is {relation} {self.cut_of(task):g}, "
                "which leaves one class; give another --cut, or --cut TASK:X for another task"
            )

    def is_on_other_scale(self, task: str, cells: Iterable[Any], scale: RatingRange | None) -> bool:
        """Return True if the cells are not on gold's rating scale, so --cut would misread them.

        Probabilities, for example, would all fall under a cut at 3.
        """
        distinct = set(cells)
        if scale is None or len(set(self._sides(task, distinct).values())) != 1:
            return False
        numbers = set(self._numbers_to_cut(task, distinct).values())
        is_off_scale = max(numbers) < scale.lowest or min(numbers) > scale.highest
        return numbers == {0, 1} or (is_off_scale and len(numbers) > 1)

    def states(self, label: Any) -> bool:
        """Return True if the label is the NEW of some --map OLD=NEW, which declares it a class."""
        return key(str(label)) in map(key, self.pairs.values())

    def renamings(self, task: str, labels: Collection[Any]) -> set[str]:
        """Return "OLD=NEW" for each of these labels that --map would rename."""
        renamed = {label: self.new_name(task, label) for label in labels}
        return {f"{old}={new}" for old, new in renamed.items() if new not in (None, str(old))}

    def refuse_misspelt(
        self, labels_of: Mapping[str, Collection[Any]], used: Collection[str]
    ) -> None:
        """Raise an error for an unused pair of --map that looks like a misspelt label."""
        untouched = [
            _map_key(name)
            for task, labels in labels_of.items()
            for label in labels
            for name in (str(label), f"{task}:{label}")
            if not self.states(label)
        ]
        for old in self.pairs:
            label = old.rpartition(":")[2]
            alike = [name for name in untouched if name.count(":") == old.count(":")]
            close = get_close_matches(old, alike, 1, cutoff=0.8)
            if close and old not in used and math.isnan(as_number(label)):
                raise InputError(f"--map finds no label {old!r}; did you mean {close[0]!r}?")

    def rules_met(self, task: str, cells: Collection[Any]) -> set[str]:
        """Return the rules of --map and --cut that apply to any of a task's distinct cells."""
        sides = self._sides(task, cells)
        labels = [*cells, *sides.values()] if self.pairs else []
        met = {_map_key(name) for label in labels for name in (f"{task}:{label}", str(label))}
        cut = {_CUT_OF + (key(task) if key(task) in self.cuts else EVERY_TASK)} if sides else set()
        return met.intersection(self.pairs) | cut

    def warn_of_unused(self, used: Collection[str]) -> None:
        """Warn of each --map pair and --cut that is not among the `used` rules of `rules_met`."""
        labels = [repr(old) for old in self.pairs if old not in used]
        if labels:
            warn(f"--map found no label {first_few(labels)}")
        for task in self.cuts:
            if _CUT_OF + task not in used:
                warn(f"--cut found no ratings or probabilities to cut in {task or 'any task'}")

    def _sides(self, task: str, cells: Collection[Any]) -> dict[Any, str]:
        """Map each cell that --cut applies to, to "0" if it is below the cut, or else to "1"."""
        cut = self.cut_of(task)
        if cut is None:
            return {}
        numbers = self._numbers_to_cut(task, cells)
        return {cell: side_of(number, cut) for cell, number in numbers.items()}

    def _numbers_to_cut(self, task: str, cells: Collection[Any]) -> dict[Any, float]:
        if self.cut_of(task) is None:
            return {}
        require_clear_commas(list(map(str, cells)))
        numbers = numbers_among(cell for cell in cells if self.new_name(task, cell) != NO_LABEL)
        is_cut_already = task not in self.graded and set(numbers.values()) <= {0, 1}
        return {} if is_cut_already else numbers

    def new_name(self, task: str, cell: Any) -> str | None:
        """Return the name that --map gives a cell, or None if it gives none."""
        if not self.pairs:
            return None
        return self.pairs.get(_map_key(f"{task}:{cell}"), self.pairs.get(_map_key(str(cell))))


def side_of(number: float, cut: float) -> str:
    """Return the label of a number: "1" from the cut up, and "0" below it."""
    return "1" if number >= cut else "0"


def numbers_among(cells: Iterable[Any]) -> dict[Any, float]:
    """Return the cells that are numbers, each with its value."""
    values = {cell: as_number(str(cell)) for cell in cells}
    return {cell: value for cell, value in values.items() if not math.isnan(value)}
