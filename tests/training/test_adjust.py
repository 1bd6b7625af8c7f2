from dataclasses import replace

import jax
import numpy as np
import optax
import pytest

import jaxemb
from jaxemb import AutoencoderConfig, FinetuneConfig, JaxembError, Lexicon
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.lexicon.relations import relate
from jaxemb.errors import UnsuitableError
from jaxemb.evaluation.synonyms import cross_validate
from jaxemb.model.storage.store import stored_bytes
from jaxemb.model.thesaurus import Thesaurus
from jaxemb.training.adjust.pulls import Sampler, plain_pulls
from jaxemb.training.pipeline import finetune_if_it_helps
from tests import planted

KEY = jax.random.key(0)


def compress(model, **settings):
    return jaxemb.train_autoencoder(KEY, model, AutoencoderConfig(**settings), progress=False)


def tune(model, lexicon, **settings):
    return jaxemb.finetune_synonyms(KEY, model, lexicon, FinetuneConfig(**settings), progress=False)


def hidden_synonyms(shuffled=False):
    """Groups of four that agree in 8 dimensions, while 24 others hide that."""
    generator = np.random.default_rng(0)
    vectors = generator.normal(size=(2000, 32)).astype(np.float32)
    vectors[:, :8] = vectors[::4, :8].repeat(4, axis=0)
    words = [f"w{number}" for number in range(2000)]
    groups = np.reshape(generator.permutation(words) if shuffled else words, (-1, 4)).tolist()
    model = jaxemb.Model(Vocabulary(tuple(words), np.full(2000, 9)), vectors)
    return model, Lexicon(tuple(map(tuple, groups)))


def test_compression_keeps_topics_senses_and_unseen_words(sense_model, words, tmp_path):
    small = compress(sense_model, widths=(24, 16))
    jaxemb.save(small, tmp_path / "small")
    jaxemb.save(sense_model, tmp_path / "full")
    assert stored_bytes(tmp_path / "small") < stored_bytes(tmp_path / "full") / 2
    loaded = jaxemb.load(tmp_path / "small", verify=True)
    queries = [*words[0], words[3, 0] + "s", "bank#1"]
    assert np.array_equal(jaxemb.embed(loaded, queries), jaxemb.embed(small, queries))
    assert planted.purity(loaded, words) > 0.95
    assert jaxemb.neighbors(loaded, words[3, 0] + "s", 1)[0][0] in words[3]
    found = jaxemb.disambiguate(loaded, [[*words[topic, :4], "bank"] for topic in (0, 1)], [4, 4])
    assert (found.senses.tolist(), found.vectors.shape) == ([0, 1], (2, 16))
    with pytest.raises(JaxembError, match="start from .* pretrain"):
        planted.find_senses(loaded, planted.ambiguous_lines(words, 500))


def test_inputs_beyond_tanhs_range_are_scaled_and_any_layer_can_be_the_model(model, words):
    huge = replace(model, vectors=model.vectors * 1000)
    first, second = (compress(huge, recipe="paper", steps=400, layer=n) for n in (1, 2))
    assert (first.dim, second.dim) == (24, 16)
    assert np.array_equal(first.layers[0].weights, second.layers[0].weights)
    assert np.abs(first.vectors).max() < 0.99
    assert planted.purity(second, words) > 0.95
    with pytest.raises(JaxembError, match="no layer 3"):
        compress(model, layer=3)


def test_the_papers_recipe_tunes_the_encoder_from_its_weights(model, words, tmp_path):
    jaxemb.save(compress(model, recipe="paper", steps=400), tmp_path)
    start, lexicon = jaxemb.load(tmp_path), Lexicon(tuple(zip(words[0], words[1], strict=True)))
    barely = tune(start, lexicon, recipe="paper", steps=1)
    assert 0 < np.abs(barely.layers[0].weights - start.layers[0].weights).max() < 0.01
    tuned = tune(start, lexicon, recipe="paper")
    assert len(tuned.layers) == 2
    assert jaxemb.score_synonyms(start, tuned, lexicon).synonyms_up > 0.9
    assert tune(start, lexicon, recipe="paper", layer=1).dim == 24
    assert tune(model, lexicon, recipe="paper").dim == model.dim


def test_the_papers_negatives_are_never_synonyms():
    model, _ = hidden_synonyms()
    lexicon = Lexicon((model.words[:10], model.words[10:20]))
    pulls = plain_pulls(relate(lexicon, model.vocabulary))
    batch = Sampler(model.vectors, pulls, np.ones(20), 100, 5)(np.random.default_rng(0))
    assert batch.negatives.shape == (100, 5)
    assert (
        batch.pool.places[batch.negatives] // 10 != batch.synonyms.places[0, :, None] // 10
    ).all()


def test_honest_is_not_near_dishonest(words):
    spelt = words.astype(object)
    spelt[0, :3] = "honest", "dishonest", "truthful"
    model = planted.train(planted.topic_lines(spelt))
    assert "dishonest" in dict(jaxemb.neighbors(model, "honest"))
    lexicon = Lexicon((("honest", "truthful"),), (("honest", "dishonest"),))
    nearest = [word for word, _ in jaxemb.neighbors(tune(model, lexicon), "honest")]
    assert "truthful" in nearest
    assert "dishonest" not in nearest
    only_antonyms = tune(model, replace(lexicon, synsets=()))
    assert "dishonest" not in dict(jaxemb.neighbors(only_antonyms, "honest"))


def test_a_pair_counts_as_far_as_the_text_supports_it(model, words):
    cell, cadre = words[0, 0], words[7, 0]
    lexicon = Lexicon(((cell, cadre), (words[2, 0], words[2, 1])))
    models = model, tune(model, lexicon), tune(model, lexicon, weigh_pairs=False)
    before, weighed, trusted = (jaxemb.similarity(each, cell, cadre) for each in models)
    assert weighed - before < (trusted - before) / 3


def test_only_the_matching_sense_is_pulled(sense_model, words):
    money = words[0, 0]
    tuned = tune(sense_model, Lexicon((("bank", money),)))
    moved = [
        np.dot(
            *(
                vector / np.linalg.norm(vector)
                for vector in (jaxemb.embed(each, name) for each in (sense_model, tuned))
            )
        )
        for name in ("bank#0", "bank#1")
    ]
    assert moved[0] < 0.9999 < moved[1]
    assert jaxemb.disambiguate(tuned, [[*words[1, :4], "bank"]], [4]).senses == [1]
    assert jaxemb.neighbors(tuned, words[3, 0] + "s", 1)[0][0] in words[3]


def test_the_network_helps_held_out_words_only_if_there_is_something_to_learn():
    tuned = finetune_if_it_helps(KEY, *hidden_synonyms(), FinetuneConfig(), progress=False)
    before, after = tuned.history[-1].settings["held_out_recall"]
    assert after > 1.15 * before
    model, lexicon = hidden_synonyms(shuffled=True)
    model = replace(model, vectors=model.vectors.copy())
    for group in lexicon.synsets:  # Every synonym is found already.
        model.vectors[model.vocabulary.encode(group)] = jaxemb.embed(model, group[0])
    with pytest.raises(UnsuitableError, match="no better"):
        finetune_if_it_helps(KEY, model, lexicon, FinetuneConfig(), progress=False)


def test_each_fold_is_tested_on_words_that_it_never_saw():
    model, lexicon = hidden_synonyms()
    relations, seen = relate(lexicon, model.vocabulary), []
    scores = cross_validate(lambda kept: seen.append(kept) or model, model, relations, 4)
    left_out = [set(range(2000)) - set(kept.synonyms.ravel().tolist()) for kept in seen]
    assert set.union(*left_out) == set(range(2000))
    for score, kept in zip(scores, seen, strict=True):
        assert score.pairs == (len(relations.synonyms) - len(kept.synonyms)) // 2


def test_scores_equal_a_plain_count():
    before, lexicon = hidden_synonyms()
    lexicon = replace(
        lexicon, antonyms=(("w0", jaxemb.neighbors(before, "w0", 5)[4][0]), ("w0", "w99"))
    )
    after = replace(before, vectors=before.vectors[:, :9].copy())
    score = jaxemb.score_synonyms(before, after, lexicon, ["w0"])
    ranks = {word: rank for rank, (word, _) in enumerate(jaxemb.neighbors(before, "w0", 2000), 1)}
    synonyms = {"w1", "w2", "w3"} - set(lexicon.antonyms[0])
    found = [ranks[word] for word in synonyms]
    assert score.before == (np.mean(np.array(found) <= 100), np.median(found), 1)
    assert (score.synonyms_up, score.after.recall) == (1, 1)


def test_pruning_keeps_to_its_size(model):
    subwords = jaxemb.shrink(model, jaxemb.ShrinkConfig(ngram_mb=0.02)).subwords
    assert 19_000 < subwords.table.size + 4 * len(subwords.table) + 8 * len(subwords.rows) <= 20_000
    assert jaxemb.shrink(model, jaxemb.ShrinkConfig(ngram_mb=0)).subwords is None


def test_adamw_with_a_cosine_schedule(model, words):
    lexicon, config = Lexicon([(words[0, 0], words[1, 0])]), FinetuneConfig(weigh_pairs=False)
    cosines = []
    for rate in 1e-5, 0.02:
        adamw = optax.adamw(optax.cosine_decay_schedule(rate, 100))
        tuned = jaxemb.finetune_synonyms(0, model, lexicon, config, optimizer=adamw, progress=False)
        cosines.append(jaxemb.similarity(tuned, words[0, 0], words[1, 0]))
    assert cosines[0] + 0.3 < cosines[1]
    assert tuned.history[-1].settings["optimizer"] == "custom"


def test_a_relu_autoencoder_is_saved_and_loaded(model, words, tmp_path):
    small = jaxemb.train_autoencoder(0, model, activation=jax.nn.relu, progress=False)
    jaxemb.save(small, tmp_path)
    queries = [words[0, 0], words[0, 0] + "s"]
    assert np.array_equal(
        jaxemb.embed(jaxemb.load(tmp_path), queries), jaxemb.embed(small, queries)
    )
    assert jaxemb.embed(small, queries).min() == 0
    assert planted.purity(small, words) > 0.95


def test_an_activation_with_no_name_works_but_is_not_saved(model, words, tmp_path):
    small = jaxemb.train_autoencoder(0, model, activation=jax.nn.gelu, progress=False)
    assert planted.purity(small, words) > 0.9
    with pytest.raises(JaxembError, match="not saved: an activation"):
        jaxemb.save(small, tmp_path)


def test_terms_that_the_model_lacks_are_counted(model, words):
    lexicon = Lexicon([(words[0, 0], words[0, 1], "heart attack"), ("cardiac arrest", words[1, 0])])
    with pytest.warns(UserWarning, match=r"2 of the lexicon's 5 terms .*\(2 phrases\)"):
        tune(model, lexicon, offset_steps=1)


def test_a_word_outside_the_lexicon_follows_its_neighbour():
    model, lexicon = hidden_synonyms()
    model.vectors[-1] = model.vectors[0] + 0.1 * model.vectors[-1]
    lexicon, settings = lexicon.without(["w1999"]), {"steps": 1, "weigh_pairs": False}
    left, carried = (tune(model, lexicon, carry=carry, **settings) for carry in (0, 1))
    assert jaxemb.similarity(carried, "w1999", "w1") > jaxemb.similarity(left, "w1999", "w1") + 0.1


def test_a_thesaurus_serves_where_wordnet_does_not_fit(model, words):
    a, b = words[0, :2].tolist()
    with pytest.raises(UnsuitableError, match="barely overlaps"):
        tune(model, None)
    found = replace(model, thesaurus=Thesaurus.of([jaxemb.Pair(a, b, "synonym", 0.9, "", True)]))
    tuned = tune(found, None)
    assert jaxemb.neighbors(tuned, a, 1)[0][0] == b != jaxemb.neighbors(model, a, 1)[0][0]
    assert tuned.thesaurus is found.thesaurus
