"""python -m benchmarks.senses.paper"""

from pathlib import Path

import jax
import matplotlib.pyplot as plt

import jaxemb
from jaxemb.algorithms.arrays import unit
from jaxemb.commands.output import format_score, print_table
from jaxemb.commands.runner import run

_CLUSTERS = (1, 2, 5, 10)
_DATA = {"ws353": "WS-353", "rw": "RW"}
_MEASURES = ("MaxSim", "AvgSim")
_TABLE_3 = ("master", "left", "bank", "band")
_TABLE_4 = [
    ("tiger", "cat", 7.35),
    ("book", "paper", 7.46),
    ("stock", "phone", 1.62),
    ("stock", "life", 0.92),
]

Curves = dict[tuple[str, str, bool, bool], list[float | None]]
"""Spearman for each of `_CLUSTERS`, by data, measure, subwords and random split."""


def main(corpus: list[Path], plot: Path = Path("figure5.png"), seed: int = 0) -> None:
    """Liu and Jiang's Table 3, Table 4 and Figure 5, with a random split as the control.

    Args:
        corpus: Raw English text.
        plot: The picture to write.
        seed: For all the training.
    """
    pairs = {name: jaxemb.read_pairs(name) for name in _DATA}
    text, (pretrain_key, senses_key) = (
        jaxemb.encode_corpus(corpus),
        jax.random.split(jax.random.key(seed)),
    )
    curves: Curves = {}
    for subwords in (True, False):
        start = jaxemb.pretrain(
            pretrain_key,
            text,
            jaxemb.SkipgramConfig(recipe="paper", dim=50, max_ngram=6 * subwords),
        )
        for random, clusters in ((r, k) for r in (False, True) for k in _CLUSTERS):
            config = jaxemb.SensesConfig(recipe="paper", senses=clusters, random_split=random)
            model = start if clusters == 1 else jaxemb.train_senses(senses_key, start, text, config)
            if (subwords, random, clusters) == (True, False, 2):
                _print_tables(model)
            for name in _DATA:
                [score] = jaxemb.score_similarity([model], pairs[name])
                for measure, found in zip(_MEASURES, (score.max_sim, score.avg_sim), strict=True):
                    curve = curves.setdefault((name, measure, subwords, random), [])
                    curve.append((found or score.all_pairs).spearman)
    print_table(
        ["data", "measure", "subwords", "random split", *map(str, _CLUSTERS)],
        ([*key, *map(format_score, curve)] for key, curve in sorted(curves.items())),
    )
    _plot(curves, plot)


def _print_tables(model: jaxemb.Model) -> None:
    print_table(
        ["sense", "share", "nearest"],
        (
            [
                sense.name,
                f"{sense.share:.0%}",
                ", ".join(n for n, _ in jaxemb.neighbors(model, sense.name, 4)),
            ]
            for word in _TABLE_3
            for sense in jaxemb.list_senses(model, word)
        ),
    )
    rows = []
    for *words, human in _TABLE_4:
        first, second = (
            unit(jaxemb.embed(model, [s.name for s in jaxemb.list_senses(model, str(w))]))
            for w in words
        )
        cosines = first @ second.T
        rows.append([*words, human, format_score(cosines.max()), format_score(cosines.mean())])
    print_table(["word", "word", "people", *_MEASURES], rows)


def _plot(curves: Curves, path: Path) -> None:
    figure, axes = plt.subplots(
        2, 2, figsize=(8, 6), sharex=True, sharey="row", layout="constrained"
    )
    for (data, measure, subwords, random), curve in curves.items():
        panel = axes[list(_DATA).index(data), _MEASURES.index(measure)]
        label = ("subwords" if subwords else "no subwords") + (", random split" if random else "")
        panel.plot(
            _CLUSTERS,
            curve,
            "o--" if random else "o-",
            color=f"C{not subwords:d}",
            label=label,
            alpha=0.5 if random else 1,
        )
        panel.set(title=f"{_DATA[data]}, {measure}", xticks=_CLUSTERS)
    figure.supxlabel("clusters")
    figure.supylabel("Spearman, all pairs")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    run(main)
