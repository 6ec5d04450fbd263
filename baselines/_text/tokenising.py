"""Cutting text into words. The only importer of jieba."""

import re
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

from .invisible import EMOJI_PARTS, JOINERS
from .scripts import UNSPACED, combining_marks

# What the full pattern comes to in plain ASCII, where this one is about twice as fast.
_ASCII_TOKEN = re.compile(r"[#@]?\w+(?:'\w+|\*+\w*)*|\S", re.ASCII)
_FLAG = r"[\U0001f1e6-\U0001f1ff]{2}"
_SKIN_TONES = r"\U0001f3fb-\U0001f3ff"
_JOINED_EMOJI = r"\u200d[^\w\s]"
_KEYCAP = r"\u20e3"
# What may follow the first character of an emoji.
_EMOJI_TAIL = rf"(?:[{EMOJI_PARTS}{_SKIN_TONES}{_KEYCAP}]|{_JOINED_EMOJI})"
_EMOJI_SEQUENCE = re.compile(rf"({_FLAG}|\S{_EMOJI_TAIL}+)")
# Matches once in each line that has such a character.
_UNSPACED_OR_JOINER = re.compile(f"[{UNSPACED}{JOINERS}].*")
_SPACE_BESIDE_UNSPACED = re.compile(f" (?=[{UNSPACED}])|(?<=[{UNSPACED}]) ")
# jieba takes quadratic time on a run of characters that its dictionary lacks.
_LONG_RUN = re.compile(r"\w{200}")


def split_words(pattern: re.Pattern[str], text: str) -> list[str]:
    """Cut a text with spaces into words, hashtags, emoji and signs, by a `token_pattern`."""
    if text.isalnum():
        return [text]
    return (_ASCII_TOKEN if text.isascii() else pattern).findall(text)


@cache
def token_pattern(marks: str, keeps_sequences: bool) -> re.Pattern[str]:
    """Return the pattern of one token: a word, a flag, or any other sign or emoji."""
    letter = rf"[\w{marks}]"
    # Apostrophes and stars stay inside a word, as in "you're" and "f**k".
    ending = rf"(?:'{letter}+|\*+{letter}*)*"
    if not keeps_sequences:
        sign = rf"\S(?:[\ufe0f{_SKIN_TONES}]|{_JOINED_EMOJI})*"
        return re.compile(f"[#@]?{letter}+{ending}|{_FLAG}|{sign}")
    word = rf"[#@]?{letter}[\w{marks}{JOINERS}]*{ending}"
    # A digit on a key is one emoji. Where it runs into an English word it stays in three parts,
    # since OLID has such a tweet and its published scores are to hold.
    on_key = rf"\ufe0f?{_KEYCAP}\ufe0f?(?![a-z])"
    sign = rf"[#*]{on_key}|\S(?:(?!{_KEYCAP}){_EMOJI_TAIL})*"
    return re.compile(f"{word}(?:{on_key})?|{_FLAG}|{sign}")


def split_pieces(word: str) -> list[str]:
    """Cut a word into the pieces among which listed terms are looked for.

    Where a script has no spaces, a "word" is a whole phrase, and a term may start anywhere in it.
    So there each letter, with its marks, is a piece. What is in any other script stays whole.
    """
    return _piece_pattern().findall(word)


@cache
def _piece_pattern() -> re.Pattern[str]:
    return re.compile(f"[{UNSPACED}][{combining_marks(of_all_scripts=True)}]*|[^{UNSPACED}]+")


def comparable_pieces(word: str) -> list[str]:
    """Return a word's pieces without their joiners, which some writers type and some do not."""
    if word.isascii():
        return [word]
    return split_pieces(_joiner_after_letter().sub("", word))


@cache
def _joiner_after_letter() -> re.Pattern[str]:
    return re.compile(rf"(?<=[\w{combining_marks(of_all_scripts=True)}])[{JOINERS}]")


def changed_by_cutting(words: list[str]) -> dict[int, list[str]]:
    """Return the pieces of each word that is not its own only piece, by its place in the list."""
    # Such words are mostly rare, so one search through them all is quicker than a look at each.
    lines = "\n".join(words)
    pieces_of = {}
    place = counted_to = 0
    for match in _UNSPACED_OR_JOINER.finditer(lines):
        place += lines.count("\n", counted_to, match.start())
        counted_to = match.start()
        pieces = comparable_pieces(words[place])
        if pieces != [words[place]]:
            pieces_of[place] = pieces
    return pieces_of


def join_pieces(pieces: list[str]) -> str:
    """Write pieces as a term, with spaces only where the script has them."""
    return _SPACE_BESIDE_UNSPACED.sub("", " ".join(pieces))


def split_around_emoji(text: str, tokenise: Callable[[str], list[str]]) -> list[str]:
    """Cut a text into words with `tokenise`, but keep each emoji sequence whole."""
    # Splitting at a group gives what lies between the matches and the matches, in turns.
    parts = _EMOJI_SEQUENCE.split(text)
    tokens = tokenise(parts[0])
    for emoji, following in zip(parts[1::2], parts[2::2], strict=True):
        tokens += [emoji, *tokenise(following)]
    return tokens


def segment_chinese(text: str) -> list[str]:
    """Cut Chinese into words with jieba."""
    in_short_runs = _LONG_RUN.sub(r"\g<0> ", text)
    return [word for word in _jieba().cut(in_short_runs) if not word.isspace()]


@cache
def _jieba() -> Any:
    """Return a segmenter of our own, so that other users of jieba do not change our words."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import jieba

        # Loading the dictionary directly skips jieba's logging and its cache in the shared
        # temporary folder, which any other user of the machine could have written.
        segmenter = jieba.Tokenizer()
        segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter
