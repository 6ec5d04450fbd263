"""The demo's server and its command."""

import json
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from baselines.datasets.fetch import DataFolder, checksum
from baselines.datasets.known import DATASETS
from baselines.demo import training as default_models
from baselines.demo.examples import examples_for
from baselines.model.explanation import explain
from baselines.model.model_file import load
from baselines.tables.dataset import SAMPLE_NOTICE

pytest.importorskip("flask", reason="needs the demo extra")

from werkzeug.serving import BaseWSGIServer

from baselines.demo.app import create_app, create_early_app
from baselines.demo.catalogue import Catalogue
from baselines.demo.training import Progress

INSULT = "@USER you are a complete idiot"
CHINESE = "女人就应该在家做饭带孩子"


@pytest.fixture(scope="module")
def client(models):
    return create_app(models).test_client()


@pytest.fixture
def client_for(offlang, tmp_path):
    """Serve a model of a table in which each word always has the same labels."""

    def train(header, labels_of, recipe="word-lr", harmless=None):
        rows = [f"the {word} {n},{labels}" for word, labels in labels_of.items() for n in range(10)]
        table, out = tmp_path / "mine.csv", tmp_path / "mine.offlang"
        table.write_text("\n".join([f"text,{header}", *rows]), encoding="utf-8")
        offlang("train", table, "--labels", header, "--recipe", recipe, "--out", out)
        return create_app({"mine": load(out).with_harmless(harmless)}).test_client()

    return train


@pytest.fixture
def served(monkeypatch):
    """Let the command return where it would start serving, leaving its models' descriptions."""
    descriptions = []

    def look_and_stop(server):
        descriptions.extend(server.app.test_client().get("/models").json["models"])
        server.server_close()

    monkeypatch.setattr(BaseWSGIServer, "serve_forever", look_and_stop)
    return descriptions


def ask(client, text, **fields):
    response = client.post("/analyse", json={"text": text, **fields})
    assert response.status_code == 200, response.json
    return response.json


def drawn(client, answer):
    """Name each fork's labels, and its choice if the text reaches it."""
    tasks = client.get("/models").json["models"][answer["model"]]["tasks"]
    named = []
    for fork in answer["forks"]:
        names = [label["name"] for label in tasks[fork["level"]]["labels"]]
        chosen = names[fork["chosen"]] if fork["reached"] else None
        named.append(([names[code] for code in fork["labels"]], chosen))
    return named


def path(client, text, **fields):
    return [chosen for _, chosen in drawn(client, ask(client, text, **fields))]


@pytest.mark.parametrize("text", [INSULT, "what a lovely day", ""])
def test_the_tree_agrees_with_explain(client, models, text):
    levels, answer = explain(models["olid"], text).levels, ask(client, text)
    assert path(client, text) == [level.label if level.applies else None for level in levels]
    along_path = 1
    for fork, level in zip(answer["forks"], levels, strict=True):
        assert sum(fork["values"]) == pytest.approx(1)
        if fork["reached"]:
            along_path *= fork["values"][fork["labels"].index(fork["chosen"])]
            assert fork["overall"] == pytest.approx(along_path)
            assert fork["overall"] == pytest.approx(level.probabilities[level.label])


def test_the_threshold_opens_and_closes_the_levels_below(client):
    probability = ask(client, INSULT)["flag_probability"]
    assert path(client, INSULT, thresholds=[probability, 1]) == ["OFF", "TIN", "IND"]
    assert path(client, INSULT, thresholds=[probability + 1e-9, 0]) == ["NOT", None, None]


def test_an_outside_label_is_not_drawn_as_a_choice(client):
    assert drawn(client, ask(client, CHINESE, thresholds=[None, 1])) == [
        (["non-sexist", "sexist"], "non-sexist"),
        (["SA", "SCB", "MA", "SO"], None),
        (["generic", "individual"], None),
    ]


def test_first_level_evidence_is_for_flagging_whatever_the_verdict(client):
    flagged, passed = (ask(client, INSULT, thresholds=[cut, None]) for cut in (0, 1))
    assert flagged["evidence"] == passed["evidence"]
    assert passed["evidence"][0]["label"] == 1
    assert passed["evidence"][0]["score"] > 0


@pytest.mark.parametrize(
    "text", ["😀👨‍👩‍👧 you  IDIOT\n&amp; 𝐟ool", " 😀你好， 女人 𠮷", "\ud800 half an emoji"]
)
def test_evidence_spells_the_text_and_sums_to_the_score(client, text):
    for evidence in ask(client, text)["evidence"]:
        assert "".join(word["before"] + word["text"] for word in evidence["words"]) == text
        weights = [part["weight"] for part in evidence["words"] + evidence["lexicon"]]
        assert sum(weights) + evidence["intercept"] == pytest.approx(evidence["score"], abs=1e-5)


def test_lexicon_hits_mark_their_words(client):
    evidence = ask(client, "😀😀 the idiot left")["evidence"][0]
    assert [hit["text"] for hit in evidence["lexicon"]] == ["idiot"]
    assert [word["text"] for word in evidence["words"] if word["in_lexicon"]] == ["idiot"]


def test_chinese_is_segmented(client):
    assert ask(client, CHINESE)["tokens"] == ["女人", "就", "应该", "在家", "做饭", "带", "孩子"]


@pytest.mark.parametrize("order", [("olid", "swsr"), ("swsr", "olid")])
@pytest.mark.parametrize(
    ("text", "expected"),
    [(INSULT, "olid"), ("hi", "olid"), ("好", "swsr"), ("@USER 你好吗", "swsr")],
)
def test_the_language_picks_the_model(models, order, text, expected):
    answer = ask(create_app({name: models[name] for name in order}).test_client(), text)
    assert (order[answer["model"]], answer["warning"]) == (expected, None)


@pytest.mark.parametrize("present", [0, 1])
@pytest.mark.parametrize("word", ["Dummkopf", "Islam", "you", "Dummkopf 😀 ! #froh @USER"])
def test_one_word_never_changes_the_model(models, german, word, present):
    client = create_app({"olid": models["olid"], "german": german}).test_client()
    starts = [word[:length] for length in range(len(word) + 1)]
    assert {ask(client, start, present=present)["model"] for start in starts} == {present}


@pytest.mark.parametrize(
    ("present", "text", "expected"),
    [
        ("olid", "Du bist heute wirklich ein Idiot", "german"),
        ("olid", "@USER ich bin müde https://example.org/you/are/the/one", "german"),
        ("german", "you are such an idiot", "olid"),
        ("german", "好", "swsr"),
        ("swsr", "you", "olid"),
        ("german", "😀", "german"),
        ("german", "صباح الخير", "german"),
        (None, "lovely weather", "olid"),
        (None, "😀", "olid"),
    ],
)
def test_a_clear_text_changes_the_model(models, german, present, text, expected):
    named = models | {"german": german}
    names = list(named)
    position = None if present is None else names.index(present)
    answer = ask(create_app(named).test_client(), text, present=position)
    assert names[answer["model"]] == expected


def test_a_model_is_not_compared_with_itself(client):
    assert "second" not in ask(client, INSULT, second=0)
    assert ask(client, CHINESE, second=0)["second"]["about"]["name"] == "olid"


def test_a_tip_says_where_to_look_and_claims_nothing_of_the_figures():
    for example in examples_for({"en", "zh"}, DATASETS):
        assert example["tip"].startswith(("See whether ", "See which ", "See what ", "See how "))


def test_ignored_words_are_no_sign_of_another_language(offlang, tmp_path):
    posts = {"i am glad that the man is here": "no", "i am sure the black man is a fool": "yes"}
    # With few rare words among common ones, the model expects to know most words of a text.
    rows = [f"{post} {label}{n},{label}" for post, label in posts.items() for n in range(20)]
    rows += ["i am rare,no", "the rare man,yes"]
    table, out = tmp_path / "mine.csv", tmp_path / "mine.offlang"
    table.write_text("\n".join(["text,rude", *rows]), encoding="utf-8")
    offlang("train", table, "--labels", "rude", "--recipe", "best-blind", "--out", out)
    client = create_app({"mine": load(out)}).test_client()
    assert ask(client, "I am a black gay man")["warning"] is None
    german = "der gay man ist heute hier, und die Kinder spielen schon den ganzen Tag im Garten"
    assert ask(client, german)["warning"] == "language"


def test_a_chosen_model_warns_of_a_foreign_script(client):
    answer = ask(client, CHINESE, model=0)
    assert answer["model"] == 0
    assert answer["warning"] == "language"


def test_nested_labels_show_only_those_under_the_chosen_parent(client_for):
    labels = {"rose": "ok,,", "wasp": "bad,bug,b1", "flea": "bad,bug,b2"}
    client = client_for("a,b,c", labels | {"smog": "bad,air,a1", "soot": "bad,air,a2"})
    assert drawn(client, ask(client, "flea")) == [
        (["bad", "ok"], "bad"),
        (["air", "bug"], "bug"),
        (["b1", "b2"], "b2"),
    ]
    assert drawn(client, ask(client, "smog"))[2] == (["a1", "a2"], "a1")
    assert path(client, "rose") == ["ok", None, None]


def test_levels_that_are_no_hierarchy_each_have_a_root(client_for):
    client = client_for("a,b", {"rose": "no,x", "lily": "no,y", "wasp": "yes,x", "flea": "yes,y"})
    assert [fork["under"] for fork in ask(client, "lily")["forks"]] == [None, None]
    assert path(client, "lily") == ["no", "y"]


def test_three_first_level_labels_have_no_default_threshold(client_for):
    client = client_for("grade", {"rose": "0", "wasp": "1", "smog": "2"}, harmless="0")
    summary = client.get("/models").json["models"][0]["thresholds"]
    assert (summary["harmless"], summary["default"]) == ("0", None)
    assert [path(client, "smog", thresholds=[cut]) for cut in (None, 1)] == [["2"], ["0"]]


def test_an_svm_gives_scores(client_for):
    client = client_for("rude", {"rose": "no", "wasp": "yes"}, "word-svm")
    answer = ask(client, "wasp")
    (fork,) = answer["forks"]
    assert fork["overall"] is None
    assert fork["values"][0] < 0 < fork["values"][1] == answer["evidence"][0]["score"]


def test_a_model_without_features_has_only_its_intercept(client_for):
    client = client_for("rude", {"rose": "no", "lily": "no", "wasp": "yes"}, "majority")
    assert path(client, "wasp") == ["no"]
    assert [word["weight"] for word in ask(client, "wasp")["evidence"][0]["words"]] == [0]


def test_a_model_that_says_nothing_about_itself(models):
    client = create_app({"bare": replace(models["olid"], about={})}).test_client()
    (description,) = client.get("/models").json["models"]
    assert description["thresholds"] is None
    assert description["origin"] == "The model file does not say what it was trained on."
    assert path(client, INSULT) == ["OFF", "TIN", "IND"]


def test_examples_follow_the_models_languages():
    assert {example["language"] for example in examples_for({"zh"}, [])} == {"zh"}
    assert {example["language"] for example in examples_for({"und"}, [])} == {"en"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"{", "not valid JSON"),
        (b"\xff", "not valid JSON"),
        pytest.param(b"[" * 90_000, "not valid JSON", id="nested"),
        (b"[]", 'a string under "text"'),
        (b'{"text": 1}', 'a string under "text"'),
        (b'{"text": "", "model": 2}', "from 0 to 1"),
        (b'{"text": "", "model": true}', '"model"'),
        (b'{"text": "", "present": 2}', '"present"'),
        (b'{"text": "", "present": "0"}', '"present"'),
        (b'{"text": "", "twin_thresholds": [2, null]}', '"twin_thresholds"'),
        (b'{"text": "", "thresholds": [0.5]}', '"thresholds"'),
        (b'{"text": "", "thresholds": [NaN, null]}', '"thresholds"'),
        (b'{"text": "", "thresholds": ["0.5", null]}', '"thresholds"'),
    ],
)
def test_a_malformed_request_is_explained(client, body, message):
    response = client.post("/analyse", data=body)
    assert response.status_code == 400
    assert message in response.json["error"]


@pytest.mark.parametrize("length", [5_001, 200_000])
def test_an_oversized_request_is_explained(client, length):
    response = client.post("/analyse", json={"text": "a" * length})
    assert response.status_code == 413
    assert "up to 5,000 characters" in response.json["error"]


def test_the_limit_counts_characters_not_bytes(client):
    assert len(ask(client, ("😀" * 24 + "a") * 200)["tokens"]) == 5_000


@pytest.mark.parametrize(
    ("host", "status"), [("localhost:8050", 200), ("127.0.0.1:8050", 200), ("other.test", 400)]
)
@pytest.mark.parametrize("route", ["/", "/models", "/static/demo.js"])
def test_only_local_host_names_are_served(client, route, host, status):
    with client.get(route, headers={"Host": host}) as response:
        assert response.status_code == status
        assert response.headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_without_data_it_trains_on_the_sample_and_never_downloads(offlang, served, monkeypatch):
    monkeypatch.delenv("OFFLANG_OFFLINE")
    monkeypatch.setattr("urllib.request.urlopen", lambda *_, **__: pytest.fail("it downloaded"))
    result = offlang("demo", "--port", 0)
    assert "olid is not in the data folder" in result.stderr
    assert "Training best on the SWSR sample (320 rows), model 2 of 2" in result.stderr
    assert "fitting:" not in result.stderr, "a log gets no progress bar"
    first_line = result.stderr.splitlines()[0]
    assert first_line.endswith(f"{result.stdout.strip()} shows how far it is.")
    assert [model["name"] for model in served] == ["OLID sample", "SWSR sample"]
    assert all(SAMPLE_NOTICE in model["origin"] for model in served)


@pytest.mark.parametrize(("flags", "name"), [([], "SWSR"), (["--sample"], "SWSR sample")])
def test_it_trains_on_what_the_data_folder_holds(
    offlang, served, monkeypatch, tmp_path, flags, name
):
    (file,) = DATASETS["swsr"].files
    stand_in = DataFolder(sample=True).get(file).read_bytes()
    (tmp_path / "swsr").mkdir()
    (tmp_path / file.path).write_bytes(stand_in)
    files = (replace(file, sha256=checksum(stand_in)),)
    monkeypatch.setitem(DATASETS, "swsr", replace(DATASETS["swsr"], files=files))

    result = offlang("demo", "--port", 0, "--data", tmp_path, *flags)
    assert [model["name"] for model in served] == ["OLID sample", name]
    for said in (result.stderr, served[1]["origin"]):
        assert ("the real SWSR data" in said) == (name == "SWSR")


def test_a_program_that_asks_during_training_waits_for_its_answer(models):
    coming = Future()
    client = create_early_app(coming, Progress()).test_client()
    assert client.get("/progress").json["is_training"]
    with ThreadPoolExecutor() as threads:
        answer = threads.submit(ask, client, INSULT)
        wait([answer], timeout=0.1)
        was_waiting = not answer.done()
        coming.set_result(Catalogue(models, {}))
    assert was_waiting
    assert answer.result()["is_flagged"]
    assert client.get("/progress").json == {"is_training": False}


def test_an_interrupted_training_leaves_no_thread_behind(offlang, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(default_models, "plan_experiment", interrupt)
    result = offlang("demo", "--sample", "--port", 0, status=130)
    assert result.stdout == ""
    assert not any("take_requests" in thread.name for thread in threading.enumerate())


def test_a_taken_port_is_found_before_training(offlang, monkeypatch):
    monkeypatch.setattr(default_models, "plan_experiment", lambda *_: pytest.fail("it trained"))
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        result = offlang("demo", "--port", port, status=2)
    assert f"cannot listen on port {port} (Address already in use)" in result.stderr
    assert "--port" in result.stderr
    assert result.stdout == ""


def test_without_flask_it_names_the_extra(offlang, monkeypatch):
    monkeypatch.setitem(sys.modules, "flask", None)
    for module in ("app", "server"):
        monkeypatch.delitem(sys.modules, f"baselines.demo.{module}", raising=False)
    assert "pip install flask" in offlang("demo", status=2).stderr


def test_training_options_do_not_go_with_a_model(offlang, sample_models):
    result = offlang("demo", sample_models["olid"], "--sample", status=2)
    assert "--sample and --data say what to train on" in result.stderr


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "baselines", "demo", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert loaded & {"click", "flask", "werkzeug", "sklearn", "pandas"} == {"click"}


def test_the_command_serves_quietly_until_interrupted(sample_models):
    model = sample_models["olid"]
    with subprocess.Popen(
        [sys.executable, "-m", "baselines", "demo", model, "--port", "0"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background would hand down its own indifference to Ctrl+C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            address = urlsplit(process.stdout.readline().strip())
            assert address.hostname == "127.0.0.1"
            statuses = []
            for body in (json.dumps({"text": INSULT}), "{", "a" * 200_000):
                connection = HTTPConnection(address.netloc, timeout=60)
                connection.request("POST", "/analyse", body)
                with connection.getresponse() as response:
                    statuses.append(response.status)
                connection.close()
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (statuses, process.returncode, out) == ([200, 400, 413], 0, "")
    assert err.splitlines() == [
        f"{model} was trained on the {SAMPLE_NOTICE}",
        "The demo is ready. Ctrl+C stops it.",
    ]


def test_a_label_that_map_has_merged_loses_its_old_meaning(offlang, tmp_path):
    options = "--sample", "--recipe", "word-svm", "--map", "OTH=GRP"
    offlang("train", "olid", *options, "--out", tmp_path / "model")
    (described,) = Catalogue({"merged": load(tmp_path / "model")}, twins={}).describe()["models"]
    meanings = {label["name"]: label["meaning"] for label in described["tasks"][2]["labels"]}
    assert meanings == {"GRP": "", "IND": "an individual"}
