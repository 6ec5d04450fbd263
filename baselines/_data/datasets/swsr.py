"""SWSR: Chinese Weibo comments, labelled for sexism, its category and its target."""

from pathlib import Path

import pandas as pd

from ..._taxonomy import Task, Taxonomy
from ..citations import Citation
from ..records import Published
from .declaration import Dataset, read_strings
from .fetch import on_github

REPOSITORY = "aggiejiang/SWSR/7b320184da8f9dd6d366dfe726c6b3e12ac92f77"
_OUTSIDE = {"non-sexist": ("non-sexist",)}
_CATEGORIES = {
    "SA": "appearance stereotype",
    "SCB": "cultural stereotype",
    "MA": "microaggression",
    "SO": "sexual offence",
}
_TARGETS = {"generic": "a group in general", "individual": "one person"}
_CITATION = Citation(
    ("Jiang, Aiqi", "Yang, Xiaohan", "Liu, Yang", "Zubiaga, Arkaitz"),
    2022,
    "SWSR: A Chinese Dataset and Lexicon for Online Sexism Detection",
    arxiv="2108.03070",
    journal="Online Social Networks and Media",
    volume="27",
    pages="100182",
    doi="10.1016/j.osnem.2021.100182",
    # It has the preprint's year, since users' papers already cite it by this key.
    key="jiang2021swsr",
)
_STUDY = (
    "self-published, on its own five folds: github.com/miracleyang-dev/cmlg-sexism-detection, "
    "commit 46b223d, paper/article.tex"
)


def _read(path: Path) -> dict[str, pd.DataFrame]:
    """Read the comments, all for training. Those under one Weibo post form a group."""
    table = read_strings(path)
    columns = {
        "id": table["index"],
        "text": table["comment_text"],
        "binary": table["label"].map({"1": "sexist", "0": "non-sexist"}),
        "category": table["category"].replace("", "non-sexist"),
        "target": table["target"].map({"G": "generic", "I": "individual", "": "non-sexist"}),
        "group": table["weibo_id"],
    }
    return {"train": table.assign(**columns)}


SWSR = Dataset(
    name="swsr",
    title="SWSR",
    language="zh",
    taxonomy=Taxonomy(
        Task("binary", ("non-sexist", "sexist"), question="sexist or not", harmless="non-sexist"),
        Task.under(
            "binary",
            "category",
            _OUTSIDE | {"sexist": tuple(_CATEGORIES)},
            question="kind of sexism",
            meanings=_CATEGORIES,
        ),
        Task.under(
            "binary",
            "target",
            _OUTSIDE | {"sexist": tuple(_TARGETS)},
            question="at whom",
            meanings=_TARGETS,
        ),
    ),
    files=(
        on_github(
            "swsr/SexComment.csv",
            "71f991594f5cb68b6460ebd397a8b358e782df88b60632ebd4ee39d178b9ae56",
            f"{REPOSITORY}/SWSR",
        ),
    ),
    read=_read,
    citation=_CITATION,
    caveat=(
        "The text does not predict whether a sexist comment's target is individual or generic "
        "(offlang check swsr --signal), so that column measures little but the binary task."
    ),
    shaped_best=True,
    classes="union",
    published=(
        Published("Character TF-IDF + linear SVM", (".772", None, None), _STUDY),
        Published("Fine-tuned bert-base-chinese", (".794", None, None), _STUDY),
    ),
)
