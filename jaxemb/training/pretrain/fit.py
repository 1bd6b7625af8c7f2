"""The skip-gram training loop: what it shows, what it saves, and how it goes on from that."""

import json
import math
import zlib
from dataclasses import asdict, replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jaxemb.algorithms.skipgram import Params, State
from jaxemb.data.memory import release_freed_memory
from jaxemb.errors import JaxembError
from jaxemb.training.checkpoints import Checkpoint, Checkpoints, fingerprint, held_interrupts
from jaxemb.training.keys import key_numbers, numpy_generator, raw_keys
from jaxemb.training.pretrain import hosts
from jaxemb.training.pretrain.batches import batches
from jaxemb.training.pretrain.plan import Plan
from jaxemb.training.pretrain.teams import team_for
from jaxemb.training.progress import progress_bar

_MAX_LOSS_RATIO = 1.5
_FEW_PAIRS = 100_000


def fit(
    key: jax.Array,
    state: State,
    plan: Plan,
    *,
    checkpoint: Checkpoint | None = None,
    progress: bool = True,
) -> tuple[State, list[float]]:
    """Run every round, using up `state`. Returns the new state and each epoch's mean loss.

    With several hosts, only the first needs a `checkpoint`.
    """
    if jax.process_count() > 1:
        checksum = zlib.crc32(json.dumps([_identity(key, plan), plan.config.lanes]).encode())
        hosts.require_same_on_all_hosts("text and settings", checksum)
    is_warm = bool(np.asarray(state.params.outputs).any())
    params, plan, sums = _resumed(checkpoint, state.params, plan)
    _, rounds_key = jax.random.split(key)  # The first half is for the starting values.
    first, (train_key, batch_key) = len(sums), jax.random.split(rounds_key)
    epochs, per_epoch = plan.config.epochs, plan.rounds_per_epoch
    keys = raw_keys(numpy_generator(train_key), epochs * per_epoch)
    with (
        progress_bar(plan.corpus.total_words, epochs, per_epoch, first, visible=progress) as show,
        team_for(plan, batches(batch_key, plan, first)) as team,
        held_interrupts(checkpoint is not None or jax.process_count() > 1) as asked_to_stop,
    ):

        def account(info: Any) -> None:
            sums.append([float(each) for each in info])
            epoch, place = divmod(len(sums) - 1, per_epoch)
            total, pairs = np.sum(sums[epoch * per_epoch :], axis=0)
            show(epoch, total / (pairs or 1))
            if place == per_epoch - 1:
                _require_learning(total, pairs, plan, sums[0] if is_warm else None)

        strips: Any = team.split(params)
        release_freed_memory()
        unread: list[Any] = []
        for index in range(first, len(keys)):
            strips, info = team.run_round(keys[index], strips)
            is_due = checkpoint is not None and checkpoint.owner.is_due()
            must_stop, must_save = hosts.on_any_host(asked_to_stop.is_set(), is_due)
            # A round's loss is read once the next has begun, so that an accelerator never waits.
            unread.append(info)
            while len(unread) > (0 if must_stop or must_save or index + 1 == len(keys) else 1):
                account(unread.pop(0))
            if must_stop or must_save:
                _save(checkpoint, team.join(strips), plan, sums)
            if must_stop:
                raise KeyboardInterrupt("the run is saved; go on with --resume")
    params = jax.block_until_ready(team.join(strips))
    del strips
    release_freed_memory()
    totals, pairs = np.reshape(sums, (epochs, per_epoch, 2)).sum(axis=1).T
    return State(params, state.layout), (totals / pairs).tolist()


def _require_learning(
    total: float, pairs: float, plan: Plan, first_round: list[float] | None
) -> None:
    """The last defence against junk: no sound epoch is much worse than guessing.

    Trained vectors can start worse than that: in text on one topic, the negatives are related
    words too. They are held to their `first_round`, unless an epoch is only a few steps, which
    overshoot and then recover.
    """
    if not pairs:
        raise JaxembError("subsampling left no word pairs; add text or set subsample to 0")
    expected = (1 + plan.config.negatives) * math.log(2)
    if first_round and first_round[1]:
        expected = max(expected, first_round[0] / first_round[1])
    is_judged = plan.loss is None and not (first_round and pairs < _FEW_PAIRS)
    if not total / pairs < (_MAX_LOSS_RATIO * expected if is_judged else math.inf):
        raise JaxembError(
            f"training diverged, to a loss of {total / pairs:.2f}; lower learning_rate"
        )


def _identity(key: jax.Array, plan: Plan) -> dict[str, Any]:
    """What decides a run, but for the hardware."""
    return {
        **asdict(replace(plan.config, replicas=None, lanes=None)),
        **asdict(plan.corpus.vocabulary.tokenizer),
        "loss": plan.loss_name,
        "min_count": plan.corpus.min_count,
        "the text": fingerprint(plan.corpus),
        "the start": None if plan.start is None else fingerprint(plan.start),
        "the seed's key": key_numbers(key),
    }


def checkpoint_in(checkpoints: Checkpoints | None, key: jax.Array, plan: Plan) -> Checkpoint | None:
    """Where `fit` saves a run of pretraining."""
    return checkpoints.named("pretrain", _identity(key, plan)) if checkpoints else None


def _save(checkpoint: Checkpoint | None, params: Params, plan: Plan, sums: list[Any]) -> None:
    if checkpoint:
        checkpoint.save({"rounds_per_epoch": plan.rounds_per_epoch, "sums": sums}, params._asdict())


def _resumed(
    checkpoint: Checkpoint | None, params: Params, plan: Plan
) -> tuple[Params, Plan, list[list[float]]]:
    """The tables, the plan, and the summed loss and pairs of each round that is done."""
    per_epoch, sums = plan.rounds_per_epoch, np.zeros((0, 2), np.float32)
    if saved := checkpoint and checkpoint.load():
        figures, arrays = saved
        per_epoch, sums = figures["rounds_per_epoch"], np.array(figures["sums"], np.float32)
        if any(arrays[name].shape != table.shape for name, table in params._asdict().items()):
            raise JaxembError("cannot resume: the checkpoint's tables have other shapes")
        for table in params:
            table.delete()
        params = Params(*(jnp.array(arrays.pop(name)) for name in Params._fields))
    done, per_epoch = map(int, hosts.from_first_host(np.array([len(sums), per_epoch])))
    if done:
        params, sums = hosts.from_first_host((params, np.resize(sums, (done, 2))))
    # Other hardware would size the rounds otherwise, but they must cut the text as before.
    return params, replace(plan, rounds_per_epoch=per_epoch), np.asarray(sums).tolist()
