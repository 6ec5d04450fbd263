"""A user's labelled table as training data, with the hierarchy read off its label columns."""

from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np

from ..._base.arrays import Ints
from ..._base.errors import InputError, counted, first_few
from ..._base.limits import MAX_CLASSES
from ..._base.notes import note
from ..._base.spelling import clean, key, means_none
from ..._taxonomy.inference import require_few_classes
from ..._taxonomy.labels import learn_labels, match_labels, unify_labels
from ..._text.languages import detect_language, get_language
from .. import Data, Rows
from .ids import id_fault, require_joinable
from .posts import Columns, MissingColumnError, Post, read_posts
from .table_file import TableFile

_USUAL_LABELS = "label"


@dataclass(frozen=True)
class TableOptions:
    """What the user said about their table."""

    columns: Columns = field(default_factory=Columns)
    language: str | None = None
    encoding: str = "utf-8"
    test: str | None = None


def read_labelled(path: str, options: TableOptions, *, needs_text: bool = True) -> Data:
    """Read a table and its test table, if any. The test rows decide nothing."""
    columns = replace(options.columns, labels=options.columns.labels or (_USUAL_LABELS,))
    names = [clean(name) for name in columns.labels]
    if len(set(map(key, names))) < len(names):
        raise InputError(f"--labels names a column twice: {first_few(names)}")

    posts = _labelled_posts(TableFile(path, options.encoding), columns, needs_text)
    taxonomy, codes = learn_labels(dict(zip(names, _cells(posts), strict=True)))
    test = None
    if options.test is not None:
        file = TableFile(options.test, options.encoding)
        test_posts = _labelled_posts(file, replace(columns, group=None), needs_text)
        taxonomy, test_codes = match_labels(_cells(test_posts), taxonomy, file.name)
        test = _rows(test_posts, test_codes)
    train = _rows(posts, codes)
    language = get_language(options.language) if options.language else detect_language(train.texts)
    name = "table" if path == "-" else clean(Path(path).stem)
    return Data(name, name, language.code, taxonomy, train, test, is_users=True)


def _labelled_posts(file: TableFile, columns: Columns, needs_text: bool) -> list[Post]:
    try:
        stream = read_posts(file, columns, needs_text=needs_text)
    except MissingColumnError as error:
        if error.column != _USUAL_LABELS:
            raise
        raise InputError(f"{error} Name the label columns with --labels.") from None
    # A column of ids chosen as labels shows in the first rows, however long the file.
    posts = list(islice(stream, 10 * MAX_CLASSES))
    for level, name in enumerate(columns.labels):
        labels = unify_labels([post.labels[level] for post in posts])
        require_few_classes(name, dict.fromkeys(filter(None, labels)))
    posts += stream

    ids = [post.id for post in posts]
    if columns.id or not needs_text:
        require_joinable(file.name, ids)
    elif fault := id_fault(ids):
        note(f"{file.name} {fault}; so rows are numbered from 0 instead")
        posts = [post._replace(id=str(number)) for number, post in enumerate(posts)]

    nones = set(filter(means_none, {cell for post in posts for cell in post.labels}))
    if unlabelled := [post.id for post in posts if nones.issuperset(post.labels)]:
        note(
            f"{file.name}: leaving out {counted(len(unlabelled), 'row')} with no label "
            f"(ids {first_few(unlabelled)}). An empty, NULL or none cell is no label; "
            "if it is a class, give it another name."
        )
    if len(unlabelled) == len(posts):
        raise InputError(f"{file.name} has no labelled row")
    return [post for post in posts if not nones.issuperset(post.labels)]


def _cells(posts: list[Post]) -> list[list[str]]:
    return [[clean(post.labels[level]) for post in posts] for level in range(len(posts[0].labels))]


def _rows(posts: list[Post], codes: Ints) -> Rows:
    groups = None
    if posts[0].group is not None:
        # A row with an empty group cell belongs with no other.
        names = [f"group {post.group}" if post.group else f"row {post.id}" for post in posts]
        groups = np.array(names, dtype=object)
    return Rows([post.id for post in posts], [post.text for post in posts], codes, groups)
