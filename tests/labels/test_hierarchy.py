"""The hierarchy that is read off label columns."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from baselines.basics.errors import InputError
from baselines.datasets.fetch import DataFolder
from baselines.datasets.known import DATASETS
from baselines.labels.cells import learn_labels


def infer_hierarchy(columns):
    return learn_labels(columns)[0]


CHAIN = {"NOT - -": 60, "OFF UNT -": 5, "OFF TIN IND": 20, "OFF TIN GRP": 15}
NESTED = {"no - -": 60, "yes 1 1.1": 10, "yes 1 1.2": 10, "yes 2 2.1": 10, "yes 2 2.2": 10}


def columns_of(counts):
    """Expand {"labels of a row": how many} into columns a, b, c; "-" is no label."""
    rows = [row.split() for row, times in counts.items() for _ in range(times)]
    return {
        name: [None if label == "-" else label for label in column]
        for name, column in zip("abc", zip(*rows, strict=True), strict=False)
    }


def links(counts):
    return [(task.parent, task.allows) for task in infer_hierarchy(columns_of(counts))][1:]


def test_a_chain():
    assert links(CHAIN) == [("a", {"OFF": ("TIN", "UNT")}), ("b", {"TIN": ("GRP", "IND")})]


def test_two_tasks_under_one_label():
    counts = {"no - -": 60, "yes x G": 10, "yes x I": 10, "yes y G": 10, "yes y I": 10}
    assert links(counts) == [("a", {"yes": ("x", "y")}), ("a", {"yes": ("G", "I")})]


def test_fine_labels_that_each_belong_to_one_coarse_label():
    assert links(NESTED)[1] == ("b", {"1": ("1.1", "1.2"), "2": ("2.1", "2.2")})


def test_an_outside_label_is_all_that_its_parent_label_allows():
    counts = {"no out": 60, "yes x": 20, "yes y": 20}
    assert links(counts) == [("a", {"no": ("out",), "yes": ("x", "y")})]


def test_columns_that_always_apply_are_independent():
    assert links({"p x": 30, "p y": 20, "q x": 20, "q y": 30}) == [(None, {})]


def test_gaps_that_no_label_explains_make_no_parent():
    assert links({"p x": 20, "p y": 20, "p -": 4, "q x": 20, "q y": 20, "q -": 4}) == [(None, {})]


def test_the_column_that_decides_beats_a_nearer_one_that_almost_does():
    counts = {"no calm -": 60, "yes rude G": 19, "yes rude I": 19, "yes calm I": 1, "no rude -": 1}
    assert links(counts)[1] == ("a", {"yes": ("G", "I")})


def test_the_nearest_of_two_deciding_columns_is_the_parent():
    assert links({"no calm -": 60, "yes rude G": 20, "yes rude I": 20})[1][0] == "b"


@pytest.mark.parametrize(
    ("counts", "slip"),
    [
        (CHAIN, "NOT TIN IND"),
        (CHAIN, "OFF - -"),
        (CHAIN, "OFF TIN -"),
        (CHAIN, "OFF UNT IND"),
        (NESTED, "yes - 1.1"),
        (NESTED, "yes 1 2.1"),
        (NESTED, "no - 1.1"),
    ],
)
def test_one_slip_changes_nothing_and_is_found(counts, slip):
    assert links(counts | {slip: 1}) == links(counts)
    columns = columns_of(counts | {slip: 1})
    hierarchy = infer_hierarchy(columns)
    codes = hierarchy.encode(list(columns.values()))
    broken = sum(hierarchy.broken(codes, level) for level in range(3))
    assert broken.nonzero()[0].tolist() == [100]


@given(st.lists(st.tuples(*[st.sampled_from([None, "x", "y", "z"])] * 3), max_size=20), st.data())
def test_the_order_of_rows_does_not_matter(rows, data):
    def inferred(rows):
        columns = zip(("x", "x", "x"), *rows, strict=True)
        return infer_hierarchy(dict(zip("abc", columns, strict=True))).tasks

    assert inferred(rows) == inferred(data.draw(st.permutations(rows)))


@pytest.mark.parametrize("name", DATASETS)
def test_each_datasets_declared_hierarchy_is_found_in_its_labels(name):
    data = DATASETS[name].load(DataFolder(sample=True), [])
    columns = data.hierarchy.decode(data.train.codes).T.tolist()
    inferred = infer_hierarchy(dict(zip(data.hierarchy.names, columns, strict=True)))
    assert inferred.parents == data.hierarchy.parents


@pytest.mark.parametrize(
    ("column", "message"),
    [([None], "holds no label"), (range(101), "limit is 100 classes"), (["a", 1], "mixes text")],
)
def test_a_column_that_is_no_task_is_refused(column, message):
    with pytest.raises(InputError, match=message):
        infer_hierarchy({"a": column})


def test_the_hierarchy_is_printed_for_the_user(offlang, tmp_path):
    rows = ["a,no,,NULL", "b,no,none,", "c,yes,aimed,group", "d,yes,aimed,one", "e,yes,loose,None"]
    (path := tmp_path / "mine.csv").write_text("\n".join(["post,Abusive,kind,target", *rows * 5]))
    options = "--labels", "abusive,kind,target", "--recipes", "majority", "--jobs", 1
    assert (
        "  abusive: no, yes\n"
        "  kind, where abusive is yes: aimed, loose\n"
        "  target, where kind is aimed: group, one\n"
    ) in offlang("run", path, *options, "--out", tmp_path / "out").stderr
