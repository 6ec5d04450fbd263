"""Printing the figures of `score` and `compare`, for people or as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from ..basics.errors import counted
from ..benchmark.systems import System, SystemScore, compare_systems, score_system
from ..hierarchy import Column
from ..metrics.significance import ALPHA, Comparison, class_changes, methods_disagree
from ..predictions.comparing import Slice, compare_slices, rows_in_play, score_slices
from ..tables.dataset import Dataset
from .printing import say, say_json, say_table

_NO_LABEL = "(none)"
_EMPTY_CELL = "(empty)"
# The headings of a table of slices, and how each writes a slice's figures.
_SCORE_CELLS = {
    "macro-F1": "{macro_f1:.4f}",
    "95% interval": "{macro_f1_low:.4f} to {macro_f1_high:.4f}",
}
_COMPARISON_CELLS = {
    "first": "{first:.4f}",
    "second": "{second:.4f}",
    "difference": "{difference:+.4f}",
    "95% interval": "{low:+.4f} to {high:+.4f}",
}


def print_scores(
    data: Dataset,
    system: System,
    entries: Mapping[Column, SystemScore],
    seed: int,
    *,
    as_json: bool,
) -> None:
    """Print a system's figures for each task and scoring, in all and by slice."""
    documents = []
    for number, (column, entry) in enumerate(entries.items()):
        slices = score_slices(data, column, system, seed)
        n_invalid = system.n_invalid(data, column)
        if as_json:
            fields = _entry_fields(entry) | {"invalid": n_invalid}
            documents.append(_document(data, column, fields, slices))
            continue
        if number > 0:
            say()
        say(_heading(data, column, entry.scores.n))
        if data.options.invalid_as_wrong:
            say(f"invalid      {counted(n_invalid, 'answer')}, scored as wrong")
        _print_entry(entry)
        _print_slices(slices, _SCORE_CELLS)
    if as_json:
        say_json(documents[0] if len(documents) == 1 else {"results": documents})


def print_comparison(
    data: Dataset, column: Column, pair: tuple[System, System], seed: int, *, as_json: bool
) -> None:
    """Print how two systems differ: in all, by class and by slice. The verdict comes last."""
    first, second = pair
    result = compare_systems(data, column, pair, seed)
    changes = class_changes(*(score_system(data, column, one, seed).scores for one in pair))
    slices = compare_slices(data, column, pair, seed)
    n_rows = int(rows_in_play(data, column, pair).sum())
    second_title = second.name if second.is_added else f"the baseline `{second.name}`"
    verdict = _verdict(result, first.name, second_title)
    invalid = {"first": first.n_invalid(data, column), "second": second.n_invalid(data, column)}
    if as_json:
        fields = {"n": n_rows, "first_name": first.name, "second_name": second.name}
        per_class = {label: change._asdict() for label, change in changes.items()}
        fields |= asdict(result) | {"verdict": verdict, "per_class": per_class, "invalid": invalid}
        say_json(_document(data, column, fields, slices))
        return

    say(_heading(data, column, n_rows))
    say_table(
        ["system", "macro-F1", "rows that it alone gets right"],
        [
            [first.name, f"{result.first:.4f}", f"{result.only_first_right:,}"],
            [second_title, f"{result.second:.4f}", f"{result.only_second_right:,}"],
        ],
    )
    if data.options.invalid_as_wrong:
        say(
            f"\nInvalid answers, scored as wrong: {invalid['first']:,} of the first system, and "
            f"{invalid['second']:,} of the second."
        )
    n_first, n_second = (len(system.predictions[column]) for system in pair)
    if n_first > 1 or n_second > 1:
        say(
            f"\nF1 is a mean over {counted(n_first, 'run')} of the first system and "
            f"{counted(n_second, 'run')} of the second. Rows are counted in the first run of each."
        )
    say_table(
        ["class", "first F1", "second F1", "difference"],
        [
            [label, f"{change.first:.4f}", f"{change.second:.4f}", f"{change.difference:+.4f}"]
            for label, change in changes.items()
        ],
    )
    _print_slices(slices, _COMPARISON_CELLS)
    say(
        f"\ndifference {result.difference:+.4f}  (95% interval {result.low:+.4f} to "
        f"{result.high:+.4f}), p = {result.p_value:.4f}\n\n{verdict}"
    )


def _document(
    data: Dataset, column: Column, fields: Mapping[str, Any], slices: Sequence[Slice]
) -> dict[str, Any]:
    """Return one result as JSON has it: what was scored, its `fields`, and any slices."""
    task, scoring = column
    context = {"task": task, "scoring": scoring, "classes": data.classes, "sample": data.is_sample}
    document = {**context, **fields}
    if data.options.by:
        document["slices"] = [
            {"column": part.column, "value": part.value, "n": part.n}
            | {"too_small": part.is_too_small, **part.figures}
            for part in slices
        ]
    return document


def _entry_fields(entry: SystemScore) -> dict[str, Any]:
    fields = asdict(entry.scores) | {"macro_f1_low": entry.low, "macro_f1_high": entry.high}
    fields["confusion"] = {
        _shown(label): {_shown(answer): count for answer, count in row.items()}
        for label, row in entry.scores.confusion.items()
    }
    if len(entry.runs) > 1:
        fields["runs"] = entry.runs
    return fields


def _heading(data: Dataset, column: Column, n_rows: int) -> str:
    task, scoring = column
    source = f"{data.title}, " if data.title else ""
    return f"{source}task {task}, {scoring} scoring, {counted(n_rows, 'row')}"


def _print_entry(entry: SystemScore) -> None:
    """Print the scores, each class's figures, and the confusion matrix."""
    scores = entry.scores
    say(f"macro-F1     {scores.macro_f1:.4f}  (95% interval {entry.low:.4f} to {entry.high:.4f})")
    say(f"accuracy     {scores.accuracy:.4f}")
    say(f"weighted F1  {scores.weighted_f1:.4f}")
    if entry.deviation is not None:
        say(
            f"These are means of {len(entry.runs)} runs, whose macro-F1 has a standard deviation "
            f"of {entry.deviation:.4f}. The confusion matrix is the first run's."
        )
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


def _print_slices(slices: Sequence[Slice], cells: Mapping[str, str]) -> None:
    """Print one table for each column of --by, with these `cells` in each slice's row."""
    for column, parts in groupby(slices, lambda part: part.column):
        rows = []
        for part in parts:
            figures = [
                cell.format_map(part.figures) if part.n_gold_labels else ""
                for cell in cells.values()
            ]
            rows.append([part.value or _EMPTY_CELL, f"{part.n:,}", *figures, _remark(part)])
        say_table([column, "rows", *cells, ""], rows)


def _remark(part: Slice) -> str:
    """Say why a slice's figures mean little, if they do."""
    if part.n_gold_labels == 0:
        return "false alarms only"
    if part.is_too_small:
        return "too small to tell"
    return "one gold label only" if part.n_gold_labels == 1 else ""


def _verdict(result: Comparison, first: str, second: str) -> str:
    if result.p_value < ALPHA:
        relation = "better" if result.difference > 0 else "worse"
        verdict = f"{first} is {relation} than {second}, by more than chance would explain."
    else:
        verdict = (
            f"These rows cannot tell {first} from {second}: the difference may well be chance."
        )
    if methods_disagree(result):
        return (
            "The interval and the p-value are separate methods, and disagree here, as they can "
            f"near the boundary: trust the p-value. {verdict}"
        )
    return verdict


def _shown(label: str | None) -> str:
    return _NO_LABEL if label is None else label
