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
# These two give their public module as their own, so a search of the modules passes them over.
SEARCHED = [*MODULES, baselines.Classifier, features.CharNgrams]
EXAMPLES = [
    test
    for place in SEARCHED
    for test in doctest.DocTestFinder().find(
        place, extraglobs={"Classifier": baselines.Classifier, "CharNgrams": features.CharNgrams}
    )
    if test.examples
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
