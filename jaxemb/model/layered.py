"""Put every vector of a model through more layers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from jaxemb.algorithms.layers import Dense, Layer, Normalize, Residual, encode
from jaxemb.errors import JaxembError
from jaxemb.model.model import Model

# Bounds the memory of the hidden layers.
_ROWS_AT_ONCE = 16_384
_KINDS: dict[str, type[Layer]] = {"normalize": Normalize, "dense": Dense, "residual": Residual}


def all_vectors(model: Model) -> np.ndarray:
    """[words + senses, dim] The words' vectors, then those of the split words' senses."""
    if model.senses is None:
        return np.asarray(model.vectors)
    return np.concatenate([model.vectors, model.senses.vectors])


def with_vectors(model: Model, vectors: np.ndarray, layers: Sequence[Layer]) -> Model:
    """The model with new `all_vectors`, and with more layers for unseen words."""
    senses = model.senses and replace(model.senses, vectors=vectors[len(model) :])
    return replace(
        model,
        vectors=vectors[: len(model)],
        senses=senses,
        layers=(*model.layers, *layers),
        outputs=None,
        sources=None,
    )


def encode_rows(layers: Sequence[Layer], vectors: np.ndarray) -> np.ndarray:
    parts = np.array_split(vectors, 1 + len(vectors) // _ROWS_AT_ONCE)
    return np.concatenate([encode(layers, part) for part in parts])


def with_layers(model: Model, layers: Sequence[Layer]) -> Model:
    """The model whose vectors are the output of these layers."""
    return with_vectors(model, encode_rows(layers, all_vectors(model)), layers)


def before_encoder(model: Model) -> tuple[Model, tuple[Layer, ...]]:
    """The model that went into the encoder, and the encoder, if its inputs were kept."""
    if model.sources is None:
        return model, ()
    earlier = replace(model, layers=model.layers[: -model.sources.depth])
    return with_vectors(earlier, model.sources.vectors, ()), model.layers[-model.sources.depth :]


def require_layer(layer: int | None, depth: int) -> int:
    """How many layers lead to the output that was asked for."""
    if layer is not None and layer > depth:
        raise JaxembError(f"there is no layer {layer}: the encoder has {depth}")
    return layer or depth


def layers_to_stored(layers: Sequence[Layer]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The manifest's entries, and the parts."""
    return {"layers": [type(layer).__name__.lower() for layer in layers]}, {
        f"layer{index}_{name}": np.asarray(array, np.float32)
        for index, layer in enumerate(layers)
        for name, array in layer._asdict().items()
    }


def layers_from_stored(manifest: dict[str, Any], parts: dict[str, Any]) -> tuple[Layer, ...]:
    return tuple(
        _KINDS[kind](*(parts[f"layer{index}_{name}"] for name in _KINDS[kind]._fields))
        for index, kind in enumerate(manifest.get("layers", ()))
    )
