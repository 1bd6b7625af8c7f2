"""Teach a model a lexicon's synonyms and antonyms."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import flax.linen as nn
import jax
import numpy as np

from jaxemb.algorithms import descent, synonyms
from jaxemb.algorithms.arrays import unit
from jaxemb.algorithms.layers import Dense, Layer, Normalize
from jaxemb.checks import checked
from jaxemb.config.adjust import FinetuneConfig, SynonymLossConfig, require_layer
from jaxemb.data.lexicon.relations import Lexicon, Relations, fold_positions
from jaxemb.errors import JaxembError
from jaxemb.model import layered
from jaxemb.model.model import Model, Stage
from jaxemb.model.query.nearest import largest
from jaxemb.model.shrink import as_stored
from jaxemb.training.adjust.autoencoder import input_scale
from jaxemb.training.adjust.descent import Optimizer, descend, optimizer_for
from jaxemb.training.adjust.pulls import (
    Pulls,
    Sampler,
    gather_relations,
    plain_pulls,
    supported_pulls,
)
from jaxemb.training.keys import Key, key_numbers, numpy_generator

_NETWORK_WIDTH = 768
# Without decay of its weights, so wide a network learns the lexicon by heart.
_NETWORK_DECAY = 0.6
# All other words together are drawn as negatives as often as this many of the lexicon's.
_OTHER_NEGATIVES = 2000
_BATCH_SIZE, _RESIDUAL_STEPS, _ENCODER_STEPS = 256, 1200, 3000
_OFFSET_RATE, _OFFSET_BATCH_SIZE = 0.02, 8192
# From fewer pairs, nothing can be learnt about other words.
MIN_NETWORK_PAIRS = 2000
# An offset is carried from a word's nearest few among the lexicon's most frequent words, which
# weigh exp(10 cosine) each, against one that stays put at a cosine of 0.5.
_DONORS, _NEAREST_DONORS, _DONOR_SHARPNESS, _STAYING_COSINE = 10_000, 20, 10, 0.5


@checked
def finetune_synonyms(
    key: Key,
    model: Model,
    lexicon: Lexicon | None = None,
    config: FinetuneConfig = FinetuneConfig(),
    *,
    optimizer: Optimizer | None = None,
    progress: bool = True,
) -> Model:
    """A model in which synonyms are near and antonyms are not.

    The default lexicon is WordNet. The sure pairs of the model's own thesaurus join it.
    """
    relations = gather_relations(model, lexicon, config)
    return finetune_on(key, model, relations, config, optimizer=optimizer, progress=progress)


def finetune_on(
    key: jax.Array, model: Model, relations: Relations, config: FinetuneConfig, **options: Any
) -> Model:
    """`finetune_synonyms`, for pairs of the model's ids."""
    pull_key, network_key, offset_key = jax.random.split(key, 3)
    tuning = train_network(network_key, begin(pull_key, model, relations, config, **options))
    return to_model(key, train_offsets(offset_key, tuning))


@dataclass(frozen=True)
class Tuning:
    """A model on its way through fine-tuning."""

    model: Model
    """The model that goes into `layers`."""
    relations: Relations
    pulls: Pulls
    config: Any
    """A `FinetuneConfig`, resolved."""
    optimizer: Optimizer | None
    progress: bool
    layers: tuple[Layer, ...]
    anchors: np.ndarray
    """Where `all_vectors` stood. An offset is from here: the network would blur other relations."""
    vectors: np.ndarray
    """Where they stand."""
    losses: tuple[float, ...] = ()


def begin(
    key: jax.Array,
    model: Model,
    relations: Relations,
    config: FinetuneConfig,
    *,
    optimizer: Optimizer | None = None,
    progress: bool = True,
) -> Tuning:
    """Choose the pairs to pull, and the layers to start from."""
    resolved, layers = config.resolved(), tuple[Layer, ...]([Normalize()])
    if config.hold_out:
        relations = relations.without(fold_positions(model.vocabulary) < config.hold_out)
    if not len(relations.synonyms) and (
        resolved.network == "encoder" or not len(relations.antonyms)
    ):
        raise JaxembError("no pair of synonyms is left to train on; use a larger lexicon")
    if resolved.network == "encoder":
        model, layers = layered.before_encoder(model)
        # With no encoder, a new layer starts from the vectors' own geometry.
        same = input_scale(model.vectors) * np.eye(model.dim, dtype=np.float32)
        layers = layers or (Dense(same, np.zeros(model.dim, np.float32)),)
        require_layer(config.layer, len(layers))
    vectors = layered.encode_rows(layers, layered.all_vectors(model))
    pulls = plain_pulls(relations)
    if resolved.network == "residual":
        pulls = supported_pulls(numpy_generator(key), model, vectors, relations, resolved)
    return Tuning(model, relations, pulls, resolved, optimizer, progress, layers, vectors, vectors)


def train_network(key: jax.Array, tuning: Tuning) -> Tuning:
    """Train layers that can move any word, unseen ones too."""
    model, pulls, config = tuning.model, tuning.pulls, tuning.config
    if config.network == "encoder":
        return _train_encoder(key, tuning)
    if len(pulls.together) < MIN_NETWORK_PAIRS:
        return tuning
    # Frequent words have the surer vectors to learn from.
    sureness = np.pad(model.vocabulary.chances(0.25), (0, len(tuning.vectors) - len(model)))
    chances = pulls.chances * (pulls.weights + 1e-6) * sureness[pulls.together].prod(axis=1)
    weights = np.full_like(pulls.weights, np.average(pulls.weights, weights=pulls.chances))
    surer = pulls._replace(chances=chances, weights=weights)
    sampler = Sampler(tuning.vectors, surer, _negative_chances(tuning), _BATCH_SIZE)
    network, steps = synonyms.Carrier(_NETWORK_WIDTH), _steps(tuning, _RESIDUAL_STEPS)
    tuning, params = _fit(
        key,
        tuning,
        network,
        sampler,
        config.network_loss,
        config.network_rate,
        steps,
        decay=_NETWORK_DECAY,
    )
    layer = network.layer(params)
    vectors = layered.encode_rows([layer], tuning.vectors)
    return replace(tuning, layers=(*tuning.layers, layer), vectors=vectors)


def _train_encoder(key: jax.Array, tuning: Tuning) -> Tuning:
    """The paper's way: the autoencoders' layers go on from their weights."""
    model, config, dense = tuning.model, tuning.config, dict[str, Dense]()
    for layer in tuning.layers:
        if not isinstance(layer, Dense):
            raise JaxembError("the recipe 'paper' needs an encoder of dense layers alone")
        dense[f"layer{len(dense)}"] = layer
    in_lexicon = np.bincount(tuning.pulls.together[:, 0], minlength=len(model)) > 0
    # A few synsets alone offer too few words that are not synonyms.
    chances = in_lexicon | (in_lexicon.sum() < MIN_NETWORK_PAIRS)
    loss, steps = config.network_loss, _steps(tuning, _ENCODER_STEPS)
    sampler = Sampler(
        np.asarray(model.vectors), tuning.pulls, chances, _BATCH_SIZE, int(loss.negatives)
    )
    network = synonyms.Encoder(
        *zip(*((len(d.bias), d.activation) for d in dense.values()), strict=True)
    )
    start = {name: layer[:2] for name, layer in dense.items()}
    tuning, params = _fit(key, tuning, network, sampler, loss, config.network_rate, steps, start)
    layers = tuple(
        Dense(params[name][0], params[name][1], each.activation) for name, each in dense.items()
    )[: config.layer]
    vectors = layered.encode_rows(layers, layered.all_vectors(model))
    return replace(tuning, layers=layers, anchors=vectors, vectors=vectors)


def train_offsets(key: jax.Array, tuning: Tuning) -> Tuning:
    """Move each of the lexicon's words on its own. Other words follow their neighbours."""
    model, config, pulls = tuning.model, tuning.config, tuning.pulls
    if not config.offset_steps:
        return tuning
    size = int(np.clip(len(pulls.together) // 16, 64, _OFFSET_BATCH_SIZE))
    anchors, vectors = unit(tuning.anchors), unit(tuning.vectors)
    sampler = Sampler(anchors, pulls, _negative_chances(tuning), size)
    rows, network = sampler.rows, synonyms.Offsets(len(sampler.rows))
    tuning, params = _fit(
        key, tuning, network, sampler, config.offset_loss, _OFFSET_RATE, config.offset_steps
    )
    moved = unit(anchors[rows] + params["offsets"])

    others = np.setdiff1d(np.arange(len(model)), rows)
    if config.carry and len(pulls.together) >= MIN_NETWORK_PAIRS:
        donors = rows[rows < len(model)][:_DONORS]
        offsets = config.carry * (moved[: len(donors)] - anchors[donors])
        sources = vectors[donors].T.copy()
        for part in np.array_split(others, 1 + len(others) // 256):
            nearest, cosines = largest(vectors[part] @ sources, _NEAREST_DONORS)
            weights = np.exp(_DONOR_SHARPNESS * (cosines - _STAYING_COSINE))
            weights /= 1 + weights.sum(axis=1, keepdims=True)
            vectors[part] = unit(vectors[part] + (weights[:, None] @ offsets[nearest])[:, 0])
    if model.senses is not None:
        # A sense follows its word, unless the lexicon moved that for the sake of another sense.
        words = np.repeat(model.senses.classifier.words, model.senses.sizes)
        follows = np.isin(words, others)[:, None] * (vectors[words] - anchors[words])
        vectors[len(model) :] = unit(anchors[len(model) :] + follows)
    vectors[rows] = moved
    return replace(tuning, vectors=vectors)


def _negative_chances(tuning: Tuning) -> np.ndarray:
    """Mostly the lexicon's words, whose places among each other are to be learnt."""
    in_lexicon = np.bincount(tuning.pulls.together[:, 0], minlength=len(tuning.vectors)) > 0
    return in_lexicon[: len(tuning.model)] + _OTHER_NEGATIVES * tuning.model.vocabulary.chances(0.5)


def _steps(tuning: Tuning, most: int) -> int:
    return tuning.config.steps or int(
        np.clip(4 * len(tuning.pulls.together) // _BATCH_SIZE, 50, most)
    )


def _fit(
    key: jax.Array,
    tuning: Tuning,
    network: nn.Module,
    sampler: Sampler,
    loss: SynonymLossConfig,
    rate: float,
    steps: int,
    params: descent.Params | None = None,
    decay: float = 0,
) -> tuple[Tuning, descent.Params]:
    init_key, train_key = jax.random.split(key)
    optimizer = optimizer_for(tuning.optimizer, rate, steps, decay)
    dim, loss = tuning.vectors.shape[1], replace(loss, tie=loss.tie / tuning.config.strength)
    state, losses = descend(
        train_key,
        descent.init(params, optimizer)
        if params
        else synonyms.init(init_key, network, dim, optimizer),
        partial(synonyms.step, network=network, config=loss),
        sampler,
        steps=steps,
        name=f"fine-tuning the {type(network).__name__.lower()}",
        progress=tuning.progress,
    )
    return replace(tuning, losses=(*tuning.losses, *losses)), state.params


def to_model(key: jax.Array, tuning: Tuning) -> Model:
    settings = asdict(tuning.config) | {"optimizer": "custom" if tuning.optimizer else "adam"}
    settings |= {kind: len(pairs) // 2 for kind, pairs in tuning.relations._asdict().items()}
    stage = Stage("finetune", settings | {"key": key_numbers(key)}, list(tuning.losses))
    tuned = layered.with_vectors(tuning.model, tuning.vectors, tuning.layers)
    return as_stored(replace(tuned, history=(*tuned.history, stage)))
