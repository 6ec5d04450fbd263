"""Model files: a zip of one JSON document and plain arrays. See docs/model-files.md.

A *block* is one set of a model's features, such as word n-grams. Its n-grams are stored as rows of
positive integers, called *symbols*, that stand for characters or words. Zeros pad the rows.
"""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from ..basics.errors import MAX_CLASSES, MAX_MODEL_BYTES, MAX_TERM_CHARS, InputError
from ..basics.writing import replacing
from ..features.ngrams import Unit, Vocabulary
from ..features.weighting import Block, Weighting
from ..hierarchy import Hierarchy, Task
from ..learners.linear import Weights
from ..migrations import VERSION, upgraded
from ..text.group_names import GroupNames
from ..text.rules import Step, TextRules
from .linear import Model

Document: TypeAlias = dict[str, Any]
Arrays: TypeAlias = dict[str, NDArray[Any]]

FORMAT = "offlang-model"
_DOCUMENT = "model.json"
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
    document, arrays = contents_of(model)
    members = {_DOCUMENT: json.dumps(document, allow_nan=False).encode()}
    for name, array in arrays.items():
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        members[f"{name}.npy"] = buffer.getvalue()
    _require_small("this model", sum(map(len, members.values())))

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            # A bare ZipInfo has a fixed date, which keeps the bytes the same.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    with replacing(path) as file:
        file.write(packed.getvalue())


def load(path: Path) -> Model:
    """Read and check a file. Nothing in it is run."""
    if not path.exists() or path.is_dir():
        raise InputError(f"there is no file {path}")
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


def is_model(path: str) -> bool:
    """Return True if the path is a model file, and not a table, which may also be a zip."""
    if not Path(path).is_file() or not zipfile.is_zipfile(path):
        return Path(path).suffix == ".offlang"
    with suppress(*_DAMAGE), zipfile.ZipFile(path) as archive:
        return _DOCUMENT in archive.namelist()
    return False


def contents_of(model: Model) -> tuple[Document, Arrays]:
    """Return all of a model as plain values and arrays, which a file or a pickle stores."""
    weights = model.weights
    arrays: Arrays = {
        "matrix": weights.matrix,
        "intercepts": weights.intercepts,
        "offsets": weights.offsets,
    }
    if model.training_hashes is not None:
        arrays["training_hashes"] = model.training_hashes
    blocks, arrays_of_blocks = blocks_as_values(model.blocks)
    document = {
        "format": FORMAT,
        "version": VERSION,
        "language": model.language,
        "probabilistic": weights.probabilistic,
        "tasks": [
            # Pairs, since the keys of a JSON object could not be numbers.
            vars(task) | {"allows": [*task.allows.items()], "meanings": [*task.meanings.items()]}
            for task in model.hierarchy
        ],
        "blocks": blocks,
        "ignored": asdict(model.ignored) if model.ignored else None,
        "text_rules": rules_as_values(model.text_rules),
        "longest_text": model.longest_text,
        "about": model.about,
    }
    return document, arrays | arrays_of_blocks


def blocks_as_values(blocks: Sequence[Block]) -> tuple[list[Document], Arrays]:
    """Return an entry of plain values for each block, and the blocks' arrays."""
    entries = []
    arrays: Arrays = {}
    for number, block in enumerate(blocks):
        table = block.table.astype(bool) if block.weighting == "totals" else block.table
        arrays |= {f"grams{number}": block.vocabulary.grams, f"table{number}": table}
        entries.append(
            {
                "unit": block.vocabulary.unit,
                "words": block.vocabulary.words,
                "is_bare": block.vocabulary.is_bare,
                "weighting": block.weighting,
                "scale": block.scale,
                "length_power": block.length_power,
                "is_lexicon": block.is_lexicon,
                "titles": block.titles,
            }
        )
    return entries, arrays


def blocks_of_values(entries: list[Document], arrays: Arrays) -> tuple[Block, ...]:
    """Rebuild and check the blocks from what `blocks_as_values` gave."""
    return tuple(_block(entry, arrays, number) for number, entry in enumerate(entries))


def rules_as_values(rules: TextRules) -> Document:
    """Return the preprocessing rules as plain values."""
    return asdict(rules) | {"steps": [*map(str, rules.steps)]}


def model_of(document: Document, arrays: Arrays) -> Model:
    """Build a model from what `contents_of` gave in this or any earlier release, and check it."""
    if document["version"] > VERSION:
        raise InputError(
            f"this model has the newer format version {document['version']}, and this release "
            f"reads up to {VERSION}; upgrade offlang-baselines"
        )
    _require(document["version"] in range(1, VERSION + 1), "an unknown format version")
    document = upgraded(document)
    hierarchy = _hierarchy(document["tasks"])
    blocks = blocks_of_values(document["blocks"], arrays)
    weights = Weights(
        _array(arrays, "matrix", "f", sum(block.width for block in blocks), hierarchy.n_labels),
        _array(arrays, "intercepts", "f", hierarchy.n_labels).astype(np.float64),
        _array(arrays, "offsets", "f", hierarchy.n_labels).astype(np.float64),
        bool(document["probabilistic"]),
    )
    language, longest, about = (
        document["language"],
        document["longest_text"],
        dict(document["about"]),
    )
    _require(isinstance(language, str), "a language that is not a name")
    _require(longest is None or (type(longest) is int and longest >= 0), "an unusable length")
    fingerprints = about.get("fingerprints", ())
    _require(all(type(number) is int for number in fingerprints), "unusable fingerprints")
    rules, ignored = rules_of_values(document["text_rules"]), _ignored(document["ignored"])
    hashes = _array(arrays, "training_hashes", "i", None) if "training_hashes" in arrays else None
    return Model(hierarchy, language, blocks, weights, rules, ignored, longest, about, hashes)


def _unpack(path: Path, file: BinaryIO) -> Model | None:
    """Return the model in a zip file, or None if the zip holds something else."""
    with zipfile.ZipFile(file) as archive:
        _require_small(path, sum(member.file_size for member in archive.infolist()))
        if _DOCUMENT not in archive.namelist():
            return None
        # Asking for the stated size keeps a member that lies about it from filling memory.
        members = {}
        for entry in archive.infolist():
            with archive.open(entry) as member:
                members[entry.filename] = member.read(entry.file_size)
    document = json.loads(members[_DOCUMENT])
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        return None
    arrays = {
        name.removesuffix(".npy"): _parsed(members[name])
        for name in members
        if name.endswith(".npy")
    }
    return model_of(document, arrays)


def _parsed(content: bytes) -> NDArray[Any]:
    """Read an array without np.load, which would allocate whatever size the header claims."""
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
    _require(not dtype.hasobject, "an array of the wrong shape or type")
    return np.frombuffer(stream.read(), dtype).reshape(shape, order="F" if by_column else "C")


def rules_of_values(entry: Document) -> TextRules:
    """Rebuild and check the rules from what `rules_as_values` gave."""
    traditional, simplified = entry["traditional"], entry["simplified"]
    are_pairs = type(traditional) is type(simplified) is str and len(traditional) == len(simplified)
    _require(are_pairs, "unusable pairs of characters")
    return TextRules(tuple(map(Step, entry["steps"])), traditional, simplified)


def _ignored(entry: dict[str, Any] | None) -> GroupNames | None:
    if entry is None:
        return None
    lists = [tuple(entry[key]) for key in ("terms", "before", "after")]
    for term in chain(*lists):
        is_usable = isinstance(term, str) and len(term) <= MAX_TERM_CHARS
        _require(is_usable, "an unusable name of a group")
    return GroupNames(*lists)


def _hierarchy(entries: list[dict[str, Any]]) -> Hierarchy:
    """Read the tasks, and check each against the labels of those before it."""
    # A task with no parent has the parent None, which has no labels.
    labels_of: dict[str | None, tuple[Any, ...]] = {None: ()}
    tasks = []
    for entry in entries:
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
        question, harmless = str(entry["question"]), entry["harmless"]
        meanings = {label: str(meaning) for label, meaning in entry["meanings"]}
        _require(harmless in (None, *labels), "a harmless label that is no label")
        tasks.append(
            Task(name, labels, parent, allows, question, meanings, harmless, entry["listed_in"])
        )
        labels_of[name] = labels
    _require(bool(tasks), "no task")
    return Hierarchy(*tasks)


def _block(entry: dict[str, Any], arrays: Arrays, number: int) -> Block:
    """Read one block of features, from its entry in the document and its two arrays.

    One array holds the n-grams. The other holds their IDF, or says which word list has which term.
    """
    unit, words, weighting = entry["unit"], list(entry["words"]), entry["weighting"]
    is_known = unit in get_args(Unit) and weighting in get_args(Weighting)
    _require(is_known, "an unknown kind of block")
    _require(all(isinstance(word, str) for word in words), "a word that is not text")
    _require(0 < entry["scale"] < math.inf, "an unusable scale")
    _require(0 <= entry["length_power"] <= 1, "an unusable power of a text's length")
    _require(isinstance(entry["is_bare"], bool), "an unknown way of reading characters")

    grams = _array(arrays, f"grams{number}", "i", None, None)
    last_symbol = _LAST_CHAR_SYMBOL if unit == "char" else len(words)
    _require(_are_ngrams(grams, last_symbol), "n-grams that do not fit the vocabulary")
    if weighting == "totals":
        table = _array(arrays, f"table{number}", "b", len(grams), None)
    else:
        table = _array(arrays, f"table{number}", "f", len(grams))
        _require(bool((table > 0).all()), "an IDF that is not positive")
    return Block(
        Vocabulary(unit, grams.astype(np.int32), words, entry["is_bare"]),
        weighting,
        table.astype(np.float64),
        float(entry["scale"]),
        bool(entry["is_lexicon"]),
        float(entry["length_power"]),
        list(map(str, entry["titles"])),
    )


def _are_ngrams(grams: NDArray[Any], last_symbol: int) -> bool:
    """Return True if each row holds one or more symbols up to `last_symbol`, then only zeros."""
    if grams.shape[1] == 0:
        return False
    are_symbols = ((grams >= 0) & (grams <= last_symbol)).all()
    has_gap = ((grams[:, :-1] == 0) & (grams[:, 1:] > 0)).any()
    return bool(are_symbols and grams[:, 0].all() and not has_gap)


def _array(arrays: Arrays, name: str, kind: str, *shape: int | None) -> NDArray[Any]:
    """Return an array, which must have this shape, where None is any size.

    `kind` is NumPy's letter for its type: "f" for floats, "i" for integers and "b" for booleans.
    """
    _require(name in arrays, f"no {name}.npy")
    array = arrays[name]
    fits = array.ndim == len(shape) and all(
        wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    )
    _require(fits and array.dtype.kind == kind, f"{name} of the wrong shape or type")
    _require(bool(np.isfinite(array).all()), f"{name} with a value that is not finite")
    return array


def _require_small(name: object, size: int) -> None:
    if size > MAX_MODEL_BYTES:
        raise InputError(f"{name} unpacks to {size:,} bytes, and the limit is {MAX_MODEL_BYTES:,}")


def _require(condition: bool, fault: str) -> None:
    """Report the file as damaged, with this fault, unless the condition holds."""
    if not condition:
        raise ValueError(f"it has {fault}")
