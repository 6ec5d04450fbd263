"""A report with many sources and tasks, long names that are alike, and right-to-left labels."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from baselines import load_dataset, run_benchmark
from baselines.basics.errors import first_few
from baselines.benchmark.planning import plan_experiment
from baselines.benchmark.running import train_systems
from baselines.benchmark.scoreboard import score_systems
from baselines.datasets.fetch import DataFolder
from baselines.datasets.loader import Loader
from baselines.report.page import render

pytestmark = pytest.mark.draws_the_figure
NAMES = [
    f"xlm_roberta_large_finetuned_on_the_whole_of_the_training_set_{middle}_and_class_weights"
    for middle in ("with_noise", "with_augmentation")
]
SOURCES = ["arabic", *(f"comments_from_the_forum_of_{year}" for year in range(2020, 2023))]
TOPICS = [f"mentions_topic_{number}" for number in range(12)]
ABUSIVE, POLITE = "مسيء", "مهذب"


@pytest.fixture(scope="module")
def crowded(offlang, tmp_path_factory):
    """The folder of a run on four cards. The last has twelve tasks, and two systems are added."""
    folder, random = tmp_path_factory.mktemp("crowded"), np.random.RandomState(0)
    rows = load_dataset("olid", sample=True)[:60][["id", "text"]]
    rows["tone"] = [ABUSIVE, POLITE, POLITE] * 20
    rows["kind"] = ["mock", None, None, "scorn", None, None] * 10
    for topic in TOPICS:
        rows[topic] = random.choice(["yes", "no"], len(rows))
    rows.to_csv(folder / "posts.csv", index=False)
    for source, tasks in zip(SOURCES, [["tone", "kind"], ["tone"], ["tone"], TOPICS], strict=True):
        (folder / f"{source}.toml").write_text(f'train = "posts.csv"\nlabels = {tasks}')
        for task in tasks:
            answers = rows.set_index("id")[task].fillna("mock")
            answers.to_csv(folder / f"{source}-{task}.csv", header=False)
    added = [f"--add={name}={folder}/{{dataset}}-{{task}}.csv" for name in NAMES]
    cards = [folder / f"{source}.toml" for source in SOURCES]
    offlang("run", *cards, *added, "--recipes", "majority", "--jobs", 1, "--out", folder / "out")
    return folder / "out"


@pytest.fixture
def page(browser, crowded):
    with browser.new_page() as opened:
        opened.goto((crowded / "report.html").as_uri())
        yield opened


@pytest.mark.in_firefox_too
def test_the_bar_shows_every_source_and_every_part_has_a_link(page):
    for width in (360, 900, 1280):
        page.set_viewport_size({"width": width, "height": 720})
        hidden = page.locator("nav").evaluate(
            "bar => [bar.scrollWidth - bar.clientWidth, bar.scrollHeight - bar.clientHeight]"
        )
        assert hidden == [0, 0]
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        links = page.locator("nav a")
        assert links.evaluate_all("links => links.every(a => a.scrollWidth <= a.clientWidth)")
    linked = page.locator("a").evaluate_all("links => links.map(link => link.hash.slice(1))")
    assert set(page.locator("[id]").evaluate_all("all => all.map(one => one.id)")) == set(linked)


@pytest.mark.in_firefox_too
def test_focus_never_lands_under_the_bar(browser, board):
    with browser.new_page(viewport={"width": 1024, "height": 720}) as page:
        page.set_content(render([board]))
        first, second = (page.locator("#source-1-1 summary").nth(place) for place in (0, 1))
        second.focus()
        first.evaluate("part => scrollBy(0, part.getBoundingClientRect().top - 5)")
        page.keyboard.press("Shift+Tab")
        bar = page.locator("nav").bounding_box()
        assert page.locator(":focus").bounding_box()["y"] >= bar["y"] + bar["height"] > 0

        place = page.evaluate("scrollY")
        page.locator("nav a").last.focus()
        assert page.evaluate("scrollY") == place


def test_names_are_whole(page):
    for place in (
        "#source-1 a[href*=system]",
        "#source-1 .differences > section:first-of-type .alone",
    ):
        for name, shown in zip(NAMES, page.locator(place).all_inner_texts(), strict=True):
            assert name in shown
    assert page.locator("nav .source").all_inner_texts() == SOURCES
    assert first_few(NAMES) == ", ".join(NAMES)


# The words in tables that lie on more than one line.
BROKEN_WORDS = """() => [...document.querySelectorAll("th, th *")]
    .flatMap(cell => [...cell.childNodes].filter(node => node.nodeType === Node.TEXT_NODE))
    .flatMap(text => [...text.data.matchAll(/[a-z]+/gi)].filter(word => {
        const range = new Range();
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        return range.getClientRects().length > 1;
    }).map(word => word[0]))"""


@pytest.mark.in_firefox_too
def test_no_word_breaks_in_a_narrow_table(page):
    page.set_viewport_size({"width": 360, "height": 720})
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.evaluate(BROKEN_WORDS) == []


def test_latex_breaks_a_long_name_between_its_words(crowded):
    (cell, *_) = re.findall(r"xlm.*?weights", (crowded / "per_class.tex").read_text("utf-8"))
    *lines, _ = cell.split("\\\\")
    assert len(lines) > 1
    assert all(line.endswith("_") for line in lines)


def test_the_cascade_is_compared_too_with_the_scores_of_the_table(page):
    card = page.locator("#source-1-system-1")
    headings = ["Task tone", "Task kind", "Task kind, in a cascade"]
    assert card.locator("h4").all_inner_texts() == headings
    table = page.locator("#source-1 .sheet").first
    for place, system in enumerate([NAMES[0], "majority"]):
        cell = table.locator("tr", has_text=system).locator("td").last.inner_text()
        assert cell.startswith(card.locator(".verdict").last.locator("b").nth(place).inner_text())


LEFT_EDGES = """(sentence, words) => words.map(word => {
    const text = sentence.firstChild, range = new Range(), start = text.data.indexOf(word);
    sentence.style.whiteSpace = 'nowrap';
    range.setStart(text, start);
    range.setEnd(text, start + word.length);
    return range.getBoundingClientRect().left;
})"""


@pytest.mark.in_firefox_too
def test_each_share_stands_before_its_right_to_left_label(page):
    sentence = page.locator("#source-1 .corpus > p").first
    edges = sentence.evaluate(LEFT_EDGES, ["33.3", ABUSIVE, "66.7", POLITE])
    assert edges == sorted(edges)


def test_each_task_has_its_own_sentence_and_a_list_ends_with_and(page):
    leads = page.locator("#source-4 .leads li").all_inner_texts()
    for topic, lead in zip(TOPICS, leads, strict=True):
        assert lead == (
            f"On task {topic}, {NAMES[0]} and {NAMES[1]} share the lead with 1.000, "
            "significantly ahead of every other system."
        )


@pytest.mark.in_firefox_too
def test_the_tables_by_class_open_on_a_screen(page):
    table = page.locator("#source-1-1 .sheet")
    assert not table.is_visible()
    page.locator("#source-1-1 summary", has_text="per class").press("Enter")
    assert table.is_visible()


@pytest.mark.parametrize("paper", ["A4", "Letter", "A5"])
def test_print_names_each_pages_source_and_keeps_tables_under_their_headings(page, tmp_path, paper):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext, from poppler")
    page.pdf(path=tmp_path / "report.pdf", format=paper)
    printed = subprocess.check_output(["pdftotext", "-layout", tmp_path / "report.pdf", "-"])
    under_headings = [
        part for sheet in printed.decode().split("\f") for part in sheet.split("Every system")[1:]
    ]
    assert all(re.search(r"^ *recipe ", part, re.MULTILINE) for part in under_headings)
    _, *later_sheets, _ = printed.decode().split("\f")
    assert all(sheet.split()[0] in SOURCES for sheet in later_sheets)
    assert len(under_headings) == len(SOURCES) + page.locator(".card:not(.differences)").count()


def test_one_of_a_thing_is_singular_and_japanese_has_no_count_of_words(tmp_path):
    def words_of_report(texts):
        rows = pd.DataFrame({"text": texts, "tone": "rude", "kind": ["mock", "scorn"] * 10})
        test = rows[:3].assign(text=["x", "y", "z"])
        rows.loc[:4, ["tone", "kind"]] = test.loc[0, ["tone", "kind"]] = "ok", None
        run_benchmark(rows, test=test, labels="tone,kind", recipes="majority", jobs=1, out=tmp_path)
        markup = (tmp_path / "report.html").read_text(encoding="utf-8")
        return " ".join(re.sub("<[^>]*>", "", markup).split())

    english = words_of_report([letter * 2 + "post" for letter in "abcdefghijklmnopqrst"])
    assert "1 more was wrongly let through, and counts as a false alarm." in english
    assert "a median length of 1 character or 1 word." in english
    japanese = words_of_report(
        [f"これは{sign}です" for sign in "あいうえおかきくけこさしすせそたちつてと"]
    )
    assert "a median length of 6 characters." in japanese
    assert "Words are counted" not in japanese


@pytest.fixture(scope="module")
def board():
    """A recipe with and without its lexicon, the weaker of which stands for a user's system."""
    loader = Loader(DataFolder(sample=True))
    planned = plan_experiment(loader.folder, loader.load("olid"), ["char-lr", "char-lr-lex"])
    trained = score_systems(planned, train_systems([planned], n_jobs=1)[0])
    other = next(system for system in trained.systems.values() if system is not trained.featured)
    return score_systems(planned, {**trained.systems, other.name: replace(other, origin="files")})


@pytest.mark.in_firefox_too
def test_a_dozen_sources_all_show_in_the_bar(browser, board):
    titles = [f"forum number {number}" for number in range(12)]
    markup = render([replace(board, data=replace(board.data, title=title)) for title in titles])
    with browser.new_page(viewport={"width": 900, "height": 720}) as page:
        page.set_content(markup)
        assert page.locator("nav, nav a").evaluate_all(
            "all => all.every(one => one.scrollWidth <= one.clientWidth"
            " && one.scrollHeight <= one.clientHeight)"
        )


@pytest.mark.parametrize(
    ("low", "high", "p_value", "said"),
    [
        (0.01, 0.2, 0.05, "excludes 0, yet p = .050"),
        (-0.2, -0.01, 0.07, "excludes 0, yet p = .070"),
        (0.0, 0.2, 0.04, "includes 0, yet p = .040"),
        (0.01, 0.2, 0.04, None),
        (-0.01, 0.2, 0.07, None),
    ],
)
def test_an_interval_and_a_p_value_that_disagree_are_pointed_out(board, low, high, p_value, said):
    gain = replace(board.lexicon_gains["char-lr"]["a"], low=low, high=high, p_value=p_value)
    gains = {"char-lr": dict.fromkeys("abc", gain)}
    tested = {
        column: {pair: found._replace(comparison=gain) for pair, found in pairs.items()}
        for column, pairs in board.comparisons.items()
    }
    markup = render([replace(board, lexicon_gains=gains, comparisons=tested)])
    lexicon = markup.partition("What the lexicon adds")[2].partition("</section>")[0]
    verdict = markup.partition('class="verdict"')[2].partition("</p>")[0]
    for place in (lexicon, verdict):
        found = re.search(r"The interval (.*?)\. The two .* trust the p-value\.", place)
        assert (found and found[1]) == said


@pytest.mark.in_firefox_too
def test_each_count_of_copies_stands_before_its_right_to_left_task(browser, tmp_path):
    rows = load_dataset("olid", sample=True).rename(columns={"a": ABUSIVE, "b": POLITE})
    options = {"labels": [ABUSIVE, POLITE], "recipes": "majority", "jobs": 1, "out": tmp_path}
    run_benchmark(rows, test=rows[:25], **options)
    with browser.new_page() as page:
        page.goto((tmp_path / "report.html").as_uri())
        sentence = page.locator(".glossary + .aside")
        counts = re.search(rf"\((\d+ in) task {ABUSIVE}\S* (\d+ in)", sentence.inner_text())
        edges = sentence.evaluate(LEFT_EDGES, [counts[1], ABUSIVE, counts[2], POLITE])
    assert edges == sorted(edges)


def test_a_model_that_knows_the_answers_never_leads(offlang, sample_models, tmp_path):
    options = ["--split", "cv", "--recipes", "word-svm,majority", "--jobs", 1, "--out", tmp_path]
    offlang("run", "olid", "--sample", "--add", f"Old={sample_models['olid']}", *options)
    scores = pd.read_csv(tmp_path / "results.csv").query("task == 'a'")
    assert scores.loc[scores["macro_f1"].idxmax(), "recipe"] == "Old"

    markup = (tmp_path / "report.html").read_text(encoding="utf-8")
    leads, after_leads = markup.partition('class="leads">')[2].split("</ul>")[:2]
    assert "word-svm leads" in leads
    assert "Old" not in leads
    assert "Its scores are too high" in after_leads
    claims = markup.split('<p class="verdict">')[1:]
    assert len(claims) == 5
    assert all("Its scores are too high" in claim.split("</p>")[1] for claim in claims)
    (row,) = re.findall(r"^\| Old.*", (tmp_path / "results.md").read_text("utf-8"), re.MULTILINE)
    assert "trained on the scored rows" in row
    assert not {"*", "†"}.intersection(row)


def test_a_matrixs_columns_are_headed_by_their_own_labels(tmp_path):
    rows = load_dataset("olid", sample=True)[:60].assign(label=["0", "1", "2", "undecided"] * 15)
    run_benchmark(rows, recipes="majority", jobs=1, out=tmp_path)
    markup = (tmp_path / "report.html").read_text(encoding="utf-8")
    header = markup.partition('<table class="confusion')[2].partition("</thead>")[0]
    assert re.findall("<bdi>(.*?)</bdi>", header) == ["0", "1", "2", "undecided"]
