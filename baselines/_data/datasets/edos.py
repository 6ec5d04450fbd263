"""EDOS: English Gab and Reddit posts, labelled for sexism, its category and its vector."""

from pathlib import Path

import pandas as pd

from ..._taxonomy import Task, Taxonomy
from ..citations import Citation
from ..records import Published
from .declaration import Dataset, read_strings
from .fetch import on_github

_VECTORS = {
    "1. threats, plans to harm and incitement": (
        "1.1 threats of harm",
        "1.2 incitement and encouragement of harm",
    ),
    "2. derogation": (
        "2.1 descriptive attacks",
        "2.2 aggressive and emotive attacks",
        "2.3 dehumanising attacks & overt sexual objectification",
    ),
    "3. animosity": (
        "3.1 casual use of gendered slurs, profanities, and insults",
        "3.2 immutable gender differences and gender stereotypes",
        "3.3 backhanded gendered compliments",
        "3.4 condescending explanations or unwelcome advice",
    ),
    "4. prejudiced discussions": (
        "4.1 supporting mistreatment of individual women",
        "4.2 supporting systemic discrimination against women as a group",
    ),
}
_COLUMNS = {"rewire_id": "id", "label_sexist": "a", "label_category": "b", "label_vector": "c"}
_CITATION = Citation(
    ("Kirk, Hannah Rose", "Yin, Wenjie", "Vidgen, Bertie", "Röttger, Paul"),
    2023,
    "SemEval-2023 Task 10: Explainable Detection of Online Sexism",
    "SemEval",
    "2303.04222",
    pages="2193–2210",
)
_PAPER = "Kirk et al. 2023, SemEval-2023 Task 10"


def _read(path: Path) -> dict[str, pd.DataFrame]:
    """Divide the one file into its training, development and test rows."""
    table = read_strings(path)
    table = table.assign(**{name: table[heading] for heading, name in _COLUMNS.items()})
    return {part: table[table["split"] == part] for part in ("train", "dev", "test")}


EDOS = Dataset(
    name="edos",
    title="EDOS",
    language="en",
    taxonomy=Taxonomy(
        Task("a", ("not sexist", "sexist"), question="sexist or not", harmless="not sexist"),
        Task.under("a", "b", {"sexist": tuple(_VECTORS)}, question="category of sexism"),
        Task.under("b", "c", _VECTORS, question="its precise form"),
    ),
    files=(
        on_github(
            "edos/edos_labelled_aggregated.csv",
            "607bdbb766e1803a28f0eb8fc21c14b6b9dfa20039f726ba6767438584b47f9b",
            "rewire-online/edos/b1f1fbcca9d42de0395432ada8fcfb5c35f68c77/data",
        ),
    ),
    read=_read,
    parts={"test": (), "dev": ()},
    citation=_CITATION,
    published=(Published("Best SemEval-2023 entry per level", (".875", ".733", ".561"), _PAPER),),
)
