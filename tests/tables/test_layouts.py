"""This field's layouts, cards and submissions. docs/files.md's table is run by test_docs."""

import gzip
import io
import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from baselines import InputError, load_dataset, run_benchmark
from baselines.datasets.fetch import _SAMPLE_FOLDER
from baselines.tables import table_file as unpacking

pytestmark = pytest.mark.usefixtures("cases")
ROWS = [["7", 'a "fine", day', "NOT"], ["8", "you fool", "OFF"]]
FRAME = pd.DataFrame(ROWS, columns=["id", "text", "label"])


def read(source, **options):
    return load_dataset(source, **options).to_numpy().tolist()


def save(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip", "a.jsonl.gz", "a.parquet"])
def test_packed_and_typed_files(name):
    if "json" in name:
        FRAME.to_json(name, orient="records", lines=True)
    else:
        (FRAME.to_parquet if "parquet" in name else FRAME.to_csv)(name, index=False)
    assert read(name) == read(FRAME) == ROWS
    with pytest.raises(InputError, match=name):
        read(save(name, Path(name).read_bytes()[:-20]))


def test_a_zip_needs_one_table():
    with zipfile.ZipFile("a.zip", "w") as archive:
        for name in ("a.csv", "description.txt", "__MACOSX/._a.csv"):
            archive.writestr(name, FRAME.to_csv(index=False))
    assert read("a.zip") == ROWS
    with zipfile.ZipFile("a.zip", "a") as archive:
        archive.writestr("b.csv", "")
    with pytest.raises(InputError, match="not one table"):
        read("a.zip")


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip"])
def test_the_unpacked_size_is_limited(monkeypatch, name):
    FRAME.to_csv(name)
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 20)
    with pytest.raises(InputError, match="limit of 20 bytes"):
        read(name)


@pytest.mark.parametrize("delimiter", ["|", " ", "\t", ","])
def test_no_header_and_any_delimiter(delimiter):
    FRAME.to_csv("a.txt", sep=delimiter, header=False, index=False)
    assert read("a.txt", columns="id,text,label", delimiter=delimiter) == ROWS


def test_rs_row_names_and_escapes():
    content = '"text"\t"label"\n"7"\t"a \\"fine\\", day"\t"NOT"\n"8"\t"you fool"\t"OFF"\n'
    assert read(save("a.tsv", content)) == ROWS


@pytest.mark.parametrize("bad", [b'9,"cut off', b"9,short"])
def test_a_bad_row_is_named_and_can_be_skipped(offlang, bad):
    header, first, last = FRAME.to_csv(index=False).encode().splitlines()
    for lines, number in ([header, first, last, bad], 4), ([header, bad, first, last], 2):
        save("a.csv", b"\n".join(lines))
        with pytest.raises(InputError, match=rf"a\.csv, line {number}.*--skip-bad-rows"):
            read("a.csv")
        assert read("a.csv", skip_bad_rows=True) == ROWS
        printed = offlang("folds", "a.csv", "--skip-bad-rows").stderr
        assert f"skipped 1 malformed row (line {number})" in printed


def test_a_bad_line_of_json_can_be_skipped():
    content = FRAME.to_json(orient="records", lines=True) + '{"id": 9, "te'
    assert read(save("a.jsonl", content), skip_bad_rows=True) == ROWS


def test_nested_json_names_its_paths():
    with pytest.raises(InputError, match=r"'data\.text', 'annotations\.0\.result\.0"):
        read("label-studio.json")
    with pytest.raises(InputError, match=r"no column 'data\.txt'"):
        read("label-studio.json", text="data.txt")
    spacy = [{"text": "a", "cats": {"RUDE": 1.0}}, {"text": "b", "cats": {"RUDE": 0.0}}]
    assert read(save("a.json", json.dumps(spacy)), labels="cats.RUDE") == [
        ["0", "a", 1],
        ["1", "b", 0],
    ]


def test_offensevals_files_are_the_dataset():
    folder = _SAMPLE_FOLDER / "olid"
    from_files = run_benchmark(
        folder / "olid-training-v1.0.tsv",
        labels=[f"subtask_{task}" for task in "abc"],
        test=folder / "testset-levela.tsv",
        test_labels=[folder / f"labels-level{task}.csv" for task in "abc"],
        name="mine",
        recipes="word-svm",
        jobs=1,
    )
    known = run_benchmark("olid", sample=True, recipes="word-svm", jobs=1)
    assert set(from_files["dataset"]) == {"mine"}
    assert from_files["macro_f1"].tolist() == pytest.approx(known["macro_f1"].tolist())


def test_predict_reads_no_label_as_text(offlang, sample_models):
    def predicted(*arguments):
        return offlang("predict", sample_models["olid"], *arguments).stdout

    assert (
        "--columns" in offlang("predict", sample_models["olid"], "headerless.txt", status=2).stderr
    )
    texts = [line.split("\t")[0] for line in Path("headerless.txt").read_text().splitlines()]
    expected = predicted(save("posts.txt", "\n".join(texts)))
    assert predicted("headerless.txt", "--columns", "text,coarse,fine") == expected
    assert (
        predicted(save("f.txt", "".join(f"__label__idiot {text}\n" for text in texts))) == expected
    )
    assert predicted(save("posts.txt.gz", gzip.compress("\n".join(texts).encode()))) == expected


def test_ids_like_post_id_are_kept_and_join(offlang, sample_models, scored):
    gold = pd.read_csv("named-id.csv").assign(label=["NOT", "OFF"] * 6)
    gold.to_csv("gold.csv", index=False)
    written = offlang("predict", sample_models["olid"], "named-id.csv").stdout
    assert pd.read_csv(io.StringIO(written))["id"].tolist() == gold["post_id"].tolist()
    gold[::-1][["post_id", "label"]].to_csv("by-id.csv", index=False, header=False)
    gold["label"].to_csv("in-order.csv")
    for name in ("by-id.csv", "in-order.csv"):
        assert scored("gold.csv", name)["macro_f1"] == 1
        assert scored("gold.csv", name, "--labels", "label")["macro_f1"] == 1


def test_labels_alone_are_joined_by_position(offlang, scored):
    files = "labels-only.gold.txt", "labels-only.pred.txt"
    assert scored(*files)["macro_f1"] == pytest.approx(11 / 15)
    assert "by position" in offlang("score", *files).stderr
    assert "3 labels" in offlang("score", files[0], save("short.txt", "1\n0\n1\n"), status=2).stderr
    assert scored(files[0], save("p.txt", "0.3\n0\n0.1\n1\n"), "--cut", 0.25)["macro_f1"] == 1


@pytest.mark.parametrize(("dataset", "task"), [("olid", "b"), ("edos", "b")])
def test_labels_alone_for_a_lower_level(scored, dataset, task):
    labels = load_dataset(dataset, "test", sample=True)[task].dropna()
    assert scored(dataset, save("submitted.txt", "\n".join(labels)), "--sample")["macro_f1"] == 1


def test_a_submission_laid_out_as_gold_is_joined_by_its_texts(scored):
    options = "--columns", "text,coarse,fine", "--labels", "coarse"
    assert (
        scored("headerless.txt", shutil.copy("headerless.txt", "submitted.txt"), *options)[
            "macro_f1"
        ]
        == 1
    )
    save("submitted.txt", "\n".join(reversed(Path("submitted.txt").read_text().splitlines())))
    assert scored("headerless.txt", "submitted.txt", *options)["macro_f1"] == 1


def test_zero_and_one_name_map(offlang):
    assert (
        "--map OLD=NEW"
        in offlang("score", "zero-one.gold.csv", "zero-one.pred.csv", status=2).stderr
    )


@pytest.mark.parametrize("dataset", ["edos", "cold"])
def test_the_development_set(offlang, scored, dataset):
    rows = load_dataset(dataset, "dev", sample=True)
    rows.iloc[:, [0, 2]].to_csv("dev.csv", index=False, header=False)
    assert scored(dataset, "dev.csv", "--sample", "--split", "dev")["macro_f1"] == 1
    assert (
        "development set: give --split dev"
        in offlang("score", dataset, "dev.csv", "--sample", status=2).stderr
    )
    table = run_benchmark(dataset, split="dev", sample=True, recipes="majority", jobs=1)
    assert (table["split"][0], table["n"][0]) == ("dev", len(rows))


def test_colds_development_file_is_needed_only_when_asked_for(real_data):
    shutil.copytree(real_data / "cold", "data/cold", ignore=shutil.ignore_patterns("dev.csv"))
    assert len(load_dataset("cold", "test", data="data")) == 5323
    with pytest.raises(InputError, match=r"dev\.csv is missing"):
        load_dataset("cold", "dev", data="data")


def test_messages_that_name_the_file_and_the_way_out(offlang, sample_models, scored):
    model = sample_models["olid"]
    assert "is a model file" in offlang("predict", model, model, status=2).stderr
    load_dataset("olid", "test", sample=True).to_csv("posts.csv", index=False)
    offlang("predict", model, "posts.csv", "--out", "full.csv")
    offlang("predict", model, "posts.csv", "--task", "b", "--out", "b.csv")
    results = scored("olid", "full.csv", "--sample")["results"]
    assert [result["scoring"] for result in results] == ["independent", "cascade", "cascade"]
    refusal = offlang("compare", "olid", "b.csv", "full.csv", "--sample", status=2).stderr
    assert "full.csv holds a cascade's labels" in refusal
    assert "predict --task b" in refusal


CARD = """
train = "../headerless.txt"
columns = ["text", "coarse", "fine"]
labels = ["coarse", "fine"]
language = "de"
"""


@pytest.fixture
def card():
    Path("cards").mkdir()
    return lambda more="": save("cards/forum.toml", CARD + more)


def test_a_card_is_a_source_and_the_options_win(offlang, card):
    path = card(
        '[meanings]\nOTHER = "nothing amiss"\n[citation]\ntitle = "A forum"\n'
        '[[published]]\nsystem = "Theirs"\nscores = { coarse = 0.5 }\nreference = "their table 2"'
    )
    assert read(path) == read("headerless.txt", columns="text,coarse,fine", labels="coarse,fine")
    assert len(read(path, labels="fine")[0]) == 3
    printed = offlang("run", path, "--recipes", "majority", "--jobs", 1, "--out", "out").stdout
    assert printed.startswith("forum.")
    assert "Theirs (published)" in printed
    assert "A forum" in Path("out/references.bib").read_text()
    assert "nothing amiss" in Path("out/report.html").read_text(encoding="utf-8")
    offlang("train", path, "--recipe", "word-lr", "--out", "model")
    for command in (
        ["score", path, "model"],
        ["predict", "model", path],
        ["folds", path],
        ["check", path],
    ):
        assert offlang(*command).stdout
    offlang("train", path, "--out", "headerless.txt", status=2)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ('harmles = "OTHER"', "unknown key 'harmles'; did you mean 'harmless'"),
        ('test = "https://example.org/a.csv"', "downloads nothing"),
        ('test = "absent.csv"', "does not exist"),
        ('cut = "half"', "cut cannot be 'half'"),
        ("name = \n", "line 6"),
        ('[citation]\nauthor = "A"', "unknown key 'author' in citation"),
        ('[[published]]\nsystem = "A"\nscores = { coarse = 75 }\nreference = "B"', "from 0 to 1"),
    ],
)
def test_a_bad_card_is_named(card, more, message):
    with pytest.raises(InputError, match=rf"forum\.toml: .*{message}"):
        read(card(more))


def test_ids_alone_are_not_cut_into_labels(offlang, cases):
    Path("ids.csv").write_text("id\n11\n12\n13\n")
    options = "--cut", 0.5, "--map", "0=NOT,1=OFF"
    said = offlang("score", "zero-one.gold.csv", "ids.csv", *options, status=2).stderr
    assert "ids.csv has only ids" in said


def test_gold_without_a_label_is_named(offlang, cases):
    Path("bare.csv").write_text("id,label\n11,\n12,\n")
    assert "bare.csv: " in offlang("score", "bare.csv", "submission.zip", status=2).stderr
