"""A user's labelled table as training data, with the hierarchy read off its label columns."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from ..._base.arrays import Ints
from ..._base.errors import InputError, counted, first_few, naming
from ..._base.limits import MAX_CLASSES
from ..._base.notes import note
from ..._base.spelling import clean, key
from ..._taxonomy import NONE, Taxonomy
from ..._taxonomy.inference import require_few_classes
from ..._taxonomy.labels import BLANK_BELOW, learn_labels, match_labels, read_column
from ..._text.languages import detect_language, get_language
from ..reading import Reading
from ..records import Data, Rows
from .ids import id_fault, require_joinable
from .joining import row_ids
from .label_files import LabelFile
from .posts import MissingColumnError, Post, read_posts
from .table_file import TableFile


def read_labelled(
    table: Any, reading: Reading, *, needs_text: bool = True, needs_ids: bool = False
) -> Data:
    """Read a path or DataFrame, and its test table, if any. The test rows decide nothing."""
    own, file = reading.with_label_columns(), reading.file(table)
    if own.test_labels and (own.test is None or len(own.test_labels) != len(own.labels)):
        raise InputError(
            "--test-labels goes with --test, once for each label column and in their order: "
            f"{first_few(own.labels, 20)}"
        )
    posts = _posts(file, own, needs_text, needs_ids, "Name the label columns with --labels.")
    cells = _cells(posts, own)
    with naming(file.name):
        taxonomy, codes = learn_labels(cells, own.relabelling, own.multi)
    train, test = _rows(file, posts, codes), None
    scales = own.relabelling.scales({name: cells[name] for name in cells if name not in own.multi})
    if own.test is not None:
        taxonomy, test = _test_rows(own, taxonomy, list(scales), needs_text, needs_ids)
    language = get_language(own.language) if own.language else detect_language(train.texts)
    name = own.name or clean(file.stem)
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


def _test_rows(
    reading: Reading, taxonomy: Taxonomy, graded: list[str], needs_text: bool, needs_ids: bool
) -> tuple[Taxonomy, Rows]:
    file, own = reading.file(reading.test), replace(reading, group=None)
    if reading.test_labels:
        labels = set(map(key, reading.labels))
        file = replace(
            file, columns=tuple(name for name in file.columns if key(name) not in labels)
        )
        own, needs_ids = replace(own, labels=()), True
    hint = "If the test labels are in a file of their own, name it with --test-labels."
    posts = _posts(file, own, needs_text, needs_ids, hint)
    cells = _separate_labels(posts, reading, file) if reading.test_labels else _cells(posts, own)
    rules = replace(reading.relabelling, graded=graded)
    taxonomy, codes = match_labels(cells, taxonomy, file.name, rules)
    return taxonomy, _rows(file, posts, codes)


def _separate_labels(posts: list[Post], reading: Reading, test: TableFile) -> dict[str, list[Any]]:
    """Join an id,label file for each label column. A lower level's holds only some of the rows."""
    rows, cells = _listing(posts), {}
    for name, path in zip(reading.labels, reading.test_labels, strict=True):
        file = LabelFile(reading.file(path, columns=()), reading.id, [name])
        answers = file.answers(name, is_gold=True, is_multi=name in reading.multi)
        answers = replace(answers, ids=answers.ids or answers.aliases)
        cell_of = dict(zip(row_ids(answers, rows, rows.ids), answers.cells, strict=True))
        if extra := sorted(cell_of.keys() - set(rows.ids)):
            raise InputError(
                f"{file.name} has {counted(len(extra), 'id')} that {test.name} lacks: "
                f"{first_few(extra)}. --id names the column of ids."
            )
        cells[name] = [cell_of.get(identifier) for identifier in rows.ids]
    return cells


def _posts(
    file: TableFile, reading: Reading, needs_text: bool, needs_ids: bool, label_hint: str
) -> list[Post]:
    try:
        stream = read_posts(file, reading, needs_text=needs_text)
    except MissingColumnError as error:
        if error.column not in reading.labels:
            raise
        raise InputError(f"{error} {label_hint}") from None
    # A column of ids chosen as labels shows in the first rows, however long the file.
    posts = list(islice(stream, 10 * MAX_CLASSES))
    for name, cells in _cells(posts, reading).items():
        if name not in reading.multi:
            labels = read_column(name, cells, reading.relabelling, BLANK_BELOW)
            require_few_classes(name, dict.fromkeys(filter(None, labels)))
    posts += stream
    if not posts:
        raise InputError(f"{file.name} has no labelled row")

    ids = [post.id for post in posts]
    if reading.id or needs_ids:
        require_joinable(file.name, ids)
    elif fault := id_fault(ids):
        note(f"{file.name} {fault}; so rows are numbered from 0 instead")
        posts = [post._replace(id=str(number)) for number, post in enumerate(posts)]
    return posts


def _cells(posts: list[Post], reading: Reading) -> dict[str, list[Any]]:
    return {name: [post.labels[at] for post in posts] for at, name in enumerate(reading.labels)}


def _listing(posts: list[Post]) -> Rows:
    ids, groups = [post.id for post in posts], None
    if posts[0].group is not None:
        # A row with an empty group cell belongs with no other.
        names = [f"group {post.group}" if post.group else f"row {post.id}" for post in posts]
        groups = np.array(names, dtype=object)
    aliases = {post.alias: post.id for post in posts if post.alias}
    no_codes = np.full((len(posts), 0), NONE)
    texts = [post.text for post in posts]
    return Rows(ids, texts, no_codes, groups, aliases=aliases if len(aliases) == len(ids) else {})


def _rows(file: TableFile, posts: list[Post], codes: Ints) -> Rows:
    return replace(_listing(posts), codes=codes).labelled(file.name)
