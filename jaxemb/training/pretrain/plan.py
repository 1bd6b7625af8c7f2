"""Everything about a run that follows from the corpus, the settings and the machine."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import jax
import jax.numpy as jnp
import joblib
import numpy as np
import psutil

from jaxemb.algorithms.skipgram import Batch, Layout, TileLoss, make_tiles, padded_width
from jaxemb.algorithms.skipgram.objective import CENTERS
from jaxemb.algorithms.skipgram.subwords import on_cpu
from jaxemb.algorithms.skipgram.tiles import LANES, Shape
from jaxemb.checks import Count, checked
from jaxemb.config.skipgram import SkipgramConfig
from jaxemb.data.corpus.encoding import Corpus, for_training
from jaxemb.data.corpus.rows import Rows, assign_rows
from jaxemb.data.memory import release_freed_memory
from jaxemb.data.ragged import starts_of
from jaxemb.errors import JaxembError
from jaxemb.model.model import Model
from jaxemb.training.pretrain import continuing

# On a few pages of text every word is above any usual threshold, and no pairs would be left.
_MIN_SUBSAMPLE_COUNT = 10

# N-grams and replicas hear of each other only between rounds, so a run needs enough of them.
_MIN_ROUNDS, _MIN_ROUNDS_PER_REPLICA = 64, 16
_MIN_ROUND_TOKENS = 2048
# The n-gram work is per distinct word, so it pays to make a round this long.
_ROUND_TOKENS_PER_REPLICA = 250_000
# With less to do, a replica costs more to merge than it saves, and the vectors are worse.
_MIN_TOKENS_PER_REPLICA = 60_000
_MAX_DEFAULT_THREADS = 16
_MAX_LANES, _MIN_STEPS = 512, 48
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


@dataclass(frozen=True, eq=False)
class Plan:
    """The fixed inputs of a skip-gram run."""

    corpus: Corpus
    config: SkipgramConfig
    rows: Rows
    layout: Layout
    keep_probabilities: np.ndarray
    """[words] The chance that subsampling keeps an occurrence."""
    noise_weights: np.ndarray
    """[words] See `Batch.noise_weights`."""
    replicas: int
    rounds_per_epoch: int
    loss: TileLoss | None = None
    """What takes the place of `skipgram.tile_loss`."""
    start: Model | None = None
    """The model that training goes on from."""
    damping: bool = True

    @property
    def loss_name(self) -> str | None:
        """How histories and checkpoints name a user's loss."""
        if self.loss is None:
            return None
        return getattr(self.loss, "__name__", type(self.loss).__name__)


@checked
def make_plan(
    corpus: Corpus,
    config: SkipgramConfig = SkipgramConfig(),
    *,
    start: Model | None = None,
    damping: bool = True,
    loss: TileLoss | None = None,
    round_tokens: Count | None = None,
    own_weights: np.ndarray | None = None,
) -> Plan:
    """Lay out the tables and size the rounds. `start`, `damping` and `loss` are as in `pretrain`.

    `round_tokens` overrides the size of a batch. `own_weights` [words] adds to the weight of a
    word's own row, in multiples of all its rows'.
    """
    config = settle(config, start, damping).resolved(corpus.total_words)
    if start is not None:
        corpus = continuing.continued_corpus(start, corpus)
    if loss is not None:
        _require_usable(loss, config)
    corpus = for_training(corpus)
    counts = corpus.counts
    if own_weights is not None and (
        own_weights.shape != counts.shape or not own_weights.min() >= 0
    ):
        raise JaxembError("own_weights must hold a number for each word, and none below 0")
    keep = _keep_probabilities(counts, corpus.total_words, config.subsample)
    kept, noise = keep * counts, counts**config.values.noise_exponent
    noise_weights = (noise / noise.sum()) / (kept / kept.sum())

    run_tokens = kept.sum() * config.epochs
    replicas = _replicas(config.replicas, run_tokens)
    round_tokens = round_tokens or _round_tokens(run_tokens, replicas, len(counts))
    if not on_cpu() and config.lanes is None:
        config = replace(config, lanes=accelerator_lanes(round_tokens / replicas))
    rows = assign_rows(corpus.vocabulary.words, config, corpus.vocabulary.phrases)
    in_round = np.sum(-np.expm1(-kept * min(1, round_tokens / kept.sum())))
    _require_room(config, len(rows.copies) + len(counts), in_round, replicas)
    if own_weights is not None:
        rows.copies[: len(counts)] += own_weights * _sizes(rows)
    layout = _layout(rows)
    rows = rows._replace(members=np.asarray(layout.members))  # On a CPU, one copy then serves both.
    release_freed_memory()
    return Plan(
        corpus=corpus,
        config=config,
        rows=rows,
        layout=layout,
        keep_probabilities=keep.astype(np.float32),
        noise_weights=noise_weights.astype(np.float32),
        replicas=replicas,
        rounds_per_epoch=math.ceil(kept.sum() / round_tokens),
        loss=loss,
        start=start,
        damping=damping,
    )


def settle(config: SkipgramConfig, start: Model | None, damping: bool) -> SkipgramConfig:
    """The settings, with those of any model to go on from. This needs no text."""
    if start is not None:
        return continuing.continued_config(start, config).following(start.trained_with)
    if not damping:
        raise JaxembError("damping can be switched off only when training goes on from a model")
    return config


def _require_usable(loss: TileLoss, config: SkipgramConfig) -> None:
    """Trace a user's loss, so that a mistake in it shows before any work."""

    def gradient() -> jax.Array:
        ids, one = jnp.zeros(1, int), jnp.ones(())
        tiles = make_tiles(jax.random.key(0), Batch(ids, one[None], ids, ids, ids[0], one), config)
        centers, targets = (
            jnp.ones((*words.shape, padded_width(config.dim)))
            for words in (tiles.centers, tiles.targets)
        )
        return jax.grad(loss)(tiles.pool(centers), targets, tiles)

    try:
        hash(loss)
        jax.eval_shape(gradient)
    except Exception as error:
        raise JaxembError(
            "loss must be a hashable JAX function from centers, targets and tiles to one number, "
            f"as `skipgram.tile_loss` is: {error!s:.300}"
        ) from error


def _require_room(config: SkipgramConfig, rows: int, round_words: float, replicas: int) -> None:
    """Refuse a run that cannot fit. Its first tables are made whole, on one device."""
    shape, width = Shape.of(config), padded_width(config.dim)
    step = shape.lanes * len(shape.signs) * 2 * (width + CENTERS)
    replica = 2 * round_words * width + step + 2 * width**2
    side_by_side = replicas if uses_threads() else 1
    training = rows * width + 5 * round_words * width + side_by_side * replica
    needed, room = 4 * max(training, 2 * rows * width), _memory()
    if needed > room:
        raise JaxembError(
            f"training needs about {needed / 1e9:,.1f} GB of memory, and there are "
            f"{room / 1e9:,.1f} GB; lower dim, replicas or buckets, or raise min_count"
        )


def _memory() -> int:
    """The bytes that an accelerator has, or this machine, or its container."""
    if limit := (jax.local_devices()[0].memory_stats() or {}).get("bytes_limit"):
        return limit
    total = psutil.virtual_memory().total
    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else ""
    return min(total, int(limit)) if limit.isdigit() else total


def _keep_probabilities(counts: np.ndarray, total_words: int, threshold: float) -> np.ndarray:
    if threshold == 0:
        return np.ones(len(counts))
    ratio = max(threshold * total_words, _MIN_SUBSAMPLE_COUNT) / counts
    return np.minimum(1, np.sqrt(ratio) + ratio)


def uses_threads() -> bool:
    """Whether replicas are threads on one CPU device. Otherwise each is a device."""
    return on_cpu() and jax.device_count() == 1


def accelerator_lanes(replica_tokens: float) -> int:
    """As wide a step as still leaves a replica's round enough of them."""
    return (
        int(np.clip(replica_tokens // (_MIN_STEPS * CENTERS * LANES), 1, _MAX_LANES // LANES))
        * LANES
    )


def _replicas(asked: int | None, run_tokens: float) -> int:
    # With r replicas a round holds run_tokens / (r x the rounds per replica), split r ways.
    useful = math.isqrt(int(run_tokens / (_MIN_ROUNDS_PER_REPLICA * _MIN_TOKENS_PER_REPLICA)))
    if uses_threads():
        return asked or max(1, min(joblib.cpu_count(), useful, _MAX_DEFAULT_THREADS))
    return max(jax.process_count(), min(jax.device_count(), asked or useful))


def _round_tokens(run_tokens: float, replicas: int, words: int) -> int:
    longest = run_tokens / max(_MIN_ROUNDS, _MIN_ROUNDS_PER_REPLICA * replicas)
    # Some of a round's work grows with the vocabulary, so the round grows too.
    enough = max(_ROUND_TOKENS_PER_REPLICA, words // 2) * max(2, replicas)
    return int(max(_MIN_ROUND_TOKENS, min(longest, enough)))


def _sizes(rows: Rows) -> np.ndarray:
    return np.add.reduceat(rows.copies[rows.members], starts_of(rows.lengths))


def _layout(rows: Rows) -> Layout:
    return Layout(
        starts=jax.device_put(starts_of(rows.lengths).astype(np.int32)),
        lengths=jax.device_put(rows.lengths),
        sizes=jax.device_put(_sizes(rows)),
        members=jax.device_put(rows.members),
        copies=jax.device_put(rows.copies),
        max_length=int(rows.lengths.max()),
    )
