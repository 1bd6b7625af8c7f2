from pathlib import Path

import jax
import numpy as np
import pytest

import jaxemb
from jaxemb import JaxembError, UnknownWordError, embed
from jaxemb.data.corpus.joining import split_terms
from tests import planted
from tests.peer import gensim

CONFIG = jaxemb.SkipgramConfig(dim=32, subsample=0, replicas=2)


@pytest.fixture(scope="module")
def phrase_model(words):
    """`hot dog` is used in topic 0, though `hot` belongs to topic 1 and `dog` to topic 2."""
    lines, topics = planted.topic_lines(words), {w: n for n, row in enumerate(words) for w in row}
    uses = {0: ["hot", "dog"], 1: ["hot"], 2: ["dog"], 3: ["myocardial", "infarction"], 4: [66]}
    lines = [[*line[:5], *uses.get(topics[line[0]], []), *line[5:]] for line in lines]
    return planted.train(jaxemb.encode_corpus(lines, phrases=["hot dog", "myocardial infarction"]))


def topic_of(model, word, words):
    return np.argmax([jaxemb.similarity(model, word, list(row)).mean() for row in words])


def terms_of(model, text):
    terms = split_terms(model.vocabulary, [text])
    return [terms.distinct[at] for at in terms.ids]


def test_a_phrase_has_its_own_meaning_and_its_words_still_learn_from_it(phrase_model, words):
    asked = "hot dog", "myocardial infarction", "myocardial", "infarction"
    assert [topic_of(phrase_model, word, words) for word in asked] == [0, 3, 3, 3]
    ones = [jaxemb.similarity(phrase_model, word, words[1]).mean() for word in ("hot", "hot dog")]
    assert ones[0] > ones[1] + 0.1


def test_a_stored_model_takes_any_spelling_of_a_phrase(phrase_model, tmp_path):
    jaxemb.save(phrase_model, tmp_path)
    model, row = jaxemb.load(tmp_path), phrase_model.words.index("hot_dog")
    spellings = ["hot dog", "Hot Dog", "HOT_DOG", " hot\u00a0 dog "]
    assert np.array_equal(embed(model, spellings), model.vectors[[row] * 4])
    assert all(each in model for each in spellings)
    assert jaxemb.neighbors(model, "Hot dog") == jaxemb.neighbors(model, "hot_dog")
    assert model.vocabulary.spell(row) == "hot dog"
    assert terms_of(model, "A hot dog; hot, dog") == ["a", "hot_dog", "hot", "dog"]


def test_an_unseen_phrase_is_made_from_its_words(phrase_model):
    for phrase, parts in {"Dog hot": ["dog", "hot"], "hot_dog_dogs": ["hot_dog", "dogs"]}.items():
        assert phrase not in phrase_model
        assert np.allclose(embed(phrase_model, phrase), embed(phrase_model, parts).mean(axis=0))
    with pytest.raises(UnknownWordError, match="'犬' is unknown"):
        embed(phrase_model, "hot 犬")


def test_an_old_model_still_reads_a_space_as_a_letter():
    model = jaxemb.load(Path(__file__).parent / "stored/version-1")
    pair = list(model.words[:2])
    assert not np.allclose(embed(model, " ".join(pair)), embed(model, pair).mean(axis=0))


@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary", "glove", "fasttext"])
def test_exports_hold_phrases(phrase_model, tmp_path, format):
    jaxemb.export(phrase_model, tmp_path / "out", format)
    found = embed(jaxemb.load(tmp_path / "out"), "hot dog")
    assert np.allclose(found, embed(phrase_model, "hot_dog"), atol=1e-4)


def test_an_imported_files_own_words_and_phrases_are_found(tmp_path):
    own = ["New_York", "New", "York", "😀", "#win", ":)", "@bob", "Bank_of_America", "in"]
    vectors = gensim().KeyedVectors(4)
    vectors.add_vectors(own, np.random.default_rng(0).random((len(own), 4)))
    vectors.save_word2vec_format(tmp_path / "in.vec")
    model = jaxemb.load(tmp_path / "in.vec")
    found = terms_of(model, "😀 #win! :) (@bob) in New York, New_York")
    assert found == ["😀", "#win", ":)", "@bob", "in", "New_York", "New_York"]
    assert np.allclose(embed(model, "Bank of America"), vectors["Bank_of_America"], atol=1e-4)


@pytest.mark.parametrize("token", [66, np.int64(66), [66], np.array([66]), range(66, 67)])
def test_whole_numbers_are_words(phrase_model, token):
    assert np.array_equal(embed(phrase_model, token).ravel(), embed(phrase_model, "66"))


@pytest.mark.parametrize("wrong", [None, 1.5, [None], [["a"]], b"hot", np.eye(2), [True]])
def test_other_things_are_not(phrase_model, wrong):
    with pytest.raises(JaxembError, match="words"):
        embed(phrase_model, wrong)


def test_a_huge_word_is_unknown(phrase_model):
    with pytest.raises(UnknownWordError):
        embed(phrase_model, "dog" * 100_000)


def test_a_table_has_its_rows_by_id(phrase_model):
    table = jaxemb.embedding_table(phrase_model, {"犬": 0, "dog": 4, "hot dog": np.int32(1), 66: 2})
    assert np.array_equal(table[[1, 2, 4]], embed(phrase_model, ["hot_dog", "66", "dog"]))
    assert not table[[0, 3]].any()
    for wrong in {"a": 0, "b": 0}, {"a": -1}, {"a": "0"}, {"a": 10**12}, "dog":
        with pytest.raises(JaxembError):
            jaxemb.embedding_table(phrase_model, wrong)


@pytest.mark.parametrize("is_told", [False, True])
def test_training_goes_on_with_known_words_and_phrases_however_rare(phrase_model, words, is_told):
    # Each known word occurs 4 times.
    lines = [[word, "新", other] for word, other in zip(words[5], words[5][::-1], strict=True)]
    lines = [*lines, *lines, *[["x", "y"]] * 5, ["hot", "dog"], ["短", "语"]]
    known = phrase_model.vocabulary if is_told else None
    corpus = jaxemb.encode_corpus(lines, known=known, phrases=["短 语"])
    model = jaxemb.pretrain(jax.random.key(0), corpus, CONFIG, start=phrase_model, progress=False)
    assert topic_of(model, "新", words) == 5
    assert terms_of(model, "短 语 hot dog") == ["短_语", "hot_dog"]
    counts = [
        each.vocabulary.counts[each.vocabulary.find("hot dog")] for each in (phrase_model, model)
    ]
    assert counts[1] == counts[0] + 1


def test_damping_can_be_switched_off(phrase_model, words):
    corpus = jaxemb.encode_corpus([["dog", *line] for line in planted.topic_lines(words[6:7], 60)])
    moves = [
        np.linalg.norm(embed(model, "dog") - embed(phrase_model, "dog"))
        for damping in (True, False)
        for model in [
            jaxemb.pretrain(0, corpus, CONFIG, start=phrase_model, damping=damping, progress=False)
        ]
    ]
    counts = phrase_model.vocabulary.counts[phrase_model.vocabulary.find("dog")]
    assert moves[0] == pytest.approx(moves[1] * 60 / (60 + counts), rel=1e-3)
