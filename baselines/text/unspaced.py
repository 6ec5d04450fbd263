"""Scripts that put no spaces between words: jieba for Chinese, and single letters for the rest."""

import re
import sys
import warnings
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from typing import Any

from .scripts import ALL_MARKS, EMOJI_TAIL, FLAG, JOINERS, UNSPACED

_PIECE = re.compile(f"[{UNSPACED}][{ALL_MARKS}]*|[^{UNSPACED}]+")
_JOINER_AFTER_LETTER = re.compile(rf"(?<=[\w{ALL_MARKS}])[{JOINERS}]")
# Matches once in each line that has such a character.
_UNSPACED_OR_JOINER = re.compile(f"[{UNSPACED}{JOINERS}].*")
_SPACE_BESIDE_UNSPACED = re.compile(f" (?=[{UNSPACED}])|(?<=[{UNSPACED}]) ")
_EMOJI_SEQUENCE = re.compile(rf"({FLAG}|\S{EMOJI_TAIL}+)")
# jieba takes quadratic time on a run of characters that its dictionary lacks.
_LONG_RUN = re.compile(r"\w{200}")


def segment_chinese(text: str) -> list[str]:
    """Cut Chinese into words with jieba."""
    in_short_runs = _LONG_RUN.sub(r"\g<0> ", text)
    return [word for word in _segmenter().cut(in_short_runs) if not word.isspace()]


@cache
def _segmenter() -> Any:
    """Load a private copy of jieba, so that other code cannot change how we split words.

    jieba keeps global tables, which calls such as `jieba.del_word` modify.
    """
    installed = find_spec("jieba")
    spec = spec_from_file_location("_offlang_jieba", installed.origin if installed else None)
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError("Chinese words need the package jieba")
    jieba = sys.modules[spec.name] = module_from_spec(spec)
    with warnings.catch_warnings(action="ignore"):
        spec.loader.exec_module(jieba)
        # Loading the dictionary directly skips jieba's logging and its cache in the shared
        # temporary folder, which any other user of the machine could have written.
        segmenter = jieba.Tokenizer()
        segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter


def split_around_emoji(text: str, tokenise: Callable[[str], list[str]]) -> list[str]:
    """Cut a text into words with `tokenise`, but keep each emoji sequence whole."""
    # Splitting at a group gives what lies between the matches and the matches, in turns.
    parts = _EMOJI_SEQUENCE.split(text)
    tokens = tokenise(parts[0])
    for emoji, following in zip(parts[1::2], parts[2::2], strict=True):
        tokens += [emoji, *tokenise(following)]
    return tokens


def split_pieces(word: str) -> list[str]:
    """Cut a word into *pieces*, the units on which lexicon terms are matched.

    In a script without spaces, such as Thai, a "word" is a whole phrase, and a term may start
    anywhere in it. So each letter, with its marks, is one piece. Text in any other script stays
    whole.
    """
    return _PIECE.findall(word)


def comparable_pieces(word: str) -> list[str]:
    """Cut a word as `split_pieces` does, but drop any zero-width joiner after a letter first.

    Those invisible characters only change how letters are drawn, and not every writer types them.
    """
    return [word] if word.isascii() else split_pieces(_JOINER_AFTER_LETTER.sub("", word))


def changed_by_cutting(words: list[str]) -> dict[int, list[str]]:
    """Map the position of each word that `comparable_pieces` changes to that word's pieces."""
    # Such words are mostly rare, so one search through them all is quicker than a look at each.
    lines = "\n".join(words)
    pieces_of = {}
    place = counted_to = 0
    for match in () if lines.isascii() else _UNSPACED_OR_JOINER.finditer(lines):
        place += lines.count("\n", counted_to, match.start())
        counted_to = match.start()
        pieces = comparable_pieces(words[place])
        if pieces != [words[place]]:
            pieces_of[place] = pieces
    return pieces_of


def join_pieces(pieces: list[str]) -> str:
    """Join the pieces from `split_pieces` into a term, with spaces only if the script has them."""
    return _SPACE_BESIDE_UNSPACED.sub("", " ".join(pieces))
