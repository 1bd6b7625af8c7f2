import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jaxemb
from jaxemb import JaxembError, disambiguate
from jaxemb.data.corpus.vocabulary import Vocabulary


def test_the_context_picks_the_sense_and_mixes_stored_vectors(sense_model, words):
    lines = [
        [*words[0, :4], "BANK"],
        ["bank", ",", *words[1, :4]],
        [words[0, 0], "bank", words[1, 0]],
    ]
    found = disambiguate(sense_model, lines, np.array([4, 0, 1]))
    assert found.senses[:2].tolist() == [0, 1]
    assert found.probabilities[:2].max(axis=1).min() > 0.95
    np.testing.assert_allclose(found.probabilities[:, :2].sum(axis=1), 1, atol=1e-6)
    stored = jaxemb.embed(sense_model, ["bank", "bank"], sense=[0, 1])
    np.testing.assert_allclose(found.vectors, found.probabilities[:, :2] @ stored, atol=1e-6)


def test_a_batch_answers_as_its_items_do_alone(sense_model, words):
    generator = np.random.default_rng(0)
    pool = [*words[:5, :3].ravel(), *["bank", "crane", "solo", "语言", "banks"] * 3]
    lines = [list(generator.choice(pool, size)) for size in generator.integers(1, 200, 400)]
    positions = [generator.integers(len(line)) for line in lines]
    together = disambiguate(sense_model, lines, positions)
    alone = [
        disambiguate(sense_model, [line], [at]) for line, at in zip(lines, positions, strict=True)
    ]
    for whole, parts in zip(together, zip(*alone, strict=True), strict=True):
        np.testing.assert_allclose(whole, np.concatenate(parts), atol=1e-5)


def test_unknown_context_gives_the_most_frequent_sense_with_low_confidence(sense_model):
    found = disambiguate(sense_model, [["语言", "bank", "?"], ["bank"]], [1, 0])
    assert found.senses.tolist() == [0, 0]
    assert (found.probabilities.max(axis=1) < 0.7).all()


def test_words_without_senses(sense_model):
    found = disambiguate(sense_model, [["solo"], ["banks"], ["语言"]], [0, 0, 0])
    assert found.senses.tolist() == [0, 0, -1]
    assert found.probabilities.sum(axis=1).tolist() == [1, 1, 0]
    assert np.array_equal(found.vectors, [*jaxemb.embed(sense_model, ["solo", "banks"]), [0] * 32])
    assert disambiguate(sense_model, [], []).vectors.shape == (0, 32)


@pytest.mark.parametrize(
    ("lines", "positions", "message"),
    [
        ([["a", "bank"]], [2], "position 2 is out of range"),
        ([["a", "bank"]], [-1], "out of range"),
        ([["a", "bank"]], [0.5], "out of range"),
        ([[]], [0], "out of range"),
        ([["bank"]], [0, 0], "1 token lists but 2 positions"),
        (["a bank"], [1], "is a str,"),
        ([["bank", 7.5]], [0], "must be strings"),
        ([7], [0], "not a list of tokens"),
    ],
)
def test_bad_occurrences_are_named(sense_model, lines, positions, message):
    with pytest.raises(JaxembError, match=message):
        disambiguate(sense_model, lines, positions)


def test_a_senses_neighbours_are_other_words_senses_by_cosine(sense_model):
    names = [
        sense.name
        for word in sense_model.words
        if word != "bank"
        for sense in jaxemb.list_senses(sense_model, word)
    ]
    vectors, query = jaxemb.embed(sense_model, names), jaxemb.embed(sense_model, "bank", sense=1)
    cosines = dict(
        zip(
            names,
            vectors @ query / np.linalg.norm(vectors, axis=1) / np.linalg.norm(query),
            strict=True,
        )
    )
    nearest_crane = max(["crane#0", "crane#1", "crane#2"], key=cosines.get)
    expected = {
        name: value for name, value in cosines.items() if "#" not in name or name == nearest_crane
    }
    found = jaxemb.neighbors(sense_model, "Bank#1", 1000)
    assert dict(found) == pytest.approx(expected, abs=1e-5)
    assert found == jaxemb.neighbors(sense_model, "bank", 1000, sense=1)


def test_a_real_token_wins_over_a_senses_name(sense_model):
    words = (*sense_model.words[:-1], "bank#1")
    model = replace(sense_model, vocabulary=Vocabulary(words, sense_model.vocabulary.counts))
    assert np.array_equal(jaxemb.embed(model, "bank#1"), model.vectors[-1])
    assert np.array_equal(jaxemb.embed(model, "bank", sense=1), jaxemb.embed(sense_model, "bank#1"))


@pytest.mark.parametrize(
    ("word", "sense", "message"),
    [
        ("bank#2", None, "no sense 2: it has senses 0 to 1"),
        ("bank", -1, "no sense -1"),
        ("solo", 1, "only sense 0"),
        ("banks", 0, "not in the vocabulary"),
    ],
)
def test_a_sense_that_does_not_exist(sense_model, word, sense, message):
    for query in (jaxemb.embed, jaxemb.neighbors):
        with pytest.raises(JaxembError, match=message):
            query(sense_model, word, sense=sense)


def test_a_model_without_senses_names_the_stage(model):
    with pytest.raises(JaxembError, match="jaxemb senses"):
        disambiguate(model, [["a"]], [0])
    with pytest.raises(JaxembError, match="jaxemb senses"):
        jaxemb.embed(model, model.words[0], sense=1)


def test_tagging_marks_split_words_line_by_line(sense_model, words):
    text = f"“{words[1, 0]}, BANK#!”\r\n\r\n(Bank) {words[1, 1].upper()} solo.\n"
    text += f"ba\u00adnk\t{words[0, 0]}"
    expected = text.replace("Bank", "Bank#1").replace("nk\t", "nk#0\t")
    assert jaxemb.tag(sense_model, text) == expected


@given(
    st.lists(
        st.sampled_from(["bank", "Crane", "İ", "e\u0301", " ", ".", "’", "\n", "\r", "\ufeff"])
    )
)
def test_tagging_changes_nothing_else(sense_model, pieces):
    text = "".join(pieces)
    assert jaxemb.tag(sense_model, text).translate(dict.fromkeys(map(ord, "#012"))) == text


def test_senses_are_saved_whole(sense_model, words, tmp_path):
    jaxemb.save(sense_model, tmp_path)
    loaded, query = jaxemb.load(tmp_path, verify=True), ([["crane", *words[3, :2]]], [0])
    for ours, theirs in zip(
        disambiguate(loaded, *query), disambiguate(sense_model, *query), strict=True
    ):
        assert np.array_equal(ours, theirs)
    assert jaxemb.list_senses(loaded, "crane") == jaxemb.list_senses(sense_model, "crane")
    assert loaded.history == sense_model.history


def test_an_older_model_keeps_its_constants_and_gets_typical_words(tmp_path):
    stored = Path(__file__).parent / "stored"
    expected = json.loads((stored / "version-1-senses.json").read_bytes())
    jaxemb.save(jaxemb.load(stored / "version-1-senses"), tmp_path)
    model = jaxemb.load(tmp_path)
    found = disambiguate(model, expected["lines"], expected["positions"])
    np.testing.assert_allclose(found.probabilities, expected["probabilities"], atol=1e-5)
    assert json.loads((tmp_path / "model.json").read_bytes())["contexts"]["concentration"] == 15
    for number, sense in enumerate(jaxemb.list_senses(model, "bank")):
        assert disambiguate(model, [["bank", *sense.typical[:2]]], [0]).senses == [number]
