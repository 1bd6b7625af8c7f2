"""What a skip-gram run saves, and how it goes on from that."""

from dataclasses import asdict, replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jaxemb.algorithms.skipgram import Params, State
from jaxemb.errors import JaxembError
from jaxemb.training.checkpoints import Checkpoints, Slot, fingerprint
from jaxemb.training.keys import key_numbers
from jaxemb.training.pretrain import devices
from jaxemb.training.pretrain.plan import Plan


def identity_of(key: jax.Array, plan: Plan) -> dict[str, Any]:
    """What decides a run, but for the hardware."""
    settings = asdict(replace(plan.config, replicas=None, lanes=None))
    text = {"min_count": plan.corpus.min_count, "the text": fingerprint(plan.corpus)}
    return (
        settings
        | asdict(plan.corpus.vocabulary.tokenizer)
        | text
        | {"the seed's key": key_numbers(key)}
    )


def pretraining_slot(
    checkpoints: Checkpoints | None, key: jax.Array, plan: Plan, start: object = None
) -> Slot | None:
    """Where `fit` saves a first stage. `start` tells apart the models that it may go on from."""
    if checkpoints is None:
        return None
    return checkpoints.slot("pretrain", identity_of(key, plan) | {"the start": start})


def save_rounds(slot: Slot, params: Params, plan: Plan, done: int, sums: np.ndarray) -> None:
    figures = {"rounds": done, "rounds_per_epoch": plan.rounds_per_epoch, "sums": sums.tolist()}
    slot.save(figures, params._asdict())


def resumed(slot: Slot | None, state: State, plan: Plan) -> tuple[State, Plan, int, np.ndarray]:
    """The state, the plan, the rounds done, and each epoch's loss and pairs so far."""
    params, sums = state.params, np.zeros((plan.config.epochs, 2))
    done, rounds = 0, plan.rounds_per_epoch
    if saved := slot and slot.load():
        figures, arrays = saved
        done, rounds = figures["rounds"], figures["rounds_per_epoch"]
        sums = np.array(figures["sums"])
        if any(arrays[name].shape != table.shape for name, table in params._asdict().items()):
            raise JaxembError("cannot resume: the checkpoint's tables have other shapes")
        for table in params:
            table.delete()
        params = Params(jnp.array(arrays["inputs"]), jnp.array(arrays["outputs"]))
    done, rounds = map(int, devices.from_first_host(np.array([done, rounds])))
    if done and jax.process_count() > 1:
        params, words = devices.from_first_host((params, sums.view(np.uint32)))
        sums = np.array(words).view(np.float64)  # As words, because JAX would round to float32.
    # Other hardware would size the rounds otherwise, but they must cut the text as before.
    return state._replace(params=params), replace(plan, rounds_per_epoch=rounds), done, sums
