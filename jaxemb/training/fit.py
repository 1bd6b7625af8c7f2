"""The skip-gram training loop."""

import json
import math
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jaxemb.algorithms.sgd import TileLoss
from jaxemb.algorithms.skipgram import Params, State
from jaxemb.config import SkipgramConfig
from jaxemb.data.memory import release_freed_memory
from jaxemb.errors import JaxembError
from jaxemb.training import devices
from jaxemb.training.batches import batches
from jaxemb.training.checkpoints import Checkpoints, Slot, fingerprint, held_interrupts
from jaxemb.training.keys import key_numbers, numpy_generator, raw_keys
from jaxemb.training.plan import Plan, uses_threads
from jaxemb.training.progress import progress_bar
from jaxemb.training.replicas import Replicas

_MAX_LOSS_RATIO = 1.5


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


def fit(
    key: jax.Array,
    state: State,
    plan: Plan,
    *,
    loss: TileLoss | None = None,
    checkpoint: Slot | None = None,
    progress: bool = True,
) -> tuple[State, list[float]]:
    """Run every round, using up `state`. Returns the new state and each epoch's mean loss.

    With several hosts, only the first needs a `checkpoint`.
    """
    if jax.process_count() > 1:
        checksum = zlib.crc32(json.dumps([identity_of(key, plan), plan.config.lanes]).encode())
        devices.require_same_on_all_hosts("text and settings", checksum)
    state, plan, first, sums = _resumed(checkpoint, state, plan)
    rounds, (train_key, batch_key) = plan.rounds_per_epoch, jax.random.split(key)
    keys = raw_keys(numpy_generator(train_key), plan.config.epochs * rounds)
    upcoming = batches(batch_key, plan, first)
    batch = next(upcoming, None)
    jax.block_until_ready(state)
    release_freed_memory()
    with (
        progress_bar(plan, first, visible=progress) as advance,
        ThreadPoolExecutor(plan.replicas) as pool,
        held_interrupts(checkpoint is not None or jax.process_count() > 1) as asked_to_stop,
    ):
        workers = Replicas(plan, pool, loss) if uses_threads() else devices.Devices(plan, loss)
        state = workers.open(state)
        for index in range(first, len(keys)):
            assert batch is not None
            state, info, batch = workers.run_round(keys[index], state, batch, upcoming)
            epoch = index // rounds
            sums[epoch] += info
            total, pairs = sums[epoch]
            advance(epoch, total / (pairs or 1))
            if (index + 1) % rounds == 0:
                _require_learning(total, pairs, plan.config, is_stock=loss is None)
            must_stop = devices.on_any_host(asked_to_stop.is_set())
            if checkpoint and (must_stop or checkpoint.owner.is_due()):
                figures = {"rounds": index + 1, "rounds_per_epoch": rounds, "sums": sums.tolist()}
                checkpoint.save(figures, workers.close(state).params._asdict())
            if must_stop:
                raise KeyboardInterrupt("the run is saved; go on with --resume")
        state = workers.close(state)
    del workers
    release_freed_memory()
    return state, (sums[:, 0] / sums[:, 1]).tolist()


def _resumed(slot: Slot | None, state: State, plan: Plan) -> tuple[State, Plan, int, np.ndarray]:
    """The state, the plan, the rounds done, and each epoch's loss and pairs so far."""
    params, sums = state.params, np.zeros((plan.config.epochs, 2))
    done, rounds = 0, plan.rounds_per_epoch
    if saved := slot and slot.load():
        figures, arrays = saved
        done, rounds, sums = (
            figures["rounds"],
            figures["rounds_per_epoch"],
            np.array(figures["sums"]),
        )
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


def _require_learning(total: float, pairs: float, config: SkipgramConfig, is_stock: bool) -> None:
    """The last defence against junk: no sound epoch is much worse than guessing."""
    if not pairs:
        raise JaxembError("subsampling left no word pairs; add text or set subsample to 0")
    guessing = (1 + config.negatives) * math.log(2)
    if not total / pairs < (_MAX_LOSS_RATIO * guessing if is_stock else math.inf):
        raise JaxembError(
            f"training diverged: the loss is {total / pairs:.2f}, and tossing a coin would give "
            f"{guessing:.2f}; lower learning_rate"
        )
