import subprocess
import sys
import unicodedata

import jax
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import jaxemb
from jaxemb.model.query.nearest import largest
from tests import planted
from tests.peer import gensim


@pytest.fixture(scope="module")
def crowded(corpus):
    """A model with so few buckets that unseen n-grams often land in occupied ones."""
    return planted.train(corpus, buckets=5000, epochs=1)


def test_unseen_words_get_gensims_vectors(crowded):
    subwords, buckets = crowded.subwords, crowded.subwords.config.buckets
    peer = gensim().fasttext.FastTextKeyedVectors(crowded.dim, 3, 6, buckets)
    peer.vectors_ngrams = np.zeros((buckets, crowded.dim), np.float32)
    peer.vectors_ngrams[subwords.hashes % buckets] = subwords.table[subwords.rows]
    unseen = [word + "ing" for word in crowded.words[:20]] + ["é" + crowded.words[0]]
    np.testing.assert_allclose(jaxemb.embed(crowded, unseen), peer[unseen], atol=1e-6)


def test_an_unseen_word_lands_by_its_stem(model, words):
    word = words[3, 0] + "s"
    assert word not in model
    assert jaxemb.neighbors(model, word, k=1)[0][0] in words[3]


def test_a_word_with_no_seen_ngram_is_unknown(crowded):
    assert "自然语言处理" not in crowded
    with pytest.raises(jaxemb.UnknownWordError, match="自然语言处理.*unknown"):
        jaxemb.embed(crowded, [crowded.words[0], "自然语言处理"])
    with pytest.raises(jaxemb.UnknownWordError):
        jaxemb.neighbors(crowded, "")


def test_neighbors_equal_gensims(model):
    peer = gensim().KeyedVectors(model.dim)
    peer.add_vectors(list(model.words), model.vectors)
    for word in model.words[:5]:
        found, expected = jaxemb.neighbors(model, word), peer.most_similar(word)
        assert [other for other, _ in found] == [other for other, _ in expected]
        assert dict(found) == pytest.approx(dict(expected), abs=1e-5)


def test_asking_for_too_many_neighbors_gives_them_all(model):
    found = jaxemb.neighbors(model, model.words[0], k=10**6)
    assert sorted(word for word, _ in found) == sorted(model.words[1:])


def test_shapes(model):
    assert jaxemb.embed(model, model.words[0]).shape == (model.dim,)
    assert jaxemb.embed(model, iter(model.words[:3])).shape == (3, model.dim)
    assert jaxemb.embed(model, []).shape == (0, model.dim)


@pytest.mark.parametrize("lowercase", [True, False])
def test_queries_are_normalised_as_the_corpus_was(tmp_path, lowercase):
    corpus = jaxemb.encode_corpus(["Paris café"] * 5, tokenizer=jaxemb.Tokenizer(lowercase))
    jaxemb.save(jaxemb.pretrain(jax.random.key(0), corpus, progress=False), tmp_path)
    model = jaxemb.load(tmp_path)
    assert "Paris" in model
    assert ("PARIS" in model) == ("paris" in model) == lowercase
    decomposed = unicodedata.normalize("NFD", "café")
    assert np.array_equal(jaxemb.embed(model, decomposed), model.vectors[1])


def test_queries_agree_with_gensims(model):
    theirs = gensim().KeyedVectors(model.dim)
    theirs.add_vectors(list(model.words), model.vectors)
    a, b, c = model.words[:3]

    def same(ours, found):
        return dict(ours) == pytest.approx(dict(found), abs=1e-5)

    assert jaxemb.similarity(model, a, b) == pytest.approx(theirs.similarity(a, b), abs=1e-6)
    assert jaxemb.similarity(model, a, [a, b]) == pytest.approx(
        [1, theirs.similarity(a, b)], abs=1e-6
    )
    assert same(jaxemb.analogy(model, a, b, c), theirs.most_similar([b, c], [a]))
    assert same(jaxemb.neighbors(model, theirs[a] + 1), theirs.similar_by_vector(theirs[a] + 1))
    assert all(map(same, jaxemb.neighbors(model, [a, b]), map(theirs.most_similar, [a, b])))
    assert [found[0][0] for found in jaxemb.neighbors(model, theirs[[a, b]])] == [a, b]
    texts = jaxemb.embed_texts(model, [f"{a.upper()}, {b} 日本 {a}.", [a, b, a], ""])
    np.testing.assert_allclose(texts[:2], [theirs.get_mean_vector([a, b, a])] * 2, atol=1e-6)
    assert not texts[2].any()
    assert np.array_equal(jaxemb.embedding_table(model, ["日本", b]), [0 * theirs[b], theirs[b]])
    with pytest.raises(jaxemb.JaxembError, match="32 finite numbers"):
        jaxemb.neighbors(model, [1.0, 2.0])


@given(st.integers(1, 3000), st.integers(1, 12), st.integers(0, 99))
def test_the_largest_scores_are_those_of_a_full_sort(width, k, seed):
    scores = np.random.default_rng(seed).normal(size=(3, width))
    assert np.array_equal(largest(scores, k)[0], np.argsort(-scores)[:, :k])


def test_repeated_queries_need_no_jax_and_measure_the_vectors_once(saved):
    code = f"""
import sys, jaxemb
from jaxemb.model import model as module
model, real, sizes = jaxemb.load({str(saved)!r}), module.inverse_norms, []
module.inverse_norms = lambda vectors: sizes.append(len(vectors)) or real(vectors)
assert all(len(jaxemb.neighbors(model, word, 3)) == 3 for word in model.words)
assert sizes.count(len(model)) == 1 and "jax" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_positive_negative_and_among_agree_with_gensim(model):
    peer, (a, b, c, d) = gensim().KeyedVectors(model.dim), model.words[:4]
    peer.add_vectors(list(model.words), model.vectors)
    for top in None, 40:
        ours = jaxemb.neighbors(model, positive=[a, b], negative=[c, d], among=top)
        theirs = peer.most_similar([a, b], [c, d], restrict_vocab=top)
        assert dict(ours) == pytest.approx(dict(theirs), abs=1e-5)
    listed = [*model.words[50:60], a, "unheard"]
    assert jaxemb.neighbors(model, a, 1, among=listed)[0][0] == peer.most_similar_to_given(
        a, listed[:10]
    )
    assert len(jaxemb.neighbors(model, a, 99, among=listed)) == 10
    matrix = jaxemb.similarity_matrix(model, [a, b], [b, c, d])
    expected = [[peer.similarity(x, y) for y in (b, c, d)] for x in (a, b)]
    np.testing.assert_allclose(matrix, expected, atol=1e-6)


def test_lookalikes_can_be_left_out():
    words = ["bank", *(f"bank{letter}" for letter in "abcdefghij"), "Maybank", "lender", "shore"]
    own = jaxemb.Model.from_vectors(words, [[1, at / 10] for at in range(len(words))])
    assert [word for word, _ in jaxemb.neighbors(own, "bank", 1)] == ["banka"]
    assert [word for word, _ in jaxemb.neighbors(own, "bank", 2, lookalikes=False)] == words[-2:]


def test_a_model_of_ones_own_integers_is_saved_and_asked(tmp_path):
    jaxemb.save(jaxemb.Model.from_vectors([7, 8, 9], [[1, 0], [1, 1], [0, 1]]), tmp_path)
    own = jaxemb.load(tmp_path)
    assert jaxemb.neighbors(own, np.int64(7), 1) == [("8", pytest.approx(0.5**0.5))]
    assert jaxemb.neighbors(own, [7, 9], 1) == [jaxemb.neighbors(own, 7, 1)] * 2
    assert jaxemb.neighbors(own, [0, 1], 1) == [("9", 1)]
    with pytest.raises(jaxemb.JaxembError, match="twice"):
        jaxemb.Model.from_vectors(["a", "a"], np.eye(2))


def test_texts_come_from_any_source_with_a_row_for_each(model, words, tmp_path):
    texts = [" ".join(words[0, :3]), "", " ".join(words[1, :2])]
    expected, frame = jaxemb.embed_texts(model, texts), pd.DataFrame({"id": 1, "title": texts})
    frame.to_csv(tmp_path / "a.csv")
    (tmp_path / "a.txt").write_text("\n".join(texts))
    for source in frame, frame.to_dict("records"), tmp_path / "a.csv":
        assert np.array_equal(jaxemb.embed_texts(model, source, column="title"), expected)
    assert np.array_equal(jaxemb.embed_texts(model, tmp_path / "a.txt"), expected)
    with pytest.raises(jaxemb.JaxembError, match="as a Path"):
        jaxemb.embed_texts(model, [str(tmp_path / "a.txt")])
    assert jaxemb.embed_texts(model, []).shape == (0, model.dim)


def test_tagging_takes_the_same_sources(sense_model, words):
    texts = [f"{words[0, 0]} bank\nBank {words[1, 0]}", None, f"{words[1, 1]} bank"]
    expected = [jaxemb.tag(sense_model, text or "") for text in texts]
    assert jaxemb.tag(sense_model, pd.DataFrame({"text": texts})) == expected
    assert expected[2].endswith("bank#1")


def test_texts_keep_an_imported_files_own_words_and_can_weigh_rarity():
    own = jaxemb.Model.from_vectors(["the", "😀", "#win"], np.eye(3), [998, 1, 1])
    assert jaxemb.embed_texts(own, "😀 #win").tolist() == [0, 0.5, 0.5]
    weights = 1e-3 / (1e-3 + np.array([0.998, 0.001, 0.001]))
    found = jaxemb.embed_texts(own, "The 😀 #win", weighting="rarity")
    assert found == pytest.approx(weights / weights.sum())


def test_a_scikit_learn_pipeline(model, saved, words):
    texts = [" ".join(line) for line in planted.topic_lines(words, 6000)]
    labels = [int(np.argwhere(words == text.split()[0])[0, 0]) for text in texts[:200]]
    for source in model, saved:
        steps = make_pipeline(jaxemb.TextVectorizer(source, weighting="rarity"), RidgeClassifier())
        assert cross_val_score(steps, texts[:200], labels, cv=2).min() > 0.95
    config = jaxemb.SkipgramConfig(dim=32, subsample=0, replicas=2)
    assert np.array_equal(
        jaxemb.TextVectorizer(config=config).fit(texts).model_.vectors, model.vectors
    )
