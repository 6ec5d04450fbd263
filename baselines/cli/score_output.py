"""Printing the figures of `score` and `compare`, for people or as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from ..basics.display import Grid, Piece, as_text
from ..basics.errors import counted, first_few
from ..benchmark.systems import System, SystemScore, compare_systems, score_system
from ..hierarchy import Column
from ..metrics.significance import class_changes
from ..metrics.wording import (
    pieces_of_scores,
    shown_label,
    table_of_systems,
    verdict_on,
)
from ..predictions.comparing import Slice, compare_slices, rows_in_play, score_slices
from ..tables.dataset import Dataset
from .printing import say, say_json

# Why a slice's figures mean little, by its number of different gold labels.
_REMARKS = {0: " (false alarms only)", 1: " (one gold label only)"}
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
    documents, texts = [], []
    for column, entry in entries.items():
        slices = score_slices(data, column, system, seed)
        n_invalid = system.n_invalid(data, column)
        fields = _entry_fields(entry) | {"invalid": n_invalid}
        documents.append(_document(data, column, fields, slices))
        interval = f"  (95% interval {entry.low:.4f} to {entry.high:.4f})"
        figures, *tables = pieces_of_scores(entry.scores, interval)
        lines = [_heading(data, column, entry.scores.n), str(figures)]
        if data.options.invalid_as_wrong:
            lines.insert(1, f"invalid      {counted(n_invalid, 'answer')}, scored as wrong")
        if entry.deviation is not None:
            lines.append(
                f"These are means of {len(entry.runs)} runs, whose macro-F1 has a standard "
                f"deviation of {entry.deviation:.4f}. The confusion matrix is the first run's."
            )
        texts.append(as_text(["\n".join(lines), *tables, *_slice_tables(slices, _SCORE_CELLS)]))
    if as_json:
        say_json(documents[0] if len(documents) == 1 else {"results": documents})
    else:
        say("\n\n".join(texts))


def print_comparison(
    data: Dataset, column: Column, pair: tuple[System, System], seed: int, *, as_json: bool
) -> None:
    """Print how two systems differ: in all and by class, then the verdict, and last by slice."""
    first, second = pair
    result = compare_systems(data, column, pair, seed)
    changes = class_changes(*(score_system(data, column, one, seed).scores for one in pair))
    slices = compare_slices(data, column, pair, seed)
    n_rows = int(rows_in_play(data, column, pair).sum())
    second_title = second.name if second.is_added else f"the baseline `{second.name}`"
    figures, verdict = verdict_on(result, first.name, second_title)
    invalid = {"first": first.n_invalid(data, column), "second": second.n_invalid(data, column)}
    if as_json:
        fields = {"n": n_rows, "first_name": first.name, "second_name": second.name}
        per_class = {label: change._asdict() for label, change in changes.items()}
        fields |= asdict(result) | {"verdict": verdict, "per_class": per_class, "invalid": invalid}
        say_json(_document(data, column, fields, slices))
        return

    pieces: list[Piece] = [
        _heading(data, column, n_rows),
        table_of_systems(result, [first.name, second_title]),
    ]
    if data.options.invalid_as_wrong:
        pieces.append(
            f"Invalid answers, scored as wrong: {invalid['first']:,} of the first system, and "
            f"{invalid['second']:,} of the second."
        )
    n_first, n_second = (len(system.predictions[column]) for system in pair)
    if n_first > 1 or n_second > 1:
        pieces.append(
            f"F1 is a mean over {counted(n_first, 'run')} of the first system and "
            f"{counted(n_second, 'run')} of the second. Rows are counted in the first run of each."
        )
    by_class = Grid(
        ["class", "first F1", "second F1", "difference"],
        [
            [label, f"{change.first:.4f}", f"{change.second:.4f}", f"{change.difference:+.4f}"]
            for label, change in changes.items()
        ],
    )
    say(as_text([*pieces, by_class, figures, verdict, *_slice_tables(slices, _COMPARISON_CELLS)]))


def _document(
    data: Dataset, column: Column, fields: Mapping[str, Any], slices: Sequence[Slice]
) -> dict[str, Any]:
    """Return one result as a dict for --json: what was scored, the `fields`, and any slices."""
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
        shown_label(label): {shown_label(answer): count for answer, count in row.items()}
        for label, row in entry.scores.confusion.items()
    }
    if len(entry.runs) > 1:
        fields["runs"] = entry.runs
    return fields


def _heading(data: Dataset, column: Column, n_rows: int) -> str:
    task, scoring = column
    source = f"{data.title}, " if data.title else ""
    return f"{source}task {task}, {scoring} scoring, {counted(n_rows, 'row')}"


def _slice_tables(slices: Sequence[Slice], cells: Mapping[str, str]) -> Iterator[Piece]:
    """Yield a table for each column of --by. Its slices that are too small share one line."""
    for column, of_column in groupby(slices, lambda part: part.column):
        rows, small = [], []
        for part in of_column:
            name = part.value or _EMPTY_CELL
            if part.is_too_small:
                small.append(f"{name} ({part.n:,})")
                continue
            figures = [
                cell.format_map(part.figures) if part.n_gold_labels else ""
                for cell in cells.values()
            ]
            rows.append([name + _REMARKS.get(part.n_gold_labels, ""), f"{part.n:,}", *figures])
        if rows:
            yield Grid([column, "rows", *cells], rows)
        if small:
            yield f"By {column}, with too few rows to tell: {first_few(small, 10)}."
