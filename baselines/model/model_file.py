"""Model files: a zip of one JSON document and plain arrays. See docs/model-files.md."""

import io
import json
import math
import zipfile
import zlib
from contextlib import suppress
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, get_args

import numpy as np
from numpy.typing import NDArray

from ..basics.errors import MAX_CLASSES, MAX_MODEL_BYTES, MAX_TERM_CHARS, InputError
from ..basics.writing import replacing
from ..features.ngrams import Unit, Vocabulary
from ..features.weighting import Block, Weighting
from ..hierarchy import Hierarchy, Task
from ..learners.linear import Weights
from ..text.group_names import GroupNames
from ..text.rules import REVISIONS, Step, TextRules
from .linear import Model

FORMAT = "offlang-model"
VERSION = 4
_LAST_CHAR_SYMBOL = 0x110000
_ZIP_SIGNATURE = b"PK\x03\x04"
# All that reading a damaged file may raise.
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError,
    LookupError, TypeError, ValueError, AttributeError, OverflowError,
)  # fmt: skip


def save(model: Model, path: Path) -> None:
    """Write the file atomically. The same model always gives the same bytes."""
    for label in chain(*(task.labels for task in model.hierarchy)):
        if not isinstance(label, str | int | float):
            raise InputError(
                f"a model file holds labels that are text or numbers, not {label!r}; convert the "
                "labels and fit again"
            )
    members = _members(model)
    _require_small("this model", sum(map(len, members.values())))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            # A bare ZipInfo has a fixed date, which keeps the bytes the same.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    with replacing(path) as file:
        file.write(packed.getvalue())


def _members(model: Model) -> dict[str, bytes]:
    """Return the name and the content of each file in the zip."""
    arrays: dict[str, NDArray[Any]] = {
        "matrix": model.weights.matrix,
        "intercepts": model.weights.intercepts,
        "offsets": model.weights.offsets,
    }
    for number, block in enumerate(model.blocks):
        arrays |= {f"grams{number}": block.vocabulary.grams, f"table{number}": block.table}
    members = {"model.json": json.dumps(_document(model), allow_nan=False).encode()}
    for name, array in arrays.items():
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        members[f"{name}.npy"] = buffer.getvalue()
    return members


def is_model(path: str) -> bool:
    """Tell a model file from a table, which may be a zip too."""
    if not Path(path).is_file() or not zipfile.is_zipfile(path):
        return Path(path).suffix == ".offlang"
    with suppress(*_DAMAGE), zipfile.ZipFile(path) as archive:
        return "model.json" in archive.namelist()
    return False


def _document(model: Model) -> dict[str, Any]:
    """Return the content of model.json: all of a model but its arrays."""
    document = {
        "format": FORMAT,
        "version": VERSION,
        "language": model.language,
        "probabilistic": model.weights.probabilistic,
        "tasks": [
            # Pairs, since the keys of a JSON object could not be numbers.
            asdict(task) | {"allows": [*task.allows.items()], "meanings": [*task.meanings.items()]}
            for task in model.hierarchy
        ],
        "blocks": [_block_entry(block) for block in model.blocks],
        "text_rules": asdict(model.text_rules),
        "longest_text": model.longest_text,
        "about": model.about,
    }
    if model.ignored:
        document["ignored"] = asdict(model.ignored)
    return document


def _block_entry(block: Block) -> dict[str, Any]:
    """Return a block's entry in model.json. A setting of version 3 is written only if used."""
    entry = {
        "unit": block.vocabulary.unit,
        "words": block.vocabulary.words,
        "weighting": block.weighting,
        "scale": block.scale,
        "is_lexicon": block.is_lexicon,
    }
    if block.length_power != 1:
        entry["length_power"] = block.length_power
    if block.vocabulary.is_bare:
        entry["is_bare"] = True
    return entry


def load(path: Path) -> Model:
    """Read and check a file. Nothing in it is run."""
    with path.open("rb") as file:
        is_zip = file.read(len(_ZIP_SIGNATURE)) == _ZIP_SIGNATURE
        try:
            model = _unpack(path, file) if is_zip else None
        except InputError:
            raise
        except _DAMAGE as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"{path} is cut short or damaged ({cause}); copy or train it again"
            ) from None
    if model is None:
        raise InputError(f"{path} is not an offlang model file; `offlang train` writes one")
    return model


def _unpack(path: Path, file: BinaryIO) -> Model | None:
    """Return the model in a zip file, or None if the zip holds something else."""
    with zipfile.ZipFile(file) as archive:
        _require_small(path, sum(member.file_size for member in archive.infolist()))
        if "model.json" not in archive.namelist():
            return None
        document = json.loads(_read(archive, "model.json"))
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            return None
        _require_known_version(path, document)
        return _model(document, archive)


def _require_small(name: object, size: int) -> None:
    if size > MAX_MODEL_BYTES:
        raise InputError(f"{name} unpacks to {size:,} bytes, and the limit is {MAX_MODEL_BYTES:,}")


def _require_known_version(path: Path, document: dict[str, Any]) -> None:
    if document["version"] > VERSION:
        raise InputError(
            f"{path} has the newer format version {document['version']}, and this release reads "
            f"up to {VERSION}; upgrade offlang-baselines"
        )
    _require(document["version"] in range(1, VERSION + 1), "an unknown format version")
    has_list = document["version"] != 2 or "ignored" in document
    _require(has_list, "the newer format version 2 without its list of names")


def _model(document: dict[str, Any], archive: zipfile.ZipFile) -> Model:
    """Build a model from the content of model.json and the arrays beside it."""
    hierarchy = _hierarchy(document["tasks"])
    blocks = tuple(
        _block(entry, archive, number) for number, entry in enumerate(document["blocks"])
    )
    weights = Weights(
        _array(archive, "matrix", "f", sum(block.width for block in blocks), hierarchy.n_labels),
        _array(archive, "intercepts", "f", hierarchy.n_labels).astype(np.float64),
        _array(archive, "offsets", "f", hierarchy.n_labels).astype(np.float64),
        bool(document["probabilistic"]),
    )
    _require(isinstance(document["language"], str), "a language that is not a name")
    about = dict(document["about"])
    fingerprints = about.get("fingerprints", ())
    _require(all(type(number) is int for number in fingerprints), "unusable fingerprints")
    ignored, text_rules = _ignored(document), _text_rules(document)
    longest = document.get("longest_text")
    _require(longest is None or (type(longest) is int and longest >= 0), "an unusable length")
    return Model(
        hierarchy, document["language"], blocks, weights, about, ignored, text_rules, longest
    )


def _text_rules(document: dict[str, Any]) -> TextRules:
    """Read the rules by which the model reads text."""
    if document["version"] < 4:
        return REVISIONS[1 if document["version"] < 3 else document["text_rules"]["revision"]]
    rules = document["text_rules"]
    traditional, simplified = rules["traditional"], rules["simplified"]
    are_pairs = type(traditional) is type(simplified) is str and len(traditional) == len(simplified)
    _require(are_pairs, "unusable pairs of characters")
    return TextRules(tuple(map(Step, rules["steps"])), traditional, simplified)


def _ignored(document: dict[str, Any]) -> GroupNames | None:
    """Read the names of groups that the model ignores, if it has any."""
    if document["version"] == 1 or "ignored" not in document:
        return None
    lists = [tuple(document["ignored"][key]) for key in ("terms", "before", "after")]
    for term in chain(*lists):
        is_usable = isinstance(term, str) and len(term) <= MAX_TERM_CHARS
        _require(is_usable, "an unusable name of a group")
    return GroupNames(*lists)


def _hierarchy(entries: list[dict[str, Any]]) -> Hierarchy:
    """Read the tasks, of which each comes after its parent."""
    # A task with no parent has the parent None, which has no labels.
    labels_of: dict[str | None, tuple[Any, ...]] = {None: ()}
    tasks = []
    for entry in entries:
        task = _task(entry, labels_of)
        labels_of[task.name] = task.labels
        tasks.append(task)
    _require(bool(tasks), "no task")
    return Hierarchy(*tasks)


def _task(entry: dict[str, Any], labels_of: dict[str | None, tuple[Any, ...]]) -> Task:
    """Read one task, and check it against the labels of the tasks before it."""
    name, labels, parent = entry["name"], tuple(entry["labels"]), entry["parent"]
    allows = {above: tuple(below) for above, below in entry["allows"]}
    _require(isinstance(name, str) and name not in labels_of, "a repeated task name")
    are_distinct = None not in labels and len(set(labels)) == len(labels)
    _require(are_distinct and 0 < len(labels) <= MAX_CLASSES, "unusable labels")
    _require(
        parent in labels_of
        and set(allows) <= set(labels_of[parent])
        and set(chain(*allows.values())) <= set(labels),
        "a hierarchy that does not fit the labels",
    )
    # Files of release 0.1.0 have none of these.
    question, harmless = str(entry.get("question", "")), entry.get("harmless")
    meanings = {label: str(meaning) for label, meaning in entry.get("meanings", ())}
    _require(harmless in (None, *labels), "a harmless label that is no label")
    return Task(name, labels, parent, allows, question, meanings, harmless, entry.get("listed_in"))


def _block(entry: dict[str, Any], archive: zipfile.ZipFile, number: int) -> Block:
    """Read one block of features: its entry in model.json, its n-grams and its table."""
    unit, words, weighting = entry["unit"], list(entry["words"]), entry["weighting"]
    _require(
        unit in get_args(Unit) and weighting in get_args(Weighting), "an unknown kind of block"
    )
    _require(all(isinstance(word, str) for word in words), "a word that is not text")
    _require(0 < entry["scale"] < math.inf, "an unusable scale")
    length_power, is_bare = entry.get("length_power", 1), entry.get("is_bare", False)
    _require(0 <= length_power <= 1, "an unusable power of a text's length")
    _require(isinstance(is_bare, bool), "an unknown way of reading characters")
    grams = _array(archive, f"grams{number}", "i", None, None)
    last_symbol = _LAST_CHAR_SYMBOL if unit == "char" else len(words)
    _require(_are_ngrams(grams, last_symbol), "n-grams that do not fit the vocabulary")
    if weighting == "totals":
        table = _array(archive, f"table{number}", "b", len(grams), None)
    else:
        table = _array(archive, f"table{number}", "f", len(grams)).astype(np.float64)
        _require(bool((table > 0).all()), "an IDF that is not positive")
    vocabulary = Vocabulary(unit, grams.astype(np.int32), words, is_bare)
    scale, is_lexicon = float(entry["scale"]), bool(entry["is_lexicon"])
    return Block(vocabulary, weighting, table, scale, is_lexicon, float(length_power))


def _are_ngrams(grams: NDArray[Any], last_symbol: int) -> bool:
    """Tell whether each row holds one or more symbols up to `last_symbol`, then only zeros."""
    if grams.shape[1] == 0:
        return False
    are_symbols = ((grams >= 0) & (grams <= last_symbol)).all()
    has_gap = ((grams[:, :-1] == 0) & (grams[:, 1:] > 0)).any()
    return bool(are_symbols and grams[:, 0].all() and not has_gap)


def _array(archive: zipfile.ZipFile, name: str, kind: str, *shape: int | None) -> NDArray[Any]:
    """Read an array, which must have this shape, where None is any size.

    `kind` is NumPy's letter for its type: "f" for floats, "i" for integers and "b" for booleans.
    """
    content = io.BytesIO(_read(archive, f"{name}.npy"))
    # np.load would allocate whatever size the header claims.
    np.lib.format.read_magic(content)
    sizes, by_column, dtype = np.lib.format.read_array_header_1_0(content)
    fits = len(sizes) == len(shape) and all(
        wanted in (None, size) for wanted, size in zip(shape, sizes, strict=True)
    )
    _require(fits and dtype.kind == kind, f"{name} of the wrong shape or type")
    array = np.frombuffer(content.read(), dtype).reshape(sizes, order="F" if by_column else "C")
    _require(bool(np.isfinite(array).all()), f"{name} with a value that is not finite")
    return array


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    """Return the content of one file in the zip."""
    _require(name in archive.namelist(), f"no {name}")
    with archive.open(name) as member:
        # Asking for the stated size keeps a member that lies about it from filling memory.
        return member.read(archive.getinfo(name).file_size)


def _require(condition: bool, fault: str) -> None:
    """Report the file as damaged, with this fault, unless the condition holds."""
    if not condition:
        raise ValueError(f"it has {fault}")
