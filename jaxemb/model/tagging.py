"""Mark the senses in raw text, and change nothing else."""

import numpy as np

from jaxemb.model.disambiguation import classify
from jaxemb.model.model import Model
from jaxemb.model.sense_names import sense_name


def tag(model: Model, text: str) -> str:
    """The text with a mark such as `#1` after each word that has several senses."""
    senses = model.require_senses()
    pieces = model.vocabulary.tokenizer.cut(text)
    ids = model.vocabulary.encode(pieces[1::2])
    starts_line = ["\n" in gap or "\r" in gap for gap in pieces[:-1:2]]
    places = np.flatnonzero(senses.classifier.slots[ids] >= 0)
    best = classify(senses, ids, np.cumsum(starts_line, dtype=np.int64), places).argmax(axis=1)
    for place, sense in zip((2 * places + 1).tolist(), best.tolist(), strict=True):
        pieces[place] = sense_name(pieces[place], sense)
    return "".join(pieces)
