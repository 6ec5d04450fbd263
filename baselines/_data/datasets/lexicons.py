"""The standard lexicons of each language."""

from ..._text.languages import get_language
from ..citations import Citation
from ..records import Lexicon
from ..tables.table_file import TableFile
from ..tables.word_lists import read_word_list
from .fetch import RemoteFile, Store, on_github
from .swsr import REPOSITORY as _SWSR
from .swsr import SWSR

_ABUSIVE_WORDS = (
    "uds-lsv/lexicon-of-abusive-words/0a38d2c6df975c98191ad2faecbacca3f4a19e09/Lexicons"
)

STANDARD_FILES = {
    "abusive words, base": on_github(
        "lexicons/baseLexicon.txt",
        "0c28d6d128e18c4183bb4ebae4cc53dfbf3771fbecfd36243e8a8c7c59e7f8c6",
        _ABUSIVE_WORDS,
    ),
    "abusive words, expanded": on_github(
        "lexicons/expandedLexicon.txt",
        "52ce917a4cdc915f3e52fab5d1a2b393579b83906b85f3a3e3965b84cabe71ba",
        _ABUSIVE_WORDS,
    ),
    "profanity": on_github(
        "lexicons/profanity_en.csv",
        "ca4ff7d713a8e6f6ec2616f489cd09f6fb96b8b3af404a207783be58a91f3ede",
        "surge-ai/profanity/77dabf36454fd9b0f85c777c2808d416bc41f797",
    ),
    "SexHateLex": on_github(
        "swsr/SexHateLex.txt",
        "76fa048b699c3b4f0c35a307fc2bddf4364385a839effc4186937eddaa8312c3",
        f"{_SWSR}/SexHateLex",
    ),
}
_WIEGAND = Citation(
    ("Wiegand, Michael", "Ruppenhofer, Josef", "Schmidt, Anna", "Greenberg, Clayton"),
    2018,
    "Inducing a Lexicon of Abusive Words – A Feature-Based Approach",
    "NAACL",
)
CITATIONS = {
    "abusive words, base": _WIEGAND,
    "abusive words, expanded": _WIEGAND,
    "profanity": Citation(
        ("{Surge AI}",), title="Profanity list, https://github.com/surge-ai/profanity"
    ),
    "SexHateLex": SWSR.citation,
}


def standard_files(language: str) -> dict[str, RemoteFile]:
    """Return the file of each of a language's lists; most languages have none."""
    return {name: STANDARD_FILES[name] for name in get_language(language).lexicons}


def standard_lexicon(language: str, store: Store) -> Lexicon:
    """Read a language's lists."""
    files = standard_files(language)
    return {name: read_word_list(TableFile(str(store.get(file)))) for name, file in files.items()}
