"""Files as R, doccano, fastText and pandas export them, and columns that nobody asked for."""

import gzip
import json
import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baselines import InputError, load_dataset
from baselines.labels.cells import listed_labels

pytestmark = pytest.mark.usefixtures("cases")
ROWS = [["you fool", "rude"], ["good day", "ok"]]
FRAME = pd.DataFrame(ROWS, columns=["text", "label"])


def read(source, **options):
    return load_dataset(source, **options).drop(columns="id").to_numpy().tolist()


def test_doccano_joins_labels_with_a_hash(offlang):
    frame = load_dataset("hash-labels.csv", multi="label")
    assert frame.iloc[:3, 2:].to_dict("list") == {
        "mock": ["yes", "no", "yes"],
        "scorn": ["no", "yes", "yes"],
    }
    said = offlang("check", "hash-labels.csv", status=1).stdout
    assert "'mock#scorn' may be several labels; --multi label" in said


def test_a_hash_at_either_end_belongs_to_its_label():
    assert listed_labels("#metoo, C#, rule #1") == ["#metoo", "C#", "rule #1"]
    assert listed_labels("['#a', 'etc.#गाली#ठीक']") == ["#a", "etc.", "गाली", "ठीक"]
    assert listed_labels(("a#b",)) == ["a#b"]


@pytest.mark.parametrize("between", [", ", ",", "; ", " "])
def test_fasttext_labels_with_commas_between_them(between):
    path = Path("fasttext-multi.txt")
    path.write_text(path.read_text().replace(", __", f"{between}__"))
    frame = load_dataset(path, multi="label")
    assert list(frame.columns[2:]) == ["mock", "ok", "scorn"]
    assert frame.iloc[0, 1:].tolist() == ["you are a silly fool", "yes", "no", "yes"]


def test_rs_quotes_without_row_names():
    rows = read("r-quotes.tsv")
    assert [label for _, label in rows] == ["rude", "ok", "rude", "ok"]
    assert rows[2][0] == 'he said "fool" to me'


@given(
    st.lists(st.text('ab "', min_size=1, max_size=6).map("a{}".format), min_size=2, max_size=4),
    st.sampled_from("\t,;|"),
    st.booleans(),
)
def test_what_r_wrote_is_read_back(tmp_path_factory, texts, delimiter, has_row_names):
    lines = [f'"label"{delimiter}"text"']
    for number, text in enumerate(texts, start=1):
        cells = [str(number), "ok", text] if has_row_names else ["ok", text]
        lines.append(delimiter.join('"' + cell.replace('"', '\\"') + '"' for cell in cells))
    path = tmp_path_factory.getbasetemp() / "from-r.txt"
    path.write_text("\n".join(lines) + "\n")
    assert read(path, delimiter=delimiter) == [[text, "ok"] for text in texts]


@pytest.mark.parametrize("label", ['"ok"', "1"])
def test_a_backslash_that_ends_a_text_is_no_escape(label):
    Path("r.tsv").write_text(f'"text"\t"label"\n"a \\"b\\""\t{label}\n"oh :\\"\t{label}\n')
    assert [text for text, _ in read("r.tsv")] == ['a "b"', "oh :\\"]


@pytest.mark.parametrize("ending", ["\t", "\t\t", "\t "])
def test_lines_that_end_in_a_tab(ending):
    path = Path("tabs-trailing.csv")
    path.write_text(path.read_text().replace("\t\n", f"{ending}\n"))
    rows = read(path, columns="text,label")
    assert (len(rows), rows[0]) == (12, ["you are a silly fool", "rude"])


def test_too_few_column_names_get_the_true_number_of_cells():
    with pytest.raises(InputError, match="line 1: 3 cells where the table has 2"):
        read(shutil.copy("headerless.txt", "tabs.csv"), columns="text,label")


def test_a_spreadsheet_error_as_a_label_is_refused():
    frame = pd.concat([FRAME, FRAME.assign(text="odd", label="#DIV/0!")])
    with pytest.raises(InputError, match="row 2: in label, the label '#DIV/0!' is a spreadsheet's"):
        read(frame)
    assert read(frame, map="#DIV/0!=") == ROWS


@pytest.mark.parametrize("name", ["a.parquet.gzip", "a.PARQUET.gz", "a.parquet.zstd"])
def test_parquet_with_its_compression_in_the_name(offlang, name):
    pd.concat([FRAME] * 5).to_parquet(name, compression="gzip")
    assert read(name) == ROWS * 5
    assert "a: 10 rows" in offlang("folds", name).stderr


@pytest.mark.parametrize(
    ("name", "content"), [("a.parquet.gzip", FRAME.to_parquet()), ("a.csv.gzip", FRAME.to_csv())]
)
def test_a_file_that_is_really_gzip_is_unpacked(name, content):
    Path(name).write_bytes(gzip.compress(content if "parquet" in name else content.encode()))
    assert read(name) == ROWS


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_a_tiny_file_of_huge_texts_is_refused_in_little_memory(sample_models):
    script = (
        "import atexit, sys; from baselines.cli import main;"
        "atexit.register(lambda: print(open('/proc/self/status').read())); main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", script, "predict", sample_models["olid"], "long-text.parquet"]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    assert process.returncode == 2
    assert "row 1: 'text' is 2,000,000 characters long" in process.stderr
    peak_kilobytes = int(process.stdout.split("VmHWM:")[1].split()[0])
    assert peak_kilobytes < 500_000


@pytest.mark.parametrize("binary", [pa.binary(), pa.large_binary()], ids=str)
def test_parquet_text_that_is_stored_as_binary_is_utf8(binary):
    rows = [["you fool, René", "rude"], ["你好", "ok"]]
    texts, labels = (
        pa.array([cell.encode() for cell in cells], binary) for cells in zip(*rows, strict=True)
    )
    posts = pa.StructArray.from_arrays([texts], names=["text"])
    pq.write_table(pa.table({"text": texts, "label": labels, "post": posts}), "spark.parquet")
    assert read("spark.parquet") == read("spark.parquet", text="post.text") == rows
    assert read(pd.read_parquet("spark.parquet")) == rows


ARROW_COLUMNS = {
    "a time past the year 9999": pa.array([2**62, 0], pa.timestamp("us")),
    "a date before the year 1": pa.array([-(10**8), 0], pa.date32()),
    "an unknown time zone": pa.array([0, 0], pa.timestamp("us", "Nowhere/Town")),
    "a time inside a list": pa.array([[2**62], []], pa.list_(pa.timestamp("us"))),
    "a string that is no UTF-8": pa.array([b"\xff", b"a"]).view(pa.string()),
    "bytes that are no UTF-8": pa.array([b"\xff", b"a"]),
    "huge bytes": pa.array([b"a" * 1_000_001, b""]),
    "a huge text": pa.array(["a" * 1_000_001, ""]),
}


@pytest.mark.parametrize("kind", ARROW_COLUMNS)
def test_a_parquet_column_stops_the_file_only_if_it_is_used(kind):
    table = pa.Table.from_pandas(FRAME).append_column("odd", ARROW_COLUMNS[kind])
    pq.write_table(table, "odd.parquet")
    assert read("odd.parquet") == ROWS
    with pytest.raises(InputError, match=r"row 1: 'odd' (holds a value that cannot|is 1,000,001)"):
        read("odd.parquet", text="odd")


@pytest.mark.parametrize("kind", ARROW_COLUMNS)
def test_a_field_of_an_object_stops_the_file_only_if_it_is_used(kind):
    fields = [pa.array(FRAME["text"]), ARROW_COLUMNS[kind]]
    posts = pa.StructArray.from_arrays(fields, names=["text", "odd"])
    pq.write_table(pa.table({"post": posts, "label": FRAME["label"]}), "odd.parquet")
    assert read("odd.parquet", text="post.text") == ROWS
    with pytest.raises(InputError, match=r"'post\.odd' (holds a value that cannot|is 1,000,001)"):
        read("odd.parquet", text="post.odd")


@pytest.mark.parametrize(
    "column",
    [
        *(pd.arrays.ArrowExtensionArray(array) for array in ARROW_COLUMNS.values()),
        np.array([2**60, 0], "datetime64[s]"),
        [pd.Series([1, 2]), None],
        [[pd.NA], []],
        [np.zeros((2, 2)), np.array(1)],
        [Decimal("sNaN"), 10**5000],
    ],
    ids=lambda _: "",
)
def test_an_unused_column_of_a_frame_may_hold_anything(column):
    odd = pd.Series(column, dtype=object if isinstance(column, list) else None)
    assert read(FRAME.assign(odd=odd)) == ROWS


def test_a_date_out_of_range_in_a_workbook():
    book = openpyxl.Workbook()
    for row in [["text", "label", "posted"], *([*row, 10**12] for row in ROWS)]:
        book.active.append(row)
    book.active["C2"].number_format = "yyyy-mm-dd"
    book.save("odd.xlsx")
    assert read("odd.xlsx") == ROWS


@pytest.mark.parametrize("name", ["odd.csv", "odd.tsv", "odd.jsonl"])
def test_a_bad_byte_names_its_line_and_is_never_skipped(name):
    frame = FRAME.assign(author=["Ann", "René"])
    if "json" in name:
        content = "\n".join(json.dumps(row, ensure_ascii=False) for row in frame.to_dict("records"))
    else:
        content = frame.to_csv(index=False, sep="\t" if "tsv" in name else ",")
    Path(name).write_bytes(content.encode("cp1252"))
    assert read(name, encoding="cp1252") == ROWS
    for skips in (False, True):
        with pytest.raises(InputError, match=r"line [23] is not utf-8 text.*--encoding") as error:
            read(name, skip_bad_rows=skips)
        assert "--skip-bad-rows" not in str(error.value)
