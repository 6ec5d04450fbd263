"""Turning texts into counts, and counts into weighted features.

Only the scikit-learn transformers in `__all__` are public.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["CharNgrams", "CharTfidf", "LexiconCounts", "WordTfidf"]

if TYPE_CHECKING:
    from ..transformers import CharTfidf, LexiconCounts, WordTfidf
    from .char_ngrams import CharNgrams
else:
    # They load on first use, since a saved model reads its features without scikit-learn.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = ".char_ngrams" if name == "CharNgrams" else "..transformers"
        return getattr(import_module(home, __name__), name)
