"""Skip-gram and CBOW, with negative sampling and subwords (Bojanowski et al., 2017).

`objective` says what is learnt, and `rounds` in what order. docs/internals.md has the map.
"""

from jaxemb.algorithms.skipgram.objective import Params, TileLoss, Tiles, loss, tile_loss
from jaxemb.algorithms.skipgram.rounds import Info, State, init, padded_width, step
from jaxemb.algorithms.skipgram.subwords import Layout
from jaxemb.algorithms.skipgram.tiles import Batch, make_tiles

__all__ = [
    "Batch",
    "Info",
    "Layout",
    "Params",
    "State",
    "TileLoss",
    "Tiles",
    "init",
    "loss",
    "make_tiles",
    "padded_width",
    "step",
    "tile_loss",
]
