"""Pickles of the estimators are stored data, which every later release must open."""

from dataclasses import MISSING
from functools import cached_property
from typing import Any


class Pickled:
    """A result, or part of a fitted model. Released pickles name its class, so it may not move.

    Cached properties are left out, and a field that an old pickle lacks takes its default.
    """

    def __getstate__(self) -> dict[str, Any]:
        return self._without_caches(vars(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, declared in getattr(self, "__dataclass_fields__", {}).items():
            if declared.default_factory is not MISSING:
                vars(self)[name] = declared.default_factory()
        vars(self).update(self._without_caches(state))

    def _without_caches(self, state: dict[str, Any]) -> dict[str, Any]:
        """Leave out the values of cached properties, which can be computed again."""
        return {
            name: value
            for name, value in state.items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }
