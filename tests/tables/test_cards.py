"""Facts on a card that name nothing in its data."""

from pathlib import Path

import pytest

from baselines import load_dataset

pytestmark = pytest.mark.usefixtures("cases")
CARD = """
train = "headerless.txt"
columns = ["text", "coarse", "fine"]
labels = ["coarse", "fine"]
"""
PUBLISHED = '[[published]]\nsystem = "Theirs"\nreference = "table 2"\nscores = '


def warnings_for(facts, caplog, **options):
    Path("forum.toml").write_text(CARD + facts)
    load_dataset("forum.toml", **options)
    return [message for message in caplog.messages if message.startswith("warning: forum.toml")]


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ('[questions]\ncorse = "rude?"', "'corse' in questions, since there is no such task"),
        ('[questions]\nOTHER = "rude?"', "'OTHER' in questions, since there is no such task"),
        ('[meanings.corse]\nOTHER = "fine"', "'corse' in meanings, since there is no such task"),
        ('[meanings]\nOTHR = "fine"', "'OTHR' in meanings, since there is no such label"),
        ('[meanings.coarse]\nOTHR = "fine"', "'OTHR' in meanings.coarse, since there is no such"),
        (PUBLISHED + "{ corse = 0.5, fine = 0.4 }", "'corse' in published, since there is no such"),
    ],
)
def test_an_unknown_name_gets_a_warning(facts, said, caplog):
    (warning,) = warnings_for(facts, caplog)
    assert said in warning


@pytest.mark.parametrize("options", [{}, {"labels": "fine"}])
def test_known_names_get_none_even_if_only_one_task_is_read(options, caplog):
    facts = '[questions]\nCoarse = "rude?"\n[meanings]\nOFFENSE = "rude"\n[meanings.coarse]\n'
    facts += f'other = "fine"\n{PUBLISHED}{{ coarse = 0.5 }}'
    assert warnings_for(facts, caplog, **options) == []
