"""The table of synonym scores that `eval.synonyms` and cross-validation print."""

from typing import Any

from jaxemb.commands.output import format_score, print_table
from jaxemb.evaluation.summary import as_plain
from jaxemb.evaluation.synonyms import ANTONYM_DEPTH, RECALL_DEPTH, SynonymScore

HEADERS = [
    "words",
    "pairs",
    "synonyms up",
    "random up",
    f"recall@{RECALL_DEPTH}",
    "median rank",
    f"antonyms@{ANTONYM_DEPTH}",
]


def records(scores: dict[str, SynonymScore]) -> list[dict[str, Any]]:
    return [{"words": name} | as_plain(score) for name, score in scores.items()]


def row(name: str, score: SynonymScore) -> list[str]:
    shares = ("n/a" if up is None else f"{up:.1%}" for up in (score.synonyms_up, score.random_up))
    sides = score.before, score.after
    return [
        name,
        f"{score.pairs:,}",
        *shares,
        " -> ".join(format_score(side.recall) for side in sides),
        " -> ".join(f"{side.median_rank:,.0f}" if side.median_rank else "n/a" for side in sides),
        " -> ".join(str(side.antonyms) for side in sides),
    ]


def print_scores(scores: dict[str, SynonymScore]) -> None:
    print_table(HEADERS, (row(*each) for each in scores.items()))
    print("\n'up' is the share of pairs whose cosine rose. Read it beside that of random pairs.")
