"""A user's own lexicon, from a file or from Python."""

import json
import math

import openpyxl
import pandas as pd
import pytest

from baselines import load_lexicon
from baselines.basics.errors import InputError
from baselines.tables.word_lists import as_lexicon

PLAIN = {"idiot": 1.0, "shut up": 1.0, "笨蛋": 1.0}
RATED = {"idiot": 0.5, "shut up": 2.0}


@pytest.fixture
def terms(tmp_path):
    def read(name, content, encoding="utf-8"):
        (path := tmp_path / name).write_bytes(content.encode(encoding))
        return as_lexicon(path, encoding)[name]

    return read


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "idiot\nshut up\n笨蛋\n", PLAIN),
        ("a.txt", "\ufeffidiot \r\n\r\n shut up\r\n笨蛋\r\nidiot", PLAIN),
        ("a.csv", "idiot\nshut up\n笨蛋\n", PLAIN),
        ("a.csv", "My list\n\n Word \nidiot\nshut up\n笨蛋\n", PLAIN),
        ("a.json", json.dumps(list(PLAIN)), PLAIN),
        ("a.txt", "idiot_noun\tTRUE\nshut up\n笨蛋\t1\nkind_adj\tFALSE\n", PLAIN),
        ("a.txt", "idiot\t0.5\nshut up\t2\nkind\t-1\nidiot_adj\t0.25\n", RATED),
        ("a.txt", "term\tstrength\nidiot\t0.5\nshut up\t2\n", RATED),
        ("a.txt", "My list\n\nstrength\tsource\tterm\n0.5\tme\tidiot\n2\t\tshut up\n", RATED),
        ("a.txt", '"term"\t"strength"\n"idiot"\t0.5\n"shut up"\t"2"\n', RATED),
        ("a.txt", "term,strength\nidiot,0.5\nshut up,2\n", RATED),
        ("a.txt", "term\tstrength\nidiot\nshut up\t1\nterm\tstrength\n笨蛋\n", PLAIN),
        ("a.csv", "term,strength\nidiot,0.5\nterm,strength\nshut up,2\n", RATED),
        ("a.json", '{"Fool": 1, "fool": 2, "term": 3}', {"Fool": 1, "fool": 2, "term": 3}),
        ("a.json", '{"term": "fool", "strength": 2}', {"fool": 2}),
        ("a.json", '[{"word": "fool"}]', {"fool": 1}),
        ("a.csv", "idiot,0.5\nshut up,2\n", RATED),
        ("a.csv", "Score;source;Term\n0,5;me;idiot\n2;me;shut up\n", RATED),
        ("a.jsonl", '{"word": "idiot", "weight": 0.5}\n{"word": "shut up", "weight": 2}', RATED),
        ("a.csv", "ngram,prophate\ridiot,0.5\rshut up,2", RATED),
        ("a.csv", "Wort,Stufe\nidiot,0.5\nshut up,2", RATED),
        ("a.txt", "Wort\tStufe\nidiot\t0.5\nshut up\t2", RATED),
        ("a.csv", "idiot,a fool\nshut up,be quiet\n笨蛋,a fool\n", PLAIN),
        ("a.txt", "word\tmeaning\nidiot\ta fool\nshut up\n笨蛋\ta fool\n", PLAIN),
        ("a.json", json.dumps(RATED, indent=1), RATED),
        ("a.json", json.dumps(dict.fromkeys(PLAIN, (11, 12))), PLAIN),
        ("a.json", json.dumps({"words": list(PLAIN)}), PLAIN),
        ("a.txt", 'word\n"a", b\nnull\n', {"word": 1, '"a", b': 1, "null": 1}),
        ("a.csv", "a\nb\nword\nc\n", {"a": 1, "b": 1, "word": 1, "c": 1}),
    ],
)
def test_a_file_gives_its_terms_and_strengths(terms, name, content, expected):
    assert terms(name, content) == expected


def test_a_file_in_a_named_encoding(terms):
    assert terms("a.txt", "\n".join(PLAIN), "gb18030") == PLAIN


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [("term", "strength"), *RATED.items()]:
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    assert as_lexicon(path) == {"a.xlsx": RATED}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "\n", "holds no term"),
        ("a.txt", "a\n" + "b" * 101, "line 2: a term may have at most 100 characters"),
        ("a.txt", "a\t1\nb\t2\nc\tmild\n", "line 3: the strength 'mild' is not a number"),
        ("a.csv", "strength\n0.5\n2\n", "no column 'term'"),
        ("a.csv", "term,strength\na,inf\n", "line 2: the strength 'inf'"),
        ("a.json", '[{"term": ["a"]}]', "record 1: 'term' holds a list"),
    ],
)
def test_a_bad_file_gets_its_cause(terms, name, content, message):
    with pytest.raises(InputError, match=message):
        terms(name, content)


def test_python_gives_terms_strengths_or_named_lists():
    assert as_lexicon(list(PLAIN)) == {"terms": PLAIN}
    assert as_lexicon(RATED | {"kind": 0}) == {"terms": RATED}
    assert as_lexicon({"mine": RATED}) == {"mine": RATED}


def test_pandas_gives_them_too():
    assert as_lexicon(pd.DataFrame({"term": RATED.keys(), "weight": RATED.values()})) == {
        "terms": RATED
    }
    assert as_lexicon(pd.Series(RATED)) == {"terms": RATED}
    assert (
        as_lexicon(pd.DataFrame(list(PLAIN)))
        == as_lexicon(pd.Series(list(PLAIN)))
        == {"terms": PLAIN}
    )


@pytest.mark.parametrize("given", [[1], ["a" * 101], {"a": "mild"}, {"a": math.inf}, {"a": ["b"]}])
def test_bad_python_values_are_refused(given):
    with pytest.raises(InputError, match="lexicon term"):
        as_lexicon(given)


def test_a_trained_model_uses_the_list_and_counts_what_it_left_out(offlang, tmp_path):
    (path := tmp_path / "mine.txt").write_text("you\t2\nkind\t0\n")
    options = "--sample", "--recipe", "word-lr-lex", "--lexicon", path
    result = offlang("train", "olid", *options, "--out", (model := tmp_path / "model"))
    assert "leaving out 1 term rated 0 or less" in result.stderr
    explanation = json.loads(offlang("explain", model, "you are kind", "--json").stdout)
    found = " ".join(part["text"] for part in explanation["levels"][0]["lexicon"])
    assert "you" in found
    assert "kind" not in found


def test_the_standard_lexicons_keep_their_terms_and_strengths(real_data):
    lists = load_lexicon("en", data=real_data) | load_lexicon("zh", data=real_data)
    assert {name: (len(terms), round(sum(terms.values()), 2)) for name, terms in lists.items()} == {
        "abusive words, base": (537, 537.0),
        "abusive words, expanded": (2680, 1769.71),
        "profanity": (1598, 3241.0),
        "SexHateLex": (3016, 3016.0),
    }
