"""Turn one model's vectors so that they can be compared with another's."""

from dataclasses import replace

import numpy as np

from jaxemb.algorithms.arrays import unit
from jaxemb.algorithms.layers import Linear
from jaxemb.checks import checked
from jaxemb.errors import JaxembError
from jaxemb.model.layered import all_vectors, with_vectors
from jaxemb.model.model import Model, Stage
from jaxemb.model.shrink import as_stored

# Rare words' vectors are mostly noise.
_MAX_ANCHORS = 10_000


@checked
def align(model: Model, to: Model) -> Model:
    """The model, rotated so that the frequent words that both have lie nearest to those of `to`.

    Unseen words and senses turn with it, and no cosine within the model changes.
    """
    if model.dim != to.dim:
        raise JaxembError(f"a rotation cannot take {model.dim} dimensions to {to.dim}")
    theirs = to.vocabulary.encode(model.words)
    ours = np.flatnonzero(theirs >= 0)
    if len(ours) < model.dim:
        raise JaxembError(
            f"the models share {len(ours):,} words, and a rotation in {model.dim} dimensions "
            f"needs at least {model.dim}"
        )
    ours = ours[np.argsort(np.maximum(ours, theirs[ours]), kind="stable")[:_MAX_ANCHORS]]
    source, target = unit(model.vectors[ours]), unit(to.vectors[theirs[ours]])
    # The orthogonal Procrustes problem.
    left, _, right = np.linalg.svd(source.T.astype(float) @ target)
    rotation = (left @ right).astype(np.float32)

    fit = {"anchors": len(ours), "mean_cosine": float(np.vecdot(source @ rotation, target).mean())}
    layers = [Linear(rotation)] if model.layers else []
    turned = with_vectors(model, all_vectors(model) @ rotation, layers)
    # With no layer in the way the tables themselves turn, so the model can still be trained.
    if model.subwords is not None and not layers:
        subwords = replace(model.subwords, table=model.subwords.table @ rotation)
        turned = replace(turned, subwords=subwords)
    outputs = None if model.outputs is None else model.outputs @ rotation
    history = (*model.history, Stage("align", fit, []))
    return as_stored(replace(turned, outputs=outputs, history=history))
