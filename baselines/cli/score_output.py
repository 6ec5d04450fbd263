"""Printing the figures of `score` and `compare`, for people or as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ..basics.errors import counted
from ..evaluation.comparing import Assessment, ComparedSlice, Contrast, ScoredSlice, Slice
from ..evaluation.gold import Gold
from ..evaluation.scoreboard import Entry
from ..evaluation.systems import System
from ..hierarchy import Column
from ..metrics.scores import Scores
from ..metrics.significance import ALPHA, Comparison
from .printing import say, say_json, say_table

_NO_LABEL = "(none)"
_EMPTY_CELL = "(empty)"
_Document = dict[str, Any]


def print_assessments(gold: Gold, assessments: Sequence[Assessment], *, as_json: bool) -> None:
    """Print what `score` found, for each task and scoring."""
    if as_json:
        documents = [_assessment_document(gold, assessment) for assessment in assessments]
        say_json(documents[0] if len(documents) == 1 else {"results": documents})
        return
    for number, assessment in enumerate(assessments):
        if number > 0:
            say()
        say(_heading(gold, assessment.column, assessment.entry.scores.n))
        _print_entry(assessment.entry)
        _print_scored_slices(assessment.slices)


def print_contrast(
    gold: Gold, first: System, second: System, found: Contrast, *, as_json: bool
) -> None:
    """Print what `compare` found. For people, the verdict comes last."""
    result = found.comparison
    second_title = second.name if second.is_added else f"the baseline `{second.name}`"
    verdict = _verdict(result, first.name, second_title)
    if as_json:
        names = {"n": found.n_rows, "first_name": first.name, "second_name": second.name}
        document = _context(gold, found.column) | names | asdict(result) | {"verdict": verdict}
        say_json(document | _details_document(gold, found))
        return
    say(_heading(gold, found.column, found.n_rows))
    _print_systems(first.name, second_title, found)
    say_table(
        ["class", "first F1", "second F1", "difference"],
        [
            [label, f"{change.first:.4f}", f"{change.second:.4f}", f"{change.difference:+.4f}"]
            for label, change in found.per_class.items()
        ],
    )
    _print_compared_slices(found.slices)
    say(
        f"\ndifference {result.difference:+.4f}  (95% interval {result.low:+.4f} to "
        f"{result.high:+.4f}), p = {result.p_value:.4f}\n\n{verdict}"
    )


def _context(gold: Gold, column: Column) -> _Document:
    task, scoring = column
    is_sample = gold.data is not None and gold.data.is_sample
    return {"task": task, "scoring": scoring, "classes": gold.classes, "sample": is_sample}


def _assessment_document(gold: Gold, assessment: Assessment) -> _Document:
    entry = assessment.entry
    document = _context(gold, assessment.column) | asdict(entry.scores)
    document["confusion"] = {
        _shown(label): {_shown(answer): count for answer, count in row.items()}
        for label, row in entry.scores.confusion.items()
    }
    document |= {"macro_f1_low": entry.low, "macro_f1_high": entry.high}
    if len(entry.runs) > 1:
        document["runs"] = entry.runs
    if gold.reading.by:
        document["slices"] = [_scored_slice_document(scored) for scored in assessment.slices]
    return document


def _details_document(gold: Gold, found: Contrast) -> _Document:
    """Return the fields that say where two systems differ."""
    document: _Document = {
        "per_class": {label: change._asdict() for label, change in found.per_class.items()}
    }
    if gold.reading.by:
        document["slices"] = [_compared_slice_document(compared) for compared in found.slices]
    return document


def _slice_document(part: Slice) -> _Document:
    return {"column": part.column, "value": part.value, "n": part.n, "too_small": part.is_too_small}


def _scored_slice_document(scored: ScoredSlice) -> _Document:
    entry, names = scored.entry, ("macro_f1", "macro_f1_low", "macro_f1_high")
    if entry is None:
        return _slice_document(scored.slice) | dict.fromkeys(names)
    figures = entry.scores.macro_f1, entry.low, entry.high
    return _slice_document(scored.slice) | dict(zip(names, figures, strict=True))


def _compared_slice_document(compared: ComparedSlice) -> _Document:
    figures = {} if compared.comparison is None else asdict(compared.comparison)
    names = "first", "second", "difference", "low", "high"
    return _slice_document(compared.slice) | {name: figures.get(name) for name in names}


def _heading(gold: Gold, column: Column, n_rows: int) -> str:
    task, scoring = column
    source = "" if gold.data is None else f"{gold.data.title}, "
    return f"{source}task {task}, {scoring} scoring, {counted(n_rows, 'row')}"


def _print_entry(entry: Entry) -> None:
    scores = entry.scores
    say(f"macro-F1     {scores.macro_f1:.4f}  (95% interval {entry.low:.4f} to {entry.high:.4f})")
    say(f"accuracy     {scores.accuracy:.4f}")
    say(f"weighted F1  {scores.weighted_f1:.4f}")
    if entry.deviation is not None:
        say(
            f"These are means of {len(entry.runs)} runs, whose macro-F1 has a standard deviation "
            f"of {entry.deviation:.4f}. The confusion matrix is the first run's."
        )
    _print_classes(scores)


def _print_classes(scores: Scores) -> None:
    """Print each class's figures, and the confusion matrix."""
    classes = [*scores.per_class.items(), ("weighted avg", scores.weighted)]
    say_table(
        ["class", "precision", "recall", "F1", "support"],
        [
            [label, f"{row.precision:.4f}", f"{row.recall:.4f}", f"{row.f1:.4f}", row.support]
            for label, row in classes
        ],
    )
    say_table(
        ["gold \\ predicted", *map(_shown, scores.confusion)],
        [[_shown(label), *row.values()] for label, row in scores.confusion.items()],
    )


def _print_systems(first_name: str, second_name: str, found: Contrast) -> None:
    """Print both systems' macro-F1, and how many rows each alone gets right."""
    result = found.comparison
    say_table(
        ["system", "macro-F1", "rows that it alone gets right"],
        [
            [first_name, f"{result.first:.4f}", f"{result.only_first_right:,}"],
            [second_name, f"{result.second:.4f}", f"{result.only_second_right:,}"],
        ],
    )
    n_first, n_second = len(found.first_runs), len(found.second_runs)
    if n_first > 1 or n_second > 1:
        say(
            f"\nF1 is a mean over {counted(n_first, 'run')} of the first system and "
            f"{counted(n_second, 'run')} of the second. Rows are counted in the first run of each."
        )


def _print_scored_slices(slices: Sequence[ScoredSlice]) -> None:
    figures = [
        ["", ""]
        if entry is None
        else [f"{entry.scores.macro_f1:.4f}", f"{entry.low:.4f} to {entry.high:.4f}"]
        for _, entry in slices
    ]
    _print_slices([part for part, _ in slices], ["macro-F1", "95% interval"], figures)


def _print_compared_slices(slices: Sequence[ComparedSlice]) -> None:
    headings = ["first", "second", "difference", "95% interval"]
    figures = [_comparison_cells(result) for _, result in slices]
    _print_slices([part for part, _ in slices], headings, figures)


def _comparison_cells(result: Comparison | None) -> list[str]:
    if result is None:
        return ["", "", "", ""]
    interval = f"{result.low:+.4f} to {result.high:+.4f}"
    return [f"{result.first:.4f}", f"{result.second:.4f}", f"{result.difference:+.4f}", interval]


def _print_slices(slices: list[Slice], headings: list[str], figures: list[list[str]]) -> None:
    """Print one table for each column of --by, with a row of `figures` for each slice."""
    for column in dict.fromkeys(part.column for part in slices):
        rows = [
            [part.value or _EMPTY_CELL, f"{part.n:,}", *cells, _remark(part)]
            for part, cells in zip(slices, figures, strict=True)
            if part.column == column
        ]
        say_table([column, "rows", *headings, ""], rows)


def _remark(part: Slice) -> str:
    """Say why a slice's figures mean little, if they do."""
    if part.n_gold_labels == 0:
        return "false alarms only"
    if part.is_too_small:
        return "too small to tell"
    return "one gold label only" if part.n_gold_labels == 1 else ""


def _verdict(result: Comparison, first: str, second: str) -> str:
    if result.p_value >= ALPHA:
        return f"These rows cannot tell {first} from {second}: the difference may well be chance."
    relation = "better" if result.difference > 0 else "worse"
    return f"{first} is {relation} than {second}, by more than chance would explain."


def _shown(label: str | None) -> str:
    return _NO_LABEL if label is None else label
