"""Every test runs offline with an empty data folder, unless it asks for `real_data`."""

import gc
import json
import os
import shutil
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from baselines.cli.program import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")

CASES = Path(__file__).parent / "cases"
REAL_DATA = os.environ.get("OFFLANG_DATA")

# The tests already run on every core, so one starts workers or threads only if it asks for them.
os.environ.update(LOKY_MAX_CPU_COUNT="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
# Searching for garbage as often as Python would costs a twenty-fifth of their time.
gc.set_threshold(50_000)


@pytest.fixture(scope="session", autouse=True)
def _offline(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OFFLANG_OFFLINE", "1")
        patch.setenv("OFFLANG_DATA", str(tmp_path_factory.mktemp("no-data")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _remembered_languages():
    """The same few texts have their language told hundreds of times."""
    from py3langid.langid import LanguageIdentifier

    LanguageIdentifier.rank = cache(LanguageIdentifier.rank)


@pytest.fixture(scope="module", autouse=True)
def _blank_figure(request):
    """Drawing results.png takes longer than the rest of a small run, so few modules do it."""
    with pytest.MonkeyPatch.context() as patch:
        if find_spec("matplotlib") and not request.node.get_closest_marker("draws_the_figure"):
            patch.setattr("baselines.report.figure.draw", lambda boards: b"a figure")
        yield


@pytest.fixture(scope="session")
def real_data():
    """The folder of the real datasets."""
    if not REAL_DATA or not Path(REAL_DATA, "olid").is_dir():
        pytest.skip("needs the real datasets: set OFFLANG_DATA to their folder")
    return Path(REAL_DATA).resolve()


@pytest.fixture(scope="session")
def offlang():
    """Run the command in this process, requiring an exit status, or one of several."""

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        allowed = status if isinstance(status, tuple) else (status,)
        assert result.exit_code in allowed, result.output
        return result

    return invoke


@pytest.fixture
def cases(tmp_path, monkeypatch):
    """Work in a scratch folder with the files of tests/cases. Call it to add one of its folders."""
    for case in filter(Path.is_file, CASES.iterdir()):
        shutil.copyfile(case, tmp_path / case.name)
    monkeypatch.chdir(tmp_path)
    return lambda name: shutil.copytree(CASES / name, tmp_path / name)


@pytest.fixture(scope="session")
def scored(offlang):
    """Return what `offlang score --json` prints."""
    return lambda *arguments: json.loads(offlang("score", *arguments, "--json").stdout)


@pytest.fixture(scope="session")
def sample_models(offlang, tmp_path_factory):
    """Paths of `best` model files trained on the sample, by dataset."""
    folder = tmp_path_factory.mktemp("models")
    paths = {name: folder / f"{name}.offlang" for name in ("olid", "swsr")}
    for name, path in paths.items():
        offlang("train", name, "--sample", "--out", path)
    return paths


@pytest.fixture(scope="session")
def driver():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def chromium(driver):
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("needs a browser: no chromium on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with driver.chromium.launch(executable_path=path, args=quiet) as launched:
        yield launched


@pytest.fixture(scope="session")
def firefox(driver):
    path = shutil.which("firefox-esr")
    if path is None:
        pytest.skip("needs a browser: no firefox-esr on PATH")
    with driver.firefox.launch(executable_path=path, channel="moz-firefox") as launched:
        yield launched


def pytest_collection_modifyitems(items):
    """Skip the tests that need a browser before their pages are made."""
    if not find_spec("playwright"):
        for item in items:
            if {"browser", "driver"}.intersection(item.fixturenames):
                item.add_marker(pytest.mark.skip(reason="needs the dev extra's playwright"))


def pytest_addoption(parser):
    parser.addoption("--cases", type=int, default=25, help="generated cases for each law")


def pytest_generate_tests(metafunc):
    if "case" in metafunc.fixturenames and metafunc.definition.path.parent.name == "laws":
        metafunc.parametrize("case", range(metafunc.config.getoption("cases")))
    if metafunc.definition.get_closest_marker("in_firefox_too"):
        metafunc.parametrize("browser", ["chromium", "firefox"], indirect=True)


@pytest.fixture
def browser(request):
    """A headless browser, driven by Playwright: Chromium, unless the test is marked for both."""
    return request.getfixturevalue(getattr(request, "param", "chromium"))
