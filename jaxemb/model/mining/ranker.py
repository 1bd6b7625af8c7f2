"""The ranker's weights, and its scores."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jaxemb.algorithms.ranking import SYNONYM, logits
from jaxemb.model.mining.evidence import Evidence

SHIPPED = Path(__file__).parents[2] / "data" / "files" / "ranker.npz"
OPTIONAL_SOURCES = ("text", "capitals", "lists")
"""A model may come without its text, and a text without its capitals or its small words."""
_MAX_DEVIATIONS = 5


class Weights(NamedTuple):
    names: np.ndarray
    """[features] Of the evidence."""
    means: np.ndarray
    scales: np.ndarray
    params: dict[str, np.ndarray]

    def inputs(self, evidence: Evidence, rows: np.ndarray) -> np.ndarray:
        """[rows, features + optional sources] Standardised. What is lacking is zero, and marked."""
        found = np.zeros((len(rows), len(self.names) + len(OPTIONAL_SOURCES)), np.float32)
        for column, name in enumerate(self.names):
            if name in evidence:
                found[:, column] = (evidence[name][rows] - self.means[column]) / self.scales[column]
        sources = {name.split()[0] for name in evidence}
        found[:, len(self.names) :] = [source not in sources for source in OPTIONAL_SOURCES]
        return found.clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS, out=found)

    def chances(self, evidence: Evidence) -> np.ndarray:
        """[pairs] That a lexicon would list each as synonyms."""
        pairs = np.arange(len(evidence["model cosine"]))
        parts = np.array_split(pairs, 1 + len(pairs) // 8192)
        scores = np.concatenate([logits(self.params, self.inputs(evidence, p)) for p in parts])
        return np.exp(scores[:, SYNONYM] - np.logaddexp.reduce(scores, axis=1))


@cache
def read_weights(path: Path = SHIPPED) -> Weights:
    with np.load(path) as file:
        arrays = dict(file)
    return Weights(arrays.pop("names"), arrays.pop("means"), arrays.pop("scales"), arrays)
