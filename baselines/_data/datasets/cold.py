"""COLD: Chinese posts on race, gender and region, labelled for offence."""

from pathlib import Path

import pandas as pd

from ..._taxonomy import Task, Taxonomy
from ..citations import Citation
from ..records import Published
from .declaration import Dataset, read_strings
from .fetch import on_github

_FOLDER = "thu-coai/COLDataset/a0c55a945497ab58e94aef491180e1cf88ffb864/COLDataset"
_CITATION = Citation(
    (
        "Deng, Jiawen",
        "Zhou, Jingyan",
        "Sun, Hao",
        "Zheng, Chujie",
        "Mi, Fei",
        "Meng, Helen",
        "Huang, Minlie",
    ),
    2022,
    "COLD: A Benchmark for Chinese Offensive Language Detection",
    "EMNLP",
    pages="11580–11599",
    doi="10.18653/v1/2022.emnlp-main.796",
)
_MODEL_CARD = "its authors' model card on Hugging Face, thu-coai/roberta-base-cold"
_CHECKSUMS = {
    "train.csv": "16ca7955bdcaf90f5d8ac39e51eb3eda15320caa1e730ed45cb5e8ca8cd0d5e8",
    "dev.csv": "28e67a26815aa1852449ba06919e51c07060d146e2bd23101cc0137a0ff94b7c",
    "test.csv": "b06d31481f0d558b6dc8140408938abe8dba8083cd9976b4ba8f5c837fbe78ed",
}
_FILES = {name: (on_github(f"cold/{name}", sha, _FOLDER),) for name, sha in _CHECKSUMS.items()}


def _read(*paths: Path) -> dict[str, pd.DataFrame]:
    """Read each file as the part that it is named for: train, dev or test."""
    return {path.stem: _read_part(path) for path in paths}


def _read_part(path: Path) -> pd.DataFrame:
    table = read_strings(path)
    columns = {
        # The file's own ids repeat.
        "id": table.index.astype(str),
        "text": table["TEXT"],
        "binary": table["label"].map({"1": "offensive", "0": "safe"}),
    }
    return table.drop(columns="TEXT").assign(**columns)


COLD = Dataset(
    name="cold",
    title="COLD",
    language="zh",
    taxonomy=Taxonomy(
        Task("binary", ("safe", "offensive"), question="offensive or not", harmless="safe")
    ),
    files=_FILES["train.csv"],
    read=_read,
    parts={"test": _FILES["test.csv"], "dev": _FILES["dev.csv"]},
    citation=_CITATION,
    published=(Published("Fine-tuned RoBERTa-base", (".824",), _MODEL_CARD),),
)
