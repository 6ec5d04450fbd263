"""Files as people save them give the same rows as a clean file, or a message that says why not."""

import contextlib
import csv
import io
import json
import logging
import re
import sys
import tracemalloc
import unicodedata
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baselines.basics import errors as limits
from baselines.basics.errors import InputError
from baselines.basics.spelling import clean, guarded
from baselines.tables.labelled import read_labelled
from baselines.tables.options import ReadOptions
from baselines.tables.posts import read_posts, read_splits
from baselines.tables.table_file import TableFile

HEADER = ["id", "text", "label"]
ROWS = [
    ["007", "null", "NOT"],
    ["1234567890123456789", 'she said "no", twice; café', "OFF"],
    ["x-3", "two\nlines", "NOT"],
    ["4", "NA", "OFF"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows, delimiter=",", **dialect):
    dialect.setdefault("lineterminator", "\n")
    csv.writer(buffer := io.StringIO(), delimiter=delimiter, **dialect).writerows(rows)
    return buffer.getvalue()


CSV = delimited([HEADER, *ROWS])
TSV = delimited([HEADER, *ROWS], "\t")
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


def rows_of(path, encoding="utf-8", labels=("label",)):
    options = ReadOptions(labels=labels, encoding=encoding, split_column="none")
    split = read_splits(str(path), options, [], needs_text=True)[0]["train"]
    return list(
        map(list, zip(split.rows.ids, split.rows.texts, *split.cells.values(), strict=True))
    )


def texts_of(path):
    return [text for _, text in rows_of(path, labels=())]


@pytest.fixture
def save(tmp_path):
    def write(content, name="posts.csv", encoding="utf-8"):
        (path := tmp_path / name).write_bytes(content.encode(encoding))
        return path

    return write


@pytest.fixture
def pipe(monkeypatch):
    def send(content):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
        return "-"

    return send


@pytest.fixture
def workbook(tmp_path):
    def write(*sheets):
        book = openpyxl.Workbook()
        for number, rows in enumerate(sheets):
            sheet = book.create_sheet(f"sheet {number}") if number else book.active
            for row in rows:
                sheet.append(row)
        book.save(path := tmp_path / "posts.xlsx")
        return path

    return write


@pytest.fixture
def notes(caplog):
    caplog.set_level(logging.INFO, "baselines")
    return caplog


FORMS = {
    "clean.csv": CSV,
    "clean.tsv": TSV,
    "clean.jsonl": JSON_LINES,
    "list.json": json.dumps(RECORDS, indent=1),
    "list-on-one-line.JSON": json.dumps(RECORDS),
    "lines-named.json": JSON_LINES,
    "mark.csv": "\ufeff" + CSV,
    "mark.jsonl": "\ufeff" + JSON_LINES,
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "cr.tsv": TSV.replace("\n", "\r"),
    "no-last-line-end.csv": CSV.rstrip(),
    "semicolons.csv": delimited([HEADER, *ROWS], ";"),
    "tabs.csv": TSV,
    "commas.txt": CSV,
    "all-quoted.tsv": delimited([HEADER, *ROWS], "\t", quoting=csv.QUOTE_ALL),
    "blank-rows.csv": delimited([[], HEADER, ["", "", ""], *ROWS[:2], [" "], *ROWS[2:], []]),
    "blank-rows.tsv": delimited([HEADER, *ROWS[:2], ["", "", ""], [], *ROWS[2:]], "\t"),
    "header-spelling.csv": delimited([[" ID", "Text ", "\xa0LABEL"], *ROWS]),
    "title.csv": "Posts of May\n\n" + CSV,
    "title-with-commas.csv": "Posts, labelled, May\n" + CSV,
    "excel-separator.csv": "sep=;\n" + delimited([HEADER, *ROWS], ";"),
    "spare-column.csv": delimited([[*row, ""] for row in [HEADER, *ROWS]]),
    "unnamed-column.csv": delimited([[*HEADER, ""], *([*row, "checked"] for row in ROWS)]),
    "rows-end-in-comma.csv": delimited([HEADER, *([*row, ""] for row in ROWS)]),
    "joined.csv": delimited([HEADER, *ROWS[:2]]) + "\ufeff" + delimited([HEADER, *ROWS[2:]]),
    "unused-fields.json": json.dumps([{**r, "x": [{"y": None}], "X": 1e400} for r in RECORDS]),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_rows(save, pipe, name):
    assert rows_of(save(FORMS[name], name)) == ROWS
    assert rows_of(pipe(FORMS[name])) == ROWS
    assert rows_of(pipe(FORMS[name]), labels=()) == [row[:2] for row in ROWS]


texts = st.text(st.sampled_from(list("ab \"'\n,;\\é好")), max_size=8).map(str.strip)


@given(st.lists(texts, min_size=1, max_size=5), st.sampled_from(",;\t"), st.permutations(HEADER))
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, written, delimiter, order):
    rows = [[str(number), text, "A"] for number, text in enumerate(written)]
    moved = [[row[HEADER.index(name)] for name in order] for row in [HEADER, *rows]]
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_text(delimited(moved, delimiter), encoding="utf-8")
    assert rows_of(path) == rows


@given(st.lists(st.text('a "', max_size=4), min_size=1, max_size=6), st.permutations(HEADER))
def test_bare_quotes_never_swallow_a_row(tmp_path_factory, written, order):
    rows = [HEADER, *([str(number), text, "A"] for number, text in enumerate(written))]
    lines = ["\t".join(row[HEADER.index(name)] for name in order) for row in rows]
    path = tmp_path_factory.getbasetemp() / "bare.tsv"
    path.write_text("\n".join(lines), encoding="utf-8")
    assert [[row[0], row[2]] for row in rows_of(path)] == [[row[0], "A"] for row in rows[1:]]


@given(st.text('id,text\t;"\n\r[]{}:1\0', max_size=30), st.sampled_from(["csv", "json", "txt"]))
def test_nonsense_is_read_or_refused(tmp_path_factory, content, suffix):
    path = tmp_path_factory.getbasetemp() / f"nonsense.{suffix}"
    for start in ("", "id,text\n", "id\ttext\n"):
        path.write_bytes((start + content).encode())
        with contextlib.suppress(InputError):
            texts_of(path)


def test_a_late_stray_quote_makes_the_early_quotes_literal_too(pipe, notes):
    written = ['"quoted"', *["plain"] * 5000, '"opened', "between", 'closed"']
    lines = "".join(f"{number}\t{text}\n" for number, text in enumerate(written))
    assert texts_of(pipe("id\ttext\n" + lines)) == written
    assert "line 5003 is not CSV-quoted" in notes.text


def test_a_short_row_between_stray_quotes_is_not_swallowed(save):
    path = save('id\ttext\tlabel\n1\t"a\tX\n2\tb\n3\tc"\tY\n', "posts.tsv")
    with pytest.raises(InputError, match="line 3: 2 cells where the table has 3"):
        rows_of(path)


@pytest.mark.parametrize(
    ("name", "header", "line"),
    [
        ("long.csv", "id,text\n", '1,"{}"\n'),
        ("long.tsv", "id\ttext\n", '1\t"{}"\n'),
        ("long.txt", "", "{}\n"),
    ],
)
def test_a_long_file_is_not_held_in_memory(save, name, header, line):
    # Long enough to dwarf the buffers, which are larger from Python 3.14 on.
    path = save(header + line.format("word " * 200) * 20_000, name)
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_posts(TableFile(str(path)), ReadOptions())) == 20_000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 5
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.json", "[]", "is empty"),
        ("a.csv", "1,hello,NOT\n2,bye,OFF\n", "--text.*'1', 'hello', 'NOT'.*put a header row"),
        ("a.csv", "id,text\n1,hello\n", "no column 'label'.*'id', 'text'"),
        ("a.csv", "text,Label,label\na,b,c\n", "2 columns named 'label'"),
        ("a.csv", "id,text,label\n1,a, b,NOT\n", "line 2: 4 cells where the table has 3"),
        ("a.csv", 'id,text,label\n1,"a\nb",NOT\n2,c\n', "line 4: 2 cells"),
        ("a.csv", "text,label,kind\na,NOT,\nb, c,NOT,\n", "line 3: 4 cells"),
        ("a.csv", 'id,text,label\n1,"open,NOT\n2,b,OFF\n', "line 2: a quoted text is not closed"),
        ("a.jsonl", '{"text": "a", "label": 1}\n{"text"\n', "line 2: not valid JSON"),
        ("a.jsonl", '{"text": ["a"], "label": 1}\n', "line 1: 'text' holds a list"),
        ("a.jsonl", '{"text": "a", "Text": "b", "label": 1}\n' * 2, "several values"),
        ("a.jsonl", '{"text": "a", "Text": "b", "label": 1}\n', "2 columns named 'text'"),
        ("a.json", "[[1, 2]]", "record 1: expected an object"),
        pytest.param("a.json", "[" * 100_000, "nested too deeply", id="deep"),
        ("a.xlsx", CSV, "not a readable xlsx workbook"),
        ("a.xls", CSV, "save it as CSV or xlsx"),
    ],
)
def test_a_bad_file_gets_its_cause(save, name, content, message):
    with pytest.raises(InputError, match=message):
        rows_of(save(content, name))


def test_a_cell_that_reads_like_a_column_name_is_not_the_header(save):
    path = save("number,kind,body\n1,reply,hello\n2,comment,hi\n3,reply,bye\n")
    with pytest.raises(InputError, match=r"--text.*'number', 'kind', 'body'"):
        texts_of(path)


def test_skipped_lines_and_empty_texts_are_counted(save, notes):
    assert texts_of(save("Title\nid,text\n1,\n2, \nid,text\n3,a\n")) == ["", "", "a"]
    for note in ("skipped 1 title line", "skipped 1 repeat of the header", "kept 2 rows"):
        assert note in notes.text


def test_a_quoted_empty_text_keeps_its_row_in_a_table_of_one_column(save):
    assert texts_of(save('text\na\n""\n\nb\n')) == ["a", "", "b"]


@pytest.mark.parametrize(
    "posts",
    [["a, b", "", '"c', "null"], ["nice, comment"], ["nice, post", "b", "c"], ["text", "a\u2028b"]],
)
def test_plain_text_holds_one_post_a_line(save, pipe, posts):
    content = "\ufeff" + "\r\n".join(posts) + "\r\n\r\n"
    expected = [[str(number), post] for number, post in enumerate(posts)]
    assert rows_of(save(content, "posts.txt"), labels=()) == expected
    assert rows_of(pipe(content), labels=()) == expected


def test_lines_overrides_what_the_file_looks_like(save):
    posts = read_posts(TableFile(str(save("id,text\n{}\n")), lines=True), ReadOptions())
    assert [post.text for post in posts] == ["id,text", "{}"]


def test_json_numbers_keep_their_digits_and_null_is_empty(save):
    content = '{"id": 12345678901234567891, "text": null, "label": true}\n{"id": 2.0, "label": 0}'
    assert rows_of(save(content, "a.jsonl")) == [
        ["12345678901234567891", "", "true"],
        ["2", "", "0"],
    ]


def test_a_workbook_gives_the_same_rows(workbook, notes):
    assert rows_of(workbook([HEADER, *ROWS])) == ROWS
    assert rows_of(workbook([["Cover"]], [["Title"], [], HEADER, [], *ROWS])) == ROWS
    assert "reading only the sheet 'sheet 1'" in notes.text


def test_a_workbook_shows_numbers_as_the_spreadsheet_does(workbook, notes):
    path = workbook([HEADER, [7, 42, 1], [8.0, None, 0], [1.23456789012346e18, "a_x000D_b"]])
    book = openpyxl.load_workbook(path)
    book.active["A2"].number_format = "000"
    book.save(path)
    assert rows_of(path) == [
        ["007", "42", "1"],
        ["8", "", "0"],
        ["1.23456789012346e+18", "a\rb", ""],
    ]
    assert "a spreadsheet has rounded" in notes.text


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16", "utf-16-le"])
def test_an_encoding_is_marked_or_named_and_never_guessed(save, encoding):
    path = save("id,text,label\n1,你好,正常\n", encoding=encoding)
    assert rows_of(path, encoding) == [["1", "你好", "正常"]]
    if encoding == "utf-16":
        assert rows_of(path) == rows_of(path, "cp1252") == rows_of(path, encoding)
    else:
        with pytest.raises(InputError, match=f"--encoding.*{encoding}"):
            rows_of(path)


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_an_unknown_encoding_is_refused(save, encoding):
    with pytest.raises(InputError, match=f"--encoding: .*{encoding}"):
        ReadOptions.of(encoding=encoding)


def test_the_length_of_a_text_and_of_a_line_is_limited(save):
    longest = "a" * limits.MAX_TEXT_CHARS
    assert texts_of(save(f"id,text\n1,{longest}\n")) == [longest]
    with pytest.raises(InputError, match="line 2: 'text' is 1,000,001 characters long"):
        texts_of(save(f"id,text\n1,{longest}a\n"))
    with pytest.raises(InputError, match="line 1: a line may have at most 10,000,000"):
        texts_of(save("a" * (limits.MAX_LINE_CHARS + 1), "posts.txt"))


def test_ids_chosen_as_labels_are_refused_before_the_file_is_read_to_its_end(save):
    path = save("id,text\n" + "".join(f"{n},a\n" for n in range(2000)) + "a,broken,row\n")
    with pytest.raises(InputError, match="limit is 100 classes"):
        read_labelled(str(path), ReadOptions(labels=("id",)))


def test_every_limit_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "files.md").read_text(encoding="utf-8")
    _, page = page.split("## Limits")
    for name, limit in vars(limits).items():
        assert not name.startswith("MAX_") or f"{limit:,}" in re.findall(r"\d[\d,]*\d", page), name


def labels_of(path, **options):
    data = read_labelled(str(path), ReadOptions(**options), ["test"]).with_split(None)
    return data.hierarchy.decode(data.scored.codes)[:, 0].tolist()


@pytest.mark.parametrize(
    ("cells", "label"),
    [
        (["OFF", " off ", "OFF", "Off\xa0", "ＯＦＦ", "OFF\u200b"], "OFF"),
        (["1", "1.0", "1.00", "1.000000000000000000e+00"], "1"),
        (["ciblé", unicodedata.normalize("NFD", "ciblé")], "ciblé"),
        (["not  sexist", "not sexist"], "not sexist"),
    ],
)
def test_spellings_of_a_label_are_one_label(save, cells, label):
    path = save(delimited([["text", "label"], *(["a", cell] for cell in cells)]))
    assert labels_of(path) == [label] * len(cells)


def test_a_test_file_takes_the_spelling_of_the_training_labels(save):
    test = save("text;label\nc;off\nd;new\n", "test.csv")
    assert labels_of(save("text,label\na,OFF\nb,NOT\n"), test=str(test)) == ["OFF", "new"]


def test_rows_without_a_label_and_doubtful_labels_are_named(save, notes):
    path = save("id,text,label\n1,a,X\n2,b,\n3,c,NULL\n4,d,None\n5,e,NA\n6,f,X\n")
    with pytest.raises(InputError, match=r"line 6: in label, the label 'NA' may mean no label"):
        labels_of(path)
    assert labels_of(path, map={"na": "NA"}) == ["X", "None", "NA", "X"]
    assert "leaving out 2 rows with no label (ids 2, 3)" in notes.text


@pytest.mark.parametrize(("second", "fault"), [("5.0", "repeats 1 id: '5'"), ("", "has no id")])
def test_unusable_ids_are_replaced_unless_they_were_asked_for(save, notes, second, fault):
    path = str(save(f"id,text,label\n5,a,X\n{second},b,Y\n"))
    assert read_labelled(path, ReadOptions()).train.ids == ["0", "1"]
    assert fault in notes.text
    with pytest.raises(InputError, match=fault):
        read_labelled(path, ReadOptions(id="id"))


@given(st.text(st.sampled_from(list("=+-@' \t\r01.ea\x1b"))) | st.text())
def test_a_guarded_id_is_no_formula_and_joins_again(cell):
    written = guarded(identifier := clean(cell))
    assert clean(written) == identifier
    assert not written.startswith(("=", "@", "\t", "\r"))
    if written.startswith(("+", "-")):
        float(written)


def test_predictions_keep_order_and_guarded_ids_join_again(offlang, sample_models, save, tmp_path):
    ids = ["@a", "=1+1", "-x", "-5", "007", "12345678901234567891"]
    path = save(delimited([HEADER, *([i, "", ["NOT", "OFF"][n % 2]] for n, i in enumerate(ids))]))
    out = tmp_path / "out.csv"
    result = offlang("predict", sample_models["olid"], path, "--task", "a", "--out", out)
    assert "kept 6 rows with an empty text" in result.stderr
    written = [line.split(",")[0] for line in out.read_text().splitlines()]
    assert written == ["'@a", "'=1+1", "'-x", "-5", "007", "12345678901234567891"]
    assert json.loads(offlang("score", path, out, "--json").stdout)["n"] == 6


def test_a_hidden_sheet_is_passed_over(workbook):
    book = openpyxl.load_workbook(path := workbook([HEADER, ["1", "old", "X"]], [HEADER, *ROWS]))
    book.active, book.worksheets[0].sheet_state = 1, "hidden"
    book.save(path)
    assert rows_of(path) == ROWS


def test_a_formula_with_no_saved_value_is_refused_only_where_it_is_used(workbook):
    path = workbook([HEADER, ["1", "hello", '=IF(1,"X","Y")']])
    assert texts_of(path) == ["hello"]
    with pytest.raises(InputError, match="row 2: 'label' is a formula with no saved value"):
        rows_of(path)
