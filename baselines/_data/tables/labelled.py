"""A user's labelled table as training data, with the hierarchy read off its label columns."""

from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import Any

import numpy as np

from ..._base.arrays import Ints
from ..._base.errors import InputError, counted, first_few, naming
from ..._base.limits import MAX_CLASSES
from ..._base.notes import note
from ..._base.spelling import clean, key
from ..._taxonomy import NONE
from ..._taxonomy.inference import require_few_classes
from ..._taxonomy.labels import BLANK_BELOW, learn_labels, match_labels, read_column
from ..._taxonomy.relabelling import Relabelling
from ..._text.languages import detect_language, get_language
from ..reading import Reading
from ..records import Data, Rows
from .ids import id_fault, require_joinable
from .joining import row_ids
from .label_files import LabelFile
from .posts import MissingColumnError, Post, read_posts
from .table_file import TableFile

# A column of ids that was taken for labels shows in this many rows, however long the file.
_ROWS_SHOWING_CLASSES = 10 * MAX_CLASSES


def read_labelled(
    table: Any, reading: Reading, *, needs_text: bool = True, needs_ids: bool = False
) -> Data:
    """Read a path or DataFrame, and its test table, if any. The test rows decide nothing."""
    file = reading.file(table)
    reader = _Reader(reading.with_label_columns(), needs_text, needs_ids)
    training = reader.training_part(file)
    with naming(file.name):
        taxonomy, codes = learn_labels(training.cells, reading.relabelling, reader.reading.multi)
    train, test = training.labelled_rows(codes, reading.relabelling), None
    multi = reader.reading.multi
    scales = reading.relabelling.scales(
        {name: cells for name, cells in training.cells.items() if name not in multi}
    )
    if reading.test is not None:
        testing = reader.test_part()
        rules = replace(reading.relabelling, graded=list(scales))
        taxonomy, codes = match_labels(testing.cells, taxonomy, testing.name, rules)
        test = testing.labelled_rows(codes, rules)
    language = get_language(reading.language) if reading.language else detect_language(train.texts)
    name = reading.name or clean(file.stem)
    return Data(
        name,
        name,
        language.code,
        taxonomy,
        train,
        test,
        is_users=True,
        reading=reading,
        scales=scales,
    )


@dataclass(frozen=True)
class _Part:
    """The training or the test rows, before their cells are understood as labels.

    `name` is what messages call them, `rows` has no label codes yet, and `cells` holds the cells
    of each label column.
    """

    name: str
    rows: Rows
    cells: dict[str, list[Any]]

    def labelled_rows(self, codes: Ints, rules: Relabelling) -> Rows:
        """Give the rows their label codes, and leave out those that have no label."""
        is_unlabelled = (codes == NONE).all(axis=1)
        name, column = next(iter(self.cells.items()))
        left_out = set(compress(column, is_unlabelled))
        is_users_choice = left_out <= rules.changes(name, left_out).keys()
        return replace(self.rows, codes=codes).labelled(self.name, suggest_map=not is_users_choice)


@dataclass(frozen=True)
class _Reader:
    """Reads the files of one source. With `needs_ids`, empty or repeated ids are an error."""

    reading: Reading
    needs_text: bool
    needs_ids: bool

    def training_part(self, file: TableFile) -> _Part:
        reading = self.reading
        is_one_a_task = len(reading.test_labels) == len(reading.labels)
        if reading.test_labels and (reading.test is None or not is_one_a_task):
            raise InputError(
                "--test-labels goes with --test, once for each label column and in their order: "
                f"{first_few(reading.labels, 20)}"
            )
        return self._part(file, "Name the label columns with --labels.")

    def test_part(self) -> _Part:
        reading = replace(self.reading, group=None)
        file = reading.file(reading.test)
        if not reading.test_labels:
            hint = "If the test labels are in a file of their own, name it with --test-labels."
            return replace(self, reading=reading)._part(file, hint)
        label_keys = set(map(key, reading.labels))
        other_columns = tuple(name for name in file.columns if key(name) not in label_keys)
        of_texts = replace(self, reading=replace(reading, labels=()), needs_ids=True)
        part = of_texts._part(replace(file, columns=other_columns))
        paths = zip(reading.labels, reading.test_labels, strict=True)
        return replace(part, cells={name: self._joined(part, name, path) for name, path in paths})

    def _joined(self, part: _Part, task: str, path: Any) -> list[Any]:
        """Return each row's cell in a file of labels. A lower level's holds only some rows."""
        file = LabelFile(self.reading.file(path, columns=()), self.reading.id, [task])
        answers = file.answers(task, is_gold=True, is_multi=task in self.reading.multi)
        answers = replace(answers, ids=answers.ids or answers.aliases)
        ids = row_ids(answers, part.rows, part.rows.ids)
        extra_ids = sorted(set(ids) - set(part.rows.ids))
        if extra_ids:
            raise InputError(
                f"{file.name} has {counted(len(extra_ids), 'id')} that {part.name} lacks: "
                f"{first_few(extra_ids)}. --id names the column of ids."
            )
        cell_of = dict(zip(ids, answers.cells, strict=True))
        return [cell_of.get(identifier) for identifier in part.rows.ids]

    def _part(self, file: TableFile, hint: str = "") -> _Part:
        """Read a table. `hint` ends the message if it lacks a label column."""
        try:
            stream = read_posts(file, self.reading, needs_text=self.needs_text)
        except MissingColumnError as error:
            if error.column not in self.reading.labels:
                raise
            raise InputError(f"{error} {hint}") from None
        posts = list(islice(stream, _ROWS_SHOWING_CLASSES))
        self._require_few_classes(posts)
        posts += stream
        if not posts:
            raise InputError(f"{file.name} has no labelled row")
        return _Part(file.name, _rows(self._with_usable_ids(file, posts)), self._cells(posts))

    def _cells(self, posts: list[Post]) -> dict[str, list[Any]]:
        """Return the cells of each label column."""
        names = enumerate(self.reading.labels)
        return {name: [post.labels[place] for post in posts] for place, name in names}

    def _require_few_classes(self, posts: list[Post]) -> None:
        for name, cells in self._cells(posts).items():
            if name not in self.reading.multi:
                labels = read_column(name, cells, self.reading.relabelling, BLANK_BELOW)
                require_few_classes(name, dict.fromkeys(filter(None, labels)))

    def _with_usable_ids(self, file: TableFile, posts: list[Post]) -> list[Post]:
        """Number the rows if their ids are empty or repeat, unless the ids are needed."""
        ids = [post.id for post in posts]
        if self.reading.id or self.needs_ids:
            require_joinable(file.name, ids)
        if posts[0].alias is not None:
            ids = [str(post.alias) for post in posts]
        fault = id_fault(ids)
        if fault is None:
            return posts
        note(f"{file.name} {fault}; so rows are numbered from 0 instead")
        return [post._replace(id=str(number), alias=None) for number, post in enumerate(posts)]


def _rows(posts: list[Post]) -> Rows:
    """Return the posts' ids, texts and groups, with no label codes yet."""
    groups = None
    if posts[0].group is not None:
        # A row with an empty group cell belongs with no other.
        names = [f"group {post.group}" if post.group else f"row {post.id}" for post in posts]
        groups = np.array(names, dtype=object)
    return Rows(
        ids=[post.alias or post.id for post in posts],
        texts=[post.text for post in posts],
        codes=np.full((len(posts), 0), NONE),
        groups=groups,
        aliases={post.id: post.alias for post in posts if post.alias},
    )
