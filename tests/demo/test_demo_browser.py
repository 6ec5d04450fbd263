"""The demo's page, in headless browsers."""

import math
import re
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache

import pytest

from baselines import load_dataset
from baselines.basics.notes import LOGGER
from baselines.labels.cells import learn_labels
from baselines.model.explanation import explain
from baselines.model.model_file import load
from baselines.recipes import get_recipe
from baselines.tables.dataset import SAMPLE_NOTICE
from baselines.training import train

pytest.importorskip("flask", reason="needs the demo extra")

from baselines.demo.app import create_app, create_early_app
from baselines.demo.catalogue import Catalogue
from baselines.demo.server import address, listen, server_after_training, server_on
from baselines.demo.training import Progress, train_default_models
from baselines.training import TrainingSet

INSULT = "@USER you are a complete idiot"
CHINESE = "女人就应该在家做饭带孩子"
MARKUP = "<img/src=x/onerror=alert(1)><b>bold</b>"
PLACES_OF_CONTROLS = """[...document.querySelectorAll("#examples button, [type=range]")]
    .map((control) => control.getBoundingClientRect())
    .filter(({ width }) => width > 0)
    .map(({ x, y }) => `${Math.round(x)} ${Math.round(y + scrollY)}`)"""


@pytest.fixture(scope="module")
def server(models):
    """One server for every test, each of which gives it an app of its own."""
    with listen(0) as listener, ThreadPoolExecutor() as threads:
        server = server_on(listener, models)
        threads.submit(server.serve_forever, 0.01)
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def shared_tab():
    """Return a browser's one tab, since opening a tab takes longer than most tests."""
    with ExitStack() as stack:
        yield cache(lambda browser: stack.enter_context(browser.new_context()).new_page())


@pytest.fixture
def visit(browser, server, shared_tab):
    """Open the page for some models. No script may fail, and nothing may load from elsewhere.

    A test that changes its tab for good, as by a route or a clock, asks for its `own_tab`.
    """
    faults, home = [], address(server)
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda log: "Policy" in log.text and faults.append(log.text),
        "request": lambda sent: sent.url.startswith(home) or faults.append(sent.url),
    }
    with ExitStack() as stack:

        def open_page(models, width=1280, height=720, own_tab=False):
            if own_tab:
                page = stack.enter_context(browser.new_context()).new_page()
            else:
                page = shared_tab(browser)
                stack.callback(leave_no_trace, page)
            for event, listener in listeners.items():
                page.on(event, listener)
                stack.callback(page.remove_listener, event, listener)
            server.app = create_app(models)
            page.set_viewport_size({"width": width, "height": height})
            page.goto(home)
            return settled(page)

        yield open_page
    assert faults == []


def leave_no_trace(page):
    page.evaluate("localStorage.clear(); sessionStorage.clear()")
    page.goto("about:blank")


@pytest.fixture
def page(visit, models):
    return visit(models)


@pytest.fixture(scope="module")
def edos_path(offlang, tmp_path_factory):
    path = tmp_path_factory.mktemp("edos") / "edos.offlang"
    offlang("train", "edos", "--sample", "--out", path)
    return path


@pytest.fixture(scope="module")
def with_edos(models, edos_path):
    return models | {"edos": load(edos_path)}


def word_model(labels_of, recipe="word-lr", summarise=True, has_harmless=True):
    """Train on rows in which each word always has the same labels."""
    texts = [f"the {word} {n}" for word in labels_of for n in range(10)]
    columns = list(zip(*(labels for labels in labels_of.values() for _ in range(10)), strict=True))
    hierarchy = learn_labels({f"level{n}": column for n, column in enumerate(columns)})[0]
    hierarchy = hierarchy.with_harmless(columns[0][0] if has_harmless else None)
    data = TrainingSet(texts, hierarchy.encode(columns), hierarchy, "en")
    return train(data, get_recipe(recipe), always_summarise=summarise)


def settled(page):
    page.wait_for_selector("main[aria-busy=false]")
    return page


def enter(page, text, field="#text"):
    page.fill(field, text)
    return settled(page).inner_text("#verdict")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def click_example(page, title):
    page.get_by_role("button", name=title, exact=True).click()
    return settled(page)


def answering_model(page):
    return settled(page).inner_text("#verdict-by").removeprefix("by ")


def shown_level(page):
    return page.inner_text("#levels label:has(:checked)").partition(":")[0]


def is_in_view(page, selector):
    """Tell whether an element is on the screen from top to bottom, with nothing over it."""
    return page.locator(selector).evaluate(
        """(element) => {
            const { left, top, right, bottom } = element.getBoundingClientRect();
            const onTopAt = (height) => document.elementFromPoint((left + right) / 2, height);
            return element.contains(onTopAt(top + 1)) && element.contains(onTopAt(bottom - 1));
        }"""
    )


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.mark.in_firefox_too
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
    assert "not this model’s language" in page.inner_text("#warning")


@pytest.mark.in_firefox_too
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


@pytest.mark.in_firefox_too
def test_texts_labels_and_names_stay_text(visit):
    page = visit({MARKUP: word_model({"rose": ("no",), "wasp": (MARKUP,)})})
    assert enter(page, f"wasp {MARKUP}") == MARKUP
    assert texts(page, "#highlights .text") == ["wasp", MARKUP]
    assert page.inner_text("#origin").startswith(MARKUP)
    assert page.locator("img").count() == 0


def test_a_slow_answer_does_not_replace_a_newer_one(visit, models):
    page = visit(models, own_tab=True)
    held = []
    page.route("**/analyse", lambda route: route.continue_() if held else held.append(route))
    with page.expect_request("**/analyse"):
        page.fill("#text", "old")
    page.fill("#text", "new")
    with page.expect_response(lambda answer: '"old"' in answer.request.post_data):
        held[0].continue_()
    assert texts(settled(page), "#tokens li") == ["new"]


def test_an_input_method_is_read_once_it_commits(visit, models):
    page = visit(models, own_tab=True)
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


def test_a_stopped_server_is_explained(visit, models):
    page = visit(models, own_tab=True)
    page.route("**/analyse", lambda route: route.abort())
    enter(page, "anyone there")
    assert "still running?" in page.inner_text("#error")


def test_an_svm_with_three_numbers_as_labels(visit):
    page = visit({"mine": word_model({"rose": (0,), "wasp": (1,), "smog": (2,)}, "word-svm")})
    assert enter(page, "smog") == "2"
    assert [value[0] for value in texts(page, ".value")] == ["−", "−", "+"]
    assert "scores, not probabilities" in page.inner_text("#tree-hint")
    assert "No threshold equals the model’s own choice" in page.inner_text("#rule")
    assert enter(page, "1", "#slider") == "0"
    assert "anything but 0" in page.inner_text("#rule")


def test_a_model_without_a_harmless_label_calls_nothing_flagged(visit):
    page = visit({"mine": word_model({"rose": ("red",), "wasp": ("gold",)}, has_harmless=False)})
    assert enter(page, "wasp") == "gold"
    assert "lagged" not in page.inner_text("main")
    assert page.is_hidden("#slider")
    assert "--harmless" in page.inner_text("#rule")


def test_a_model_without_held_out_scores_has_no_slider(visit):
    page = visit({"mine": word_model({"rose": (False,), "wasp": (True,)}, summarise=False)})
    assert enter(page, "wasp") == "True"
    assert page.is_hidden("#slider")
    assert "no held-out scores" in page.inner_text("#rule")
    assert page.inner_text("#lexicon-hint") == "This model uses no lexicon."


@pytest.mark.in_firefox_too
def test_long_labels_and_words_fit_a_phone(visit, models):
    long = "a long description of one kind of post, and_then_one_very_long_unbroken_word"
    nested = {f"w{b}{c}": ("bad", f"{b} {long}", f"{b}.{c} {long}") for b in "12" for c in "12"}
    page = visit(models | {long: word_model({"rose": ("ok", None, None)} | nested)}, width=320)
    for text in (CHINESE * 5, "abc" * 100):
        enter(page, text)
        assert not overflows(page)
    page.select_option("#model", "2")
    assert enter(page, "w21") == f"bad → 2 {long} → 2.1 {long}"
    assert not overflows(page)


def test_every_example_says_what_to_notice_and_what_this_model_does(page):
    for button in page.locator("#examples button").all():
        button.click()
        note = settled(page).inner_text("#example-note")
        assert len(note.partition("This model")[0]) > 30
        assert ("This model flags it" in note) == page.inner_text("#spelled").startswith("Flagged")
    page.get_by_role("button", name="Negation").click()
    enter(page, "0", "#slider")
    assert page.inner_text("#example-note").endswith("a false alarm.")
    enter(page, "my own text")
    assert page.inner_text("#example-note") == ""


def test_a_words_colour_includes_the_lexicon(page):
    assert enter(page, "@USER what a silly take, you fool").startswith("OFF")
    assert "fool" in texts(page, "#highlights .for .text")


@pytest.mark.in_firefox_too
def test_a_restart_with_other_models_is_noticed_unasked(visit, models, server):
    page = visit(models, own_tab=True)
    page.clock.install()
    enter(page, "wasp")
    server.app = create_app({"mine": word_model({"rose": ("no",), "wasp": ("sting",)})})
    page.clock.fast_forward(3000)
    page.wait_for_selector("#verdict:text-is('sting')")
    assert texts(page, "#model option") == ["By language", "mine (en)"]
    assert SAMPLE_NOTICE not in page.inner_text("#origin")
    assert (page.input_value("#text"), page.inner_text("#error")) == ("wasp", "")


def test_a_slow_server_shows_waiting_and_a_lost_request_is_sent_again(visit, models):
    page = visit(models, own_tab=True)
    held = []
    page.route("**/analyse", lambda route: route.continue_() if held else held.append(route))
    page.fill("#text", "thanks for the lovely talk")
    page.wait_for_selector("#waiting")
    assert page.is_hidden("#verdict")
    held[0].abort()
    page.wait_for_selector("#verdict:text-is('NOT')")
    assert settled(page).is_hidden("#waiting")


def test_a_held_key_never_hides_the_verdict_while_answers_come(visit, models):
    page = visit(models, own_tab=True)
    # The page's time is the test's: each answer takes 50 ms of it, however busy the machine is.
    page.clock.install(time=0)
    page.clock.pause_at(600)
    page.reload()
    enter(page, INSULT)
    enter(page, "0", "#slider")
    held, verdicts = [], set()
    page.route("**/analyse", lambda route: held.append(route))
    with page.expect_request("**/analyse"):
        page.press("#slider", "ArrowRight")
    for _ in range(11):
        for _ in range(9):
            page.keyboard.down("ArrowRight")
        page.clock.run_for(50)
        assert page.is_hidden("#waiting")
        with page.expect_request("**/analyse"):
            held.pop().continue_()
        verdicts.add(page.inner_text("#verdict"))
    held.pop().continue_()
    assert verdicts | {settled(page).inner_text("#verdict")} == {"OFF → TIN → IND", "NOT"}


def test_links_and_mentions_do_not_choose_the_model(page):
    enter(page, "@some_long_name 真好 https://example.org/a/long/path/to/an/article")
    assert texts(page, ".task b")[0] == "binary"
    assert page.is_hidden("#warning")
    enter(page, f"{CHINESE} is what the silly man said to us")
    assert "mixes" in page.inner_text("#warning")


@pytest.mark.in_firefox_too
def test_a_harmless_text_looks_harmless_and_an_empty_box_has_no_verdict(page):
    def colour():
        return page.evaluate("getComputedStyle(verdict).backgroundColor")

    enter(page, INSULT)
    flagged = colour()
    assert enter(page, "thanks for the lovely talk") == "NOT"
    assert colour() != flagged
    assert page.inner_text("#spelled") == "Not flagged: not offensive"
    assert ["not reached" in level for level in texts(page, "#levels label")] == [False, True, True]
    assert enter(page, " ") == ""
    assert page.is_hidden("#tree")


def test_the_step_from_scores_to_a_probability_adds_up(page):
    enter(page, "those people are wrong")
    scores = [float(score.replace("−", "-")) for score in texts(page, "#step sup")]
    numerator, *denominator = map(math.exp, scores)
    shown = int(re.search(r"(\d+)%", page.inner_text("#step"))[1])
    assert shown == pytest.approx(100 * numerator / sum(denominator), abs=1)


def test_a_label_that_wins_by_its_offset_says_so(visit, sample_models):
    model = load(sample_models["olid"])
    model.weights.offsets[model.hierarchy.columns[1]] = 0, 20
    page = visit({"olid": model})
    assert enter(page, INSULT) == "OFF → UNT"
    assert "“UNT” is less likely than “TIN”, but wins by its offset" in page.inner_text(
        "#tree-hint"
    )


def test_rounding_never_contradicts_the_verdict(page, models):
    chances = {
        text: explain(models["olid"], text).levels[0].probabilities["OFF"]
        for text in load_dataset("olid", "test", sample=True)["text"]
    }
    text = next(post for post, chance in chances.items() if 0.1 < chance < round(chance, 2))
    enter(page, text)
    assert enter(page, f"{round(chances[text], 2):g}", "#slider") == "NOT"
    shown, limit = map(float, re.findall(r"\d\.?\d*", page.inner_text("#rule")))
    assert shown < limit


@pytest.mark.in_firefox_too
def test_the_slider_stays_in_view_and_in_place(visit, edos_path):
    page, places = visit({str(edos_path): load(edos_path)}), set()
    assert texts(page, "#model option")[1] == "edos.offlang (en)"
    for text in ("", "Women are stupid and useless", CHINESE):
        enter(page, text)
        for threshold in ("0", "0.5", "1"):
            enter(page, threshold, "#slider")
            places.add(page.evaluate("slider.getBoundingClientRect().bottom + scrollY"))
    assert max(places) < min(720, min(places) + 2)


@pytest.mark.in_firefox_too
def test_no_verdict_moves_a_button_or_a_slider(visit, with_edos):
    page = visit(with_edos)
    page.select_option("#second", label="olid (en)")
    sizes = [(390, 664), (768, 1024), (1280, 720)]
    places = {size: set() for size in sizes}

    def note_places():
        for width, height in sizes:
            page.set_viewport_size({"width": width, "height": height})
            places[width, height] |= set(page.evaluate(PLACES_OF_CONTROLS))

    for title in ("Threat", "Friendly", "刻板印象 stereotype"):
        click_example(page, title)
        note_places()
    click_example(page, "Threat")
    for threshold in ("0", "1"):
        enter(page, threshold, "#slider")
        enter(page, threshold, "#second-slider")
        note_places()
    for text in ("", "صباح الخير يا صديقي"):
        enter(page, text)
        note_places()
    n_controls = page.locator("#examples button").count() + 2
    assert [len(found) for found in places.values()] == [n_controls] * len(sizes)


def test_arabic_runs_from_the_right(page):
    enter(page, "صباح الخير يا صديقي")
    for words in ("#tokens li", "#highlights .word"):
        lefts = [word.bounding_box()["x"] for word in page.locator(words).all()]
        assert len(lefts) == 4
        assert lefts == sorted(lefts, reverse=True)


@pytest.mark.in_firefox_too
def test_best_blind_stands_beside_best_and_is_trained_only_when_asked_for(page, server, caplog):
    caplog.set_level("INFO", LOGGER.name)
    coming = Future()
    coming.set_result(Catalogue(*train_default_models(None, sample=True, progress=Progress())))
    server.app = create_early_app(coming, Progress())
    enter(page, "I am a black gay man")
    assert "best-blind" not in caplog.text
    page.select_option("#second", "blind")
    page.wait_for_selector(".side")
    assert "best-blind" in caplog.text
    assert texts(page, ".side:first-child .ignored") == []
    assert "black gay man" in " ".join(texts(page, ".side:last-child .ignored .text"))
    assert texts(page, ".side .rule")[1].startswith("This text’s probability of OFF")
    enter(page, "0", "#second-slider")
    assert texts(page, ".side .rule")[1].endswith("which reaches 0, so it is flagged.")
    assert page.is_hidden("#threshold-value-moved")


def test_each_example_goes_to_its_own_model(visit, with_edos):
    page = visit(with_edos)
    assert answering_model(click_example(page, "Threat")) == "edos"
    assert page.input_value("#model") == ""
    assert answering_model(click_example(page, "友好 friendly")) == "swsr"
    click_example(page, "Threat")
    assert answering_model(click_example(page, "At a person")) == "olid"


def test_the_model_on_the_screen_stays_for_any_text_in_its_language(visit, with_edos):
    page = click_example(visit(with_edos), "Threat")
    for text in ("Women belong in the kitchen", INSULT):
        enter(page, "")
        enter(page, text)
        assert answering_model(page) == "edos"
    page.reload()
    assert answering_model(page) == "edos"
    enter(page, f"Women like her {CHINESE * 3}")
    assert answering_model(page) == "swsr"


@pytest.mark.parametrize(("width", "height"), [(390, 664), (853, 400)], ids=["phone", "150%"])
def test_each_models_warning_is_in_view_with_its_verdict(visit, models, width, height):
    page = visit(models, width, height)
    page.select_option("#model", label="olid (en)")
    page.select_option("#second", label="swsr (zh)")
    click_example(page, "At a group")
    assert is_in_view(page, "#second-verdict .caution")
    assert page.is_hidden("#warning")
    assert page.locator("#example-note").evaluate("note => note.scrollHeight <= note.clientHeight")
    enter(page, CHINESE)
    assert is_in_view(page, "#warning")
    assert page.is_hidden("#second-verdict .caution")


def test_placeholders_are_pointed_out_and_lexicon_hits_are_as_typed(page, models):
    enter(page, "@ana_b see https://example.org/x, you idiot")
    assert page.inner_text("#placeholders").strip() == (
        "“@ana_b” was read as the placeholder @USER. "
        "“https://example.org/x” was read as the placeholder URL."
    )
    enter(page, "你這個黃臉婆，真是賠錢貨")
    assert page.is_hidden("#placeholders")
    assert texts(page, "#lexicon .text") == ["黃臉婆", "賠錢貨"]


def test_an_example_goes_to_its_dataset_wherever_that_is_listed(visit, with_edos):
    page = visit({name: with_edos[name] for name in ("edos", "olid")})
    assert answering_model(click_example(page, "At a group")) == "olid"


def test_a_chosen_model_stays_in_sight_and_is_undone_with_one_click(visit, with_edos):
    page = visit(with_edos)
    assert page.is_hidden("#choice")
    page.select_option("#model", label="olid (en)")
    assert answering_model(click_example(page, "Threat")) == "olid"
    assert page.inner_text("#choice-note") == (
        "You chose olid for every text. This example is meant for edos."
    )
    page.click("#undo-choice")
    assert answering_model(page) == "edos"
    assert page.is_hidden("#choice")
    page.reload()
    assert settled(page).input_value("#model") == ""


@pytest.mark.parametrize(
    ("width", "height"),
    [(390, 664), (390, 300), (853, 400), (683, 440), (1280, 620)],
    ids=["phone", "phone with keyboard", "720p at 150%", "XGA at 150%", "1080p at 150%"],
)
def test_the_verdict_is_in_view_while_one_types(visit, with_edos, width, height):
    page = visit(with_edos, width, height)
    page.select_option("#second", label="swsr (zh)")
    for model in ("olid (en)", "edos (en)"):
        page.select_option("#model", label=model)
        settled(page).click("#text")
        assert enter(page, "Women like her should be slapped, you idiot") != ""
        assert is_in_view(page, "#text")
        assert is_in_view(page, "#verdict")
        assert is_in_view(page, "#second-verdict")
    assert not overflows(page)


@pytest.mark.in_firefox_too
def test_the_verdict_follows_a_phone_down_to_the_slider(visit, models):
    page = visit(models, 390, 664)
    page.locator("#slider").evaluate("(slider) => slider.scrollIntoView({ block: 'center' })")
    assert page.evaluate("scrollY") > 300
    assert is_in_view(page, "#slider")
    assert is_in_view(page, "#verdict")


def choose_everything(page):
    """Type a text, and choose both models and both thresholds."""
    page.select_option("#model", label="edos (en)")
    page.select_option("#second", label="olid (en)")
    enter(page, "a private remark")
    enter(page, "0", "#slider")
    enter(page, "0.99", "#second-slider")


def assert_choices_are_kept(page):
    assert answering_model(page) == "edos"
    assert texts(page, "select :checked") == ["olid (en)", "edos (en)"]
    assert (page.input_value("#slider"), page.input_value("#second-slider")) == ("0", "0.99")
    first_rule, second_rule = texts(page, ".side .rule")
    assert first_rule.endswith("which reaches 0, so it is flagged.")
    assert second_rule.endswith("which is below 0.99, so it is not flagged.")
    assert page.is_visible("#threshold-value-moved")


@pytest.mark.in_firefox_too
def test_a_reload_keeps_the_text_and_the_choices_out_of_the_address(visit, with_edos):
    page = visit(with_edos)
    first_address = page.url
    choose_everything(page)
    page.reload()
    assert_choices_are_kept(page)
    assert page.input_value("#text") == "a private remark"
    assert page.evaluate("[location.href, history.state, document.cookie]") == [
        first_address,
        None,
        "",
    ]


def test_a_new_tab_has_the_choices_but_not_the_text(visit, with_edos):
    page = visit(with_edos, own_tab=True)
    choose_everything(page)
    new_tab = page.context.new_page()
    new_tab.goto(page.url)
    assert_choices_are_kept(new_tab)
    assert "private" not in new_tab.input_value("#text")
    assert "private" not in new_tab.evaluate("JSON.stringify(localStorage)")


def test_a_restart_keeps_the_choices_by_the_models_names(visit, server, with_edos):
    page = visit(with_edos)
    choose_everything(page)
    server.app = create_app({name: with_edos[name] for name in ("edos", "olid")})
    enter(page, "another remark")
    assert texts(page, "#model option") == ["By language", "edos (en)", "olid (en)"]
    assert_choices_are_kept(page)

    server.app = create_app({"swsr": with_edos["swsr"]})
    enter(page, CHINESE)
    assert (answering_model(page), page.input_value("#model")) == ("swsr", "")
    assert page.is_hidden("#threshold-value-moved")


def test_the_page_works_in_a_browser_that_refuses_storage(visit, models):
    page = visit(models, own_tab=True)
    page.add_init_script(
        """for (const name of ["localStorage", "sessionStorage"]) {
            Object.defineProperty(window, name, { get() { throw new DOMException("refused"); } });
        }"""
    )
    page.reload()
    assert enter(settled(page), INSULT) == "OFF → TIN → IND"
    assert enter(page, "1", "#slider") == "NOT"


@pytest.mark.parametrize("german", ["word-lr"], indirect=True)
def test_the_model_stays_until_a_text_is_clearly_anothers(visit, models, german):
    page = visit(models | {"german": german})
    for text, name in [
        ("Dummkopf", "olid"),
        ("Dummkopf bist du", "german"),
        ("you", "german"),
        ("you are such an idiot", "olid"),
        (CHINESE, "swsr"),
    ]:
        enter(page, text)
        assert answering_model(page) == name, text
        page.reload()
        assert answering_model(page) == name, text


def test_the_second_model_shows_its_threshold_and_has_a_slider(visit, with_edos):
    page = visit(with_edos)
    assert page.is_hidden("#second-slider")
    page.select_option("#second", label="edos (en)")
    verdict = enter(page, INSULT)
    summary = with_edos["edos"].about["thresholds"]
    default = f"{summary['default']:.2f}"
    assert page.inner_text("#second-threshold-value") == default
    shown = re.search(r"(reaches|below) ([\d.]+),", texts(page, ".side .rule")[1])[2]
    assert float(shown) == pytest.approx(summary["default"], abs=0.005)

    assert enter(page, "0", "#second-slider") == verdict
    assert re.fullmatch("Flagged: sexist → 2.* → 2.*", page.inner_text("#second-verdict .badge"))
    precision = summary["positives"] / summary["rows"]
    assert f"precision {precision:.0%} and recall 100%" in page.inner_text("#second-scores")
    assert enter(page, "1", "#second-slider") == verdict
    assert texts(page, "#second-verdict p")[:2] == ["Not flagged: not sexist", "by edos"]
    page.click("#second-reset")
    assert settled(page).inner_text("#second-threshold-value") == default


def test_a_second_model_of_the_sample_is_marked_as_one(visit, models):
    page = visit({"mine": word_model({"rose": ("no",), "wasp": ("yes",)})} | models)
    page.select_option("#model", label="mine (en)")
    assert SAMPLE_NOTICE not in settled(page).inner_text("main")
    page.select_option("#second", label="olid (en)")
    assert settled(page).inner_text("#second-origin.notice").startswith("olid.")
    assert SAMPLE_NOTICE in page.inner_text("#second-origin")
    page.select_option("#second", label="None")
    assert SAMPLE_NOTICE not in settled(page).inner_text("main")


def test_a_second_model_that_is_the_first_waits_for_another_text(page):
    page.select_option("#second", label="olid (en)")
    assert (
        settled(page).inner_text("#second-verdict") == "The second model is the same as the first."
    )
    assert page.is_hidden("#pair")
    assert page.is_hidden("#second-slider")
    enter(page, CHINESE)
    assert texts(page, ".side h3") == ["swsr", "olid"]


def test_a_chosen_level_ends_with_its_text_and_with_its_model(visit, with_edos):
    page = visit(with_edos)
    enter(page, INSULT)
    page.locator("#levels input").nth(2).check()
    enter(page, f"{INSULT}, really")
    assert shown_level(page) == "c"
    enter(page, "thanks for the lovely talk")
    assert shown_level(page) == "a"

    page.locator("#levels input").nth(2).check()
    page.select_option("#model", label="edos (en)")
    assert shown_level(settled(page)) == "a"


@pytest.mark.parametrize("width", [390, 1280])
def test_neither_sides_evidence_is_clipped(visit, with_edos, width):
    page = visit(with_edos, width)
    page.select_option("#second", label="edos (en)")
    enter(page, "those people are all liars and hypocrites " * 12)
    assert page.locator(".side .word").count() == 2 * 12 * 7
    hidden_pixels = page.locator(".side .words, #highlights").evaluate_all(
        "(boxes) => boxes.map((box) => box.scrollHeight - box.clientHeight)"
    )
    assert hidden_pixels == [0, 0, 0]


def test_an_examples_tip_goes_with_the_level_shown(page):
    enter(page, "0", "#slider")
    click_example(page, "At a group")
    assert shown_level(page) == "c"
    assert "about the target" in page.inner_text("#example-note")
    page.locator("#levels input").nth(1).check()
    assert page.inner_text("#example-note") == "An insult aimed at a group. This model flags it."

    click_example(page, "At a group")
    enter(page, page.input_value("#text") + "!")
    assert shown_level(page) == "c"

    click_example(page, "At a person")
    assert shown_level(page) == "a"
    assert "See which word weighs most." in page.inner_text("#example-note")

    click_example(page, "At a group")
    enter(page, "1", "#slider")
    assert shown_level(page) == "a"
    assert "about the target" not in page.inner_text("#example-note")


def test_a_tip_on_a_lower_level_is_not_given_for_another_dataset(visit, with_edos):
    page = visit({"edos": with_edos["edos"]})
    enter(page, "0", "#slider")
    click_example(page, "At a group")
    assert shown_level(page) == "a"
    assert "about the target" not in page.inner_text("#example-note")


def test_levels_that_were_not_reached_have_no_figures_in_the_path(page):
    assert enter(page, "thanks for the lovely talk") == "NOT"
    assert len(texts(page, "#tree .label")) == 7
    assert len(texts(page, "#tree .value")) == len(texts(page, "#tree .bar")) == 2
    assert texts(page, ".task")[1].endswith("not reached: the path does not pass “OFF”")
    assert page.is_hidden("#not-reached")

    page.locator("#levels input").nth(1).check()
    assert "level b, so these figures have no part in the verdict" in page.inner_text(
        "#not-reached"
    )
    assert "%" not in page.inner_text(".evidence")
    enter(page, INSULT)
    assert page.is_hidden("#not-reached")
    assert len(texts(page, "#tree .value")) == 7


def test_a_start_shows_what_it_trains_and_how_far_it_is(browser, monkeypatch):
    fits_allowed, follow = threading.Semaphore(0), Progress._follow

    def follow_slowly(progress, fits, total):
        fits_allowed.acquire()
        for fit in follow(progress, fits, total):
            yield fit
            fits_allowed.acquire()

    monkeypatch.setattr(Progress, "_follow", follow_slowly)
    with listen(0) as listener, ThreadPoolExecutor() as threads, browser.new_page() as page:
        starting = threads.submit(server_after_training, listener, None, sample=True)
        try:
            page.goto(f"http://127.0.0.1:{listener.getsockname()[1]}/")
            page.wait_for_selector("#training-step:has-text('Training')")
            assert page.inner_text("#training-step") == (
                "Training best on the OLID sample (320 rows), model 1 of 2…"
            )
            assert page.inner_text("#training-share") == "0%"
            page.fill("#text", INSULT)
            fits_allowed.release(3)
            page.wait_for_selector("#training-share:not(:text-is('0%'))")
            assert 0 < page.locator("#training-bar").evaluate("(bar) => bar.value") < 0.5
        finally:
            fits_allowed.release(10_000)
            server = starting.result()
        threads.submit(server.serve_forever, 0.01)
        try:
            page.wait_for_selector("#verdict:text-is('OFF → TIN → IND')")
            assert page.is_hidden("#training")
        finally:
            server.shutdown()


def test_an_open_page_follows_a_restart_that_trains(page, server, models):
    coming = Future()
    server.app = create_early_app(coming, Progress())
    page.fill("#text", INSULT)
    page.wait_for_selector("#training")
    assert page.is_hidden("#verdict")
    coming.set_result(Catalogue(models, {}))
    page.wait_for_selector("#verdict:text-is('OFF → TIN → IND')")
