"""Scores and comparisons in words and tables, for the commands, for `print` and for notebooks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..basics.display import Grid, Piece

if TYPE_CHECKING:
    from .scores import Scores
    from .significance import Comparison

ALPHA = 0.05


def shown_label(label: Any) -> Any:
    """Return a label, or "(none)" for no label."""
    return "(none)" if label is None else label


def pieces_of_scores(scores: "Scores", interval: str = "") -> list[Piece]:
    """Return the three headline figures, each class's figures, and the confusion matrix."""
    classes = [*scores.per_class.items(), ("weighted avg", scores.weighted)]
    return [
        f"macro-F1     {scores.macro_f1:.4f}{interval}\n"
        f"accuracy     {scores.accuracy:.4f}\n"
        f"weighted F1  {scores.weighted_f1:.4f}",
        Grid(
            ["class", "precision", "recall", "F1", "support"],
            [
                [label, f"{row.precision:.4f}", f"{row.recall:.4f}", f"{row.f1:.4f}", row.support]
                for label, row in classes
            ],
        ),
        Grid(
            ["gold \\ predicted", *map(shown_label, scores.confusion)],
            [[shown_label(label), *row.values()] for label, row in scores.confusion.items()],
        ),
    ]


def table_of_systems(result: "Comparison", names: Sequence[str]) -> Grid:
    """Return each of the two systems' macro-F1, and the rows that only it gets right."""
    return Grid(
        ["system", "macro-F1", "rows that it alone gets right"],
        [
            [names[0], f"{result.first:.4f}", f"{result.only_first_right:,}"],
            [names[1], f"{result.second:.4f}", f"{result.only_second_right:,}"],
        ],
    )


def verdict_on(result: "Comparison", first: str, second: str) -> tuple[str, str]:
    """Return the difference with its interval and p-value, and then what they mean."""
    figures = (
        f"difference {result.difference:+.4f}  (95% interval {result.low:+.4f} to "
        f"{result.high:+.4f}), p = {result.p_value:.4f}"
    )
    if result.p_value < ALPHA:
        relation = "better" if result.difference > 0 else "worse"
        verdict = f"{first} is {relation} than {second}, by more than chance would explain."
    else:
        verdict = (
            f"These rows cannot tell {first} from {second}: the difference may well be chance."
        )
    if methods_disagree(result):
        verdict = (
            "The interval and the p-value are separate methods, and disagree here, as they can "
            f"near the boundary: trust the p-value. {verdict}"
        )
    return figures, verdict


def methods_disagree(comparison: "Comparison") -> bool:
    """Return True if the interval and the p-value lead to opposite verdicts."""
    return (comparison.p_value < ALPHA) == (comparison.low <= 0 <= comparison.high)
