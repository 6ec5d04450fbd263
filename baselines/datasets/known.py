"""The known datasets, OLID, SWSR, EDOS and COLD: their files, tasks and published scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from ..basics.spelling import BLANK_BELOW
from ..hierarchy import Hierarchy, Task
from ..labels.cells import AS_WRITTEN, read_column
from ..metrics.scores import ClassRule
from ..tables.citations import Citation
from ..tables.dataset import Dataset, Published, Rows
from .fetch import DataFolder, RemoteFile, on_github


@dataclass(frozen=True)
class KnownDataset:
    """The description of a built-in dataset.

    - `files` are the files that are always needed.
    - `read` takes the files' paths, in order, and returns a DataFrame of strings for "train" and
      each held-out part. The columns are id, text, one per task and, optionally, group. Any other
      columns can be used with --by.
    - `parts` maps each held-out part, such as "test", to its extra files. These are downloaded and
      passed to `read` only when the part is asked for.
    - `sizes` gives the number of rows in such parts, so that counting them needs no download.
    - `caveat` is a warning that is shown with the results.
    - `shaped_best` is True if the recipe `best` was designed on this dataset's training rows.
    """

    name: str
    title: str
    language: str
    hierarchy: Hierarchy
    files: tuple[RemoteFile, ...]
    read: Callable[..., dict[str, pd.DataFrame]]
    parts: Mapping[str, tuple[RemoteFile, ...]] = field(default_factory=dict)
    sizes: Mapping[str, int] = field(default_factory=dict)
    citation: Citation | None = None
    classes: ClassRule = "gold"
    published: tuple[Published, ...] = ()
    caveat: str = ""
    shaped_best: bool = False

    def load(self, store: DataFolder, wanted: Sequence[str]) -> Dataset:
        """Verify and read the training rows, and any of the `wanted` held-out parts."""
        files = (*self.files, *chain.from_iterable(self.parts.get(part, ()) for part in wanted))
        tables = self.read(*map(store.get, files))
        return Dataset(
            self.name,
            f"{self.title} sample" if store.sample else self.title,
            self.language,
            self.hierarchy,
            self._rows(tables["train"]),
            {part: self._rows(tables[part]) for part in wanted if part in tables},
            classes=self.classes,
            checksums=store.checksums(files),
            published=() if store.sample else self.published,
            citation=self.citation,
            caveat="" if store.sample else self.caveat,
            shaped_best=self.shaped_best and not store.sample,
            is_sample=store.sample,
            sizes=self._sizes(store, tables),
        )

    def _sizes(self, store: DataFolder, tables: Mapping[str, pd.DataFrame]) -> dict[str, int]:
        """Return the number of rows in every split, without downloading one just to count it."""
        if store.sample and self.sizes:
            tables = self.read(*map(store.get, chain(self.files, *self.parts.values())))
        return {**self.sizes, **{part: len(table) for part, table in tables.items()}}

    def _rows(self, table: pd.DataFrame) -> Rows:
        """Turn a table of strings into rows, in which a cell such as NULL is no label."""
        columns = {name: table[name].fillna("").tolist() for name in table.columns}
        labels = [
            read_column(task.name, columns[task.name], AS_WRITTEN, BLANK_BELOW)
            for task in self.hierarchy
        ]
        groups = table["group"].to_numpy(dtype=object) if "group" in table else None
        codes = self.hierarchy.encode(labels)
        return Rows(columns["id"], columns["text"], codes, groups, columns=columns)


def read_strings(path: Path, **options: Any) -> pd.DataFrame:
    """Read a CSV-quoted file with every cell as written, even one that reads "null"."""
    content = StringIO(path.read_text(encoding="utf-8-sig"))
    return pd.DataFrame(pd.read_csv(content, dtype=str, keep_default_na=False, **options))


_OLID_MIRRORS = (
    "idontflow/OLID/66fa62b22d57965986884d6b1491da2aed452f07",
    "GarethHarcombe/OffensEval/e13ab2dc62f5a37579340c69520b08c4826a0f83/OLID",
)
_OLID_CHECKSUMS = {
    "olid-training-v1.0.tsv": "907e186e75876f1a77aeff72c97c988bdcd533493926567f7206da6f82f45ae9",
    "testset-levela.tsv": "6ba3269424e3373fc8bb9fc05c884a4545c7699c8a1386bbf5b282478af238a9",
    "testset-levelb.tsv": "7167f57e53b72659aebbb35aa2387174c5f64bd47cf3073742d7b0a5c731fd9b",
    "testset-levelc.tsv": "f73f5db4c742486e1a2ad6dc1c72477120a21031ccc36204216b8b8dcc655be1",
    "labels-levela.csv": "81e61a1d5eff67b048d8ae3fd8b5a6bcc7259c7e05a2ddfd1ca62d77f3e48626",
    "labels-levelb.csv": "aba4e0734de45c741020cae84f4496c29bc78efcf3f89aecd358baf2a22dda6f",
    "labels-levelc.csv": "8a25b14823b451ebd3565c3a04f2a51c70394f8a35cac2a8748fee76f2186d7c",
}
_OLID_AUTHORS = (
    "Zampieri, Marcos",
    "Malmasi, Shervin",
    "Nakov, Preslav",
    "Rosenthal, Sara",
    "Farra, Noura",
    "Kumar, Ritesh",
)
_OLID_SHARED_TASK = Citation(
    _OLID_AUTHORS,
    2019,
    "SemEval-2019 Task 6: Identifying and Categorizing Offensive Language in Social Media "
    "(OffensEval)",
    "SemEval",
    pages="75–86",
)
_OLID_TITLE = "Predicting the Type and Target of Offensive Posts in Social Media"
_OLID_PAPER = "Zampieri et al. 2019, NAACL (N19-1144), tables 4 to 6"
_OLID_SEMEVAL = "Zampieri et al. 2019, SemEval (S19-2010)"


def _read_olid(training: Path, *test_files: Path) -> dict[str, pd.DataFrame]:
    """Read the training file, and join the three levels' test tweets to their labels."""
    tweet_files, label_files = test_files[:3], test_files[3:]
    train = read_strings(training, sep="\t").set_axis(["id", "text", "a", "b", "c"], axis=1)
    # The test sets of levels B and C are parts of level A's, so one table holds all three.
    tweets = pd.concat(read_strings(path, sep="\t") for path in tweet_files).drop_duplicates()
    test = tweets.set_axis(["id", "text"], axis=1)
    for task, path in zip("abc", label_files, strict=True):
        test = test.merge(read_strings(path, names=["id", task]), on="id", how="left")
    return {"train": train, "test": test}


OLID = KnownDataset(
    name="olid",
    title="OLID",
    language="en",
    hierarchy=Hierarchy(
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
    files=tuple(
        on_github(f"olid/{name}", sha, *_OLID_MIRRORS) for name, sha in _OLID_CHECKSUMS.items()
    ),
    read=_read_olid,
    parts={"test": ()},
    citation=Citation(_OLID_AUTHORS, 2019, _OLID_TITLE, "NAACL", "1902.09666"),
    shaped_best=True,
    published=(
        Published("Majority class", (".42", ".47", ".21"), _OLID_PAPER),
        Published("Linear SVM on word unigrams", (".69", ".64", ".45"), _OLID_PAPER),
        Published("BiLSTM", (".75", ".66", ".47"), _OLID_PAPER),
        Published("CNN", (".80", ".69", ".47"), _OLID_PAPER),
        Published(
            "Best SemEval-2019 entry per level",
            (".829", ".755", ".660"),
            _OLID_SEMEVAL,
            _OLID_SHARED_TASK,
        ),
    ),
)

SWSR_REPOSITORY = "aggiejiang/SWSR/7b320184da8f9dd6d366dfe726c6b3e12ac92f77"
_SWSR_OUTSIDE = {"non-sexist": ("non-sexist",)}
_SWSR_CATEGORIES = {
    "SA": "appearance stereotype",
    "SCB": "cultural stereotype",
    "MA": "microaggression",
    "SO": "sexual offence",
}
_SWSR_TARGETS = {"generic": "a group in general", "individual": "one person"}
_SWSR_CITATION = Citation(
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
_SWSR_STUDY = (
    "self-published, on its own five folds: github.com/miracleyang-dev/cmlg-sexism-detection, "
    "commit 46b223d, paper/article.tex"
)


def _read_swsr(path: Path) -> dict[str, pd.DataFrame]:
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


SWSR = KnownDataset(
    name="swsr",
    title="SWSR",
    language="zh",
    hierarchy=Hierarchy(
        Task("binary", ("non-sexist", "sexist"), question="sexist or not", harmless="non-sexist"),
        Task.under(
            "binary",
            "category",
            _SWSR_OUTSIDE | {"sexist": tuple(_SWSR_CATEGORIES)},
            question="kind of sexism",
            meanings=_SWSR_CATEGORIES,
        ),
        Task.under(
            "binary",
            "target",
            _SWSR_OUTSIDE | {"sexist": tuple(_SWSR_TARGETS)},
            question="at whom",
            meanings=_SWSR_TARGETS,
        ),
    ),
    files=(
        on_github(
            "swsr/SexComment.csv",
            "71f991594f5cb68b6460ebd397a8b358e782df88b60632ebd4ee39d178b9ae56",
            f"{SWSR_REPOSITORY}/SWSR",
        ),
    ),
    read=_read_swsr,
    citation=_SWSR_CITATION,
    caveat=(
        "The text does not predict whether a sexist comment's target is individual or generic "
        "(offlang check swsr --signal), so that column measures little but the binary task."
    ),
    shaped_best=True,
    classes="union",
    published=(
        Published("Character TF-IDF + linear SVM", (".772", None, None), _SWSR_STUDY),
        Published("Fine-tuned bert-base-chinese", (".794", None, None), _SWSR_STUDY),
    ),
)

_EDOS_VECTORS = {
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
_EDOS_COLUMNS = {"rewire_id": "id", "label_sexist": "a", "label_category": "b", "label_vector": "c"}
_EDOS_CITATION = Citation(
    ("Kirk, Hannah Rose", "Yin, Wenjie", "Vidgen, Bertie", "Röttger, Paul"),
    2023,
    "SemEval-2023 Task 10: Explainable Detection of Online Sexism",
    "SemEval",
    "2303.04222",
    pages="2193–2210",
)
_EDOS_PAPER = "Kirk et al. 2023, SemEval-2023 Task 10"


def _read_edos(path: Path) -> dict[str, pd.DataFrame]:
    """Divide the one file into its training, development and test rows."""
    table = read_strings(path)
    table = table.assign(**{name: table[heading] for heading, name in _EDOS_COLUMNS.items()})
    return {part: table[table["split"] == part] for part in ("train", "dev", "test")}


EDOS = KnownDataset(
    name="edos",
    title="EDOS",
    language="en",
    hierarchy=Hierarchy(
        Task("a", ("not sexist", "sexist"), question="sexist or not", harmless="not sexist"),
        Task.under("a", "b", {"sexist": tuple(_EDOS_VECTORS)}, question="category of sexism"),
        Task.under("b", "c", _EDOS_VECTORS, question="its precise form"),
    ),
    files=(
        on_github(
            "edos/edos_labelled_aggregated.csv",
            "607bdbb766e1803a28f0eb8fc21c14b6b9dfa20039f726ba6767438584b47f9b",
            "rewire-online/edos/b1f1fbcca9d42de0395432ada8fcfb5c35f68c77/data",
        ),
    ),
    read=_read_edos,
    parts={"test": (), "dev": ()},
    citation=_EDOS_CITATION,
    published=(
        Published("Best SemEval-2023 entry per level", (".875", ".733", ".561"), _EDOS_PAPER),
    ),
)

_COLD_FOLDER = "thu-coai/COLDataset/a0c55a945497ab58e94aef491180e1cf88ffb864/COLDataset"
_COLD_CITATION = Citation(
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
_COLD_MODEL_CARD = "its authors' model card on Hugging Face, thu-coai/roberta-base-cold"
_COLD_CHECKSUMS = {
    "train.csv": "16ca7955bdcaf90f5d8ac39e51eb3eda15320caa1e730ed45cb5e8ca8cd0d5e8",
    "dev.csv": "28e67a26815aa1852449ba06919e51c07060d146e2bd23101cc0137a0ff94b7c",
    "test.csv": "b06d31481f0d558b6dc8140408938abe8dba8083cd9976b4ba8f5c837fbe78ed",
}
_COLD_FILES = {
    name: (on_github(f"cold/{name}", sha, _COLD_FOLDER),) for name, sha in _COLD_CHECKSUMS.items()
}


def _read_cold(*paths: Path) -> dict[str, pd.DataFrame]:
    """Read each file as the part that it is named for: train, dev or test."""
    parts = {}
    for path in paths:
        table = read_strings(path).rename(columns={"TEXT": "text"})
        labels = table["label"].map({"1": "offensive", "0": "safe"})
        # The file's own ids repeat.
        parts[path.stem] = table.assign(id=table.index.astype(str), binary=labels)
    return parts


COLD = KnownDataset(
    name="cold",
    title="COLD",
    language="zh",
    hierarchy=Hierarchy(
        Task("binary", ("safe", "offensive"), question="offensive or not", harmless="safe")
    ),
    files=_COLD_FILES["train.csv"],
    read=_read_cold,
    parts={"test": _COLD_FILES["test.csv"], "dev": _COLD_FILES["dev.csv"]},
    sizes={"test": 5323, "dev": 6431},
    citation=_COLD_CITATION,
    published=(Published("Fine-tuned RoBERTa-base", (".824",), _COLD_MODEL_CARD),),
)

DATASETS = {dataset.name: dataset for dataset in (OLID, SWSR, EDOS, COLD)}
