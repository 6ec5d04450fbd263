"""Normalising and tokenising, and what differs by language.

`reader.py` joins the steps. A saved model is only right for the tokens that it was trained on, so
a change to them needs a new step in `rules.py`.
"""
