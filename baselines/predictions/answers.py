"""Turning a system's answers into gold's labels, when --map or --cut is in use.

*Raw* answers are written as the gold file is, so --map and --cut apply to them. *Final* answers
already hold the labels that are scored. --predictions-are says which a file holds, and without it
both ways are tried.

The two *sides* of a cut are the labels "0", for the numbers under it, and "1", for the others.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..basics.spelling import as_label, key
from ..hierarchy import NO, YES, Task
from ..labels.cells import AS_WRITTEN, listed_label, read_for, read_lists, rules_met_in
from ..labels.relabelling import RatingRange, Relabelling, numbers_among, side_of

RAW, FINAL = "raw", "final"
OTHER_WAY = {RAW: FINAL, FINAL: RAW}
_EVEN_CHANCE = 0.5
_YES_NO_OF_SIDE = {"0": NO, "1": YES, "false": NO, "true": YES}


class UnknownListed(NamedTuple):
    """Stands for a cell that lists a label which gold lacks.

    It is no plain string, since the unknown label "yes" would then pass for a valid answer.
    """

    label: str


class Interpretation(NamedTuple):
    """Answers as labels, read in the way that `name` says: raw or final.

    `other_labels` are those of the other way, if the user may have meant that one.
    """

    name: str
    labels: list[Any]
    other_labels: list[Any] | None = None


@dataclass(frozen=True)
class AnswerReader:
    """Turns a system's cells into one task's labels. A cell that is no label is passed on.

    `stated` is the value of --predictions-are, and `scale` is gold's if --cut made the task.
    If the cells may list several labels of a --multi column, `listable` holds them all; and
    `lists_only` says that they must, because the cells answer several tasks at once.
    """

    task: Task
    rules: Relabelling
    stated: str | None = None
    scale: RatingRange | None = None
    is_top: bool = True
    listable: Sequence[str] = ()
    lists_only: bool = False

    def read_file(self, cells: Sequence[Any]) -> Interpretation:
        """Read a file of predictions.

        They count as raw, unless they are clearly cut into 0 and 1.
        """
        cells = self._tidied(cells)
        if self.stated:
            return self._as_stated(cells)
        raw, final = self._raw(cells, self._rules_of_gold), self._final(cells)
        cut = self.rules.cut_of(self.task.name)
        numbers = set(numbers_among(set(cells)).values())
        # Answers that are only 0 and 1 are cut already, if the cut would not tell them apart.
        if self.scale and cut is not None and side_of(0, cut) == side_of(1, cut):
            is_on_scale = all(self.scale.lowest <= found <= self.scale.highest for found in numbers)
            if numbers and numbers <= {0, 1}:
                return Interpretation(FINAL, final, raw if is_on_scale else None)
        return Interpretation(RAW, raw, final)

    def read_model(
        self, cells: Sequence[Any], model_labels: Sequence[str], mapped: str
    ) -> Interpretation:
        """Read a model's answers. They are final, unless the model has labels that need --map.

        `mapped` holds the pairs of --map that it was trained with, which must not apply twice.
        """
        if self.stated:
            return self._as_stated(cells)
        # All of the model's labels tell how it was trained, even those that it never gave.
        all_cells = [*cells, *model_labels]
        raw, final = self._raw(all_cells, self.rules), self._final(all_cells)
        known = {*self.task.labels, None}
        needs_rules = any(
            as_raw in known and as_final not in known
            for as_raw, as_final in zip(raw, final, strict=True)
        )
        if needs_rules:
            return Interpretation(RAW, raw[: len(cells)])
        if self.rules.renamings(self.task.name, set(all_cells)) <= set(mapped.split(",")):
            return Interpretation(FINAL, final[: len(cells)])
        return Interpretation(FINAL, final[: len(cells)], raw[: len(cells)])

    def rules_met(self, cells: Sequence[Any]) -> set[str]:
        """Return the rules of --map and --cut that apply to any of these cells."""
        if self.stated == FINAL:
            return set()
        cells, task = self._tidied(cells), self.task
        met = rules_met_in(task.name, cells, self._rules_of_gold, is_list=False)
        return met | rules_met_in(
            task.source_column, cells, self.rules, is_list=bool(self.listable)
        )

    def _tidied(self, cells: Sequence[Any]) -> list[Any]:
        """Take the quotes and the final full stop off the cells that are labels without them."""
        labels = {*map(key, [*self.task.labels, *self.listable]), *self.rules.pairs}
        label_of = {cell: as_label(cell, labels) for cell in set(cells) if isinstance(cell, str)}
        return [label_of.get(cell, cell) for cell in cells]

    def is_on_other_scale(self, cells: Sequence[Any]) -> bool:
        """Return True if these answers are not on gold's rating scale, so the cut misreads them."""
        return self._rules_of_gold.is_on_other_scale(self.task.name, cells, self.scale)

    def _as_stated(self, cells: Sequence[Any]) -> Interpretation:
        if self.stated == RAW:
            return Interpretation(RAW, self._raw(cells, self._rules_of_gold))
        return Interpretation(FINAL, self._final(cells))

    @property
    def _rules_of_gold(self) -> Relabelling:
        """The rules as they applied to gold. If gold held ratings, then 0 and 1 are ratings too."""
        return self.rules if self.scale is None else replace(self.rules, graded=[self.task.name])

    def _raw(self, cells: Sequence[Any], rules: Relabelling) -> list[Any]:
        """Read the cells as raw answers, by applying --map and --cut."""
        ways = [self._single_labels(cells, rules)]
        if self.listable:
            lists = self._from_lists(cells, rules)
            ways = [lists] if self.lists_only else [lists, *ways]
        return self._first_that_fits(ways)

    def _final(self, cells: Sequence[Any]) -> list[Any]:
        """Read the cells as final labels.

        If that fails, try probabilities, and then lists of labels.
        """
        ways = [self._single_labels(cells, AS_WRITTEN)]
        if self.scale is not None or self.task.listed_in is not None:
            ways.append(self._single_labels(self._with_probabilities_cut(cells), AS_WRITTEN))
        if self.listable:
            lists = self._from_lists(cells, AS_WRITTEN)
            ways = [lists] if self.lists_only else [*ways, lists]
        return self._first_that_fits(ways)

    def _first_that_fits(self, ways: list[list[Any]]) -> list[Any]:
        """Return the list of labels that has the fewest unknown ones."""
        # Only a column of the task's own can say "does not apply", and that one lists nothing.
        valid = {*self.task.labels} if self.listable else {*self.task.labels, None}
        return min(ways, key=lambda labels: sum(label not in valid for label in labels))

    def _single_labels(self, cells: Sequence[Any], rules: Relabelling) -> list[Any]:
        """Read one label from each cell. For a yes/no task, 1 or True is yes, and 0 is no."""
        labels = read_for(self.task, cells, rules, is_top=self.is_top)
        if self.task.listed_in is None:
            return labels
        return [_YES_NO_OF_SIDE.get(str(label).lower(), label) for label in labels]

    def _from_lists(self, cells: Sequence[Any], rules: Relabelling) -> list[Any]:
        """Say of each cell whether it lists the task's label, or else name its unknown label."""
        answers: list[Any] = []
        for listed in read_lists(str(self.task.listed_in), cells, rules, self.listable):
            unknown = listed.difference(self.listable)
            if unknown:
                answers.append(UnknownListed(min(unknown)))
            else:
                answers.append(YES if listed_label(self.task) in listed else NO)
        return answers

    def _with_probabilities_cut(self, cells: Sequence[Any]) -> list[Any]:
        """Replace each number from 0 to 1 with the label that it makes the more likely."""
        label_of = {}
        for cell, number in numbers_among(set(cells)).items():
            if 0 <= number <= 1:
                label_of[cell] = self._label_of_side(side_of(number, _EVEN_CHANCE))
        return [label_of.get(cell, cell) for cell in cells]

    def _label_of_side(self, side: str) -> str:
        """Return the task's label for "0" or "1", which --map may have named after the cut."""
        if self.scale is None or set(self.task.labels) <= {"0", "1"}:
            return side
        return self.rules.name_of_side(self.task.name, side)
