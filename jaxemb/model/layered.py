"""Put every vector of a model through more layers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from jaxemb.algorithms.layers import ACTIVATIONS, Dense, Layer, Linear, Normalize, Residual, encode
from jaxemb.model.model import Model

# Bounds the memory of the hidden layers.
_ROWS_AT_ONCE = 16_384
_KINDS: dict[str, Any] = {
    "normalize": Normalize,
    "linear": Linear,
    "dense": Dense,
    "residual": Residual,
}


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


def layers_to_stored(layers: Sequence[Layer]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The manifest's entries, and the parts. A dense layer's kind is such as `dense:relu`."""
    kinds, parts = [], dict[str, Any]()
    for index, layer in enumerate(layers):
        arrays = layer._asdict()
        if not isinstance(activation := arrays.pop("activation", "tanh"), str):
            raise ValueError(f"an activation can be stored only if it is {', '.join(ACTIVATIONS)}")
        kinds.append(f"{type(layer).__name__.lower()}:{activation}".removesuffix(":tanh"))
        parts |= {f"layer{index}_{name}": np.asarray(a, np.float32) for name, a in arrays.items()}
    return {"layers": kinds}, parts


def layers_from_stored(manifest: dict[str, Any], parts: dict[str, Any]) -> tuple[Layer, ...]:
    layers = []
    for index, (kind, *activation) in enumerate(n.split(":") for n in manifest.get("layers", ())):
        names = (name for name in _KINDS[kind]._fields if name != "activation")
        layers.append(_KINDS[kind](*(parts[f"layer{index}_{name}"] for name in names), *activation))
    return tuple(layers)
