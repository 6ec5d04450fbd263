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
    own for module in MODULES for own in doctest.DocTestFinder().find(module) if own.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_an_example_gives_what_it_shows(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    doctest.DebugRunner().run(example)


def test_everything_public_that_does_something_has_an_example():
    public = [getattr(own, name) for own in (baselines, features, metrics) for name in own.__all__]
    active = [own for own in public if hasattr(own, "fit") or hasattr(own, "__code__")]
    assert len(active) >= 10
    assert [own.__name__ for own in active if ">>>" not in own.__doc__] == []
