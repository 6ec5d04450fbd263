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
    """Marks an answer for a --multi column that lists a label which gold does not have.

    A plain string would not do: an unknown label "yes" would look like a valid yes/no answer.
    """

    label: str


class Interpretation(NamedTuple):
    """One reading of a system's answers as labels.

    - `name` says how the answers were read: "raw" or "final".
    - `labels` holds the resulting labels.
    - `other_labels` holds the labels under the opposite reading, if that is plausible too.
    """

    name: str
    labels: list[Any]
    other_labels: list[Any] | None = None


@dataclass(frozen=True)
class AnswerReader:
    """Turns a system's cells into one task's labels. An unknown label is kept, to be reported.

    - `rules` holds --map and --cut.
    - `stated` is the value of --predictions-are, if it was given.
    - `scale` is the range of gold's ratings, if --cut turned them into 0 and 1.
    - `is_top` is True if the task applies to every row, so that "none" or "NA" may be a class.
    - `listable` holds all the labels of a --multi column, if a cell may list several.
    - `lists_only` is True if every cell must be read as such a list, because the cells answer
      several tasks at once.
    """

    task: Task
    rules: Relabelling
    stated: str | None = None
    scale: RatingRange | None = None
    is_top: bool = True
    listable: Sequence[str] = ()
    lists_only: bool = False

    def read_file(self, cells: Sequence[Any]) -> Interpretation:
        """Read the cells of a file of predictions.

        They are read as raw, unless they hold only 0 and 1 and --cut would give both the same
        label.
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
        """Read a model's answers: as final, unless its labels match gold's only after --map.

        `mapped` holds the --map pairs that the model was trained with, which must not apply twice.
        """
        if self.stated:
            return self._as_stated(cells)
        # Include the labels that the model never predicted, since they too show how it was trained.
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
        """Strip surrounding quotes and a final full stop from each cell, so 'Rude.' becomes Rude.

        A cell that already is a known label, such as "etc.", stays as it is.
        """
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
        """Return the reading in `ways` with the fewest unknown labels. The first wins a tie."""
        # None means "does not apply". It is not a valid answer where cells may be lists of labels.
        valid = {*self.task.labels} if self.listable else {*self.task.labels, None}
        return min(ways, key=lambda labels: sum(label not in valid for label in labels))

    def _single_labels(self, cells: Sequence[Any], rules: Relabelling) -> list[Any]:
        """Read one label from each cell. For a yes/no task, 1 or True is yes, and 0 is no."""
        labels = read_for(self.task, cells, rules, is_top=self.is_top)
        if self.task.listed_in is None:
            return labels
        return [_YES_NO_OF_SIDE.get(str(label).lower(), label) for label in labels]

    def _from_lists(self, cells: Sequence[Any], rules: Relabelling) -> list[Any]:
        """Return "yes" or "no" for each cell, according to whether it lists the task's label.

        A cell that lists a label which gold lacks gives an `UnknownListed`.
        """
        answers: list[Any] = []
        for listed in read_lists(str(self.task.listed_in), cells, rules, self.listable):
            unknown = listed.difference(self.listable)
            if unknown:
                answers.append(UnknownListed(min(unknown)))
            else:
                answers.append(YES if listed_label(self.task) in listed else NO)
        return answers

    def _with_probabilities_cut(self, cells: Sequence[Any]) -> list[Any]:
        """Replace each probability with the positive label from 0.5 up, else the negative label."""
        label_of = {}
        for cell, number in numbers_among(set(cells)).items():
            if 0 <= number <= 1:
                label_of[cell] = self._label_of_side(side_of(number, _EVEN_CHANCE))
        return [label_of.get(cell, cell) for cell in cells]

    def _label_of_side(self, side: str) -> str:
        """Return the task's negative label if `side` is "0", or its positive label if "1".

        For example, with `--cut 3 --map 0=fine,1=rude`, "1" gives "rude". If --map did not rename
        the results of --cut, `side` is returned unchanged.
        """
        if self.scale is None or set(self.task.labels) <= {"0", "1"}:
            return side
        return self.rules.name_of_side(self.task.name, side)
