"""python -m benchmarks.adjust.compression"""

import tempfile
from pathlib import Path

import jax
import numpy as np

import jaxemb
from benchmarks.quality import ENGLISH, Judge
from jaxemb.commands.output import format_score, print_table
from jaxemb.commands.runner import run
from jaxemb.data.benchmarks.pairs import Pairs
from jaxemb.model.storage.store import stored_bytes


def principal_components(model: jaxemb.Model, width: int) -> jaxemb.Model:
    """The control: plain PCA of the word vectors."""
    centred = model.vectors - model.vectors.mean(axis=0)
    return jaxemb.Model(
        model.vocabulary, centred @ np.linalg.eigh(centred.T @ centred)[1][:, -width:]
    )


def main(model: Path, seed: int = 0) -> None:
    """Compress a model in several ways, beside PCA, and show the sizes and scores.

    Args:
        model: A pretrained English model.
        seed: For the autoencoders.
    """
    start, rare = jaxemb.load(model), jaxemb.read_pairs("rw")
    unseen = [row for row in zip(*rare, strict=True) if row[0] not in start or row[1] not in start]
    first, second, ratings = map(list, zip(*unseen, strict=True))
    wide, narrow = 3 * start.dim // 4, start.dim // 2

    def compress(config: jaxemb.AutoencoderConfig) -> jaxemb.Model:
        return jaxemb.train_autoencoder(jax.random.key(seed), start, config, progress=False)

    models = {
        "as trained": start,
        "int8 and pruned": jaxemb.shrink(start),
        f"default, {wide}": compress(jaxemb.AutoencoderConfig()),
        f"PCA, {wide}": principal_components(start, wide),
        f"paper, {wide}": compress(jaxemb.AutoencoderConfig(recipe="paper", layer=1)),
        f"default, {wide} then {narrow}": compress(jaxemb.AutoencoderConfig(widths=(wide, narrow))),
        f"PCA, {narrow}": principal_components(start, narrow),
        f"paper, {wide} then {narrow}": compress(jaxemb.AutoencoderConfig(recipe="paper")),
    }
    scores, rows = Judge(ENGLISH, "analogies").scores(list(models.values())), []
    for index, (name, each) in enumerate(models.items()):
        with tempfile.TemporaryDirectory() as folder:
            jaxemb.save(each, folder)
            size = stored_bytes(Path(folder))
        [score] = jaxemb.score_similarity([each], Pairs(first, second, np.array(ratings)))
        figures = [*(column[index] for column in scores.values())]
        figures.append(score.all_pairs.spearman if each.subwords else None)
        rows.append([name, f"{size / 1e6:.1f}", *map(format_score, figures)])
    print_table(["model", "MB", *scores, f"RW, {len(unseen)} pairs with unseen words"], rows)


if __name__ == "__main__":
    run(main)
