"""Every public function and estimator has an example, and every example runs."""

import doctest
import pkgutil
from importlib import import_module

import pytest

import baselines
from baselines import features, metrics

MODULES = [
    import_module(module.name)
    for module in pkgutil.walk_packages(baselines.__path__, "baselines.")
    if not module.name.endswith("__main__")
]
EXAMPLES = [
    test for module in MODULES for test in doctest.DocTestFinder().find(module) if test.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_an_example_gives_what_it_shows(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    doctest.DebugRunner().run(example)


def test_everything_public_that_does_something_has_an_example():
    public = [
        getattr(module, name)
        for module in (baselines, features, metrics)
        for name in module.__all__
    ]
    active = [member for member in public if hasattr(member, "fit") or hasattr(member, "__code__")]
    assert len(active) >= 10
    assert [member.__name__ for member in active if ">>>" not in member.__doc__] == []
