"""From a typed text to its words."""

import html
import re
import unicodedata
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from .languages import Language
from .rules import Step, TextRules
from .scripts import (
    EMOJI_PARTS,
    JOINERS,
    SOUTHEAST_ASIAN,
    UNSPACED,
    ZERO_WIDTH_SPACE,
    combining_marks,
    has_invisible,
    visible,
)

# Stands for a zero-width space in Thai or Khmer. It is whitespace, so it parts words. Character
# n-grams skip it, because a reader cannot tell whether it was typed.
WORD_BREAK = "\x1f"
ENTITY = re.compile(r"&(?:amp;)*#?\w{1,8};")

_HASHTAG_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_STRETCHED_LETTER = re.compile(r"([a-z])\1\1+")
_TYPED_WORD_BREAK = re.compile(f"{ZERO_WIDTH_SPACE}(?=[{SOUTHEAST_ASIAN}])")
_WIDE_SIGNS = "，！？：；（）～…"
_CHUNKS_AT_ONCE = 500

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


def normalise(chunks: Sequence[str], language: Language, rules: TextRules) -> list[str]:
    """Return the normal form of each chunk, which is a piece of text with no whitespace in it.

    A normal form may hold spaces, since a hashtag is followed by its words.
    """
    # One pass over many chunks, a line each, is several times as fast as one pass for each. Too
    # many at once would not fit in the processor's cache.
    normal = []
    for start in range(0, len(chunks), _CHUNKS_AT_ONCE):
        lines = "\n".join(chunks[start : start + _CHUNKS_AT_ONCE])
        normal += _normalise_lines(lines, language, rules).split("\n")
    return normal


def _normalise_lines(lines: str, language: Language, rules: TextRules) -> str:
    """Take a text with one chunk on each line through the steps that the rules have."""
    if Step.VISIBLE in rules:
        lines = _visible_lines(lines)
    if Step.ENTITIES in rules and "&" in lines:
        lines = _decoded(lines, rules)
    if Step.NFKC in rules and not lines.isascii():
        lines = _nfkc(lines)
    lines = rules.simplify(lines)
    if "#" in lines:
        lines = hashtag_pattern(rules).sub(_spell_out, lines)
    if Step.LOWER in rules:
        lines = _lower(lines, language) if Step.DOTLESS_I in rules else lines.lower()
        lines = lines.replace("’", "'")
    if Step.UNSTRETCHED in rules:
        lines = _STRETCHED_LETTER.sub(lambda run: run[0][:2], lines)
    return lines


def _visible_lines(lines: str) -> str:
    """Drop the invisible characters from words, but mark those that part Thai or Khmer words."""
    lines = visible(lines)
    return _TYPED_WORD_BREAK.sub(WORD_BREAK, lines) if ZERO_WIDTH_SPACE in lines else lines


def _decoded(lines: str, rules: TextRules) -> str:
    """Decode HTML entities. One such as "&shy;" stands for an invisible character."""
    entities = html.unescape(html.unescape("".join(ENTITY.findall(lines))))
    lines = ENTITY.sub(_unescape, lines)
    return _visible_lines(lines) if Step.VISIBLE in rules and has_invisible(entities) else lines


def _unescape(entity: re.Match[str]) -> str:
    """Decode an HTML entity. It may not become a line break, which would end the chunk."""
    # Scraped posts are often escaped twice.
    return re.sub(r"\s", " ", html.unescape(html.unescape(entity[0])))


def _nfkc(lines: str) -> str:
    """Return Unicode's compatibility form, in which wide and styled letters are plain ones."""
    # NFKC would change these signs too, but takes its slow path for any line that it must change.
    for sign in _WIDE_SIGNS:
        lines = lines.replace(sign, unicodedata.normalize("NFKC", sign))
    if unicodedata.is_normalized("NFKC", lines):
        return lines
    normal = [
        line if line.isascii() else unicodedata.normalize("NFKC", line)
        for line in lines.split("\n")
    ]
    return "\n".join(normal)


def hashtag_pattern(rules: TextRules) -> re.Pattern[str]:
    """Match a hashtag. In a script without spaces, nothing shows where one ends."""
    return _hashtag_pattern(Step.HASHTAGS in rules)


@cache
def _hashtag_pattern(has_any_letters: bool) -> re.Pattern[str]:
    if has_any_letters:
        return re.compile(
            rf"#([^\W{UNSPACED}](?:[^\W{UNSPACED}]|[{combining_marks(of_all_scripts=True)}])*)"
        )
    return re.compile(r"#([A-Za-z0-9_]+)")


def _spell_out(hashtag: re.Match[str]) -> str:
    """Turn "#GoHome" into "#GoHome Go Home"."""
    name = hashtag[1]
    shape = name if name.isascii() else "".join(map(_ascii_of_its_kind, name))
    words = [name[word.start() : word.end()] for word in _HASHTAG_WORD.finditer(shape)]
    return " ".join([hashtag[0], *words]) if len(words) > 1 else hashtag[0]


def _ascii_of_its_kind(char: str) -> str:
    """Stand in for a capital, a digit or any other letter or mark."""
    if char.isascii() or char.isdecimal():
        return char
    return "A" if char.isupper() else "a"


def _lower(lines: str, language: Language) -> str:
    """Lower-case text so that a Turkish word in capitals equals the word in small letters.

    Turkish pairs I with ı and İ with i, and "sık" and "sik" are different words. Other languages
    pair I with i, so there all four letters become i.
    """
    lines = lines.replace("I", "ı") if language.has_dotless_i else lines.replace("ı", "i")
    # Python lower-cases İ to an i with a second dot.
    return lines.lower().replace("i\u0307", "i")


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
