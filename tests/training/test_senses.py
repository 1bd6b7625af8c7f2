import jax
import numpy as np
import pytest

import jaxemb
from jaxemb import JaxembError
from jaxemb.algorithms.skipgram import subwords
from jaxemb.training.pretrain.tables import warm_start
from tests import planted


def topics_of(model, words, word):
    """For each sense, the topics of its three nearest planted words."""
    topic = {each: index for index, row in enumerate(words) for each in row}
    senses = range(len(jaxemb.list_senses(model, word)))
    nearest = (
        [n.split("#")[0] for n, _ in jaxemb.neighbors(model, word, 3, sense=s)] for s in senses
    )
    return [{topic[each] for each in row} for row in nearest]


def test_each_word_gets_its_own_number_of_senses(sense_model, words):
    split = {sense_model.words[index] for index in sense_model.senses.classifier.words}
    assert split == {"bank", "crane"}
    assert topics_of(sense_model, words, "bank") == [{0}, {1}]
    assert sorted(map(list, topics_of(sense_model, words, "crane"))) == [[2], [3], [4]]
    shares = [sense.share for sense in jaxemb.list_senses(sense_model, "bank")]
    assert shares == pytest.approx([0.75, 0.25], abs=0.05)


def test_five_senses_allowed_for_a_word_with_one_meaning(sense_model):
    assert sense_model.history[-1].settings["max_senses"] == 5
    [(name, share, examples)] = jaxemb.list_senses(sense_model, "solo")
    assert (name, share, examples) == ("solo", 1.0, [])


def test_senses_end_apart_and_plain_words_stay_good(sense_model, ambiguous_model, words):
    first, second = jaxemb.embed(sense_model, ["bank#0", "bank#1"])
    assert first @ second < 0.85 * np.linalg.norm(first) * np.linalg.norm(second)
    share = jaxemb.list_senses(sense_model, "bank")[0].share
    mixed = share * first + (1 - share) * second
    np.testing.assert_allclose(jaxemb.embed(sense_model, "bank"), mixed, atol=1e-5)
    assert sense_model.words == ambiguous_model.words
    assert np.array_equal(sense_model.vectors, ambiguous_model.vectors)
    assert jaxemb.neighbors(sense_model, words[7, 0] + "s", 1)[0][0] in words[7]


def test_counts_and_examples_come_from_the_text(ambiguous_model, ambiguous_corpus, words):
    sense_model = planted.find_senses(ambiguous_model, ambiguous_corpus, examples=3)
    senses, lines = sense_model.senses, [" ".join(line) for line in planted.ambiguous_lines(words)]
    assert np.array_equal(
        senses.counts.sum(axis=1), sense_model.vocabulary.counts[senses.classifier.words]
    )
    for topic, sense in enumerate(jaxemb.list_senses(sense_model, "bank")):
        assert len(set(sense.examples)) == 3
        for example in sense.examples:
            assert set(example.split()) - set(words[topic]) == {"bank"}
            assert any(example in line for line in lines)


def test_one_seed_gives_the_same_bytes(sense_model, ambiguous_model, ambiguous_corpus, tmp_path):
    jaxemb.save(sense_model, tmp_path / "first")
    jaxemb.save(planted.find_senses(ambiguous_model, ambiguous_corpus), tmp_path / "again")
    for file in (tmp_path / "first").iterdir():
        assert file.read_bytes() == (tmp_path / "again" / file.name).read_bytes()


@pytest.mark.parametrize("varies", [False, True])
def test_boilerplate_does_not_become_a_sense(words, varies):
    notice = ["all", "rights", "reserved", "by", "solo", "and", "its", "heirs"]
    lines = planted.ambiguous_lines(words)
    for index in range(400):
        lines.insert(
            16 * index, [*notice[:5], f"year{index % 40}", *notice[5:]] if varies else notice
        )
    model = planted.find_senses(planted.train(lines), lines)
    assert [len(jaxemb.list_senses(model, word)) for word in ("solo", "bank")] == [1, 2]


def test_the_papers_recipe(ambiguous_model, ambiguous_corpus, words):
    model = planted.find_senses(ambiguous_model, ambiguous_corpus, recipe="paper", repeats=2)
    assert (model.dim, model.words) == (50, ambiguous_model.words)
    assert [stage.name for stage in model.history] == ["pretrain", "senses", "senses"]
    assert model.senses.sizes.tolist() == [2] * len(model)
    assert topics_of(model, words, "bank") == [{0}, {1}]


def test_a_random_split_keeps_the_counts_and_finds_nothing(
    sense_model, ambiguous_model, ambiguous_corpus
):
    control = planted.find_senses(ambiguous_model, ambiguous_corpus, random_split=True)
    assert np.array_equal(control.senses.counts, sense_model.senses.counts)
    first, second = jaxemb.embed(control, ["bank#0", "bank#1"])
    assert first @ second > 0.95 * np.linalg.norm(first) * np.linalg.norm(second)


def test_other_text_with_nothing_to_split_drops_no_word(ambiguous_model, words, tmp_path):
    lines = [[*line, "novel"] for line in planted.topic_lines(words[:6], 3000)]
    jaxemb.save(planted.find_senses(ambiguous_model, lines), tmp_path)
    model = jaxemb.load(tmp_path, verify=True)
    assert (model.words, len(model.senses.vectors)) == (ambiguous_model.words, 0)
    assert planted.purity(model, words) > 0.99
    assert jaxemb.disambiguate(model, [["bank"]], [0]).senses.tolist() == [0]
    assert jaxemb.tag(model, "A bank.") == "A bank."
    assert jaxemb.neighbors(model, "bank#0") == jaxemb.neighbors(model, "bank")


def test_a_model_without_ngrams(ambiguous_corpus, words):
    model = planted.find_senses(planted.train(ambiguous_corpus, max_ngram=0), ambiguous_corpus)
    assert topics_of(model, words, "bank") == [{0}, {1}]


def test_a_warm_start_loses_nothing(model, corpus):
    plan = jaxemb.make_plan(corpus, jaxemb.SkipgramConfig(dim=32))
    ids = np.arange(len(model))
    params = warm_start(model, plan, ids).params
    np.testing.assert_allclose(
        subwords.compose(params.inputs, plan.layout, ids), model.vectors, atol=1e-5
    )
    again = jaxemb.to_model(jax.random.key(0), params, plan, [])
    np.testing.assert_allclose(again.subwords.table, model.subwords.table, atol=1e-5)


def test_what_cannot_work_is_refused(ambiguous_model, ambiguous_corpus):
    foreign = planted.topic_lines(planted.topic_words("x"), 500)
    with pytest.raises(JaxembError, match="shares almost no words"):
        planted.find_senses(ambiguous_model, foreign)
    with pytest.raises(JaxembError, match="shares almost no words"):
        jaxemb.encode_corpus(foreign, vocabulary=ambiguous_model.vocabulary)
    with pytest.raises(JaxembError, match="not compressed"):
        planted.find_senses(jaxemb.shrink(ambiguous_model), ambiguous_corpus)
    for setting in ({"dim": 7}, {"min_occurrences": 10**6}, {"senses": 0}, {"max_senses": 999}):
        with pytest.raises(JaxembError, match=next(iter(setting))):
            planted.find_senses(ambiguous_model, ambiguous_corpus, **setting)


def test_senses_from_a_sample_of_the_text(ambiguous_model, ambiguous_corpus):
    model = planted.find_senses(ambiguous_model, ambiguous_corpus, max_words=50_000)
    assert len(jaxemb.list_senses(model, "bank")) == 2
    assert model.history[-1].settings["corpus_words"] < 50_000
