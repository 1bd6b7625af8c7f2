"""python -m eval.similarity"""

from pathlib import Path

from jaxemb.checks import Several
from jaxemb.commands.output import format_score, print_json, print_table
from jaxemb.commands.runner import DEFAULT_MODEL, run
from jaxemb.data.benchmarks.pairs import read_pairs
from jaxemb.errors import JaxembError
from jaxemb.evaluation.similarity import SimilarityScore, misfit, score_similarity
from jaxemb.evaluation.spearman import Correlation
from jaxemb.evaluation.summary import as_plain
from jaxemb.model.storage.folder import load

_HEADERS = ["data", "model", "in vocabulary", "pairs", "all pairs", "covered"]


def main(
    model: Several[Path] = (DEFAULT_MODEL,),
    data: tuple[str, ...] = (),
    json: bool = False,
) -> None:
    """Score models by Spearman's correlation between cosines and human judgements.

    Args:
        model: Model folders or vector files. Several are compared on the pairs that they share.
        data: Pair files, or benchmarks: ws353 (included), rw, simlex, simverb, simverb-dev,
            simverb-test, men, men-dev, men-test, gur350 (downloaded once).
            By default ws353, if it fits the text.
        json: Print JSON.
    """
    models = [load(path, verify=True) for path in model]
    if not data and (reason := misfit(models[0], "ws353", read_pairs("ws353"))):
        raise JaxembError(f"no score from ws353: {reason}. Choose a test with --data")
    results = [
        (name, str(path), score)
        for name in data or ["ws353"]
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
