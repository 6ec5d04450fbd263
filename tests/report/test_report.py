"""The report: what it says about the cascade, and how it behaves in headless browsers."""

import re
import shutil
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from baselines import load_dataset, metrics, run_benchmark
from baselines.datasets.fetch import DataFolder
from baselines.datasets.known import DATASETS
from baselines.datasets.loader import Loader
from baselines.report import findings as diagnosis
from baselines.run import Run

pytestmark = pytest.mark.draws_the_figure
MARKUP = "<img src=x onerror=alert(1)>"
OPEN_ALL = "document.querySelectorAll('details').forEach(part => part.open = true)"
LONG_NAME = "xlm_roberta_large_finetuned_with_augmentation_and_class_weights_second_attempt"


def cross_validated(recipe):
    run = Run.prepare(Loader(DataFolder(sample=True)), ["olid"], [recipe], "cv", {})
    return run.train([0], 1)[0]


@pytest.fixture(scope="module")
def board():
    return cross_validated("word-svm")


def labels(board, codes):
    return pd.DataFrame(board.data.hierarchy.decode(codes), columns=list("abc")).fillna("")


def test_every_row_is_right_or_lost_at_one_level(board):
    gold = labels(board, board.data.scored.codes)
    system = board.systems["word-svm"]
    predicted = pd.DataFrame({t: system.first_run((t, "cascade")) for t in "abc"}).fillna("")
    reached = predicted[gold["c"] != ""]
    right = int((reached["c"] == gold["c"][reached.index]).sum())
    lost_at = {
        "a": (reached["a"] == "NOT").sum(),
        "b": (reached["b"] == "UNT").sum(),
        "c": (reached["c"] != "").sum() - right,
    }
    let_through = (predicted["c"][gold["c"] == ""] != "").sum()
    assert min(*lost_at.values(), let_through) > 0
    assert diagnosis.fates(board.data, system, 2) == (right, lost_at, let_through, 0)


def test_the_tree_counts_each_labels_rows(board):
    gold = labels(board, board.data.scored.codes)
    harmless, offensive = diagnosis.label_tree(board.data.hierarchy, board.data.scored.codes)["a"]
    assert harmless == ("NOT", (gold["a"] == "NOT").sum(), {})
    targets = offensive.branches["b"][0].branches["c"]
    expected = gold["c"][gold["c"] != ""].value_counts().to_dict()
    assert {node.label: node.rows for node in targets} == expected


def test_mistakes_are_wrong_and_the_surest_come_first(board):
    mistakes = diagnosis.confident_mistakes(board.data, board.systems["word-svm"].diagnostics, 0)
    assert {(mistake.gold, mistake.predicted) for mistake in mistakes} == {
        ("NOT", "OFF"),
        ("OFF", "NOT"),
    }
    assert (np.diff([mistake.margin for mistake in mistakes]) <= 0).all()


def write_noisy_runs(folder):
    """Write three runs for each task of OLID and EDOS, with 30% of their labels random."""
    random = np.random.RandomState(0)
    for dataset, task, run in product(["olid", "edos"], "abc", range(3)):
        rows = load_dataset(dataset, "test", sample=True)
        guesses = random.choice(rows[task].dropna().unique(), len(rows))
        answers = rows[task].where(rows[task].notna() & (random.rand(len(rows)) > 0.3), guesses)
        answers.set_axis(rows["id"]).to_csv(folder / f"{dataset}-{task}-{run}", header=False)


@pytest.fixture(scope="module")
def reports(offlang, tmp_path_factory):
    """Reports on the samples, on tables of markup and of long labels, and with an added system."""
    folder = tmp_path_factory.mktemp("reports")
    texts = [f"{MARKUP} {number % 3}" for number in range(30)]
    table = pd.DataFrame({"text": texts, "label": [MARKUP, "</table>"] * 15})
    table.to_csv(folder / "mine.csv", index=False)
    sources = {
        "sample": ["--sample"],
        "markup": [folder / "mine.csv"],
        "long": [Path(__file__).parents[1] / "cases/long-labels.csv", "--labels", "abusive,kind"],
    }
    sources["added"] = [
        "olid",
        "edos",
        "--sample",
        "--add",
        f"{LONG_NAME}={folder}/{{dataset}}-{{task}}-*",
    ]
    write_noisy_runs(folder)
    for name, source in sources.items():
        offlang(
            "run", *source, "--recipes", "word-svm,majority", "--jobs", 1, "--out", folder / name
        )
    return {name: folder / name / "report.html" for name in sources}


@pytest.fixture
def visit(browser, reports):
    """Open a report, which may ask for nothing but itself."""
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))

    def open_report(name, width=1280):
        page.set_viewport_size({"width": width, "height": 720})
        page.goto(reports[name].as_uri())
        return page

    yield open_report
    page.close()
    assert [url for url in requests if not url.endswith("report.html")] == []


def test_quoted_text_is_hidden_until_asked_for(visit):
    page = visit("sample")
    quoted = page.locator("blockquote:visible, dd:visible")
    assert quoted.count() == 0
    page.locator("#source-2 summary", has_text="mistakes").first.press("Enter")
    assert any("一" <= sign <= "鿿" for sign in quoted.first.inner_text())


@pytest.mark.parametrize("width", [360, 900, 1280])
@pytest.mark.parametrize("report", ["sample", "added"])
def test_the_page_never_scrolls_sideways(visit, report, width):
    page = visit(report, width)
    page.evaluate(OPEN_ALL)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.in_firefox_too
def test_users_markup_stays_text(visit):
    page = visit("markup")
    page.locator("summary", has_text="mistakes").click()
    assert page.locator("blockquote").first.inner_text().startswith(MARKUP)
    assert sorted(page.locator(".node bdi").all_inner_texts()) == ["</table>", MARKUP]
    assert page.locator("img").count() == 0


# The cells that stick out of the box that they scroll in, or out of the page.
CLIPPED = """[...document.querySelectorAll('td')].filter(cell => cell.checkVisibility()).filter(
    cell => cell.getBoundingClientRect().right
        > Math.min(innerWidth, cell.closest('.scroll').getBoundingClientRect().right) + 1
).length"""


def expected_lead(dataset, task, folder):
    """Say who leads, from the files of predictions and with the public test."""
    source = DATASETS[dataset]
    rows = load_dataset(dataset, "test" if source.parts else "train", sample=True)
    gold = rows.set_index("id")[task].dropna()
    answers, scores = {}, {}
    for system in ("word-svm", "majority"):
        path = folder / "predictions" / dataset / task / f"{system}.csv"
        answers[system] = pd.read_csv(path, header=None, dtype=str, index_col=0)[1][gold.index]
        classes = {*gold, *answers[system]} if source.classes == "union" else {*gold}
        scores[system] = f1_score(gold, answers[system], labels=[*classes], average="macro")
    assert scores["word-svm"] > scores["majority"]
    is_clear = metrics.compare(gold, *answers.values(), source.classes).p_value < 0.05
    verdict = (
        "significantly ahead of every other system"
        if is_clear
        else "not significantly ahead of majority"
    )
    score = f"{scores['word-svm']:.3f}".lstrip("0")
    return f"task {task}, word-svm leads with {score}, {verdict}"


def test_it_says_what_is_asked_and_who_leads_and_features_the_strongest(visit, reports):
    page = visit("sample")
    assert "OLID sample, task b: type of offence" in page.inner_text("#source-1-2 h3")
    assert "SA appearance stereotype" in page.inner_text("#source-2-2 .classes")
    assert set(page.locator(".card h3 code").all_inner_texts()) == {"word-svm"}
    folder = reports["sample"].parent
    assert page.locator(".leads li").all_inner_texts() == [
        f"On {expected_lead(name, task, folder)}."
        for name, dataset in DATASETS.items()
        for task in dataset.hierarchy.names
    ]


def test_a_cascade_is_explained_and_each_stage_has_its_own_pattern(visit):
    page = visit("sample")
    assert "The dash stands for" in page.inner_text("#source-1-3")
    patterns = page.locator("#source-1-3 .key i").evaluate_all(
        "keys => keys.map(key => getComputedStyle(key).background)"
    )
    assert len(set(patterns)) == len(patterns) == 4
    assert "wrongly let through, and count as false alarms" in page.inner_text("#source-2-2")


@pytest.mark.in_firefox_too
def test_long_labels_are_whole_and_leave_room_for_the_counts(visit):
    page = visit("long")
    assert "hate speech absent" in page.locator(".confusion tbody").first.inner_text()
    assert "hate speech absent" in page.locator(".confusion thead").first.inner_text()
    assert page.evaluate(CLIPPED) == 0


@pytest.mark.in_firefox_too
def test_on_a_phone_the_row_labels_stay_in_view(visit):
    page = visit("sample", 390)
    matrix = page.locator("#source-3-3 .confusion").first
    matrix.locator("tbody td").last.scroll_into_view_if_needed()
    assert matrix.evaluate("table => table.parentElement.scrollLeft") > 0
    assert matrix.locator("tbody th").last.bounding_box()["x"] >= 0


@pytest.mark.in_firefox_too
@pytest.mark.parametrize("report", ["sample", "added"])
def test_no_table_is_cut_off_on_a_tablet_or_a_desktop(visit, report):
    page = visit(report)
    page.evaluate(OPEN_ALL)
    for width in (900, 960, 1024, 1280):
        page.set_viewport_size({"width": width, "height": 720})
        assert (width, page.evaluate(CLIPPED)) == (width, 0)


@pytest.mark.in_firefox_too
@pytest.mark.parametrize("width", [390, 1280])
def test_a_table_says_that_it_scrolls_only_if_it_does(visit, width):
    page = visit("added", width)
    page.evaluate(OPEN_ALL)
    scrolls_and_says = page.locator(".scroll").evaluate_all(
        """boxes => boxes.map(box => [
            box.scrollWidth > box.clientWidth + 1, box.querySelector('.more').offsetHeight > 15
        ])"""
    )
    expected = {(False, False), (True, True)} if width == 390 else {(False, False)}
    assert set(map(tuple, scrolls_and_says)) == expected


@pytest.mark.parametrize("target", ["#source-2", "#source-2-system-1", "#source-2-3"])
def test_after_a_jump_the_mouse_and_the_keyboard_lead_back_to_the_top(visit, target):
    page = visit("added", 960)
    link = page.locator(f"a[href='{target}']")
    link.click()
    assert page.evaluate("scrollY") > 1000
    navigation = page.locator("nav").bounding_box()
    heading = page.locator(f"{target} > :is(h2, h3)").bounding_box()
    assert heading["y"] >= navigation["y"] + navigation["height"]
    page.locator("nav").get_by_text("Top").click()
    assert page.evaluate("scrollY") == 0

    link.press("Enter")
    assert page.evaluate("scrollY") > 1000
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    assert page.evaluate("scrollY") == 0
    assert page.locator("nav :focus").count() == 1


def test_names_and_codes_are_explained_where_they_are_first_seen(visit):
    page = visit("sample")
    assert page.locator("#source-1 .leads + .glossary li").all_inner_texts() == [
        "word-svm: an SVM on words",
        "task a: offensive or not",
        "task b: type of offence",
        "task c: target",
    ]
    page = visit("added")
    page.evaluate(OPEN_ALL)
    names = page.locator(".sheet").first.locator("tbody th").all_inner_texts()
    assert [" ".join(name.split()) for name in names] == [
        f"{LONG_NAME} a system added to the baselines",
        "word-svm an SVM on words",
        "majority always the commonest label",
    ]
    # A matrix names its columns by their codes alone, right beside the rows that explain them.
    page.evaluate("document.querySelectorAll('.confusion thead').forEach(head => head.remove())")
    after_code = re.findall(r"\bTIN\b\s*(\w*)", page.inner_text("#source-1"))
    assert len(after_code) > 8
    assert set(after_code) == {"targeted"}


def test_examples_are_hidden_beside_matrices_that_stand_side_by_side(visit):
    card = visit("added", 900).locator("#source-1-system-1")
    ours, theirs = (card.locator(".confusion").nth(place).bounding_box() for place in (0, 1))
    assert ours["x"] + ours["width"] < theirs["x"]
    assert card.locator("blockquote:visible").count() == 0
    card.locator("summary").first.click()
    assert card.locator("blockquote:visible").count() > 0


def test_a_blank_gold_label_is_told_apart_from_a_row_wrongly_let_through(browser, tmp_path):
    rows = pd.DataFrame(
        [("rude", "mock")] * 20
        + [("rude", "scorn")] * 10
        + [("rude", None)] * 3
        + [("ok", None)] * 8,
        columns=["tone", "kind"],
    )
    rows["text"] = [f"post {number}" for number in rows.index]
    run_benchmark(rows, labels="tone,kind", recipes="majority", jobs=1, out=tmp_path)
    with browser.new_page() as page:
        page.goto((tmp_path / "report.html").as_uri())
        card = page.inner_text("#source-1-2")
    assert "8 more were wrongly let through" in card
    assert "3 more got an answer where gold is blank" in card


def test_a_long_name_pushes_no_column_off_the_paper(visit):
    page = visit("added", 642)
    page.emulate_media(media="print")
    page.evaluate(OPEN_ALL)
    assert page.evaluate(CLIPPED) == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 642
    assert page.locator(".more:visible, .back:visible").count() == 0


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_printing_loses_no_column(visit, tmp_path, paper):
    # A4 is the narrower, and this is its width within margins of 2 cm.
    page = visit("sample", 642)
    page.emulate_media(media="print")
    page.evaluate(OPEN_ALL)
    assert page.evaluate(CLIPPED) == 0
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext, from poppler")
    page.pdf(path=tmp_path / "report.pdf", format=paper)
    printed = subprocess.check_output(["pdftotext", "-layout", tmp_path / "report.pdf", "-"])
    assert b"supporting systemic discrimination" in b" ".join(printed.split())


@pytest.mark.parametrize("mode", [{"media": "print"}, {"forced_colors": "active"}])
def test_the_bars_survive_printing_and_high_contrast(visit, mode):
    page = visit("sample")
    page.emulate_media(**mode)
    for bar in (".track i", ".fates i"):
        style = page.locator(bar).first.evaluate("bar => ({...getComputedStyle(bar)})")
        assert style["printColorAdjust"] == "exact"
        assert style["backgroundColor"] in ("rgb(127, 176, 221)", "rgb(31, 93, 153)")


def test_margins_include_the_offsets_that_made_the_decision():
    board = cross_validated("best")
    diagnostics = board.systems["best"].diagnostics
    for level, columns in enumerate(board.data.hierarchy.columns):
        predicted = board.systems["best"].first_run(("abc"[level], "independent"))
        highest = diagnostics.scores[:, columns].argmax(axis=1)
        assert (board.data.hierarchy.tasks[level].decode(highest) == predicted).all()
        mistakes = diagnosis.confident_mistakes(board.data, diagnostics, level)
        assert min(mistake.margin for mistake in mistakes) > 0
