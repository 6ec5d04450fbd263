"""Citations and published scores: the datasets' own, and whatever a card may hold."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from baselines import InputError, load_dataset, run_benchmark
from baselines.datasets.known import DATASETS
from baselines.datasets.resources import CITATIONS
from baselines.tables.citations import Citation, listed_authors, split_authors

ROOT = Path(__file__).parents[2]
THREE = ("Ada Lovelace", "Alan Turing", "Grace Hopper")


def read(path):
    return path.read_text(encoding="utf-8")


def run_cards(folder, *facts):
    """Run a card for each piece of TOML. Return the folder of the results."""
    load_dataset("olid", sample=True)[:60].to_csv(folder / "posts.csv", index=False)
    cards = [folder / f"card{number}.toml" for number in range(len(facts))]
    for card, toml in zip(cards, facts, strict=True):
        card.write_text(f'train = "posts.csv"\nlabels = ["a"]\n{toml}', encoding="utf-8")
    run_benchmark(cards, recipes="majority", jobs=1, out=folder / "out")
    return folder / "out"


def citation(**fields):
    lines = [f"{name} = {json.dumps(value)}" for name, value in fields.items()]
    return "\n".join(["[citation]", *lines])


def bibliography(folder, style):
    """Compile references.bib as a paper would, and return the text of the PDF."""
    if not all(map(shutil.which, ["pdflatex", "bibtex", "pdftotext"])):
        pytest.skip("needs pdflatex, bibtex and pdftotext")
    (folder / "paper.tex").write_text(
        r"\documentclass{article}\hyphenpenalty=10000\sloppy\begin{document}\nocite{*}"
        rf"\bibliographystyle{{{style}}}\bibliography{{references}}\end{{document}}"
    )
    typeset = ["pdflatex", "-interaction=nonstopmode", "paper"]
    for command in (typeset, ["bibtex", "paper"], typeset):
        done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stdout
    assert "Warning" not in read(folder / "paper.blg")
    text = subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=folder, encoding="utf-8")
    return " ".join(text.split())


@pytest.mark.parametrize(
    ("written", "authors"),
    [
        ("Ada Lovelace, Alan Turing and Grace Hopper", THREE),
        ("Ada Lovelace, Alan Turing, Grace Hopper", THREE),
        ("Ada Lovelace and Alan Turing and Grace Hopper", THREE),
        ("Ada Lovelace; Alan Turing & Grace Hopper", THREE),
        ("\n  Ada Lovelace\n  Alan Turing\n  Grace Hopper\n", THREE),
        ("Ada Lovelace,\nAlan Turing,\nand Grace\nHopper", THREE),
        ("Ada Lovelace, Alan Turing", THREE[:2]),
        ("Lovelace, Ada", ("Lovelace, Ada",)),
        ("Lovelace, Ada and Turing, Alan", ("Lovelace, Ada", "Turing, Alan")),
        ("Lovelace, Ada\nTuring, Alan", ("Lovelace, Ada", "Turing, Alan")),
        ("Lovelace, Ada and Alan Turing", ("Lovelace, Ada", "Alan Turing")),
        ("Lovelace, A., Turing, A. M.", ("Lovelace, A.", "Turing, A. M.")),
        ("Lovelace, Turing and Hopper", ("Lovelace", "Turing", "Hopper")),
        ("Lovelace et al.", ("Lovelace", "others")),
        ("Lovelace, Ada, et al.", ("Lovelace, Ada", "others")),
        ("Ada Lovelace, Alan Turing et al.", (*THREE[:2], "others")),
        ("von Neumann, John Louis", ("von Neumann, John Louis",)),
        ("Spärck Jones, Karen Ida; Turing, Alan", ("Spärck Jones, Karen Ida", "Turing, Alan")),
        ("Steele, Jr., Guy and Turing, Alan", ("Steele, Jr., Guy", "Turing, Alan")),
        ("{Law, Order and Dataset} and Turing, Alan", ("{Law, Order and Dataset}", "Turing, Alan")),
        ("Surge AI", ("{Surge AI}",)),
        ("祖冲之，刘徽", ("祖冲之", "刘徽")),
        ("祖冲之、刘徽、秦九韶", ("祖冲之", "刘徽", "秦九韶")),
        ("Lovelace, Ada AND Turing}, Alan", ("Lovelace, Ada", "Turing, Alan")),
        (" , and ; ", ()),
    ],
)
def test_a_line_of_authors_is_cut_into_people(written, authors):
    assert split_authors(written) == authors


@pytest.mark.parametrize(
    ("authors", "cited"),
    [
        (THREE, "Lovelace et al. 2025"),
        (["John von Neumann", "Turing, Alan"], "von Neumann and Turing 2025"),
        (["Ada Lovelace,", ",", ""], "Lovelace 2025"),
        (["Lovelace", "et al."], "Lovelace et al. 2025"),
        (["Centre for Law and Dataset"], "Centre for Law and Dataset 2025"),
    ],
)
def test_a_sentence_cites_by_surname(authors, cited):
    assert Citation(listed_authors(authors), 2025).in_brief == cited


@pytest.fixture(scope="module")
def awkward_cards(tmp_path_factory):
    return run_cards(
        tmp_path_factory.mktemp("cards"),
        citation(authors="Lovelace, Ada and\nTuring, Alan", title="First\n\npaper", year=2025),
        citation(authors=["Émile Borel", "Law and Dataset"], title="The {BERT} set", year=2024),
        citation(authors="Grace Hopper, John von Neumann, Kurt G", title="a } b { c", year=2023),
        citation(title="100% R&D #1 $5 a_b ~ ^ \\input{x}"),
        'citation = "@user mentions"',
        'citation = "@user again"',
        "citation = '''\n@misc{whole,\n author = {Noether, Emmy},\n title = {As {G}iven}\n}'''",
    )


def test_a_cards_citation_survives_bibtex(awkward_cards):
    printed = bibliography(awkward_cards, "plain")
    for expected in (
        "Ada Lovelace and Alan Turing. First paper, 2025.",
        "mile Borel and Law and Dataset. The BERT set, 2024.",
        "Grace Hopper, John von Neumann, and Kurt G. a } b { c, 2023.",
        "100% R&D #1 $5 a",
        "\\inputx",
        "@user mentions.",
        "@user again.",
        "Emmy Noether. As Given.",
    ):
        assert expected in printed
    shortened = bibliography(awkward_cards, "abbrv")
    assert "A. Lovelace and A. Turing." in shortened
    assert ". Borel and Law and Dataset." in shortened


def test_the_methods_cite_a_card_in_a_few_words(awkward_cards):
    cited = re.findall(r"We used card\d \((.*?)\), read as", read(awkward_cards / "methods.md"))
    assert cited[:3] == [
        "Lovelace and Turing 2025",
        "Borel and Law and Dataset 2024",
        "Hopper et al. 2023",
    ]
    assert cited[-1] == "whole"


def test_a_bibtex_entry_that_would_spoil_the_others_is_pointed_out(tmp_path, caplog):
    folder = run_cards(tmp_path, "citation = '@misc{cut, title = {Short'", citation(title="Next"))
    assert "braces" in caplog.text
    assert "Next." in bibliography(folder, "plain")


def test_the_datasets_entries_name_every_author_and_keep_their_keys(tmp_path):
    run_benchmark(recipes="char-svm-lex", sample=True, jobs=1, out=tmp_path)
    assert re.findall(r"^@\w+\{(.*),", read(tmp_path / "references.bib"), re.MULTILINE) == [
        "zampieri2019predicting",
        "jiang2021swsr",
        "kirk2023semeval",
        "deng2022cold",
        "wiegand2018inducing",
        "surgeprofanity",
    ]
    printed = bibliography(tmp_path, "plain")
    assert "et al" not in printed
    for authors in (
        "Marcos Zampieri, Shervin Malmasi, Preslav Nakov, Sara Rosenthal, Noura Farra, and Ritesh",
        "Aiqi Jiang, Xiaohan Yang, Yang Liu, and Arkaitz Zubiaga.",
        "Hannah Rose Kirk, Wenjie Yin, Bertie Vidgen, and Paul R",
        "Jiawen Deng, Jingyan Zhou, Hao Sun, Chujie Zheng, Fei Mi, Helen Meng, and Minlie Huang.",
        "Michael Wiegand, Josef Ruppenhofer, Anna Schmidt, and Clayton Greenberg.",
    ):
        assert authors in printed


def test_citations_hold_only_the_facts_of_the_data_page():
    page = read(ROOT / "data/README.md")
    works = [dataset.citation for dataset in DATASETS.values()]
    works += [CITATIONS["abusive words, base"], DATASETS["olid"].published[-1].citation]
    for work in works:
        names = [" ".join(reversed(author.split(", "))) for author in work.authors]
        facts = work._replace(authors="", key="")
        assert [fact for fact in (*names, *facts) if str(fact) not in page] == []


def test_only_confirmed_scores_are_shown_as_published(real_data, tmp_path):
    run_benchmark(
        ["olid", "edos", "cold"], recipes="majority", data=real_data, jobs=1, out=tmp_path
    )
    _, edos, cold = read(tmp_path / "results.md").split("\n## ")[1:]
    published = r"^\| (.*?) \(published\).*?\|(.*)"
    shown = [
        (system, re.findall(r"\.\d+", cells))
        for system, cells in re.findall(published, edos + cold, re.MULTILINE)
    ]
    assert shown == [
        ("Best SemEval-2023 entry per level", [".875", ".733", ".561"]),
        ("Fine-tuned RoBERTa-base", [".824"]),
    ]
    assert "@inproceedings{zampieri2019semeval," in read(tmp_path / "references.bib")


def test_a_cards_published_score_keeps_its_digits(tmp_path):
    printed = {"0.70": ".70", "0.700": ".700", '".70"': ".70", '"0,70"': ".70", "7e-1": ".7"}
    printed |= {"1.00": "1.00", "0": "0"}
    rows = [f"{{ system = 'S', reference = 'R', scores = {{ a = {score} }} }}" for score in printed]
    folder = run_cards(tmp_path, f"published = [{', '.join(rows)}]")
    for name, cell in {
        "results.md": r"\(published\).*?\| (\S+)",
        "results.tex": r"S \{\[\}1\{\]\} & (\S+)",
        "report.html": r"\(published\).*?</th>\s*<td>([\d.]+)",
    }.items():
        assert re.findall(cell, read(folder / name)) == list(printed.values())


@pytest.mark.parametrize("score", ["70.0", "nan", "1e999999999", "true"])
def test_a_published_score_must_be_a_share(tmp_path, score):
    with pytest.raises(InputError, match="from 0 to 1"):
        run_cards(tmp_path, f"published = {{ system='S', reference='R', scores={{ a={score} }} }}")


@pytest.mark.parametrize("split", ["test", "dev", "cv"])
def test_published_rows_are_shown_with_one_full_stop_or_said_to_be_left_out(
    offlang, tmp_path, split
):
    rows = load_dataset("olid", sample=True)[:90]
    rows.assign(part=["train", "dev", "test"] * 30).to_csv(tmp_path / "posts.csv", index=False)
    (tmp_path / "card.toml").write_text(
        'train = "posts.csv"\nlabels = ["a"]\nsplit_column = "part"\npublished = [\n'
        '{ system = "S", reference = "Lovelace et al.", scores = { a = 0.7 } },\n'
        '{ system = "T", reference = "Is it rude?", scores = { a = 0.6 } }]'
    )
    out = tmp_path / "out"
    options = "--split", split, "--recipes", "majority", "--jobs", 1, "--out", out
    printed = offlang("run", tmp_path / "card.toml", *options).stdout
    files = [read(out / name) for name in ("results.md", "results.tex", "report.html")]
    for text in (" ".join(printed.split()), *files):
        references = re.findall(r"(?:Lovelace et al|Is it rude)[.?]*", text)
        assert references == (["Lovelace et al.", "Is it rude?"] if split == "test" else [])
        assert ("published scores are left out" in text) == (split != "test")
