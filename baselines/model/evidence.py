"""An explanation of one text, and how it is shown. explanation.py computes it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import InitVar, dataclass, field
from typing import Any

from ..basics.display import Displayed, Grid, Piece, as_html_text, notebook_html

_WORDS_SHOWN = 10
# A smaller offset would be printed as 0.000.
_SMALLEST_OFFSET_SHOWN = 0.0005
# A weight below this never gets the darkest shade.
_FULL_SHADE = 0.5
# Orange and blue. They are drawn half transparent, so they suit light and dark pages alike.
_FOR, _AGAINST = "230 110 20", "40 130 230"
_TEXT_STYLE = "font-size: 1.2em; line-height: 2"


@dataclass(frozen=True)
class Evidence:
    """What a word or lexicon term, at `start:end` in the original text, adds to a score."""

    text: str
    start: int
    end: int
    weight: float


@dataclass(frozen=True)
class Decision:
    """One level's label, and the parts of that label's score.

    - `applies` is False if the cascade stopped above this level. `label` is then the label that
      this level would have chosen.
    - `probabilities` maps each label to its probability, or is None for an SVM.
    - `score` is the sum of `intercept` and the weights in `words` and `lexicon`.
    - `offset` is added to the score when the label is chosen, but does not affect probabilities.
    """

    task: str
    label: Any
    applies: bool
    probabilities: dict[Any, float] | None
    score: float
    intercept: float
    offset: float
    words: list[Evidence]
    lexicon: list[Evidence]


@dataclass(frozen=True, repr=False)
class Explanation(Displayed):
    """Why a model gave one text its labels.

    - `tokens` holds the text's normalised words.
    - `levels` holds each level's predicted label, and the evidence for that label.
    - `ignored` holds the names of identity groups that `best-blind` did not read.
    - `shown` holds the evidence to print. For a task with two labels, that is always the evidence
      for the same label, so that the signs do not flip with the prediction.
    """

    text: str
    tokens: list[str]
    levels: list[Decision]
    ignored: list[Evidence] = field(default_factory=list)
    shown: InitVar[Sequence[Decision]] = ()

    def __post_init__(self, shown: Sequence[Decision]) -> None:
        # It is no field, since the fields are those of `offlang explain --json`.
        vars(self)["_shown"] = shown or self.levels

    def __repr__(self) -> str:
        return str(self)

    def _pairs(self) -> Iterator[tuple[Decision, Decision]]:
        return zip(self.levels, vars(self)["_shown"], strict=True)

    def _pieces(self) -> Iterator[Piece]:
        if self.ignored:
            yield f"ignored, as names of groups: {'; '.join(name.text for name in self.ignored)}"
        for chosen, shown in self._pairs():
            yield _heading(chosen, shown)
            yield Grid([f"weight for {shown.label}", "from", "text"], _weight_rows(shown))

    def _repr_html_(self) -> str:
        return notebook_html(
            f"<p><b>{as_html_text(_heading(chosen, shown))}</b></p>"
            f'<p dir="auto" style="{_TEXT_STYLE}">{_marked(self.text, shown)}</p>'
            f"<p>{_mark('Orange', 1, 1)} speaks for {as_html_text(shown.label)}, and "
            f"{_mark('blue', -1, 1)} against it. The words and the intercept of "
            f"{shown.intercept:+.2f} add up to a score of {shown.score:+.2f}.</p>"
            for chosen, shown in self._pairs()
        )


def _heading(chosen: Decision, shown: Decision) -> str:
    """Return the line that gives one level's label."""
    if not chosen.applies:
        return f"{chosen.task}: does not apply; on its own it would say {chosen.label}"
    heading = f"{chosen.task}: {chosen.label}"
    if chosen.probabilities is not None:
        heading += f", probability {chosen.probabilities[chosen.label]:.3f}"
    if abs(shown.offset) >= _SMALLEST_OFFSET_SHOWN:
        heading += f" (the decision adds {shown.offset:+.3f} to the score of {shown.label})"
    return heading


def _weight_rows(decision: Decision) -> list[list[str]]:
    """Return the strongest words and terms, the sum of the others, the intercept and the score."""
    parts = []
    for kind, evidence in {"word": decision.words, "lexicon": decision.lexicon}.items():
        strongest = sorted(evidence, key=lambda part: -abs(part.weight))
        shown, rest = strongest[:_WORDS_SHOWN], strongest[_WORDS_SHOWN:]
        parts += [(part.weight, kind, part.text) for part in shown]
        if rest:
            parts.append((sum(part.weight for part in rest), kind, f"({len(rest):,} more)"))
    parts += [(decision.intercept, "intercept", ""), (decision.score, "= score", "")]
    return [[f"{weight:+.3f}", kind, text] for weight, kind, text in parts]


def _marked(text: str, decision: Decision) -> str:
    """Return a text as HTML, with each word shaded and followed by what it adds to the score."""
    shares = lexicon_shares(len(text), decision.words, decision.lexicon)
    weights = [word.weight + shares.get(number, 0) for number, word in enumerate(decision.words)]
    strongest = max([_FULL_SHADE, *map(abs, weights)])
    parts, copied_to = [], 0
    for word, weight in zip(decision.words, weights, strict=True):
        marked = _mark(
            f"<bdi>{as_html_text(word.text)}</bdi> <sub>{weight:+.2f}</sub>", weight, strongest
        )
        parts += [as_html_text(text[copied_to : word.start]), marked]
        copied_to = word.end
    return "".join([*parts, as_html_text(text[copied_to:])])


def _mark(html: str, weight: float, strongest: float) -> str:
    colour = f"rgb({_FOR if weight > 0 else _AGAINST} / {0.6 * abs(weight) / strongest:.2f})"
    style = f"background: {colour}; padding: .15em .25em; white-space: nowrap"
    return f'<span style="{style}">{html}</span>'


def lexicon_shares(n_chars: int, words: list[Evidence], hits: list[Evidence]) -> dict[int, float]:
    """Share each lexicon hit's weight among the words that it covers, letter by letter.

    The keys are the words' positions in `words`.
    """
    word_at: list[int | None] = [None for _ in range(n_chars)]
    for number, word in enumerate(words):
        for place in range(word.start, word.end):
            word_at[place] = number

    shares: defaultdict[int, float] = defaultdict(float)
    for hit in hits:
        covered = [number for number in word_at[hit.start : hit.end] if number is not None]
        for number in covered:
            shares[number] += hit.weight / len(covered)
    return shares
