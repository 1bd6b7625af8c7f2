import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import bootstrap, spearmanr

import jaxemb
from jaxemb.data.benchmarks.pairs import Pairs
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.evaluation.spearman import Correlation
from tests.peer import datapath, gensim


def both(words, vectors):
    peer = gensim().KeyedVectors(vectors.shape[1])
    peer.add_vectors(words, vectors)
    return jaxemb.Model(Vocabulary(tuple(words), np.ones(len(words))), peer.vectors), peer


@pytest.fixture(scope="module")
def pair_words():
    pairs = jaxemb.read_pairs("ws353")
    words = sorted({word.lower() for word in pairs.first + pairs.second})
    return words, np.random.default_rng(0).normal(size=(len(words), 8))


def test_similarity_equals_gensims(pair_words):
    model, peer = both(*(each[40:] for each in pair_words))
    [score] = jaxemb.score_similarity([model], jaxemb.read_pairs("ws353"))
    _, skipping, percent_skipped = peer.evaluate_word_pairs(path := datapath("wordsim353.tsv"))
    _, as_zero, _ = peer.evaluate_word_pairs(path, dummy4unknown=True)
    assert score.in_vocabulary.spearman == pytest.approx(skipping.statistic, abs=1e-6)
    assert score.all_pairs.spearman == pytest.approx(as_zero.statistic, abs=1e-6)
    assert score.pairs_covered == round(353 * (1 - percent_skipped / 100)) < 353


def test_models_are_compared_on_common_pairs(pair_words):
    parts = slice(40, None), slice(-40), slice(40, -40)
    first, second, common = (both(*(each[part] for each in pair_words))[0] for part in parts)
    pairs = jaxemb.read_pairs("ws353")
    [alone] = jaxemb.score_similarity([common], pairs)
    for score in jaxemb.score_similarity([first, second], pairs):
        assert score.in_vocabulary == alone.in_vocabulary
        assert score.pairs_in_vocabulary > score.in_vocabulary.pairs


def test_unseen_and_unknown_words_are_counted_apart(model):
    a, b = model.words[:2]
    [score] = jaxemb.score_similarity([model], Pairs([a] * 3, [b, b + "s", "语言"], np.arange(3)))
    assert (score.pairs_in_vocabulary, score.pairs_covered, score.all_pairs.pairs) == (1, 2, 3)
    assert score.in_vocabulary.spearman is None


def test_analogies_equal_gensims():
    questions = jaxemb.read_analogies(path := datapath("questions-words.txt"))
    generator, vectors = np.random.default_rng(0), {}
    for section in questions.values():
        relation = generator.normal(size=16)
        for a, b, *_ in section:
            base = vectors.setdefault(a.lower(), generator.normal(size=16))
            vectors.setdefault(b.lower(), base + relation + generator.normal(size=16) / 2)
    words = generator.permutation(list(vectors)).tolist()
    model, peer = both(words, np.array([vectors[word] for word in words]))

    [score] = jaxemb.score_analogies([model], questions, top=600)
    accuracy, sections = peer.evaluate_word_analogies(path, restrict_vocab=600)
    assert 0.2 < score.totals["all"].share == accuracy < 0.9
    for section in sections[:-1]:
        correct, wrong = len(section["correct"]), len(section["incorrect"])
        assert score.sections[section["section"]][:2] == (correct, correct + wrong)
    assert (score.totals["semantic"].total, score.totals["syntactic"].total) == (8869, 10675)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), max_size=20))
def test_spearman_with_ties_equals_scipys(values):
    first, second = np.array(values).reshape(-1, 2).T
    found = Correlation(first, second).spearman
    if min(len(set(first)), len(set(second))) < 2:
        assert found is None
    else:
        assert found == pytest.approx(spearmanr(first, second).statistic)


def test_the_interval_agrees_with_scipys_bootstrap():
    first, noise = np.random.default_rng(0).normal(size=(2, 300))
    expected = bootstrap(
        (first, first + noise),
        lambda a, b: spearmanr(a, b).statistic,
        paired=True,
        n_resamples=1000,
        method="percentile",
        rng=1,
    ).confidence_interval
    assert Correlation(first, first + noise).interval == pytest.approx(expected, abs=0.015)
