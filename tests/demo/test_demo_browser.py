"""The demo's page, in headless Chromium."""

import threading
from contextlib import ExitStack

import pytest

from baselines._data import SAMPLE_NOTICE, Data, Rows
from baselines._model.explanation import explain
from baselines._model.model_file import load
from baselines._taxonomy.labels import learn_labels
from baselines._training.final_model import train
from baselines._training.recipes import get_recipe

pytest.importorskip("flask", reason="needs the demo extra")

from baselines._demo.server import listen, server_on

INSULT = "@USER you are a complete idiot"
CHINESE = "女人就应该在家做饭带孩子"
MARKUP = "<img/src=x/onerror=alert(1)><b>bold</b>"


@pytest.fixture(scope="module")
def models(sample_models):
    return {name: load(path) for name, path in sample_models.items()}


@pytest.fixture
def visit(browser):
    """Open the page for some models. No script may fail, and nothing may load from elsewhere."""
    faults = []
    with ExitStack() as stack:

        def open_page(models, width=1280):
            server = server_on(stack.enter_context(listen(0)), models)
            thread = threading.Thread(target=server.serve_forever, args=[0.01])
            thread.start()
            stack.callback(thread.join)
            stack.callback(server.shutdown)
            address = f"http://127.0.0.1:{server.port}/"
            page = browser.new_page(viewport={"width": width, "height": 720})
            stack.callback(page.close)
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda log: "Policy" in log.text and faults.append(log.text))
            page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
            page.goto(address)
            return settled(page)

        yield open_page
    assert faults == []


@pytest.fixture
def page(visit, models):
    return visit(models)


def own_model(labels_of, recipe="word-lr", summarise=True):
    """Train on rows in which each word always has the same labels."""
    texts = [f"the {word} {n}" for word in labels_of for n in range(10)]
    columns = list(zip(*(labels for labels in labels_of.values() for _ in range(10)), strict=True))
    taxonomy = learn_labels({f"level{n}": column for n, column in enumerate(columns)})[0]
    data = Data("", "", "en", taxonomy, Rows(texts, texts, taxonomy.encode(columns)), is_users=True)
    return train(data, get_recipe(recipe), always_summarise=summarise)


def settled(page):
    page.wait_for_selector("main[aria-busy=false]")
    return page


def enter(page, text, field="#text"):
    page.fill(field, text)
    return settled(page).inner_text("#verdict")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_typing_shows_the_path_the_evidence_and_the_tokens(page, models):
    enter(page, "")
    page.locator("#text").press_sequentially(INSULT)
    assert settled(page).inner_text("#verdict") == "OFF → TIN → IND"
    first = explain(models["olid"], INSULT).levels[0]
    assert texts(page, ".chosen .value")[0] == f"{first.probabilities['OFF']:.0%}"
    assert texts(page, ".chosen .tick") == ["✓"] * 3
    assert (
        texts(page, "#highlights .for small")[-1]
        == f"◆{first.words[-1].weight + first.lexicon[0].weight:+.2f}"
    )
    assert texts(page, "#lexicon .text") == ["idiot"]
    assert texts(page, "#tokens li") == ["@user", "you", "are", "a", "complete", "idiot"]
    assert SAMPLE_NOTICE in page.inner_text("#origin")


def test_chinese_picks_its_model_unless_another_is_chosen(page):
    page.get_by_role("button", name="stereotype").click()
    assert texts(settled(page), "#tokens li")[:3] == ["女人", "就", "应该"]
    assert texts(page, ".task b") == ["binary", "category", "target"]
    assert page.is_hidden("#warning")
    page.select_option("#model", label="olid (en)")
    assert texts(settled(page), ".task b") == ["a", "b", "c"]
    assert "almost no features for this text" in page.inner_text("#warning")


def test_the_slider_shows_held_out_scores_and_moves_the_path(page, models):
    summary = models["olid"].about["thresholds"]
    enter(page, INSULT)
    start = page.input_value("#slider")
    assert float(start) == pytest.approx(summary["default"], abs=0.005)

    assert enter(page, "0", "#slider") == "OFF → TIN → IND"
    assert page.inner_text("#recall") == "100%"
    assert page.inner_text("#precision") == f"{summary['positives'] / summary['rows']:.0%}"
    wrong = summary["rows"] - summary["positives"]
    assert f"{wrong} of them wrongly, and 0 are missed" in page.inner_text("#counts")
    shown = [float(cell) for cell in texts(page, "#macro-f1 td:not(.change)")]
    assert shown == pytest.approx(summary["points"][0]["macro_f1"], abs=0.00051)

    assert enter(page, "1", "#slider") == "NOT"
    assert (page.inner_text("#precision"), page.inner_text("#recall")) == ("–", "0%")
    assert page.inner_text("#tree").count("not reached") == 2

    page.click("#reset")
    assert settled(page).inner_text("#verdict") == "OFF → TIN → IND"
    assert page.input_value("#slider") == start


def test_each_model_keeps_its_own_threshold(page):
    enter(page, "1", "#slider")
    assert enter(page, CHINESE).startswith("sexist → ")
    assert enter(page, INSULT) == "NOT"


def test_the_keyboard_reaches_every_control(page):
    enter(page, INSULT)
    page.keyboard.press("Shift+Tab")
    assert page.evaluate("document.activeElement.id") == "model"
    page.keyboard.press("Tab")
    for _ in range(page.locator("#examples button").count() + 1):
        page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#sum").startswith("Score of TIN")
    for key in ("Tab", "Tab", "End"):
        page.keyboard.press(key)
    assert settled(page).inner_text("#verdict") == "NOT"
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    assert settled(page).inner_text("#verdict") == "OFF → TIN → IND"


def test_emoji_do_not_shift_the_highlights(page):
    enter(page, "😀😀 👨‍👩‍👧 the idiot left")
    assert texts(page, "#highlights .text") == ["😀😀", "👨‍👩‍👧", "the", "idiot", "left"]
    assert texts(page, "#highlights .word:has-text('◆') .text") == ["idiot"]


def test_texts_labels_and_names_stay_text(visit):
    page = visit({MARKUP: own_model({"rose": ("no",), "wasp": (MARKUP,)})})
    assert enter(page, f"wasp {MARKUP}") == MARKUP
    assert texts(page, "#highlights .text") == ["wasp", MARKUP]
    assert page.inner_text("#origin").startswith(MARKUP)
    assert page.locator("img").count() == 0


def test_a_slow_answer_does_not_replace_a_newer_one(page):
    held = []
    page.route("**/analyse", lambda route: route.continue_() if held else held.append(route))
    with page.expect_request("**/analyse"):
        page.fill("#text", "old")
    page.fill("#text", "new")
    with page.expect_response(lambda answer: '"old"' in answer.request.post_data):
        held[0].continue_()
    assert texts(settled(page), "#tokens li") == ["new"]


def test_an_input_method_is_read_once_it_commits(page):
    enter(page, "")
    asked = []
    page.on("request", lambda request: asked.append(request.post_data_json["text"]))
    keys = page.context.new_cdp_session(page)
    keys.send("Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5})
    keys.send("Input.insertText", {"text": "你好"})
    assert texts(settled(page), "#tokens li") == ["你好"]
    assert set(asked) == {"你好"}


@pytest.mark.parametrize("length", [5_001, 150_000])
def test_too_long_a_text_is_explained_and_the_page_recovers(page, length):
    enter(page, "a " * (length // 2) + "a")
    assert "up to 5,000 characters" in page.inner_text("#error")
    assert page.is_hidden("#verdict")
    assert enter(page, INSULT) == "OFF → TIN → IND"
    assert page.is_hidden("#error")


def test_a_stopped_server_is_explained(page):
    page.route("**/analyse", lambda route: route.abort())
    enter(page, "anyone there")
    assert "still running?" in page.inner_text("#error")


def test_an_svm_with_three_numbers_as_labels(visit):
    page = visit({"mine": own_model({"rose": (0,), "wasp": (1,), "smog": (2,)}, "word-svm")})
    assert enter(page, "smog") == "2"
    assert [value[0] for value in texts(page, ".value")] == ["−", "−", "+"]
    assert "scores, not probabilities" in page.inner_text("#tree-hint")
    assert "No threshold equals the model’s own choice" in page.inner_text("#rule")
    assert enter(page, "1", "#slider") == "0"
    assert "anything but 0" in page.inner_text("#rule")


def test_a_model_without_held_out_scores_has_no_slider(visit):
    page = visit({"mine": own_model({"rose": (False,), "wasp": (True,)}, summarise=False)})
    assert enter(page, "wasp") == "True"
    assert page.is_hidden("#slider")
    assert "no held-out scores" in page.inner_text("#rule")
    assert page.inner_text("#lexicon-hint") == "This model uses no lexicon."


def test_long_labels_and_words_fit_a_phone(visit, models):
    long = "a long description of one kind of post, and_then_one_very_long_unbroken_word"
    nested = {f"w{b}{c}": ("bad", f"{b} {long}", f"{b}.{c} {long}") for b in "12" for c in "12"}
    page = visit(models | {long: own_model({"rose": ("ok", None, None)} | nested)}, width=320)
    for text in (CHINESE * 5, "abc" * 100):
        enter(page, text)
        assert not overflows(page)
    page.select_option("#model", "2")
    assert enter(page, "w21") == f"bad → 2 {long} → 2.1 {long}"
    assert not overflows(page)
