"""references.bib: BibTeX entries for the datasets and lexicons that a run used."""

import re
from collections.abc import Sequence

from .._data import Citation
from .._data.datasets.lexicons import CITATIONS
from .._evaluation.scoreboard import Board
from .folder import STAMP
from .latex import escape


def references(boards: Sequence[Board]) -> str:
    """Return the text of references.bib, with each work once."""
    sources = [board.outcome.data for board in boards]
    citations = [data.citation for data in sources]
    citations += [CITATIONS.get(name) for data in sources for name in data.lexicon]
    entries = dict.fromkeys(_entry(citation) for citation in citations if citation)
    systems = dict.fromkeys(name for board in boards for name in board.outcome.systems)
    advice = (
        f"% The data and lexicons behind the rows {', '.join(systems).replace('@', '')}.\n"
        '% Where the authors end in "others", complete them from the paper.'
    )
    return "\n\n".join([f"% {STAMP}\n{advice}", *entries]) + "\n"


def _entry(citation: Citation) -> str:
    """Write a citation as a BibTeX entry, unless a card already gave it as one."""
    if citation.title.lstrip().startswith("@"):
        return citation.title.strip()
    fields = {
        "author": _authors(citation.authors),
        "title": f"{{{escape(citation.title)}}}",
        "booktitle": escape(citation.venue),
        "year": escape(str(citation.year)),
        "note": f"arXiv:{escape(citation.arxiv)}" if citation.arxiv else "",
    }
    kind = "inproceedings" if citation.venue else "misc"
    lines = "".join(f"  {field} = {{{value}}},\n" for field, value in fields.items() if value)
    return f"@{kind}{{{_key(citation)},\n{lines}}}"


def _authors(names: str) -> str:
    """Put "and" between the names, as BibTeX wants, and braces around a lone one."""
    names = names.replace(" et al.", " and others")
    if names.count(" and ") == 1:
        names = names.replace(", ", " and ")
    if names and " and " not in names:
        return f"{{{escape(names)}}}"
    return escape(names)


def _key(citation: Citation) -> str:
    """Name an entry by the first words of its authors, year and title: kirk2023semeval."""
    first_words = []
    for part in (citation.authors, citation.year, citation.title):
        first_words += re.findall("[a-z0-9]+", str(part).lower())[:1]
    return "".join(first_words) or "corpus"
