"""A trained model and what is done with it. Released pickles look for `Model` here."""

from .linear_model import Model

__all__ = ["Model"]
