"""Text with planted topics, so that a test can tell good vectors from junk."""

import string

import jax
import numpy as np

import jaxemb

KEY = jax.random.key(0)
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


def ambiguous_lines(words, count=6000):
    """`bank` is used in topics 0 and 1 at 3:1, `crane` in topics 2 to 4, and `solo` in 5."""
    lines, generator = topic_lines(words, count), np.random.default_rng(2)
    topics = {word: index for index, row in enumerate(words) for word in row}
    uses = [("bank", 0.75), ("bank", 0.25), *[("crane", 0.4)] * 3, ("solo", 0.8)]
    for line in lines:
        if (topic := topics[line[0]]) < len(uses) and generator.random() < uses[topic][1]:
            line[generator.integers(1, len(line))] = uses[topic][0]
    return lines


def find_senses(model, source, seed=0, **settings):
    corpus = source if isinstance(source, jaxemb.Corpus) else jaxemb.encode_corpus(source)
    config = jaxemb.SensesConfig(**{"replicas": 2} | settings)
    return jaxemb.train_senses(jax.random.key(seed), model, corpus, config, progress=False)
