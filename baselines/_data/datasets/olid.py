"""OLID: English tweets, labelled for offence, its type and its target."""

from pathlib import Path

import pandas as pd

from ..._taxonomy import Task, Taxonomy
from ..citations import Citation
from ..records import Published
from .declaration import Dataset, read_strings
from .fetch import on_github

_MIRRORS = (
    "idontflow/OLID/66fa62b22d57965986884d6b1491da2aed452f07",
    "GarethHarcombe/OffensEval/e13ab2dc62f5a37579340c69520b08c4826a0f83/OLID",
)
_CHECKSUMS = {
    "olid-training-v1.0.tsv": "907e186e75876f1a77aeff72c97c988bdcd533493926567f7206da6f82f45ae9",
    "testset-levela.tsv": "6ba3269424e3373fc8bb9fc05c884a4545c7699c8a1386bbf5b282478af238a9",
    "testset-levelb.tsv": "7167f57e53b72659aebbb35aa2387174c5f64bd47cf3073742d7b0a5c731fd9b",
    "testset-levelc.tsv": "f73f5db4c742486e1a2ad6dc1c72477120a21031ccc36204216b8b8dcc655be1",
    "labels-levela.csv": "81e61a1d5eff67b048d8ae3fd8b5a6bcc7259c7e05a2ddfd1ca62d77f3e48626",
    "labels-levelb.csv": "aba4e0734de45c741020cae84f4496c29bc78efcf3f89aecd358baf2a22dda6f",
    "labels-levelc.csv": "8a25b14823b451ebd3565c3a04f2a51c70394f8a35cac2a8748fee76f2186d7c",
}
_AUTHORS = (
    "Zampieri, Marcos",
    "Malmasi, Shervin",
    "Nakov, Preslav",
    "Rosenthal, Sara",
    "Farra, Noura",
    "Kumar, Ritesh",
)
_SHARED_TASK = Citation(
    _AUTHORS,
    2019,
    "SemEval-2019 Task 6: Identifying and Categorizing Offensive Language in Social Media "
    "(OffensEval)",
    "SemEval",
    pages="75–86",
)
_TITLE = "Predicting the Type and Target of Offensive Posts in Social Media"
_PAPER = "Zampieri et al. 2019, NAACL (N19-1144), tables 4 to 6"
_SEMEVAL = "Zampieri et al. 2019, SemEval (S19-2010)"


def _read(training: Path, *test_files: Path) -> dict[str, pd.DataFrame]:
    """Read the training file, and join the three levels' test tweets to their labels."""
    tweet_files, label_files = test_files[:3], test_files[3:]
    train = read_strings(training, sep="\t").set_axis(["id", "text", "a", "b", "c"], axis=1)
    # The test sets of levels B and C are parts of level A's, so one table holds all three.
    tweets = pd.concat(read_strings(path, sep="\t") for path in tweet_files).drop_duplicates()
    test = tweets.set_axis(["id", "text"], axis=1)
    for task, path in zip("abc", label_files, strict=True):
        test = test.merge(read_strings(path, names=["id", task]), on="id", how="left")
    return {"train": train, "test": test}


OLID = Dataset(
    name="olid",
    title="OLID",
    language="en",
    taxonomy=Taxonomy(
        Task(
            "a",
            ("NOT", "OFF"),
            question="offensive or not",
            meanings={"NOT": "not offensive", "OFF": "offensive"},
            harmless="NOT",
        ),
        Task.under(
            "a",
            "b",
            {"OFF": ("TIN", "UNT")},
            question="type of offence",
            meanings={"TIN": "targeted", "UNT": "untargeted"},
        ),
        Task.under(
            "b",
            "c",
            {"TIN": ("GRP", "IND", "OTH")},
            question="target",
            meanings={"GRP": "a group", "IND": "an individual", "OTH": "something else"},
        ),
    ),
    files=tuple(on_github(f"olid/{name}", sha, *_MIRRORS) for name, sha in _CHECKSUMS.items()),
    read=_read,
    parts={"test": ()},
    citation=Citation(_AUTHORS, 2019, _TITLE, "NAACL", "1902.09666"),
    shaped_best=True,
    published=(
        Published("Majority class", (".42", ".47", ".21"), _PAPER),
        Published("Linear SVM on word unigrams", (".69", ".64", ".45"), _PAPER),
        Published("BiLSTM", (".75", ".66", ".47"), _PAPER),
        Published("CNN", (".80", ".69", ".47"), _PAPER),
        Published(
            "Best SemEval-2019 entry per level", (".829", ".755", ".660"), _SEMEVAL, _SHARED_TASK
        ),
    ),
)
