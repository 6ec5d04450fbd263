"""Tables that read without a fault, but probably not as their owner means them."""

from .._base.errors import counted, first_few
from .._base.notes import note, warn
from .._base.spelling import key
from .._taxonomy import Task
from .._text.copies import repeats
from .records import Data
from .tables import pandas_recipes

# Corpora have some copies, and a few of those disagree. Votes make far more of both.
_SHARE_OF_COPIES = 0.2
_SHARE_IN_DISPUTE = 0.02
_ZERO_AND_ONE = (["0", "1"], ["false", "true"])


def warn_of_votes(data: Data) -> None:
    """Warn if texts come several times with differing labels, as with a row for each annotator."""
    rows = data.train
    copied = repeats(rows.families.same_text)
    if sum(map(len, copied)) < _SHARE_OF_COPIES * len(rows):
        return
    disputed = [places for places in copied if (rows.codes[places] != rows.codes[places[0]]).any()]
    if sum(map(len, disputed)) < _SHARE_IN_DISPUTE * len(rows):
        return
    warn(
        f"{data.name}: the copies of {counted(len(disputed), 'text')} disagree on the label, and "
        f"each of the {len(rows):,} rows is scored as a post of its own. If a row is one "
        f"annotator's vote, take the majority first: see {pandas_recipes.VOTES_IN_ROWS}"
    )


def note_one_hot(data: Data) -> None:
    """Point out label columns of 0 and 1 among which every row has exactly one 1."""
    levels = [level for level, task in enumerate(data.taxonomy) if _is_zero_or_one(task)]
    ones_in_row = (data.train.codes[:, levels] == 1).sum(axis=1)
    if len(levels) > 1 and (ones_in_row == 1).all():
        names = [data.taxonomy.names[level] for level in levels]
        note(
            f"{data.name}: every row has a 1 in just one of {first_few(names)}, and each is read "
            f"as a task of its own. To make one task of them, see {pandas_recipes.ONE_HOT}"
        )


def _is_zero_or_one(task: Task) -> bool:
    return [key(str(label)) for label in task.labels] in _ZERO_AND_ONE
