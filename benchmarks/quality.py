"""The quality figures that stand beside every speed figure."""

from collections.abc import Sequence

import numpy as np

import jaxemb

ENGLISH = ("ws353", "rw", "simlex", "men")


class Judge:
    """Reads the benchmarks up front, so that a missing one is reported before any training."""

    def __init__(self, data: Sequence[str], analogies: str | None = None) -> None:
        self._pairs = {name: jaxemb.read_pairs(name) for name in data}
        self._questions = jaxemb.read_analogies(analogies) if analogies else None

    def scores(self, models: Sequence[jaxemb.Model]) -> dict[str, np.ndarray]:
        """Each figure for each model, on the pairs and questions in every model's vocabulary."""
        scores = {}
        for name, pairs in self._pairs.items():
            results = jaxemb.score_similarity(models, pairs)
            scores[name] = np.array([each.in_vocabulary.spearman for each in results], float)
        scores["mean"] = np.mean(list(scores.values()), axis=0)
        if self._questions:
            totals = [each.totals for each in jaxemb.score_analogies(models, self._questions)]
            for kind in [kind for kind in totals[0] if kind != "all"] or ["all"]:
                scores[kind] = np.array([each[kind].share for each in totals], float)
        return scores
