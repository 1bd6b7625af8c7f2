"""python -m benchmarks.adjust.paper"""

from collections import defaultdict
from pathlib import Path

import jax
import numpy as np

import jaxemb
from benchmarks.adjust.compression import principal_components
from benchmarks.quality import ENGLISH, Judge
from jaxemb.commands.output import format_score, print_table
from jaxemb.commands.runner import run
from jaxemb.data.lexicon.relations import relate
from jaxemb.evaluation.synonyms import fold_masks, shares_up
from jaxemb.model.layered import with_layers
from jaxemb.training.adjust.finetune import finetune_on

_TABLE_4 = (
    "regularize regularise, changeless unalterable, respectful reverential, repair fix, "
    "fortunately fortuitously, promoter booster, curb kerb, dusk nightfall, awake arouse, "
    "run consort"
)
_WIDTHS = (150, 100)


def main(corpus: list[Path], folds: int = 10, seed: int = 0, work: Path = Path("runs")) -> None:
    """Gao and Ichise's Tables 1 to 5, with random pairs, PCA and similarity scores as controls.

    Args:
        corpus: Raw English text.
        folds: Of cross-validation.
        seed: For every stage.
        work: Holds the four CBOW models, which are reused if they are there.
    """
    judge, key = Judge(ENGLISH), jax.random.key(seed)
    paths = {dim: work / f"cbow-{dim}-{seed}" for dim in (300, 200, 150, 100)}
    for dim in [dim for dim, path in paths.items() if not path.exists()]:
        config = jaxemb.SkipgramConfig(recipe="paper", architecture="cbow", max_ngram=0, dim=dim)
        trained = jaxemb.pretrain(key, jaxemb.encode_corpus(corpus, min_count=50), config)
        jaxemb.save(trained, paths[dim])
    cbow = {dim: jaxemb.load(path) for dim, path in paths.items()}
    relations = relate(jaxemb.wordnet_lexicon(), cbow[200].vocabulary)
    rows = {str(dim): cbow[dim] for dim in (200, 150, 100)}

    def stacked(dim: int, *widths: int) -> list[jaxemb.Model]:
        config = jaxemb.AutoencoderConfig(recipe="paper", widths=widths)
        top = jaxemb.train_autoencoder(key, cbow[dim], config)
        return [with_layers(cbow[dim], top.layers[:-1]), top]

    shallow, deep = stacked(200, *_WIDTHS), stacked(300, 250, 200, *_WIDTHS)
    names = [f"{width}-ae" for width in _WIDTHS]
    columns = dict(zip(names, shallow, strict=True))
    columns |= dict(zip([f"{name} from 300" for name in names], deep, strict=True))
    columns |= {f"{width}-PCA": principal_components(cbow[200], width) for width in _WIDTHS}
    print("\nTables 1 and 2. Synonyms whose cosine rose (and random pairs)")
    _print_shares(
        {
            row: {name: [shares_up(old, new, relations.synonyms)] for name, new in columns.items()}
            for row, old in rows.items()
        }
    )

    def tuned(held: np.ndarray) -> dict[str, jaxemb.Model]:
        config = jaxemb.FinetuneConfig(recipe="paper")
        layers = finetune_on(
            key, shallow[-1], relations.without(held), config, progress=False
        ).layers
        return {
            f"{w}-bp": with_layers(cbow[200], layers[:depth]) for depth, w in enumerate(_WIDTHS, 1)
        }

    rows |= dict(zip(names, shallow, strict=True))
    shares: dict[str, dict[str, list[object]]] = {row: defaultdict(list) for row in rows}
    for held in fold_masks(cbow[200], folds):
        for name, new in tuned(held).items():
            for row, old in rows.items():
                pairs = relations.synonyms[held[relations.synonyms[:, 0]]]
                shares[row][name].append(shares_up(old, new, pairs))
    print(f"\nTables 3 and 5. Held-out synonyms (and random pairs), the mean of {folds} folds")
    _print_shares(shares)

    final = tuned(np.zeros(len(cbow[200]), bool))
    shown = {name: rows[name] for name in ("200", "150", "100")} | final
    pairs_shown = [pair.split() for pair in _TABLE_4.split(", ")]
    print("\nTable 4. Cosines, for the pairs that are in the vocabulary")
    print_table(
        ["pair", *shown],
        (
            [f"{a}, {b}", *(format_score(jaxemb.similarity(each, a, b)) for each in shown.values())]
            for a, b in pairs_shown
            if a in cbow[200] and b in cbow[200]
        ),
    )
    everything = {"300": cbow[300]} | rows | columns | final
    scores = judge.scores(list(everything.values()))
    print("\nSpearman")
    figures = zip(everything, *(map(format_score, each) for each in scores.values()), strict=True)
    print_table(["vectors", *scores], figures)


def _print_shares(shares: dict[str, dict[str, list[object]]]) -> None:
    print_table(
        ["against", *next(iter(shares.values()))],
        (
            [
                row,
                *(
                    "{:.1%} ({:.1%})".format(*np.array(each).mean(axis=0))
                    for each in cells.values()
                ),
            ]
            for row, cells in shares.items()
        ),
    )


if __name__ == "__main__":
    run(main)
