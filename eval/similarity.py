"""python -m eval.similarity"""

from pathlib import Path

from jaxemb.commands.output import format_score, print_json, print_table
from jaxemb.commands.runner import DEFAULT_MODEL, run
from jaxemb.data.benchmarks.pairs import read_pairs
from jaxemb.errors import require_at_least
from jaxemb.evaluation.similarity import SimilarityScore, score_similarity
from jaxemb.evaluation.spearman import Correlation
from jaxemb.evaluation.summary import as_plain
from jaxemb.model.storage.folder import load

_HEADERS = ["data", "model", "in vocabulary", "pairs", "all pairs", "covered"]


def main(
    model: tuple[Path, ...] = (DEFAULT_MODEL,),
    data: tuple[str, ...] = ("ws353",),
    json: bool = False,
) -> None:
    """Score models by Spearman's correlation between cosines and human judgements.

    Args:
        model: Model folders or vector files. Several are compared on the pairs that they share.
        data: Pair files, or benchmarks: ws353 (included), rw, simlex, simverb, simverb-dev,
            simverb-test, men, men-dev, men-test, gur350 (downloaded once).
        json: Print JSON.
    """
    require_at_least(1, models=len(model), data=len(data))
    models = [load(path, verify=True) for path in model]
    results = [
        (name, str(path), score)
        for name in data
        for path, score in zip(model, score_similarity(models, read_pairs(name)), strict=True)
    ]
    if json:
        print_json([{"data": name, "model": path} | as_plain(each) for name, path, each in results])
        return
    headers = _HEADERS + ["MaxSim", "AvgSim"] * any(each.senses for each in models)
    print_table(headers, (_row(*result)[: len(headers)] for result in results))
    print("\nSpearman [95% interval]. 'all pairs' builds unseen words from their n-grams,")
    print("and gives a cosine of 0 to pairs that it cannot cover.")


def _row(data: str, model: str, score: SimilarityScore) -> list[str]:
    total = score.all_pairs.pairs
    shared, covered = f"{score.in_vocabulary.pairs}/{total}", f"{score.pairs_covered}/{total}"
    row = [data, model, _format(score.in_vocabulary), shared, _format(score.all_pairs), covered]
    return row + [
        format_score(by.spearman if by else None) for by in (score.max_sim, score.avg_sim)
    ]


def _format(correlation: Correlation) -> str:
    interval = " [{:.3f}, {:.3f}]".format(*correlation.interval) if correlation.interval else ""
    return format_score(correlation.spearman) + interval


if __name__ == "__main__":
    run(main)
