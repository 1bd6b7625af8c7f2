"""The model format: which parts and settings a Model is stored as. See docs/model.md."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from jaxemb.algorithms.layers import Layer, encode
from jaxemb.checks import checked
from jaxemb.config.skipgram import NgramConfig
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.text.files import PathLike
from jaxemb.errors import JaxembError
from jaxemb.model.layered import layers_from_stored, layers_to_stored
from jaxemb.model.model import Model, Sources, Stage, Subwords, is_finite
from jaxemb.model.senses import Senses
from jaxemb.model.storage import store
from jaxemb.model.storage.int8 import dequantize, quantize
from jaxemb.model.thesaurus import Thesaurus

VERSION = 3
_INT8_PARTS = ("vectors", "outputs", "ngram_table", *Senses.TABLES)


@checked
def save(model: Model, path: PathLike) -> None:
    """Write a model folder, atomically. Only an older model there is replaced."""
    manifest: dict[str, Any] = {
        "version": VERSION,
        "ngrams": model.subwords and asdict(model.subwords.config),
        "ngrams_by_bucket": model.subwords and model.subwords.by_bucket,
        "source_depth": model.sources and model.sources.depth,
        "history": [asdict(stage) for stage in model.history],
    }
    parts: dict[str, Any] = {"vectors": np.asarray(model.vectors, np.float32)}
    if model.outputs is not None:
        parts["outputs"] = np.asarray(model.outputs, np.float32)
    if model.subwords is not None:
        parts["ngram_hashes"] = np.asarray(model.subwords.hashes, np.uint32)
        parts["ngram_rows"] = np.asarray(model.subwords.rows, np.int32)
        parts["ngram_table"] = np.asarray(model.subwords.table, np.float32)
    if model.sources is not None:
        parts["sources"] = np.asarray(model.sources.vectors, np.float32)
    try:
        pieces = [p for p in (model.vocabulary, model.senses, model.thesaurus) if p is not None]
        for entries, more in [*(p.to_stored() for p in pieces), layers_to_stored(model.layers)]:
            manifest |= entries
            parts |= more
        _check_parts(parts, model.layers)
        for name, part in parts.items():
            if isinstance(part, np.ndarray) and not is_finite(part):
                raise ValueError(f"{name} holds NaN or infinity")
    except ValueError as error:
        raise JaxembError(f"the model was not saved: {error}") from None
    for name in parts.keys() & (_INT8_PARTS if model.int8 else ()):
        parts[name], parts[f"{name}_scales"] = quantize(parts[name])
    store.write(Path(path), store.MODEL_FORMAT, manifest, dict(sorted(parts.items())))


def read(path: Path, verify: bool) -> Model:
    """Open a model folder, memory-mapped. `verify` reads it all, to test its checksums."""
    try:
        return _read(path, verify)
    except JaxembError:
        raise
    except KeyError as error:
        raise JaxembError(f"the model at {path} is damaged: it lacks {error}") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise JaxembError(f"the model at {path} is damaged: {error}") from None


def _read(folder: Path, verify: bool) -> Model:
    manifest = store.read_manifest(folder)
    if manifest["version"] not in range(1, VERSION + 1):
        raise JaxembError(
            f"the model at {folder} has format version {manifest['version']}, and this jaxemb "
            f"reads up to version {VERSION}; upgrade jaxemb"
        )
    manifest, parts = store.read(folder, store.MODEL_FORMAT, verify=verify)
    for name in _INT8_PARTS:
        if f"{name}_scales" in parts:
            parts[name] = dequantize(parts[name], parts[f"{name}_scales"])
    layers = layers_from_stored(manifest, parts)
    _check_parts(parts, layers)
    subwords = None
    if manifest["ngrams"] is not None:
        arrays = parts["ngram_hashes"], parts["ngram_rows"], parts["ngram_table"]
        by_bucket = manifest.get("ngrams_by_bucket", False)
        subwords = Subwords(NgramConfig(**manifest["ngrams"]), *arrays, by_bucket)
    return Model(
        Vocabulary.from_stored(manifest, parts),
        parts["vectors"],
        subwords,
        parts.get("outputs"),
        tuple(Stage(**stage) for stage in manifest["history"]),
        None if manifest.get("contexts") is None else Senses.from_stored(manifest, parts),
        layers,
        Sources(parts["sources"], manifest["source_depth"]) if "sources" in parts else None,
        int8="vectors_scales" in parts,
        thesaurus=Thesaurus.from_stored(manifest, parts) if "thesaurus" in manifest else None,
    )


def _check_parts(parts: dict[str, Any], layers: tuple[Layer, ...]) -> None:
    words, dim = len(parts["words"]), parts["vectors"].shape[-1]
    hashes, rows = len(parts.get("ngram_hashes", ())), len(parts.get("ngram_table", ()))
    ngram_dim = dim
    if layers and rows:
        ngram_dim = parts["ngram_table"].shape[-1]
        if (found_dim := encode(layers, np.ones((1, ngram_dim), np.float32)).shape[1]) != dim:
            raise ValueError(f"the layers give {found_dim} dimensions where {dim} are needed")
    expected: dict[str, tuple[str, tuple[int, ...]]] = {
        "counts": ("int64", (words,)),
        "vectors": ("float32", (words, dim)),
        "outputs": ("float32", (words, dim)),
        "ngram_hashes": ("uint32", (hashes,)),
        "ngram_rows": ("int32", (hashes,)),
        "ngram_table": ("float32", (rows, ngram_dim)),
    }
    if "sense_words" in parts:
        expected |= Senses.stored_shapes(parts, words, dim)
    for name, wanted in expected.items():
        if name in parts and (found := (parts[name].dtype.name, parts[name].shape)) != wanted:
            raise ValueError(f"{name} is {found} where {wanted} is needed")
    for name, limit in {"ngram_rows": rows, "sense_words": words}.items():
        if len(ids := parts.get(name, np.empty(0))) and not 0 <= ids.min() <= ids.max() < limit:
            raise ValueError(f"{name} points outside its table")


@checked
def load(path: PathLike, *, verify: bool = False) -> Model:
    """Open a model folder, memory-mapped, or a word2vec, GloVe or fastText file.

    `verify` reads all of a folder, to test its checksums.
    """
    path = Path(path)
    if path.is_dir() or not path.exists():
        return read(path, verify)
    if path.name == store.MANIFEST:
        return read(path.parent, verify)
    from jaxemb.model.formats.importing import import_file  # Folders need not wait for Arrow.

    return import_file(path)
