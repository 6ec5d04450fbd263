"""Finding the gold row that each prediction, or each label in a separate file, belongs to.

A *key* is a column that tells a file's rows apart. If a column of each file holds the same keys,
the files are joined by that pair of columns, whatever their names. With no such pair they are
joined by position. If the evidence is in conflict, or a row is missing, the join is refused.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..basics.errors import InputError, counted, first_few
from ..basics.notes import note
from ..basics.spelling import clean, key
from ..text.copies import FINGERPRINT, fingerprint
from .columns import INDEX_NAMES, counts_rows
from .dataset import Rows

# A table that has no ids is given its row numbers from 0, as `folds` and `predict` write them.
_ROW_NUMBERS = "row numbers"
# A longer cell is prose, which no spreadsheet takes for a number.
_LONGEST_ID = 40
# The headings under which a file of predictions may hold a copy of the gold labels.
GOLD_NAMES = ("gold", "label_gold")
_IDS_ADVICE = "Otherwise give both files a column of ids."


@dataclass(frozen=True)
class LabelColumn:
    """One column of labels from a file, with the other columns, which may serve as join keys.

    - `name` is the file's name, for messages.
    - `cells` holds the labels as written, and `column` is their heading, if they have one.
    - `others` maps each other heading, normalised by `key`, to that column's cells.
    - `id_column` is the heading of the column that is meant to hold ids.
    - `fingerprints` holds a short hash of each text. `offlang predict` writes such hashes in place
      of the texts.
    """

    name: str
    cells: list[Any]
    column: str | None
    others: Mapping[str, list[str]]
    id_column: str | None = None
    texts: list[str] | None = None
    fingerprints: list[str] | None = None


class MismatchError(InputError):
    """A file's rows do not match the gold rows."""


@dataclass(frozen=True)
class _KeyPair:
    """A candidate join: a column of the answers and a column of gold that may hold the same keys.

    - `heading` and `cells` are the answers' column.
    - `gold_cells` maps the id of each row in gold's file to its cell under `gold_heading`.
    - `rows` are the gold rows to join to.
    - `needed` holds the ids of the gold rows that must have an answer.
    """

    heading: str
    cells: list[str]
    gold_heading: str
    gold_cells: Mapping[str, str]
    rows: Rows
    needed: Sequence[str]

    @cached_property
    def ids(self) -> list[str | None]:
        """For each answer, the id of the gold row with the same key. None if no single row fits."""
        id_of: dict[str, str | None] = {cell: row for row, cell in self.gold_cells.items()}
        # A key may start again in each part of a split, so the scored rows come first.
        scored = {self.gold_cells[row]: row for row in self.rows.ids}
        id_of |= scored
        for cells in (self.cells, [self.gold_cells[row] for row in self.rows.ids]):
            id_of |= dict.fromkeys(["", *_repeated(cells)])
        return [id_of.get(cell) for cell in self.cells]

    @cached_property
    def is_complete(self) -> bool:
        """Whether every answer finds a gold row, and every needed gold row gets an answer."""
        return None not in self.ids and set(self.ids).issuperset(self.needed)

    @property
    def has_one_name(self) -> bool:
        """Whether the two columns have the same heading."""
        return self.heading == self.gold_heading

    @property
    def is_evidence(self) -> bool:
        """Whether the two columns share enough keys to count as a possible join.

        Row numbers need stronger evidence, since any two files that number their rows match.
        """
        if self.ids.count(None) >= len(self.ids) / 2:
            return False
        is_count = counts_rows(self.cells)
        if INDEX_NAMES.isdisjoint([self.heading, self.gold_heading]):
            return self.is_complete or self.has_one_name or not is_count
        if self.has_one_name:
            return self.is_complete or not is_count
        return self.is_complete and not is_count

    @property
    def strength(self) -> tuple[bool, ...]:
        """A sort key for choosing between candidate joins: the higher, the more reliable.

        Columns of row numbers rank lowest, since any file can number its own rows.
        """
        n_rows = len(self.gold_cells)
        are_row_numbers = all(cell.isdecimal() and int(cell) <= n_rows for cell in self.cells)
        is_distinctive = not are_row_numbers and (self.is_complete or self.has_one_name)
        return is_distinctive, self.is_complete, self.has_one_name

    def allows(self, ids: Sequence[str | None]) -> bool:
        """Return False if any of this pair's keys contradicts the join that `ids` describes."""
        return all(own in (None, given) for own, given in zip(self.ids, ids, strict=True))

    def allows_position(self, ids: Sequence[str]) -> bool:
        """Return False if this pair contradicts a join by position.

        Two columns with the same heading must then be equal in every row.
        """
        cells = zip(self.cells, map(self.gold_cells.__getitem__, ids), strict=True)
        agree = all(own == golds or not (own and golds) for own, golds in cells)
        return agree if self.has_one_name else self.allows(ids)

    def faults(self) -> list[str]:
        """Describe the needed rows that the answers lack, and the keys that fit no single row."""
        given, known = set(self.cells), set(self.gold_cells.values())
        wanted = [self.gold_cells[row] for row in self.needed]
        found = {
            "missing id": [cell for cell in wanted if cell not in given],
            "extra id": [cell for cell in self.cells if cell not in known],
            "repeated id": list(dict.fromkeys([*_repeated(self.cells), *_repeated(wanted)])),
        }
        faults = [
            f"{counted(len(ids), kind)}: {first_few(ids)}" for kind, ids in found.items() if ids
        ]
        if "" in given:
            faults.append(f"data row {self.cells.index('') + 1} has no id")
        missing, extra, _ = ({cell.lstrip("0") for cell in cells} for cells in found.values())
        if missing & extra:
            faults.append("some ids differ only in leading zeros, which spreadsheets drop")
        elif missing and extra and counts_rows(self.cells):
            faults.append("its ids are row numbers; without them, it is joined by position")
        return faults


def row_ids(
    answers: LabelColumn, rows: Rows, needed: Sequence[str], id_name: str | None = None
) -> list[str]:
    """Return the id of the row that each answer is for. The `needed` rows must have an answer.

    `id_name` is the column that --id names, in either file or in both.
    """
    named = key(id_name) if id_name else None
    if named and named not in {*answers.others, *map(key, rows.columns)}:
        raise InputError(f"neither {answers.name} nor gold has the column {id_name!r} of --id")
    pairs = [pair for pair in _key_pairs(answers, rows, needed) if pair.is_evidence]
    of_named = [pair for pair in pairs if named in (pair.heading, pair.gold_heading)]
    ranked = sorted(of_named or pairs, key=lambda pair: pair.strength, reverse=True)
    strongest = [pair for pair in ranked if pair.strength == ranked[0].strength]

    for pair in ranked:
        is_usable = pair.is_complete and (bool(of_named) or not _may_be_shuffled_index(pair))
        if is_usable and all(other.allows(pair.ids) for other in strongest):
            if pair.heading not in ("id", named):
                note(f"{answers.name}: joined to gold's rows by {_described(pair)}")
            return _with_same_texts(answers, rows, [str(row) for row in pair.ids])

    # Files whose ids do not match are about other rows, even if they have as many.
    if answers.id_column and rows.has_ids and not any(pair.strength[0] for pair in strongest):
        cells, own_ids = [*map(clean, answers.others[answers.id_column])], rows.whole_file.ids
        gold_cells = dict(zip(own_ids, own_ids, strict=True))
        by_ids = _KeyPair(answers.id_column, cells, "id", gold_cells, rows, needed)
        raise _refusal(answers, strongest or [by_ids])
    ids = _by_position(answers, rows, needed, strongest)
    _refuse_another_order(answers, rows.whole_file, ids)
    note(f"{answers.name}: its labels are joined to the rows by position, for want of ids")
    return ids


def _key_pairs(answers: LabelColumn, rows: Rows, needed: Sequence[str]) -> Iterator[_KeyPair]:
    """Pair each column of the answers that may be a key with each such column of gold."""
    whole = rows.whole_file

    def by_id(cells: Sequence[str]) -> dict[str, str]:
        return dict(zip(whole.ids, cells, strict=True))

    own = _possible_keys(answers.others, len(answers.cells))
    if answers.fingerprints is not None and any(whole.texts):
        # Texts are compared by their fingerprints, in which letter case does not count.
        own = {name: cells for name, cells in own.items() if answers.others[name] != answers.texts}
        of_gold = by_id(list(map(fingerprint, whole.texts)))
        yield _KeyPair(FINGERPRINT, answers.fingerprints, FINGERPRINT, of_gold, rows, needed)
    golds = _possible_keys(whole.columns, len(rows)) if own else {}
    if not rows.has_ids:
        golds[_ROW_NUMBERS] = whole.ids
    for gold_heading, gold_cells in golds.items():
        of_gold = by_id(gold_cells)
        for heading, cells in own.items():
            yield _KeyPair(heading, cells, gold_heading, of_gold, rows, needed)


def _possible_keys(columns: Mapping[str, list[str]], n_rows: int) -> dict[str, list[str]]:
    """Return the columns whose values mostly differ, with their cells cleaned as ids are."""
    return {
        key(heading): [clean(cell) if len(cell) <= _LONGEST_ID else cell.strip() for cell in cells]
        for heading, cells in columns.items()
        if len(set(cells)) > n_rows / 2
    }


def _repeated(cells: Sequence[str]) -> list[str]:
    return [cell for cell, uses in Counter(cells).items() if uses > 1]


def _may_be_shuffled_index(pair: _KeyPair) -> bool:
    """Return True if a pair's numbers may be left over from a shuffle, and so are not real ids.

    pandas keeps the old row numbers of a shuffled table as its index. If the other file has fresh
    row numbers, nothing shows whether the two files stand in the same order.
    """
    if pair.heading.endswith("id"):
        return False
    is_own_count = pair.heading in INDEX_NAMES or not pair.has_one_name
    return pair.gold_heading == _ROW_NUMBERS or (is_own_count and counts_rows(pair.cells))


def _described(pair: _KeyPair) -> str:
    if pair.heading == FINGERPRINT:
        return "their texts"
    own, golds = (
        repr(name) if name else "with no heading" for name in (pair.heading, pair.gold_heading)
    )
    if pair.gold_heading == _ROW_NUMBERS:
        return f"its column {own} and gold's {_ROW_NUMBERS}"
    return f"the column {own}" if pair.has_one_name else f"its column {own} and gold's {golds}"


def _by_position(
    answers: LabelColumn, rows: Rows, needed: Sequence[str], evidence: list[_KeyPair]
) -> list[str]:
    """Join the answers to the gold rows in order, and return those rows' ids.

    There may be an answer for every row of the file, for every labelled row, or for just the needed
    rows.
    """
    choices = {len(ids): list(ids) for ids in (needed, rows.ids, rows.whole_file.ids) if ids}
    ids = choices.get(len(answers.cells))
    against = [
        pair
        for pair in evidence
        if pair.heading != FINGERPRINT and (ids is None or not pair.allows_position(ids))
    ]
    if against:
        raise _refusal(answers, evidence if against[0].is_complete else against)
    if ids is None:
        sizes = " or ".join(f"{size:,}" for size in reversed(choices))
        raise MismatchError(
            f"{answers.name} has {counted(len(answers.cells), 'label')}, but joining by position "
            f"needs one for each of {sizes} rows. {_IDS_ADVICE}"
        )
    return _with_same_texts(answers, rows, ids)


def _refuse_another_order(answers: LabelColumn, gold: Rows, ids: list[str]) -> None:
    """Refuse a join by position if a column that was copied from gold stands in another order."""
    for heading, gold_cells in gold.columns.items():
        cell_of = dict(zip(gold.ids, gold_cells, strict=True))
        expected = [cell_of[row] for row in ids]
        for name in {key(heading), *GOLD_NAMES}.intersection(answers.others):
            cells = answers.others[name]
            if cells != expected and sorted(cells) == sorted(expected):
                raise MismatchError(
                    f"{answers.name}: its column {name!r} holds gold's {heading!r} in another "
                    f"order. Keep the rows in gold's order. {_IDS_ADVICE}"
                )


def _refusal(answers: LabelColumn, evidence: list[_KeyPair]) -> MismatchError:
    """Return the error for a failed join: rows are missing, or their order is ambiguous."""
    if not evidence[0].is_complete:
        heading = f"{answers.name} does not match gold's rows, by {_described(evidence[0])}"
        return MismatchError("\n  ".join([heading, *evidence[0].faults()]))
    ways = [f"by {_described(pair)}" for pair in evidence]
    return MismatchError(
        f"{answers.name} may be joined to gold's rows {', or '.join(ways)}, or by position, which "
        "puts its rows in another order. To join by a column, head it `id` in both files, or name "
        "it with --id. To join by position, remove such columns."
    )


def _with_same_texts(answers: LabelColumn, rows: Rows, ids: list[str]) -> list[str]:
    """Check that each answer's text, if it has one, is its gold row's text. Return the `ids`."""
    text_of = dict(zip(rows.ids, rows.texts, strict=True))
    for number, (row, found) in enumerate(zip(ids, answers.fingerprints or (), strict=False), 1):
        expected = fingerprint(text_of.get(row, ""))
        if found and expected and found != expected:
            raise MismatchError(
                f"{answers.name}: its text in data row {number} is not that of gold's row with "
                f"the id {row}. Keep the rows in gold's order. {_IDS_ADVICE} If the texts "
                "were changed on purpose, remove their column."
            )
    return ids
