"""Teach a model a lexicon's synonyms and antonyms."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial

import flax.linen as nn
import jax
import numpy as np

from jaxemb.algorithms import adam, synonyms
from jaxemb.algorithms.arrays import unit
from jaxemb.algorithms.layers import Dense, Layer, Normalize
from jaxemb.config.adjust import FinetuneConfig, SynonymLossConfig
from jaxemb.data.lexicon.relations import Lexicon, Relations, fold_positions, relate_enough
from jaxemb.data.lexicon.wordnet import wordnet_lexicon
from jaxemb.errors import JaxembError
from jaxemb.model import layered
from jaxemb.model.model import Model, Stage
from jaxemb.model.shrink import as_stored
from jaxemb.training.adjust.autoencoder import input_scale
from jaxemb.training.adjust.descent import descend
from jaxemb.training.adjust.pulls import Sampler, plain_pulls, supported_pulls
from jaxemb.training.keys import key_numbers, numpy_generator

_NETWORK_LOSS = SynonymLossConfig(sharpness=14, negatives=300, tie=2.5, antonym_weight=0.2)
_OFFSET_LOSS = SynonymLossConfig(sharpness=10, negatives=30, tie=0.6, antonym_weight=0.25)
_NETWORK_WIDTH = 256
# All other words together are drawn as negatives as often as this many of the lexicon's.
_OTHER_NEGATIVES = 2000
_NETWORK_RATE, _OFFSET_RATE, _PAPER_RATE = 0.1, 0.02, 3e-3
_BATCH_SIZE, _NETWORK_STEPS, _PAPER_STEPS = 512, 1000, 1500
# Adam rewrites every offset in each step, so the steps are few and large.
_OFFSET_STEPS, _OFFSET_BATCH_SIZE = 100, 8192
# From fewer pairs, a network learns nothing about other words.
MIN_NETWORK_PAIRS = 2000


def finetune_synonyms(
    key: jax.Array,
    model: Model,
    lexicon: Lexicon | None = None,
    config: FinetuneConfig = FinetuneConfig(),
    *,
    progress: bool = True,
) -> Model:
    """A model in which synonyms are near and antonyms are not. The default lexicon is WordNet."""
    relations = relate_enough(lexicon or wordnet_lexicon(), model.vocabulary)
    return finetune_on(key, model, relations, config, progress=progress)


def finetune_on(
    key: jax.Array, model: Model, relations: Relations, config: FinetuneConfig, *, progress: bool
) -> Model:
    """`finetune_synonyms`, for pairs of the model's ids."""
    if config.hold_out:
        relations = relations.without(fold_positions(model.vocabulary) < config.hold_out)
    if not len(relations.synonyms) and (config.is_paper or not len(relations.antonyms)):
        raise JaxembError("no pair of synonyms is left to train on; use a larger lexicon")
    if config.is_paper:
        start, layers, losses = tune_encoder(key, model, relations, config, progress)
        tuned = layered.with_layers(start, layers[: config.layer])
    else:
        tuned, losses = _adjust(key, model, relations, config, progress)
    pairs = {kind: len(each) // 2 for kind, each in relations._asdict().items()}
    stage = Stage("finetune", asdict(config) | pairs | {"key": key_numbers(key)}, losses)
    return as_stored(replace(tuned, history=(*model.history, stage)))


def tune_encoder(
    key: jax.Array, model: Model, relations: Relations, config: FinetuneConfig, progress: bool
) -> tuple[Model, Sequence[Layer], list[float]]:
    """The paper's recipe. Returns the encoder's input, the tuned layers, and the losses."""
    start, layers = layered.before_encoder(model)
    if not layers:  # A new layer then starts from the vectors' own geometry.
        weights = input_scale(model.vectors) * np.eye(model.dim, dtype=np.float32)
        layers = (Dense(weights, np.zeros(model.dim, np.float32)),)
    layered.require_layer(config.layer, len(layers))
    network = synonyms.Encoder(tuple(len(each.bias) for each in layers if isinstance(each, Dense)))
    names, loss = [f"layer{index}" for index in range(len(layers))], SynonymLossConfig()

    in_lexicon = np.bincount(relations.synonyms[:, 0], minlength=len(model)) > 0
    # A few synsets alone offer too few words that are not synonyms.
    chances = in_lexicon | (in_lexicon.sum() < MIN_NETWORK_PAIRS)
    vectors, pulls = np.asarray(start.vectors), plain_pulls(relations)
    state, losses = descend(
        key,
        adam.init(dict(zip(names, layers, strict=True))),
        partial(synonyms.step, network=network, config=loss),
        Sampler(vectors, pulls, chances, _BATCH_SIZE, int(loss.negatives)),
        steps=config.steps or _steps_for(len(pulls.together), _PAPER_STEPS),
        rate=_PAPER_RATE,
        name="fine-tuning",
        progress=progress,
    )
    return start, [state.params[name] for name in names], losses


def _steps_for(pairs: int, most: int) -> int:
    return int(np.clip(8 * pairs // _BATCH_SIZE, 50, most))


def _adjust(
    key: jax.Array, model: Model, relations: Relations, config: FinetuneConfig, progress: bool
) -> tuple[Model, list[float]]:
    """The default: a network moves every word, and then the lexicon's words move on their own."""
    support_key, network_key, offset_key = jax.random.split(key, 3)
    layers: list[Layer] = [Normalize()]
    vectors, losses = layered.encode_rows(layers, layered.all_vectors(model)), []
    pulls = supported_pulls(numpy_generator(support_key), model, vectors, relations)
    if not config.weigh_pairs:
        pulls = pulls._replace(weights=np.ones_like(pulls.weights))
    # Negatives are mostly the lexicon's words, whose places among each other are to be learnt.
    in_lexicon = np.bincount(pulls.together[:, 0], minlength=len(vectors))[: len(model)] > 0
    word_chances = in_lexicon + _OTHER_NEGATIVES * model.vocabulary.chances(0.5)

    def fit(
        key: jax.Array,
        network: nn.Module,
        sampler: Sampler,
        loss: SynonymLossConfig,
        steps: int,
        rate: float,
    ) -> adam.Params:
        init_key, train_key = jax.random.split(key)
        loss = replace(loss, tie=loss.tie / config.strength)
        state, new_losses = descend(
            train_key,
            synonyms.init(init_key, network, model.dim),
            partial(synonyms.step, network=network, config=loss),
            sampler,
            steps=steps,
            rate=rate,
            name=f"fine-tuning the {type(network).__name__.lower()}",
            progress=progress,
        )
        losses.extend(new_losses)
        return state.params

    if len(pulls.together) >= MIN_NETWORK_PAIRS:
        # Frequent words have the surer vectors to learn from.
        sureness = np.resize(model.vocabulary.chances(0.125), len(vectors))
        sureness[len(model) :] = 0
        surer = pulls._replace(chances=pulls.chances * sureness[pulls.together].prod(axis=1))
        sampler = Sampler(vectors, surer, word_chances, _BATCH_SIZE)
        steps = config.steps or _steps_for(len(pulls.together), _NETWORK_STEPS)
        carrier = synonyms.Carrier(_NETWORK_WIDTH)
        params = fit(network_key, carrier, sampler, _NETWORK_LOSS, steps, _NETWORK_RATE)
        layers.append(carrier.rescaled(params["layer"]))
        vectors = layered.encode_rows(layers[-1:], vectors)

    size = int(np.clip(len(pulls.together) // 16, 64, _OFFSET_BATCH_SIZE))
    sampler = Sampler(vectors, pulls, word_chances, size)
    offsets = synonyms.Offsets(len(sampler.rows))
    params = fit(offset_key, offsets, sampler, _OFFSET_LOSS, _OFFSET_STEPS, _OFFSET_RATE)
    vectors[sampler.rows] = unit(vectors[sampler.rows] + params["offsets"])
    return layered.with_vectors(model, vectors, layers), losses
