"""The one rule for which rows are scored, whoever made the predictions."""

from typing import Literal, TypeAlias

from .._base.arrays import Ints, Mask
from .tasks import NONE, Taxonomy

Scoring: TypeAlias = Literal["independent", "cascade"]
# A column of the results table: a task's name, and how it is scored.
Column: TypeAlias = tuple[str, Scoring]


def is_scored(taxonomy: Taxonomy, gold_codes: Ints, column: Column) -> Mask:
    """Mark the rows that count.

    A task is scored independently on the rows that have a gold label for it. A cascade is also
    scored on every row that has a gold label at the top, since an answer where the task does not
    apply is a false alarm. Of a row that nobody labelled at the top, nothing is known.
    """
    task, scoring = column
    level = taxonomy.level(task)
    has_label: Mask = gold_codes[:, level] != NONE
    if scoring == "independent":
        return has_label
    has_top_label: Mask = gold_codes[:, taxonomy.path(level)[0]] != NONE
    return has_label | has_top_label
