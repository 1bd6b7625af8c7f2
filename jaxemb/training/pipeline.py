"""Run stages one after another, and skip those that do not help."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import jax

from jaxemb.config.adjust import FinetuneConfig
from jaxemb.data.lexicon.relations import Lexicon, fold_positions
from jaxemb.errors import UnsuitableError
from jaxemb.evaluation.synonyms import compare
from jaxemb.model.model import Model
from jaxemb.model.storage.folder import load, save
from jaxemb.training.adjust.finetune import MIN_NETWORK_PAIRS, finetune_on
from jaxemb.training.adjust.pulls import gather_relations
from jaxemb.training.checkpoints import Checkpoint, fingerprint

Stages = dict[str, Callable[[Any], Model]]
"""Each makes a model from the one before."""

_HELD_OUT = 0.1


def run_stages(
    stages: Stages, paths: dict[str, Path], last: Model | None, checkpoint: Checkpoint | None
) -> tuple[dict[str, Model], dict[str, float], dict[str, str]]:
    """Run and save the stages that have a path, but for those that `checkpoint` shows to be done.

    Returns the models and their seconds, by path, and why any stage was skipped.
    """
    saved = checkpoint and checkpoint.load()
    done: dict[str, Any] = saved[0] if saved else {}
    models, seconds, skipped = {}, {}, {}
    for name, path in paths.items():
        model = load(path) if name in done and path.exists() else None
        if model is None or done[name][0] != fingerprint(model):
            started = time.perf_counter()
            try:
                save(stages[name](last), path)
            except UnsuitableError as reason:
                skipped[name] = str(reason) + f" ({path} is from an earlier run)" * path.exists()
                continue
            model = load(path)
            done[name] = fingerprint(model), time.perf_counter() - started
            if checkpoint:
                checkpoint.save(done, {})
        last = models[str(path)] = model
        seconds[str(path)] = done[name][1]
    return models, seconds, skipped


def require_splits(model: Model) -> Model:
    if not len(model.require_senses().counts):
        raise UnsuitableError("no word has several senses in this text")
    return model


def require_pairs(model: Model) -> Model:
    if not (model.thesaurus and model.thesaurus.pairs):
        raise UnsuitableError("no synonyms were found in this text")
    return model


def finetune_if_it_helps(
    key: jax.Array, model: Model, lexicon: Lexicon | None, config: FinetuneConfig, *, progress: bool
) -> Model:
    """`finetune_synonyms`, after a brief trial in which held-out words must find more synonyms.

    A small lexicon moves only its own words, and the paper's recipe is run to be seen, so neither
    has a trial.
    """
    relations, trial = gather_relations(model, lexicon, config), {}
    if (
        config.resolved().network == "residual"
        and (1 - _HELD_OUT) ** 2 * len(relations.synonyms) > MIN_NETWORK_PAIRS
    ):
        held = fold_positions(model.vocabulary) < _HELD_OUT
        plain, brief = replace(model, senses=None), replace(config, steps=200, offset_steps=30)
        tried = finetune_on(key, plain, relations.without(held), brief, progress=progress)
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
