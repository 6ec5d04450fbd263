"""Telling the language of a table's texts. Only training needs it."""

from collections import Counter
from collections.abc import Sequence

from .contacts import prose
from .invisible import visible
from .languages import UNKNOWN, Language, get_language

_SAMPLED_TEXTS = 600
_SAMPLED_CHARS = 300
_SECOND_LANGUAGE_SHARE = 0.1
# In log-likelihood. A short text often fits a neighbouring language a little better than its own.
_CLEARLY_LIKELIER = 8
# Languages that the library tells apart, but that are written and read as one.
_WRITTEN_AS = {"yue": "zh", "wuu": "zh", "pcm": "en"}
_NO_LANGUAGE = "zxx"


def detect_language(texts: Sequence[str]) -> Language:
    """Return the commonest language, with any other that holds over a tenth of the rows."""
    # Imported here, since it takes half a second and 90 MB to load.
    import py3langid

    # Sorted, so that the order of the rows cannot change the answer.
    sampled = sorted(texts)[:: len(texts) // _SAMPLED_TEXTS + 1]
    cleaned = (
        prose(visible(text[:_SAMPLED_CHARS])).lower().encode(errors="ignore") for text in sampled
    )
    fits = [_fits(py3langid.rank(text)) for text in cleaned if any(map(str.isalpha, text.decode()))]
    if not fits:
        return UNKNOWN
    likeliest = [max(fit, key=fit.__getitem__) for fit in fits]
    [(main, _)] = Counter(likeliest).most_common(1)
    clear = Counter(
        code
        for code, fit in zip(likeliest, fits, strict=True)
        if fit[code] - fit[main] > _CLEARLY_LIKELIER
    )
    others = [code for code, n in clear.items() if n > _SECOND_LANGUAGE_SHARE * len(fits)]
    return get_language("+".join([main, *others]))


def _fits(ranking: list[tuple[str, float]]) -> dict[str, float]:
    """Return how well a text fits each language, given the library's list from the best down."""
    fits: dict[str, float] = {}
    for code, log_likelihood in ranking:
        if code != _NO_LANGUAGE:
            fits.setdefault(_WRITTEN_AS.get(code, code), log_likelihood)
    return fits
