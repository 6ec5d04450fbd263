"""Normalising and tokenising, and what differs by language.

A saved model is only right for the tokens it was trained on: a change to them needs a new
model format version, with the old behaviour kept for old files.
"""
