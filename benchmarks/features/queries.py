"""python -m benchmarks.features.queries"""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

import jaxemb
from benchmarks.timing import timed
from jaxemb.commands.output import print_table
from jaxemb.commands.runner import run
from jaxemb.data.corpus.vocabulary import Vocabulary


def main(words: int = 1_000_000, dim: int = 300, work: Path | None = None) -> None:
    """Time files and queries beside gensim's, on random vectors, and check that they agree.

    Args:
        words: How many vectors.
        dim: Their length.
        work: Where to put the files, which take 20 bytes for each number.
    """
    names = tuple(f"word{number}" for number in range(words))
    vectors = np.random.default_rng(0).standard_normal((words, dim), np.float32).round(4)
    model, rows = jaxemb.Model(Vocabulary(names, np.zeros(words, np.int64)), vectors), []

    def race(
        name: str, ours: Callable[[], Any], theirs: Callable[[], Any], repeats: int = 1
    ) -> Any:
        (our_time, our_result), (their_time, their_result) = (
            timed(ours, repeats),
            timed(theirs, repeats),
        )
        rows.append([name, f"{our_time:.4f}", f"{their_time:.4f}", f"{their_time / our_time:.1f}x"])
        return our_result, their_result

    with tempfile.TemporaryDirectory(dir=work) as folder:
        text, binary, native, pickled = (f"{folder}/{name}" for name in "tbnp")
        jaxemb.export(model, text)
        jaxemb.save(model, native)
        read, peer = race(
            "import text",
            lambda: jaxemb.load(text),
            lambda: KeyedVectors.load_word2vec_format(text),
        )
        np.testing.assert_array_equal(read.vectors, peer.vectors)
        del read
        race(
            "export binary",
            lambda: jaxemb.export(model, binary, "word2vec-binary"),
            lambda: peer.save_word2vec_format(binary, binary=True),
        )
        race(
            "import binary",
            lambda: jaxemb.load(binary),
            lambda: KeyedVectors.load_word2vec_format(binary, binary=True),
        )
        peer.save(pickled)
        model, _ = race(
            "open, mapped",
            lambda: jaxemb.load(native),
            lambda: KeyedVectors.load(pickled, mmap="r"),
            3,
        )

        race(
            "first query",
            lambda: jaxemb.neighbors(model, names[0]),
            lambda: peer.most_similar(names[0]),
        )
        race(
            "one query",
            lambda: jaxemb.neighbors(model, names[1]),
            lambda: peer.most_similar(names[1]),
            21,
        )
        race(
            "analogy",
            lambda: jaxemb.analogy(model, names[0], names[1], names[2]),
            lambda: peer.most_similar(names[1:3], names[:1]),
            21,
        )
        race(
            "similarity",
            lambda: jaxemb.similarity(model, *names[:2]),
            lambda: peer.similarity(*names[:2]),
            101,
        )
        texts = np.array(names)[np.random.default_rng(0).zipf(1.2, (10_000, 30)) % words].tolist()
        race(
            "10,000 texts",
            lambda: jaxemb.embed_texts(model, texts),
            lambda: list(map(peer.get_mean_vector, texts)),
        )
        found = race(
            "1,000 queries",
            lambda: jaxemb.neighbors(model, names[:1000]),
            lambda: list(map(peer.most_similar, names[:1000])),
        )
    print_table(["seconds", "jaxemb", "gensim", "speed"], rows)
    same = np.mean(
        [dict(ours).keys() == dict(theirs).keys() for ours, theirs in zip(*found, strict=True)]
    )
    print(
        f"\nThe imported vectors are equal, and {same:.1%} of the queries get the same ten words."
    )


if __name__ == "__main__":
    run(main)
