"""Train word vectors on a corpus, from scratch or from a model."""

from dataclasses import asdict, replace

import jax
import numpy as np

from jaxemb.algorithms import skipgram
from jaxemb.algorithms.skipgram import Params
from jaxemb.algorithms.skipgram.objective import TileLoss
from jaxemb.config.skipgram import NgramConfig, SkipgramConfig
from jaxemb.data.corpus.encoding import Corpus
from jaxemb.errors import JaxembError
from jaxemb.model.model import Model, Stage, Subwords, is_finite
from jaxemb.training.checkpoints import Checkpoints, fingerprint
from jaxemb.training.keys import key_numbers
from jaxemb.training.pretrain import continuing
from jaxemb.training.pretrain.fit import fit
from jaxemb.training.pretrain.plan import Plan, make_plan
from jaxemb.training.pretrain.resuming import pretraining_slot
from jaxemb.training.pretrain.tables import compose_all, warm_start


def pretrain(
    key: jax.Array,
    corpus: Corpus,
    config: SkipgramConfig = SkipgramConfig(),
    *,
    start: Model | None = None,
    loss: TileLoss | None = None,
    checkpoints: Checkpoints | None = None,
    progress: bool = True,
) -> Model:
    """Train subword skip-gram. The same key and replicas give the same bytes on one CPU.

    `start` is a model to go on from. `loss` takes the place of `skipgram.tile_loss`.
    """
    init_key, train_key = jax.random.split(key)
    if start is None:
        plan = make_plan(corpus, config)
        state = skipgram.init(init_key, plan.layout, config)
        slot = pretraining_slot(checkpoints, key, plan)
        state, losses = fit(train_key, state, plan, loss=loss, checkpoint=slot, progress=progress)
        return to_model(key, state.params, plan, losses)

    plan = make_plan(corpus, continuing.continued_config(start, config))
    origins = continuing.origins_in(start, corpus)
    state = warm_start(start, plan, origins)
    before = replace(to_model(key, state.params, plan, []), outputs=None)
    slot = pretraining_slot(checkpoints, key, plan, checkpoints and fingerprint(start))
    state, losses = fit(train_key, state, plan, loss=loss, checkpoint=slot, progress=progress)
    return continuing.merge(start, before, to_model(key, state.params, plan, losses), origins)


def to_model(key: jax.Array, params: Params, plan: Plan, losses: list[float]) -> Model:
    """The Model for trained tables. `key` and `losses` go into its history."""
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
    outputs = np.asarray(params.outputs)[:, : config.dim]
    return Model(vocabulary, vectors, ngrams, outputs, (Stage("pretrain", settings, losses),))
