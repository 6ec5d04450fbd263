"""report.html: one page with no scripts and nothing to fetch.

A `board` is the `Scoreboard` of one source. Its *featured* system is the one that the page analyses
in detail, usually `best`.
"""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from .. import __version__
from ..basics.errors import counted
from ..basics.spelling import parts_of_name, printable
from ..benchmark.scoreboard import Scoreboard
from ..metrics.significance import Comparison
from ..metrics.wording import ALPHA, methods_disagree
from ..tables.dataset import SAMPLE_NOTICE
from .corpus_description import describe_corpus, parts_of
from .findings import (
    CascadeOutcomes,
    confident_mistakes,
    differences,
    fates,
    label_tree,
    leads,
    named_in_leads,
)
from .result_tables import (
    TIED_MARK,
    class_table,
    legend,
    lexicon_table,
    score_table,
    short,
    system_order,
)
from .system_descriptions import describe_system

# The number of fill patterns that report.css has for a cascade's errors at higher levels.
_PATTERNS = 3
_SHORT_NAME = 16
# How many characters of the sources' titles fit on one line of the navigation bar.
_ROOM_IN_BAR = 80
_ROOM_AROUND_TITLE = 4


class _Stage(NamedTuple):
    """One part of the bar that shows a cascade: its CSS classes, its words and its size."""

    style: str
    words: str
    rows: int


def render(boards: Sequence[Scoreboard]) -> str:
    """Return the whole page."""
    page = _template().render(
        sources=[_source_facts(board) for board in boards],
        is_bar_one_line=sum(len(board.data.title) + _ROOM_AROUND_TITLE for board in boards)
        <= _ROOM_IN_BAR,
        notice=SAMPLE_NOTICE if boards[0].data.is_sample else None,
        tied_mark=TIED_MARK,
        alpha=ALPHA,
        version=__version__,
    )
    return printable(page)


@cache
def _template() -> Template:
    """Compile the page once, since that takes far longer than filling it."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "short": short,
        "signed": partial(short, sign="+"),
        "rows": "{:,}".format,
        "counted": counted,
        "breakable": _breakable,
        "disagreement": _disagreement,
        "direction": _direction,
        "p_value": _p_value,
        "stages": _stages,
    }
    return environment.get_template("report.html")


def _source_facts(board: Scoreboard) -> dict[str, Any]:
    """Gather what the template shows of one dataset or table."""
    data = board.data
    scores = score_table(board)
    return {
        "data": data,
        "language": board.plan.language,
        "leads": leads(board),
        "inflated": [name for name, system in board.systems.items() if system.leak],
        "first_named": dict.fromkeys([*named_in_leads(board), board.featured.name]),
        "systems": {
            name: describe_system(system, has_lexicon=bool(board.plan.lexicon))
            for name, system in board.systems.items()
        },
        "questions": {task.name: task.question for task in data.hierarchy},
        "n_runs": len(board.seeds),
        "declared": {task.name: task for task in data.hierarchy},
        "recipe": board.featured.name,
        "is_pooled": data.is_cross_validated,
        "tree": label_tree(data.hierarchy, data.train.codes),
        "scores": scores,
        "legend": legend([scores], "Bold"),
        "lexicon": lexicon_table(board),
        "lexicon_gains": board.lexicon_gains,
        "corpus": describe_corpus(data),
        "parts": parts_of(data),
        "compared": _compared_systems(board),
        "tasks": [_task_facts(board, name) for name in board.tasks],
    }


def _compared_systems(board: Scoreboard) -> list[dict[str, Any]]:
    """Set each of the user's own systems against the featured one."""
    systems = [board.systems[name] for name in system_order(board)]
    users = [system for system in systems if system.origin and system is not board.featured]
    return [
        {"number": number, "name": system.name, "differences": differences(board, system)}
        for number, system in enumerate(users, start=1)
    ]


def _task_facts(board: Scoreboard, name: str) -> dict[str, Any]:
    """Gather what the template shows of the featured system on one task."""
    hierarchy = board.data.hierarchy
    level, system = hierarchy.level(name), board.featured
    diagnostics = system.diagnostics
    has_parent = hierarchy.parents[level] is not None
    majority = board.entries[name, "independent"].get("majority")
    return {
        "name": name,
        "declared": hierarchy.tasks[level],
        "classes": class_table(board, name) if len(board.systems) > 1 else None,
        "independent": board.entries[name, "independent"][system.name],
        "cascade": board.entries[name, "cascade"][system.name],
        "majority": majority if system.name != "majority" else None,
        "fates": fates(board.data, system, level) if has_parent else None,
        # A user's estimator has no diagnostics to show.
        "features": diagnostics.features[level] if diagnostics else None,
        "mistakes": confident_mistakes(board.data, diagnostics, level) if diagnostics else None,
    }


def _stages(fates: CascadeOutcomes) -> list[_Stage]:
    """Divide a task's rows into the right ones, those lost at each level above, and the rest."""
    *lost_above, (task, wrong_here) = fates.lost_at.items()
    stages = [_Stage("right", "right", fates.right)]
    for depth, (parent, rows) in enumerate(lost_above):
        stages.append(_Stage(f"above above-{depth % _PATTERNS}", f"lost above, at {parent}", rows))
    return [*stages, _Stage("here", f"reached {task}, and got the wrong label", wrong_here)]


def _breakable(name: object) -> Markup:
    """Let a long name such as "xlm_roberta_large" wrap between its words, and not inside one."""
    text = str(name)
    return Markup("<wbr>").join(parts_of_name(text) if len(text) > _SHORT_NAME else [text])


def _direction(change: float) -> str:
    """Return the CSS class of a change: "gain", "loss", or "level" if it rounds to .000."""
    if round(change, 3) == 0:
        return "level"
    return "gain" if change > 0 else "loss"


def _disagreement(comparison: Comparison) -> str:
    """Return a remark if the interval and the p-value lead to opposite verdicts, or else ""."""
    if not methods_disagree(comparison):
        return ""
    return (
        f"The interval {'includes' if comparison.p_value < ALPHA else 'excludes'} 0, yet "
        f"{_p_value(comparison.p_value)}. The two are separate methods, and can disagree near the "
        "boundary: trust the p-value."
    )


def _p_value(p_value: float) -> str:
    return "p < .001" if p_value < 0.001 else f"p = {short(p_value)}"
