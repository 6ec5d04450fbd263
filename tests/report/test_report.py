"""The report: what it says about the cascade, and how it behaves in headless Chromium."""

import numpy as np
import pandas as pd
import pytest

from baselines._data.datasets.fetch import Store
from baselines._data.loader import Loader
from baselines._evaluation.benchmark import run_experiments
from baselines._report import diagnosis
from baselines._training.experiment import plan

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def outcome():
    sources = Loader(Store(sample=True))
    return run_experiments([plan(sources, sources.load("olid"), ["word-svm"])], "cv", n_jobs=1)[0]


def labels(outcome, codes):
    return pd.DataFrame(outcome.data.taxonomy.decode(codes), columns=list("abc")).fillna("")


def test_every_row_is_right_or_lost_at_one_level(outcome):
    gold = labels(outcome, outcome.rows.codes)
    system = outcome.systems["word-svm"]
    said = labels(outcome, np.column_stack([system.first_run((t, "cascade")) for t in "abc"]))
    reached = said[gold["c"] != ""]
    right = int((reached["c"] == gold["c"][reached.index]).sum())
    lost_at = {
        "a": (reached["a"] == "NOT").sum(),
        "b": (reached["b"] == "UNT").sum(),
        "c": (reached["c"] != "").sum() - right,
    }
    let_through = (said["c"][gold["c"] == ""] != "").sum()
    assert min(*lost_at.values(), let_through) > 0
    assert diagnosis.fates(outcome, system, 2) == (right, lost_at, let_through)


def test_the_tree_counts_each_labels_rows(outcome):
    gold = labels(outcome, outcome.rows.codes)
    harmless, offensive = diagnosis.label_tree(outcome.data.taxonomy, outcome.rows.codes)["a"]
    assert harmless == ("NOT", (gold["a"] == "NOT").sum(), {})
    targets = offensive.branches["b"][0].branches["c"]
    expected = gold["c"][gold["c"] != ""].value_counts().to_dict()
    assert {node.label: node.rows for node in targets} == expected


def test_mistakes_are_wrong_and_the_surest_come_first(outcome):
    mistakes = diagnosis.confident_mistakes(outcome, outcome.systems["word-svm"].workings, 0)
    assert {(own.gold, own.predicted) for own in mistakes} == {("NOT", "OFF"), ("OFF", "NOT")}
    assert (np.diff([own.margin for own in mistakes]) <= 0).all()


@pytest.fixture(scope="module")
def reports(offlang, tmp_path_factory):
    """Report files for the samples, and for a table that is full of markup."""
    folder = tmp_path_factory.mktemp("reports")
    texts = [f"{MARKUP} {number % 3}" for number in range(30)]
    table = pd.DataFrame({"text": texts, "label": [MARKUP, "</table>"] * 15})
    table.to_csv(folder / "mine.csv", index=False)
    for name, source in {"sample": "--sample", "markup": folder / "mine.csv"}.items():
        offlang("run", source, "--recipes", "word-svm", "--jobs", 1, "--out", folder / name)
    return {name: folder / name / "report.html" for name in ("sample", "markup")}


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
    assert len(requests) == 1


def test_quoted_text_is_hidden_until_asked_for(visit):
    page = visit("sample")
    quoted = page.locator("blockquote:visible, dd:visible")
    assert quoted.count() == 0
    page.locator("#source-2 summary", has_text="mistakes").first.press("Enter")
    assert any("一" <= sign <= "鿿" for sign in quoted.first.inner_text())


@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_never_scrolls_sideways(visit, width):
    page = visit("sample", width)
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_users_markup_stays_text(visit):
    page = visit("markup")
    page.locator("summary", has_text="mistakes").click()
    assert page.locator("blockquote").first.inner_text().startswith(MARKUP)
    assert sorted(page.locator(".node bdi").all_inner_texts()) == ["</table>", MARKUP]
    assert page.locator("img").count() == 0
