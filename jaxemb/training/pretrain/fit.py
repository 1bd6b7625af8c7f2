"""The skip-gram training loop."""

import json
import math
import zlib
from concurrent.futures import ThreadPoolExecutor

import jax

from jaxemb.algorithms.skipgram import State
from jaxemb.algorithms.skipgram.objective import TileLoss
from jaxemb.config.skipgram import SkipgramConfig
from jaxemb.data.memory import release_freed_memory
from jaxemb.errors import JaxembError
from jaxemb.training.checkpoints import Slot, held_interrupts
from jaxemb.training.keys import numpy_generator, raw_keys
from jaxemb.training.pretrain import devices
from jaxemb.training.pretrain.batches import batches
from jaxemb.training.pretrain.plan import Plan, uses_threads
from jaxemb.training.pretrain.replicas import Replicas
from jaxemb.training.pretrain.resuming import identity_of, resumed, save_rounds
from jaxemb.training.progress import progress_bar

_MAX_LOSS_RATIO = 1.5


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
    state, plan, first, sums = resumed(checkpoint, state, plan)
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
                save_rounds(checkpoint, workers.close(state).params, plan, index + 1, sums)
            if must_stop:
                raise KeyboardInterrupt("the run is saved; go on with --resume")
        state = workers.close(state)
    del workers
    release_freed_memory()
    return state, (sums[:, 0] / sums[:, 1]).tolist()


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
