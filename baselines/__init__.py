"""Lightweight classical baselines for hierarchical offensive-language classification."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from .migrations import answer_for_old_modules as _answer_for_old_modules

__version__ = "0.5.0"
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

_answer_for_old_modules()

if _TYPE_CHECKING:
    from . import features, metrics
    from .basics.errors import InputError
    from .classifier import Classifier, load_model, make_model
    from .loading import load_dataset, load_folds, load_lexicon
    from .run import run_benchmark
else:
    # Names load on first use, so that `offlang --help` needs neither scikit-learn nor pandas.
    _HOMES = {
        "Classifier": ".classifier",
        "InputError": ".basics.errors",
        "load_dataset": ".loading",
        "load_folds": ".loading",
        "load_lexicon": ".loading",
        "load_model": ".classifier",
        "make_model": ".classifier",
        "run_benchmark": ".run",
    }

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            return getattr(_import_module(_HOMES[name], __name__), name)
        if name in __all__:
            return _import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
