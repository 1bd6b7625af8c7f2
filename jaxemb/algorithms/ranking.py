"""The ranker's arithmetic, for any array library: training jits it, and queries run it in NumPy."""

from collections.abc import Mapping

from jaxemb.algorithms.arrays import Array

RELATIONS = ("synonym", "related", "opposite", "other")
SYNONYM, RELATED, OPPOSITE, OTHER = range(len(RELATIONS))


def logits(params: Mapping[str, Array], evidence: Array) -> Array:
    """[pairs, relations]"""
    hidden = evidence @ params["weights"] + params["bias"]
    return (
        (hidden * (hidden > 0)) @ params["readout"] + evidence @ params["direct"] + params["prior"]
    )
