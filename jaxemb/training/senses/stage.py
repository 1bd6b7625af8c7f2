"""Split words into senses. Under the paper's recipe this is Liu and Jiang's Algorithm 1."""

from collections.abc import Iterable
from dataclasses import asdict, replace

import jax
import numpy as np

from jaxemb.algorithms import contexts
from jaxemb.checks import checked
from jaxemb.config.senses import SensesConfig
from jaxemb.data.corpus.encoding import Corpus
from jaxemb.data.corpus.vocabulary import Token
from jaxemb.model.model import Model, Stage
from jaxemb.model.senses import Senses
from jaxemb.training.checkpoints import Checkpoints
from jaxemb.training.keys import Key, key_numbers
from jaxemb.training.senses import induction
from jaxemb.training.senses.plan import OwnSenses, Plan, make_plan, settle
from jaxemb.training.senses.retraining import retrain


@checked
def train_senses(
    key: Key,
    model: Model,
    corpus: Corpus,
    config: SensesConfig = SensesConfig(),
    *,
    words: str | Iterable[Token] | None = None,
    own_senses: OwnSenses | None = None,
    other_words: bool = False,
    pool: contexts.Pool | None = None,
    checkpoints: Checkpoints | None = None,
    progress: bool = True,
) -> Model:
    """A model with the same words, in which the ambiguous ones have a vector for each sense.

    `words` are examined whatever their frequency. `own_senses` fixes some words' senses: it is
    `{word: {sense: keywords or sentences}}`, or a table with the columns word, sense and text.
    With either, no other word is examined unless `other_words`. `pool` takes the place of
    `contexts.weighted_sum`; a model that uses one cannot be saved.
    """
    plan = make_plan(settle(model, config, words, own_senses, other_words, pool), corpus)
    state = plan.start
    for step_key in jax.random.split(key, config.repeats):
        senses = find_senses(step_key, state, plan, checkpoints, progress)
        state = add_senses(step_key, state, senses, plan, checkpoints, progress)
    return to_model(key, state, plan)


def find_senses(
    key: jax.Array, state: Model, plan: Plan, checkpoints: Checkpoints | None, progress: bool
) -> Senses:
    """Cluster each word's contexts, merge the clusters into senses, and name those."""
    if plan.request.pool is not contexts.weighted_sum:  # A function cannot be stored.
        checkpoints = None
    checkpoint = plan.checkpoint(checkpoints, f"clusters-{len(state.history)}", key)
    if saved := checkpoint and checkpoint.load():
        return Senses.from_stored(*saved)
    senses = induction.induce(key, state, plan, progress)
    if checkpoint:
        checkpoint.save(*senses.to_stored())
    return senses


def add_senses(
    key: jax.Array,
    state: Model,
    senses: Senses,
    plan: Plan,
    checkpoints: Checkpoints | None,
    progress: bool,
) -> Model:
    """The state with these senses, after any training on the text that they relabel."""
    config, request, losses = plan.config, plan.request, list[float]()
    if request.retraining is None:
        state = replace(state, senses=senses)
    else:
        checkpoint = plan.checkpoint(checkpoints, f"senses-{len(state.history)}", key)
        state, losses = retrain(key, state, senses, plan, checkpoint, progress)
    settings = asdict(config) | asdict(config.resolved)
    settings |= {
        "dictionary": config.resolved.dictionary if request.glosses else "none",
        "listed_words": len(request.listed),
        "pool": getattr(request.pool, "__name__", "a callable"),
        "dim": state.dim,
        "epochs": len(losses),
        "corpus_words": min(plan.corpus.total_words, plan.max_words),
    }
    return replace(state, history=(*state.history, Stage("senses", settings, losses)))


def to_model(key: jax.Array, state: Model, plan: Plan) -> Model:
    """The run's result. `key` goes into its history."""
    model, senses, (*earlier, last) = plan.request.model, state.require_senses(), state.history
    history = (*earlier, replace(last, settings=last.settings | {"key": key_numbers(key)}))
    if plan.config.resolved.from_scratch:
        return replace(state, history=history)
    # Retraining gains the plain words little, and other text would shift them. So they stay as
    # they were, and each word's senses are centred on its old vector.
    words = np.repeat(senses.classifier.words, senses.sizes)
    vectors = senses.vectors + (model.vectors[words] - state.vectors[words])
    return replace(model, history=history, senses=replace(senses, vectors=vectors))
