"""Text with planted topics, so that a test can tell good vectors from junk."""

import string

import jax
import numpy as np

import jaxemb

TOPICS, WORDS_PER_TOPIC = 12, 25


def topic_words(prefix=""):
    """[topic, word] Spellings that say nothing about their topic."""
    letters = np.random.default_rng(0).choice(
        list(string.ascii_lowercase), (TOPICS * WORDS_PER_TOPIC, 6)
    )
    return np.array([prefix + "".join(row) for row in letters]).reshape(TOPICS, -1)


def topic_lines(words, count=6000, length=10):
    generator = np.random.default_rng(1)
    topics = generator.integers(len(words), size=(count, 1))
    return words[topics, generator.integers(words.shape[1], size=(count, length))].tolist()


def purity(model, words):
    """The share of each word's five nearest planted words that are in its topic."""
    vectors = jaxemb.embed(model, words.ravel())
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -1)
    topics = np.repeat(np.arange(len(words)), words.shape[1])
    return np.mean(topics[np.argpartition(-cosines, 5, axis=1)[:, :5]] == topics[:, None])


def train(source, seed=0, **settings):
    corpus = source if isinstance(source, jaxemb.Corpus) else jaxemb.encode_corpus(source)
    config = jaxemb.SkipgramConfig(**{"dim": 32, "subsample": 0, "replicas": 2} | settings)
    return jaxemb.pretrain(jax.random.key(seed), corpus, config, progress=False)
