from dataclasses import replace

import jax
import numpy as np
import pytest

import jaxemb
from jaxemb import JaxembError
from jaxemb.algorithms.skipgram import subwords
from jaxemb.data.lexicon.glosses import wordnet_glosses
from jaxemb.training.checkpoints import Checkpoint
from jaxemb.training.pretrain.tables import warm_start
from jaxemb.training.senses import induction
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


def test_no_passage_is_stored_and_typical_words_show_each_sense(sense_model, words):
    assert sense_model.senses.examples.size == 0
    for topic, sense in enumerate(jaxemb.list_senses(sense_model, "bank")):
        assert (sense.examples, sense.definition, sense.synset) == ([], None, None)
        assert len(sense.typical) == 8
        assert set(sense.typical) <= set(words[topic])
        assert sense.label == ", ".join(sense.typical[:3])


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
    model = planted.find_senses(
        ambiguous_model, ambiguous_corpus, recipe="paper", repeats=2, epochs=3
    )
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
    assert model.history[-1].settings["corpus_words"] == 50_000


def test_retraining_parts_the_senses_and_resumes(
    ambiguous_model, ambiguous_corpus, words, tmp_path, monkeypatch
):
    def find(checkpoints):
        config = jaxemb.SensesConfig(epochs=1, replicas=2)
        return jaxemb.train_senses(
            0, ambiguous_model, ambiguous_corpus, config, checkpoints=checkpoints
        )

    def save_a_few(*arguments):
        save(*arguments)
        if next(allowed, None) is None:
            raise OSError("No space left on device")

    model, save, allowed = find(None), Checkpoint.save, iter(range(5))
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_a_few)
        with (
            pytest.raises(OSError, match="No space"),
            jaxemb.Checkpoints(tmp_path, interval=0) as run,
        ):
            find(run)
    monkeypatch.delattr(induction, "induce")
    with jaxemb.Checkpoints(tmp_path, resume=True) as checkpoints:
        resumed = find(checkpoints)
    assert np.array_equal(resumed.senses.vectors, model.senses.vectors)
    assert not isinstance(resumed.senses.classifier.table, np.memmap)
    assert topics_of(model, words, "bank") == [{0}, {1}]
    assert len(model.history[-1].losses) == 1
    assert np.array_equal(model.vectors, ambiguous_model.vectors)


def test_max_pooled_contexts(ambiguous_model, ambiguous_corpus, words, tmp_path):
    def pool(vectors, weights):
        return (weights[..., None] * vectors).max(axis=-2)

    model = jaxemb.train_senses(0, ambiguous_model, ambiguous_corpus, words="crane", pool=pool)
    lines = [["crane", *words[topic, :9]] for topic in (2, 3, 4)]
    assert set(jaxemb.disambiguate(model, lines, [0, 0, 0]).senses) == {0, 1, 2}
    with pytest.raises(JaxembError, match="your own function"):
        jaxemb.save(model, tmp_path)


def reason(model, word):
    return jaxemb.list_senses(model, word)[0].reason


def test_listed_words_are_examined_alone_and_get_the_same_senses(
    ambiguous_model, ambiguous_corpus, sense_model
):
    model = jaxemb.train_senses(0, ambiguous_model, ambiguous_corpus, words=["BANK", "solo"])
    assert jaxemb.list_senses(model, "bank") == jaxemb.list_senses(sense_model, "bank")
    assert [reason(model, word) for word in ("solo", "crane")] == ["none found", "not examined"]


def test_a_listed_word_may_be_rare_or_very_common(ambiguous_model, ambiguous_corpus, words):
    rare = jaxemb.SensesConfig(min_occurrences=10**6)
    model = jaxemb.train_senses(0, ambiguous_model, ambiguous_corpus, rare, words="bank")
    assert (len(jaxemb.list_senses(model, "bank")), reason(model, "crane")) == (2, "too rare")

    counts = ambiguous_model.vocabulary.counts.copy()
    counts[:3] *= 100
    common = replace(ambiguous_model, vocabulary=replace(ambiguous_model.vocabulary, counts=counts))
    model = jaxemb.train_senses(0, common, ambiguous_corpus, words="bank", other_words=True)
    assert (model.senses.classifier.config.skipped, reason(model, "crane")) == (3, "too common")
    assert jaxemb.tag(model, f"{words[1, 0]} bank").endswith("bank#1")


def test_own_senses_from_keywords_and_sentences(ambiguous_model, ambiguous_corpus, words, tmp_path):
    sentence = f"The {words[2, 0]} CRANE, {words[3, 0]}."
    own = {"crane": {"machine": " ".join(words[4, :2]), "bird": [sentence, words[2, 1]]}}
    rows = [f"crane\tmachine\t{own['crane']['machine']}", f"crane\tbird\t{sentence}"]
    rows = ["Word\tSense\tKeywords", *rows, f"Crane\tbird\t{words[2, 1]}"]
    (tmp_path / "own.tsv").write_text("\n".join(rows))
    model, from_file = (
        jaxemb.train_senses(0, ambiguous_model, ambiguous_corpus, own_senses=each)
        for each in (own, tmp_path / "own.tsv")
    )
    bird, machine = jaxemb.list_senses(model, "crane")
    assert jaxemb.list_senses(from_file, "crane") == [bird, machine]
    assert (bird.label, machine.label, bird.definition) == ("bird", "machine", None)
    assert bird.share == pytest.approx(2 / 3, abs=0.06)
    lines = [["crane", *words[topic, 10:15]] for topic in (2, 3, 4)]
    assert jaxemb.disambiguate(model, lines, [0] * 3).senses.tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"words": []}, "empty"),
        ({"words": ["bank", "nowhere"]}, "lacks 'nowhere'"),
        ({"words": [1.5]}, "strings"),
        ({"other_words": True}, "lists words"),
        ({"own_senses": {}}, "holds no senses"),
        ({"own_senses": {"bank": ["river"]}}, "needs a word"),
        ({"own_senses": {"bank": {"a": [], "b": 3}}}, "needs a word"),
        ({"own_senses": {"bank": {"a": "solo"}}}, "two senses"),
        ({"own_senses": {"bank": {"a": "solo", "b": "语言"}}}, "sense 'b' of 'bank'"),
        ({"pool": len}, "pool must take"),
        ({"config": jaxemb.SensesConfig(dictionary="wordnet")}, "WordNet lists only"),
    ],
)
def test_a_wrong_request_is_named(ambiguous_model, ambiguous_corpus, options, message):
    with pytest.raises(JaxembError, match=message):
        jaxemb.train_senses(0, ambiguous_model, ambiguous_corpus, **options)


def test_the_papers_recipe_takes_no_dictionary():
    with pytest.raises(JaxembError, match="no dictionary"):
        jaxemb.SensesConfig(recipe="paper", dictionary="wordnet")


def test_a_users_dictionary_names_the_senses_that_the_text_has(
    ambiguous_model, ambiguous_corpus, words, tmp_path
):
    rows = [f"bank,topic {topic},{' '.join(words[topic, :5])}" for topic in (1, 9)]
    (tmp_path / "mine.csv").write_text("\n".join(["word,sense,definition", *rows]))
    model = planted.find_senses(
        ambiguous_model, ambiguous_corpus, dictionary=str(tmp_path / "mine.csv")
    )
    unlisted, listed = jaxemb.list_senses(model, "bank")
    assert (listed.label, listed.definition) == ("topic 1", " ".join(words[1, :5]))
    assert (unlisted.definition, listed.synset) == (None, None)


def test_wordnet_names_senses_and_function_words_and_numbers_keep_one(words, tmp_path):
    real = {
        0: "deposit deposits money financial institution lending check mortgage loan cashed",
        1: "slope sloping land water river canoe body beside incline hill",
    }
    filler = [w for (w, *_) in jaxemb.wordnet_lexicon().synsets[30_000::40] if w.islower()]
    filler = sorted({word for word in filler if word.isalpha() and word != "bank"})
    spelling = dict(zip(words.ravel(), filler, strict=False))
    for topic, text in real.items():
        spelling |= zip(words[topic], text.split() * 3, strict=False)
    lines = [
        ["the", "of", *(spelling.get(word, word) for word in line), "no", "1920"]
        for line in planted.ambiguous_lines(words)
    ]
    jaxemb.save(planted.find_senses(planted.train(lines, subsample=1e-3), lines), tmp_path)
    model = jaxemb.load(tmp_path)
    money, river = jaxemb.list_senses(model, "bank")
    assert (money.label, river.label) == ("depository_financial_institution.n.01", "bank.n.01")
    assert river.definition.startswith("sloping land")
    assert "banking company" in money.synonyms
    assert "banking_company" in jaxemb.wordnet_lexicon().synsets[money.synset]
    assert [reason(model, word) for word in ("no", "1920")] == ["function word", "number"]


def test_glosses_are_found_for_inflections_with_the_commonest_first():
    glosses = wordnet_glosses()
    assert glosses.labels[glosses.entries("Mice")[0].place] == "mouse.n.01"
    assert {glosses.parts_of_speech[entry.place] for entry in glosses.entries("banked")} == {"v"}
    assert glosses.entries("qzx") == []


def test_phrases_have_senses_and_their_words_keep_their_own(words):
    lines = [
        " ".join(line).replace("crane", "blue jay").replace("bank", "old bank", index % 2)
        for index, line in enumerate(planted.ambiguous_lines(words))
    ]
    corpus = jaxemb.encode_corpus(lines, phrases=["blue jay", "old bank"])
    model = planted.find_senses(planted.train(corpus), corpus)
    assert len(jaxemb.list_senses(model, "Blue jay")) == 3
    counts = model.senses.counts[model.senses.classifier.split_index[model.vocabulary.find("bank")]]
    assert counts.sum() == sum(line.count("bank") for line in lines)

    tokens = ["blue", "jay", *words[1, :4], "old", "bank"]
    assert jaxemb.disambiguate(model, [tokens], [7]).senses.tolist() == [1]
    [sense] = jaxemb.disambiguate(model, [["blue jay", *words[3, :3]]], [0]).senses
    text = f"Blue jay {' '.join(words[3, :3])}\nold, {' '.join(words[1, :5])} bank"
    tagged = jaxemb.tag(model, text)
    assert tagged.startswith(f"Blue jay#{sense} ")
    assert tagged.endswith(" bank#1")
    assert jaxemb.tag(model, "An old bank.").count("#") <= 1
