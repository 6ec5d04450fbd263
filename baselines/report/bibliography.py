"""references.bib, which cites a run's datasets, its lexicons and the scores that it quotes."""

import re
from collections.abc import Collection, Sequence

from ..basics.spelling import printable, unused_name
from ..benchmark.scoreboard import Scoreboard
from ..datasets.resources import CITATIONS
from ..tables.citations import Citation, unpaired_braces
from .folder import STAMP
from .markup import escape

# BibTeX counts braces even behind a backslash, so a lone one has to be spelled out.
_LONE_BRACES = {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
# A letter that follows no other letter.
_FIRST_LETTER = re.compile(r"(?<![^\W\d_])[^\W\d_]")


def references(boards: Sequence[Scoreboard]) -> str:
    """Return the text of references.bib, with each work once."""
    entries: dict[str, str] = {}
    for citation in _cited_works(boards):
        key = _unused_key(citation, entries)
        if citation.bibtex:
            entries[key] = citation.bibtex.replace(f"{citation.key},", f"{key},", 1)
        else:
            entries[key] = _entry(citation, key)
    systems = dict.fromkeys(name for board in boards for name in board.systems)
    # An @ starts an entry even in a comment.
    rows = ", ".join(systems).replace("@", "")
    heading = f"% {STAMP}\n% The data and lexicons behind the rows {rows}."
    return "\n\n".join([heading, *entries.values()]) + "\n"


def _cited_works(boards: Sequence[Scoreboard]) -> list[Citation]:
    """List the datasets, then the lexicons, then the sources of the published rows."""
    sources = [board.data for board in boards]
    citations = [data.citation for data in sources]
    citations += [CITATIONS.get(name) for board in boards for name in board.plan.lexicon]
    citations += [row.citation for board in boards for row in board.data.comparable]
    return [citation for citation in dict.fromkeys(citations) if citation and any(citation)]


def _unused_key(citation: Citation, used: Collection[str]) -> str:
    """Name an entry by the first words of its authors, year and title: kirk2023semeval."""
    first_words = []
    for part in (" ".join(citation.authors), citation.year, citation.title):
        first_words += re.findall("[a-z0-9]+", str(part).lower())[:1]
    return unused_name(citation.key or "".join(first_words) or "corpus", used)


def _entry(citation: Citation, key: str) -> str:
    """Write a citation as a BibTeX entry."""
    fields = {
        "author": " and ".join(map(_author, citation.authors)),
        # Without an author, BibTeX sorts an entry by this.
        "key": "" if citation.authors else key,
        # A second pair of braces keeps the capitals.
        "title": f"{{{_as_tex(citation.title)}}}" if citation.title else "",
        "booktitle": _as_tex(citation.venue),
        "journal": _as_tex(citation.journal),
        "volume": citation.volume,
        "pages": _as_tex(citation.pages),
        "year": _as_tex(str(citation.year)),
        "doi": citation.doi,
        "note": f"arXiv:{_as_tex(citation.arxiv)}" if citation.arxiv else "",
    }
    lines = "".join(f"  {field} = {{{value}}},\n" for field, value in fields.items() if value)
    kind = "inproceedings" if citation.venue else "misc"
    return f"@{'article' if citation.journal else kind}{{{key},\n{lines}}}"


def _author(name: str) -> str:
    """Write an author's name for BibTeX, with braces around an initial such as the É of Émile.

    BibTeX reads bytes, and would otherwise cut that letter in two when it abbreviates the name.
    """

    def kept_whole(letter: re.Match[str]) -> str:
        is_foreign_capital = letter[0].isupper() and not letter[0].isascii()
        return rf"{{\relax {letter[0]}}}" if is_foreign_capital else letter[0]

    return _FIRST_LETTER.sub(kept_whole, _as_tex(name))


def _as_tex(text: str) -> str:
    """Write a field on one line, as text. Only paired braces keep the meaning they have in TeX."""
    text = printable(" ".join(text.split()))
    unpaired = unpaired_braces(text)
    characters = []
    for position, character in enumerate(text):
        if position in unpaired:
            characters.append(_LONE_BRACES[character])
        else:
            characters.append(character if character in "{}" else escape(character))
    return "".join(characters)
