"""python -m benchmarks.training.awkward_text"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import jaxemb
from benchmarks.quality import ENGLISH, Judge
from benchmarks.training.trainers import Settings, Track
from jaxemb.commands.output import format_score, print_table
from jaxemb.commands.runner import run
from jaxemb.data.text.files import open_text

_IDS = 5000


def main(corpus: Path, data: tuple[str, ...] = ENGLISH, runs: int = 1) -> None:
    """Train on the same text rearranged or polluted in ways that break trainers.

    Args:
        corpus: One file of raw text.
        data: Pair benchmarks or files.
        runs: Quality is the mean of this many.
    """
    judge, rows = Judge(data), []
    with open_text(corpus) as stream:
        lines = [line for line in map(jaxemb.Tokenizer().tokenize, stream) if line]
    for name, variant in _variants(lines):
        with tempfile.TemporaryDirectory() as folder:
            text = Path(folder, "text.txt")
            text.write_text("".join(" ".join(line) + "\n" for line in variant), encoding="utf-8")
            track, seeds = Track([text], Path(folder)), range(runs)
            cost, *_ = [track.train("jaxemb", Settings(), seed) for seed in seeds]
            models = [jaxemb.load(track.path("jaxemb", Settings(), seed)) for seed in seeds]
            mean = format_score(judge.scores(models)["mean"].mean())
        words = sum(map(len, variant))
        rows.append([name, f"{words:,}", f"{cost.seconds:.1f}", cost.peak_bytes // 10**6, mean])
    print_table(["text", "words", "seconds", "peak MB", "mean Spearman"], rows)


def _variants(lines: list[list[str]]) -> Iterator[tuple[str, list[list[str]]]]:
    generator = np.random.default_rng(0)
    words = [word for line in lines for word in line]
    yield "shuffled lines", [lines[index] for index in generator.permutation(len(lines))]
    yield "sorted by topic", _by_topic(lines)
    yield "three-word lines", [words[start : start + 3] for start in range(0, len(words), 3)]
    yield "one line of 17M words", [(words * (17_000_000 // len(words) + 1))[:17_000_000]]
    queries = ["cheap flights london", "weather today", "login page not working"]
    yield "3 lines 100,000 times each", lines + [query.split() for query in queries] * 100_000
    ids = generator.integers(_IDS, size=(50_000, 8))
    yield f"{_IDS:,} ids with one prefix", lines + [[f"sku-000{n:04}" for n in row] for row in ids]


def _by_topic(lines: list[list[str]]) -> list[list[str]]:
    """Order lines along the first principal axis of their mean word vectors."""
    import jax

    config = jaxemb.SkipgramConfig(dim=32, epochs=2, max_ngram=0)
    model = jaxemb.pretrain(jax.random.key(0), jaxemb.encode_corpus(lines), config, progress=False)
    ids = dict(zip(model.words, range(len(model)), strict=True))
    means = np.stack([model.vectors[[ids.get(w, 0) for w in line]].mean(axis=0) for line in lines])
    axis = np.linalg.eigh(np.cov(means.T))[1][:, -1]
    return [lines[index] for index in np.argsort(means @ axis)]


if __name__ == "__main__":
    run(main)
