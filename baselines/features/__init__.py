"""Texts to counts, and counts to weighted features. Of this, only `CharNgrams` is public."""

from typing import TYPE_CHECKING

__all__ = ["CharNgrams"]

if TYPE_CHECKING:
    from .char_ngrams import CharNgrams
else:
    # It loads on first use, since a saved model reads its features without scikit-learn.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .char_ngrams import CharNgrams

        return CharNgrams
