"""Recipes, and fitting them on a fold or as a model to keep."""
