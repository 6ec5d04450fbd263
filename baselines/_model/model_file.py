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
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from .._base.errors import InputError
from .._base.limits import MAX_CLASSES, MAX_MODEL_BYTES, MAX_TERM_CHARS
from .._base.writing import replacing
from .._features.blocks import Block, Weighting
from .._features.ngrams import Unit, Vocabulary
from .._learners.weights import Weights
from .._taxonomy import Task, Taxonomy
from .._text.group_names import GroupNames
from .linear_model import Model

FORMAT = "offlang-model"
# Only a model that ignores names needs version 2, so the others still open in older releases.
VERSION = 2
_LAST_CHAR_SYMBOL = 0x110000
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError,
    LookupError, TypeError, ValueError, AttributeError, OverflowError,
)  # fmt: skip


def save(model: Model, path: Path) -> None:
    """Write the file atomically. The same model always gives the same bytes."""
    for label in chain(*(task.labels for task in model.taxonomy)):
        if not isinstance(label, str | int | float):
            raise InputError(
                f"a model file holds labels that are text or numbers, not {label!r}; convert the "
                "labels and fit again"
            )
    weights = model.weights
    arrays: dict[str, NDArray[Any]] = {
        "matrix": weights.matrix,
        "intercepts": weights.intercepts,
        "offsets": weights.offsets,
    }
    for number, block in enumerate(model.blocks):
        arrays |= {f"grams{number}": block.vocabulary.grams, f"table{number}": block.table}
    members = {"model.json": json.dumps(_document(model), allow_nan=False).encode()}
    for name, array in arrays.items():
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        members[f"{name}.npy"] = buffer.getvalue()
    _require_small("this model", sum(map(len, members.values())))
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    with replacing(path) as file:
        file.write(packed.getvalue())


def is_model(path: str) -> bool:
    """Tell a model file from a table, which may be a zip too."""
    if not Path(path).is_file() or not zipfile.is_zipfile(path):
        return Path(path).suffix == ".offlang"
    with suppress(*_DAMAGE), zipfile.ZipFile(path) as archive:
        return "model.json" in archive.namelist()
    return False


def _document(model: Model) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION if model.ignored else 1,
        "language": model.language,
        "probabilistic": model.weights.probabilistic,
        "tasks": [
            # Pairs, since the keys of a JSON object could not be numbers.
            asdict(task) | {"allows": [*task.allows.items()], "meanings": [*task.meanings.items()]}
            for task in model.taxonomy
        ],
        "blocks": [
            {
                "unit": block.vocabulary.unit,
                "words": block.vocabulary.words,
                "weighting": block.weighting,
                "scale": block.scale,
                "is_lexicon": block.is_lexicon,
            }
            for block in model.blocks
        ],
        "about": model.about,
        **({"ignored": asdict(model.ignored)} if model.ignored else {}),
    }


def load(path: Path) -> Model:
    """Read and check a file. Nothing in it is run."""
    with path.open("rb") as file:
        is_zip = file.read(4) == b"PK\x03\x04"
        try:
            if is_zip:
                with zipfile.ZipFile(file) as archive:
                    _require_small(path, sum(member.file_size for member in archive.infolist()))
                    if document := _own_document(path, archive):
                        return _model(document, archive)
        except InputError:
            raise
        except _DAMAGE as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"{path} is cut short or damaged ({cause}); copy or train it again"
            ) from None
    raise InputError(f"{path} is not an offlang model file; `offlang train` writes one")


def _require_small(name: object, size: int) -> None:
    if size > MAX_MODEL_BYTES:
        raise InputError(f"{name} unpacks to {size:,} bytes, and the limit is {MAX_MODEL_BYTES:,}")


def _own_document(path: Path, archive: zipfile.ZipFile) -> dict[str, Any] | None:
    if "model.json" not in archive.namelist():
        return None
    document = json.loads(_read(archive, "model.json"))
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        return None
    if document["version"] > VERSION:
        raise InputError(
            f"{path} has the newer format version {document['version']}, and this release reads "
            f"up to {VERSION}; upgrade offlang-baselines"
        )
    _require(document["version"] in (1, VERSION), "an unknown format version")
    has_list = document["version"] == 1 or "ignored" in document
    _require(has_list, "the newer format version 2 without its list of names")
    return document


def _model(document: dict[str, Any], archive: zipfile.ZipFile) -> Model:
    taxonomy = _taxonomy(document["tasks"])
    blocks = tuple(
        _block(entry, archive, number) for number, entry in enumerate(document["blocks"])
    )
    weights = Weights(
        _array(archive, "matrix", "f", sum(block.width for block in blocks), taxonomy.n_labels),
        _array(archive, "intercepts", "f", taxonomy.n_labels).astype(np.float64),
        _array(archive, "offsets", "f", taxonomy.n_labels).astype(np.float64),
        bool(document["probabilistic"]),
    )
    _require(isinstance(document["language"], str), "a language that is not a name")
    about = dict(document["about"])
    _require(
        all(type(own) is int for own in about.get("fingerprints", ())), "unusable fingerprints"
    )
    return Model(taxonomy, document["language"], blocks, weights, about, _ignored(document))


def _ignored(document: dict[str, Any]) -> GroupNames | None:
    if document["version"] == 1:
        return None
    lists = [tuple(document["ignored"][name]) for name in ("terms", "before", "after")]
    is_sound = all(isinstance(own, str) and len(own) <= MAX_TERM_CHARS for own in chain(*lists))
    _require(is_sound, "an unusable name of a group")
    return GroupNames(*lists)


def _taxonomy(entries: list[dict[str, Any]]) -> Taxonomy:
    labels_of: dict[str | None, tuple[Any, ...]] = {None: ()}
    tasks = []
    for entry in entries:
        name, labels, parent = entry["name"], tuple(entry["labels"]), entry["parent"]
        allows = {above: tuple(below) for above, below in entry["allows"]}
        _require(isinstance(name, str) and name not in labels_of, "a repeated task name")
        _require(0 < len(set(labels) - {None}) == len(labels) <= MAX_CLASSES, "unusable labels")
        _require(
            parent in labels_of
            and set(allows) <= set(labels_of[parent])
            and set(chain(*allows.values())) <= set(labels),
            "a hierarchy that does not fit the labels",
        )
        labels_of[name] = labels
        # Files of release 0.1.0 have none of these.
        question, harmless = str(entry.get("question", "")), entry.get("harmless")
        meanings = {label: str(meaning) for label, meaning in entry.get("meanings", ())}
        _require(harmless in (None, *labels), "a harmless label that is no label")
        tasks.append(
            Task(name, labels, parent, allows, question, meanings, harmless, entry.get("listed_in"))
        )
    _require(bool(tasks), "no task")
    return Taxonomy(*tasks)


def _block(entry: dict[str, Any], archive: zipfile.ZipFile, number: int) -> Block:
    unit, words, weighting = entry["unit"], list(entry["words"]), entry["weighting"]
    _require(
        unit in get_args(Unit) and weighting in get_args(Weighting), "an unknown kind of block"
    )
    _require(all(isinstance(word, str) for word in words), "a word that is not text")
    _require(0 < entry["scale"] < math.inf, "an unusable scale")
    grams = _array(archive, f"grams{number}", "i", None, None)
    last_symbol = len(words) if unit == "word" else _LAST_CHAR_SYMBOL
    _require(
        grams.shape[1] > 0
        and bool(((grams >= 0) & (grams <= last_symbol)).all() and grams[:, 0].all())
        and not ((grams[:, :-1] == 0) & (grams[:, 1:] > 0)).any(),
        "n-grams that do not fit the vocabulary",
    )
    if weighting == "totals":
        table = _array(archive, f"table{number}", "b", len(grams), None)
    else:
        table = _array(archive, f"table{number}", "f", len(grams)).astype(np.float64)
        _require(bool((table > 0).all()), "an IDF that is not positive")
    vocabulary = Vocabulary(unit, grams.astype(np.int32), words)
    return Block(vocabulary, weighting, table, float(entry["scale"]), bool(entry["is_lexicon"]))


def _array(archive: zipfile.ZipFile, name: str, kind: str, *shape: int | None) -> NDArray[Any]:
    """Read an array of this kind and shape, where None is any size."""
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
    _require(name in archive.namelist(), f"no {name}")
    with archive.open(name) as member:
        # Asking for the stated size keeps a member that lies about it from filling memory.
        return member.read(archive.getinfo(name).file_size)


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(f"it has {fault}")
