"""Why training cannot diverge: every sum of stale changes is scaled by its measured load.

A change computed from a stale row removes some share `a` of that row's error: its *load*. Adding
several such changes, scaled by s, turns an error e into (1 - s sum(a)) e, which shrinks if and
only if s sum(a) < 2. Changes are summed in three places, and each chooses s to keep that.

Steps. A pair with weight w, score u.v and error r = |label - sigmoid| gives u the Hessian
w r (1 - r) v v^T. Over all of a row's pairs in one step, the rate times the largest eigenvalue is
therefore at most the trace h = rate sum(w r max(1 - r, 1/3) |v|^2). The floor of 1/3 counts badly
wrong pairs, which have a full gradient and no curvature. Both tables move at once, so the Hessian
also has a block w r I between u and v, which does not shrink with |v|: so |v|^2 counts as at least
1. A decay d adds rate w d for each positive pair. With s = 1 / max(1, h / 2), s h <= 2.

Replicas. Steps of total load H leave exp(-H) of an error, so a replica's change to a row has the
load a = 1 - exp(-H). With s = 1 / max(1, sum(a) / m), s sum(a) <= m: rare rows get the sum of the
replicas' changes, and hot rows m times their mean. The mean itself learns too slowly, and the more
so the more replicas there are, so m = 2 - 1 / replicas, up to 1.9.

N-grams. Row g gets s_g times the summed changes of its words, and a word is the mean of its rows.
So the words' errors are mixed by a non-negative matrix with row sums mean_g(s_g load_g), where
load_g is the sum of a over g's words. It is similar to a positive semi-definite matrix, so its
eigenvalues lie between 0 and the largest row sum. With s_g = 1 / (1 + load_g / 2), that is below 2.

H is a trace: one direction holds about half of it, and most hold under 1%. Bounding them all by H
is safe but learns far less. So the last two bounds are applied to three bands of directions, each
with the share of H that its stiffest direction holds, measured in every round. Those shares are
averages over the round's words, which makes them the one estimate here; they get a margin.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax

_SHARE_MARGIN = 1.5
# Early on the stiffest direction holds nearly everything, and it turns during a round. Its load
# then leaks into the other bands, so their measured shares alone would be too low.
_MIN_MIDDLE_SHARE = 0.04
_MIN_REST_SHARE = 0.005


class Bands(NamedTuple):
    """Directions in three bands, by curvature: the stiffest, those above average, the rest."""

    stiffest: jax.Array
    """[dim] A unit vector."""
    middle: jax.Array
    """[dim, dim] The projection on the middle band."""
    shares: jax.Array
    """[3] The most of a load that one direction of each band holds."""


def find_bands(moments: jax.Array) -> Bands:
    """One table's bands, from the second moments [dim, dim] of the other table's vectors.

    Products stand in for `eigh`, whose BLAS threads keep spinning on the replicas' cores.
    """
    tiny, identity = jnp.finfo(moments.dtype).tiny, jnp.eye(len(moments))

    def unit_trace(matrix: jax.Array) -> jax.Array:
        return matrix / (jnp.trace(matrix) + tiny)

    moments = unit_trace(moments)
    power = lax.fori_loop(0, 5, lambda _, power: unit_trace(power @ power), moments)
    column = power[jnp.argmax(jnp.diag(power))]
    stiffest = column / (jnp.linalg.norm(column) + tiny)

    off_stiffest = identity - jnp.outer(stiffest, stiffest)
    others = off_stiffest @ moments @ off_stiffest
    # The 4-norm of the eigenvalues, which is a little above the largest.
    largest = jnp.maximum(jnp.sum((others @ others) ** 2) ** 0.25, _MIN_MIDDLE_SHARE)
    average = jnp.trace(others) / len(others)
    # 3x² - 2x³ drives eigenvalues above one half to 1 and the others to 0.
    centred = (identity + (others - average * identity) / largest) / 2
    middle = lax.fori_loop(0, 24, lambda _, x: x @ x @ (3 * identity - 2 * x), centred)
    return Bands(stiffest, middle, jnp.stack([1.0, largest, jnp.maximum(average, _MIN_REST_SHARE)]))


def round_loads(step_loads: jax.Array, bands: Bands) -> jax.Array:
    """[..., 3] A round's load in each band, from the total load of its steps."""
    return -jnp.expm1(-_SHARE_MARGIN * step_loads[..., None] * bands.shares)


def step_loads(
    rates: jax.Array, likelihoods: jax.Array, centers: jax.Array, targets: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """The load h of each centre and each target of some tiles, from each pair's rate x w."""
    curvatures = rates * (1 - likelihoods) * jnp.maximum(likelihoods, 1 / 3)
    center_sizes, target_sizes = (
        jnp.maximum(jnp.sum(vectors**2, axis=-1), 1) for vectors in (centers, targets)
    )
    return (
        jnp.sum(curvatures * target_sizes[:, None, :], axis=2),
        jnp.sum(curvatures * center_sizes[:, :, None], axis=1),
    )


def step_scale(load: jax.Array) -> jax.Array:
    """The scale of a row's summed gradients in one step."""
    return 1 / jnp.maximum(1, load / 2)


def replica_scale(load: jax.Array, replicas: int) -> jax.Array:
    """The scale of the replicas' summed changes to a row."""
    return 1 / jnp.maximum(1, load / min(2 - 1 / replicas, 1.9))


def ngram_scale(load: jax.Array) -> jax.Array:
    """The scale of the words' summed changes to a row of the input table."""
    return 1 / (1 + load / 2)


class Split(NamedTuple):
    """Changes [n, dim], taken apart by band once so that they can be scaled many times."""

    stiffest: jax.Array
    """[n, 1] The length along that direction."""
    middle: jax.Array
    rest: jax.Array


def split(changes: jax.Array, bands: Bands, scales: jax.Array) -> Split:
    """Take changes [n, dim] apart, and multiply their bands by `scales` [n, 3]."""
    along, middle = (changes @ bands.stiffest)[:, None], changes @ bands.middle
    rest = changes - middle - along * bands.stiffest
    return Split(scales[:, :1] * along, scales[:, 1:2] * middle, scales[:, 2:] * rest)


def join(changes: Split, stiffest: jax.Array, scales: jax.Array) -> jax.Array:
    """[n, dim] The changes, with their bands multiplied by `scales` [n, 3]."""
    along = scales[:, :1] * changes.stiffest
    return along * stiffest + scales[:, 1:2] * changes.middle + scales[:, 2:] * changes.rest
