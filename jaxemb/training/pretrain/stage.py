"""Train word vectors on a corpus, from scratch or from a model."""

from collections.abc import Collection
from dataclasses import asdict

import jax
import numpy as np

from jaxemb.algorithms import skipgram
from jaxemb.algorithms.skipgram import Params, State, TileLoss
from jaxemb.checks import check, checked
from jaxemb.config.skipgram import NgramConfig, SkipgramConfig
from jaxemb.data.corpus.encoding import Corpus
from jaxemb.errors import JaxembError
from jaxemb.model.model import Model, Stage, Subwords, is_finite
from jaxemb.training.checkpoints import Checkpoints
from jaxemb.training.keys import Key, key_numbers
from jaxemb.training.pretrain import continuing
from jaxemb.training.pretrain.fit import checkpoint_in, fit
from jaxemb.training.pretrain.plan import Plan, make_plan
from jaxemb.training.pretrain.tables import compose_all, warm_start


@checked
def pretrain(
    key: Key,
    corpus: Corpus,
    config: SkipgramConfig = SkipgramConfig(),
    *,
    start: Model | None = None,
    damping: bool = True,
    loss: TileLoss | None = None,
    checkpoints: Checkpoints | None = None,
    progress: bool = True,
) -> Model:
    """Train subword skip-gram. The same key and replicas give the same bytes on one CPU.

    `start` is a model to go on from. With `damping`, each of its words keeps only the share of its
    change that the new text has in all its occurrences. `loss` takes the place of
    `skipgram.tile_loss`.
    """
    plan = make_plan(corpus, config, start=start, damping=damping, loss=loss)
    checkpoint = checkpoint_in(checkpoints, key, plan)
    state, losses = fit(key, first_state(key, plan), plan, checkpoint=checkpoint, progress=progress)
    return to_model(key, state.params, plan, losses)


def first_state(key: jax.Array, plan: Plan) -> State:
    """Random tables, or those of the model that the plan goes on from."""
    if plan.start is None:
        init_key, _ = jax.random.split(key)  # `fit` takes the other half of the run's key.
        return skipgram.init(init_key, plan.layout, plan.config)
    return warm_start(plan.start, plan, continuing.origins_in(plan.start, plan.corpus))


@checked
def to_model(key: Key, params: Params, plan: Plan, losses: Collection[float]) -> Model:
    """The Model for trained tables, with any that the plan goes on from.

    `key` and `losses` go into its history.
    """
    width = skipgram.padded_width(plan.config.dim)
    shapes = (len(plan.rows.copies), width), (len(plan.rows.lengths), width)
    if tuple(map(np.shape, params)) != shapes:
        raise JaxembError(f"params must have the plan's shapes, {shapes}")
    model = _own_model(key, params, plan, list(check("losses", losses, tuple[float, ...])))
    if plan.start is None:
        return model
    before = _own_model(key, first_state(key, plan).params, plan, [])
    origins = continuing.origins_in(plan.start, plan.corpus)
    return continuing.merge(plan.start, before, model, origins, plan.damping)


def _own_model(key: jax.Array, params: Params, plan: Plan, losses: list[float]) -> Model:
    config, rows, vocabulary = plan.config, plan.rows, plan.corpus.vocabulary
    vectors = compose_all(params.inputs, plan)
    if not is_finite(vectors):
        raise JaxembError("training diverged: some vectors are not finite; lower the learning rate")

    ngrams = None
    if len(rows.hashes):
        used, hash_rows = np.unique(rows.hash_rows, return_inverse=True)
        table = np.asarray(params.inputs)[used, : config.dim]
        table /= rows.copies[used, None]
        ngram_config = NgramConfig(
            min_ngram=config.min_ngram, max_ngram=config.max_ngram, buckets=config.buckets
        )
        ngrams = Subwords(ngram_config, rows.hashes, hash_rows.astype(np.int32), table)

    settings = asdict(config) | {
        "replicas": plan.replicas,
        "min_count": plan.corpus.min_count,
        "corpus_words": plan.corpus.total_words,
        "key": key_numbers(key),
    }
    settings |= {"loss": plan.loss_name} if plan.loss else {}
    outputs = np.asarray(params.outputs)[:, : config.dim]
    return Model(vocabulary, vectors, ngrams, outputs, (Stage("pretrain", settings, losses),))
