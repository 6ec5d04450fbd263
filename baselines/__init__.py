"""Lightweight classical baselines for hierarchical offensive-language classification."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

__version__ = "0.3.0"
__all__ = [
    "Classifier",
    "InputError",
    "features",
    "load_dataset",
    "load_folds",
    "load_lexicon",
    "load_model",
    "make_model",
    "metrics",
    "run_benchmark",
]

if _TYPE_CHECKING:
    from . import features, metrics
    from ._base.errors import InputError
    from ._classifier import Classifier, load_model, make_model
    from ._frames import load_dataset, load_folds, load_lexicon
    from ._run import run_benchmark
else:
    # Names load on first use, so that `offlang --help` needs neither scikit-learn nor pandas.
    _HOMES = {
        "Classifier": "._classifier",
        "InputError": "._base.errors",
        "load_dataset": "._frames",
        "load_folds": "._frames",
        "load_lexicon": "._frames",
        "load_model": "._classifier",
        "make_model": "._classifier",
        "run_benchmark": "._run",
    }

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            return getattr(_import_module(_HOMES[name], __name__), name)
        if name in __all__:
            return _import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
