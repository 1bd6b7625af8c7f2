"""Each feature's job as another library does it, in a process that imports only that library.

python -m benchmarks.features.peers JOB FOLDER [ARGUMENT]

A job imports and opens what it needs, and returns the work. Its seconds go to FOLDER/seconds.
"""

import gzip
import json
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from benchmarks.timing import Work, seconds_of

QUERIES, TEXTS, MINED_WORDS = 1000, 10_000, 20_000


def _vectors(folder: Path) -> Any:
    from gensim.models import KeyedVectors

    return KeyedVectors.load(str(folder / "gensim.kv"), mmap="r")


def lines_of(folder: Path) -> list[str]:
    return (folder / "text.txt").read_text("utf-8").splitlines()


def read(folder: Path, source: str) -> Work:
    """The least that gensim needs: no punctuation is split off, and no ids are kept."""
    import datasets
    import pandas as pd
    from gensim.models import Word2Vec

    path = folder / f"text.{source}"
    if source == "lists":
        lists = [line.lower().split() for line in lines_of(folder)]
        return lambda: Word2Vec(vector_size=1).build_vocab(lists)
    dataset = datasets.Dataset.from_dict({"text": lines_of(folder)})
    readers: dict[str, Callable[[], Iterable[str]]] = {
        "txt": lambda: path.open(encoding="utf-8"),
        "gz": lambda: gzip.open(path, "rt", encoding="utf-8"),  # noqa: SIM115
        "jsonl": lambda: (json.loads(line)["text"] for line in path.open()),
        "csv": lambda: pd.read_csv(path, keep_default_na=False)["text"],
        "parquet": lambda: pd.read_parquet(path)["text"],
        "dataset": lambda: dataset["text"],
    }
    return lambda: Word2Vec(vector_size=1).build_vocab(
        text.lower().split() for text in readers[source]()
    )


def _train(tokens: Path, epochs: int) -> Any:
    from gensim.models import FastText

    settings = {"sg": 1, "alpha": 0.05, "sample": 1e-4, "workers": os.cpu_count()}
    return FastText(corpus_file=str(tokens), epochs=epochs, **settings)


def pretrain(folder: Path) -> Work:
    import gensim  # noqa: F401

    return lambda: _train(folder / "tokens.txt", 5).save(str(folder / "gensim.model"))


def senses(folder: Path) -> Work:
    """Two clusters of each frequent word's mean contexts, then one epoch on the new labels."""
    import numpy as np
    from sklearn.cluster import KMeans

    vectors = _vectors(folder)

    def work() -> None:
        tokens = [w for w in (folder / "tokens.txt").read_text("utf-8").split() if w in vectors]
        ids = np.array([vectors.key_to_index[word] for word in tokens])
        order, ends = np.argsort(ids, kind="stable"), np.cumsum(np.bincount(ids))
        window = np.delete(np.arange(-5, 6), 5)
        for places in np.split(order, ends)[100:]:
            if len(places) >= 50:
                contexts = vectors.vectors[ids.take(places[:, None] + window, mode="clip")]
                labels = KMeans(2, n_init=1).fit_predict(contexts.mean(axis=1))
                for place in places[labels > 0].tolist():
                    tokens[place] += "#1"
        lines = (" ".join(tokens[at : at + 1000]) for at in range(0, len(tokens), 1000))
        (folder / "labelled.txt").write_text("\n".join(lines), "utf-8")
        _train(folder / "labelled.txt", 1)

    return work


def phrases(folder: Path) -> Work:
    """Two passes, for phrases of up to four words."""
    from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

    def work() -> None:
        lines: Any = [line.split() for line in (folder / "tokens.txt").open(encoding="utf-8")]
        for _ in range(2):
            found = Phrases(lines, min_count=10, connector_words=ENGLISH_CONNECTOR_WORDS).freeze()
            lines = list(found[lines])

    return work


def tag(folder: Path) -> Work:
    from nltk.corpus import wordnet
    from nltk.wsd import lesk

    wordnet.ensure_loaded()
    sentences = [each.split() for each in (folder / "short.txt").read_text("utf-8").split(". ")]
    return lambda: [lesk(sentence, word) for sentence in sentences for word in sentence]


def compress(folder: Path) -> Work:
    from sklearn.decomposition import PCA

    vectors = _vectors(folder).vectors
    return lambda: PCA(3 * vectors.shape[1] // 4).fit_transform(vectors)


def finetune(folder: Path) -> Work:
    import jaxemb
    from benchmarks.adjust.retrofitting import counter_fit
    from jaxemb.data.lexicon.relations import relate

    model, lexicon = jaxemb.load(folder / "plain"), jaxemb.wordnet_lexicon()
    return lambda: counter_fit(model, relate(lexicon, model.vocabulary))


def export(folder: Path, kind: str) -> Work:
    if kind == "fasttext":
        model = _open_fasttext(folder)()
        return lambda: model.save_model(str(folder / "exported"))
    vectors = _vectors(folder)
    return lambda: vectors.save_word2vec_format(str(folder / "exported"), binary="binary" in kind)


def _open_fasttext(folder: Path) -> Work:
    import fasttext

    return lambda: fasttext.load_model(str(folder / "fasttext"))


def load(folder: Path, kind: str) -> Work:
    if kind == "fasttext":
        return _open_fasttext(folder)
    from gensim.models import KeyedVectors

    if kind == "own":
        return lambda: _vectors(folder)
    return lambda: KeyedVectors.load_word2vec_format(str(folder / kind), binary="binary" in kind)


def query(folder: Path, kind: str) -> Work:
    vectors = _vectors(folder)
    words, texts = vectors.index_to_key, lines_of(folder)[:TEXTS] if kind == "texts" else []
    jobs: dict[str, Work] = {
        "one": lambda: vectors.most_similar(words[0]),
        "many": lambda: list(map(vectors.most_similar, words[:QUERIES])),
        "similarity": lambda: vectors.similarity(*words[:2]),
        "analogy": lambda: vectors.most_similar(words[1:3], words[:1]),
        "texts": lambda: [vectors.get_mean_vector(text.lower().split()) for text in texts],
        "mine": lambda: [
            vectors.most_similar(word, topn=3, restrict_vocab=MINED_WORDS)
            for word in words[:MINED_WORDS]
        ],
    }
    return jobs[kind]


def unseen(folder: Path) -> Work:
    model = _open_fasttext(folder)()
    words = [word + "ish" for word in model.words[:QUERIES]]
    return lambda: list(map(model.get_word_vector, words))


def pairs(folder: Path, path: str) -> Work:
    vectors = _vectors(folder)
    return lambda: vectors.evaluate_word_pairs(path)


def analogies(folder: Path, path: str) -> Work:
    vectors = _vectors(folder)
    return lambda: vectors.evaluate_word_analogies(path, restrict_vocab=30_000)


def word_map(folder: Path) -> Work:
    """Only the report's map."""
    from sklearn.manifold import TSNE

    vectors = _vectors(folder).vectors[100:800]
    return lambda: TSNE(perplexity=15, metric="cosine").fit_transform(vectors)


if __name__ == "__main__":
    job, where, *arguments = sys.argv[1:]
    Path(where, "seconds").write_text(str(seconds_of(globals()[job](Path(where), *arguments))))
