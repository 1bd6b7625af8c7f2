"""Everything about a run that follows from the corpus, the settings and the machine."""

import math
from dataclasses import dataclass, replace

import jax
import joblib
import numpy as np

from jaxemb.algorithms.skipgram.subwords import Layout
from jaxemb.algorithms.skipgram.tiles import CENTERS, LANES
from jaxemb.config.skipgram import SkipgramConfig
from jaxemb.data.corpus.encoding import Corpus
from jaxemb.data.corpus.rows import Rows, assign_rows
from jaxemb.data.memory import release_freed_memory
from jaxemb.data.ragged import starts_of

_NOISE_EXPONENT = 0.5
# On a few pages of text every word is above any usual threshold, and no pairs would be left.
_MIN_SUBSAMPLE_COUNT = 10

# N-grams and replicas hear of each other only between rounds, so a run needs enough of them.
_MIN_ROUNDS_PER_REPLICA = 32
_MIN_ROUND_TOKENS = 2048
# The n-gram work is per distinct word, so it pays to make a round this long.
_ROUND_TOKENS_PER_REPLICA = 250_000
# With less to do, a replica costs more to merge than it saves, and the vectors are worse.
_MIN_TOKENS_PER_REPLICA = 30_000
_MAX_DEFAULT_THREADS = 16
_MAX_LANES, _MIN_STEPS = 512, 48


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


def make_plan(
    corpus: Corpus,
    config: SkipgramConfig,
    *,
    round_tokens: int | None = None,
    own_weights: np.ndarray | None = None,
) -> Plan:
    """Lay out the tables and size the rounds. `round_tokens` overrides the size of a batch.

    `own_weights` [words] adds to the weight of a word's own row, in multiples of all its rows'.
    """
    counts = corpus.vocabulary.counts
    keep = _keep_probabilities(counts, corpus.total_words, config.subsample)
    kept, noise = keep * counts, counts**_NOISE_EXPONENT
    noise_weights = (noise / noise.sum()) / (kept / kept.sum())

    run_tokens = kept.sum() * config.epochs
    replicas = _replicas(config.replicas, run_tokens)
    round_tokens = round_tokens or _round_tokens(run_tokens, replicas, len(counts))
    if jax.default_backend() != "cpu" and config.lanes is None:
        config = replace(config, lanes=accelerator_lanes(round_tokens / replicas))
    rows = assign_rows(corpus.vocabulary.words, config)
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
    )


def _keep_probabilities(counts: np.ndarray, total_words: int, threshold: float) -> np.ndarray:
    if threshold == 0:
        return np.ones(len(counts))
    ratio = max(threshold * total_words, _MIN_SUBSAMPLE_COUNT) / counts
    return np.minimum(1, np.sqrt(ratio) + ratio)


def uses_threads() -> bool:
    """Whether replicas are threads on one CPU device. Otherwise each is a device."""
    return jax.default_backend() == "cpu" and jax.device_count() == 1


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
    replicas = max(2, replicas)  # One replica still has n-grams to keep up to date.
    longest = run_tokens / (_MIN_ROUNDS_PER_REPLICA * replicas)
    # Some of a round's work grows with the vocabulary, so the round grows too.
    enough = max(_ROUND_TOKENS_PER_REPLICA, words // 2) * replicas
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
