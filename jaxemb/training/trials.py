"""Run a stage for the pipeline only if it helps."""

from dataclasses import replace

import jax

from jaxemb.config import FinetuneConfig
from jaxemb.data.lexicon import Lexicon, fold_positions, relate_enough
from jaxemb.errors import UnsuitableError
from jaxemb.evaluation.synonyms import compare
from jaxemb.model.model import Model
from jaxemb.training.finetune import MIN_NETWORK_PAIRS, finetune_on

_HELD_OUT = 0.1


def require_splits(model: Model) -> Model:
    if not len(model.require_senses().counts):
        raise UnsuitableError("no word has several senses in this text")
    return model


def finetune_if_it_helps(
    key: jax.Array, model: Model, lexicon: Lexicon, config: FinetuneConfig, *, progress: bool
) -> Model:
    """`finetune_synonyms`, after a trial in which held-out words must find more synonyms.

    A small lexicon moves only its own words, and the paper's recipe is run to be seen, so neither
    has a trial.
    """
    relations, trial = relate_enough(lexicon, model.vocabulary), {}
    if not config.is_paper and (1 - _HELD_OUT) ** 2 * len(relations.synonyms) > MIN_NETWORK_PAIRS:
        held = fold_positions(model.vocabulary) < _HELD_OUT
        plain = replace(model, senses=None)
        tried = finetune_on(key, plain, relations.without(held), config, progress=progress)
        score = compare(plain, tried, relations, held)
        before, after = score.before.recall or 0, score.after.recall or 0
        if after <= before:
            raise UnsuitableError(
                f"held-out synonyms were no better: recall went from {before:.3f} to {after:.3f}"
            )
        trial = {"held_out_recall": [before, after]}
    tuned = finetune_on(key, model, relations, config, progress=progress)
    stage = replace(tuned.history[-1], settings=tuned.history[-1].settings | trial)
    return replace(tuned, history=(*model.history, stage))
