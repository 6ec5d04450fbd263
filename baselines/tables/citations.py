"""Citations, and the many ways in which people write a list of authors."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# What BibTeX calls the authors behind "et al.".
OTHERS = "others"

_AND = r"\s+(?i:and)\s+|\s+&\s+|[;；、]"
_COMMA = "[,，]"
_ET_AL = re.compile(r",?\s+et\.? al\b\.?")
_INITIALS = re.compile(r"(\w\.[ -]*)+")
_SUFFIX = re.compile(r"(Jr|Sr|II|III|IV)\.?")
_ENTRY_START = re.compile(r"@\w+\s*[{(]\s*([^\s,]+)\s*,")


class Citation(NamedTuple):
    r"""The paper to cite for a dataset, a lexicon or a published score.

    Each author is "First Last", "Last, First", or an organisation in braces.

    - `venue` is the name of a conference.
    - `key` is the BibTeX key for \cite. If it is empty, a key is made from the other fields.
    - `bibtex` is a whole BibTeX entry, which a card may give in place of the other fields.
    """

    authors: tuple[str, ...] = ()
    year: int | str = ""
    title: str = ""
    venue: str = ""
    arxiv: str = ""
    journal: str = ""
    volume: str = ""
    pages: str = ""
    doi: str = ""
    key: str = ""
    bibtex: str = ""

    @classmethod
    def of_text(cls, text: str) -> "Citation":
        """Read one string, which is a whole BibTeX entry or else a title."""
        start = _ENTRY_START.match(text.strip())
        if start is None:
            return cls(title=text)
        return cls(key=start[1], bibtex=text.strip())

    @property
    def in_brief(self) -> str:
        """How a sentence cites it, as in "Kirk et al. 2023"."""
        surnames = [_surname(author) for author in self.authors]
        if len(surnames) > 2 or OTHERS in surnames:
            authors = f"{surnames[0]} et al."
        else:
            authors = " and ".join(surnames)
        return " ".join(f"{authors} {self.year}".split() or self.title.split()) or self.key


def listed_authors(names: Iterable[str]) -> tuple[str, ...]:
    """Take each item of a list as one author, even an organisation with "and" in its name."""
    authors = []
    for written in names:
        name = " ".join(_without_lone_braces(written).split()).strip(" ,，-")
        if _ET_AL.fullmatch(f" {name}"):
            authors.append(OTHERS)
        elif re.search(r"\w", name):
            authors.append(name if _may_be_a_person(name) else f"{{{name}}}")
    return tuple(authors)


def split_authors(text: str) -> tuple[str, ...]:
    """Find the authors in a line of names, as a paper, BibTeX or a reference list writes it.

    >>> split_authors("Ada Lovelace, Alan Turing, and Grace Hopper")
    ('Ada Lovelace', 'Alan Turing', 'Grace Hopper')
    >>> split_authors("Lovelace, A., Turing, A. M., & Hopper, G.")
    ('Lovelace, A.', 'Turing, A. M.', 'Hopper, G.')
    """
    text = _ET_AL.sub(f" and {OTHERS}", _without_lone_braces(text))
    groups = [_split(group, _COMMA) for group in _groups(text)]
    groups = [parts for parts in groups if parts]
    names = [parts for parts in groups if parts != [OTHERS] and not parts[0].startswith("{")]
    is_bibtex_style = len(names) > 1 and all(len(parts) == 2 for parts in names)
    # As in "Wiegand, Schmidt and Greenberg".
    has_only_surnames = any(len(parts) == 1 and " " not in parts[0] for parts in names)

    authors = []
    for parts in groups:
        if is_bibtex_style or (_is_last_then_first(parts) and not has_only_surnames):
            authors.append(", ".join(parts))
        else:
            authors += _with_initials_joined(parts)
    if len(authors) == 1 and not re.search("[,{]", authors[0]):
        # Nothing tells a lone name from an organisation's, so it is kept whole.
        return listed_authors([f"{{{authors[0]}}}"])
    return listed_authors(authors)


def unpaired_braces(text: str) -> set[int]:
    """Return the positions of the braces that have no partner."""
    opened, unopened = [], []
    for position, character in enumerate(text):
        if character == "{":
            opened.append(position)
        elif character == "}" and opened:
            opened.pop()
        elif character == "}":
            unopened.append(position)
    return {*opened, *unopened}


def _without_lone_braces(text: str) -> str:
    """Drop the braces that have no partner. In a name they can only be typing errors."""
    unpaired = unpaired_braces(text)
    return "".join(sign for position, sign in enumerate(text) if position not in unpaired)


def _may_be_a_person(name: str) -> bool:
    """Return True if BibTeX would read this as one person: no "and", and at most two commas."""
    outside_braces = re.sub(r"\{[^{}]*\}", "", name)
    return not re.search(_AND, f" {outside_braces} ") and outside_braces.count(",") <= 2


def _groups(text: str) -> list[str]:
    """Cut a list of authors at "and", "&" and semicolons.

    If it has none of those, and each line looks like one author, cut it into lines instead.
    """
    lines = _split(text, "\n")
    if not re.search(_AND, text) and all(line.rstrip(",").count(",") <= 1 for line in lines):
        return lines
    return _split(text, _AND)


def _split(text: str, separator: str) -> list[str]:
    """Cut a text at a pattern, but not inside braces. Each piece gets single spaces."""
    pieces, start = [], 0
    for found in re.finditer(separator, text):
        piece = text[start : found.start()]
        is_in_braces = piece.count("{") > piece.count("}")
        if not is_in_braces:
            pieces.append(piece)
            start = found.end()
    return [" ".join(piece.split()) for piece in [*pieces, text[start:]] if piece.strip()]


def _is_last_then_first(parts: list[str]) -> bool:
    """Return True for one name written surname first, such as "van der Berg, Anna Maria"."""
    if len(parts) == 3:
        return bool(_SUFFIX.fullmatch(parts[1])) and _is_last_then_first([parts[0], parts[2]])
    if len(parts) != 2 or _SUFFIX.fullmatch(parts[1]):
        return False
    if parts[0].lower() == parts[0].upper():
        # In a script without capitals, such as Chinese, nobody writes "Last, First".
        return False
    surnames = [word for word in parts[0].split() if not word.islower()]
    return len(surnames) == 1 or " " not in parts[1]


def _with_initials_joined(parts: list[str]) -> list[str]:
    """Make an author of each part, but attach initials and "Jr." to the part before."""
    authors: list[str] = []
    for part in parts:
        if authors and _INITIALS.fullmatch(part):
            authors[-1] += f", {part}"
        elif authors and _SUFFIX.fullmatch(part):
            authors[-1] = f"{{{authors[-1]}, {part}}}"
        else:
            authors.append(part)
    return authors


def _surname(author: str) -> str:
    """Return a person's last name with any "van" or "de", or an organisation's whole name."""
    name = _split(author, _COMMA)[0]
    if name == author:
        words = _split(name, " ")
        particles = [place for place, word in enumerate(words) if word.islower()]
        name = " ".join(words[min(particles, default=-1) :])
    return re.sub("[{}]", "", name)
