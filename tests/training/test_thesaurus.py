"""The thesaurus stage, on text with planted synonyms, siblings, abbreviations and spellings."""

import jax
import numpy as np
import pytest

import jaxemb
from jaxemb.algorithms import ranker
from jaxemb.data.corpus.counting import read_text
from jaxemb.model.mining.terms import terms_of
from jaxemb.training.thesaurus.abbreviations import find_definitions
from jaxemb.training.thesaurus.usage import read_usage
from tests import planted

TWINS, SIBLINGS = 8, 8
PROSE = [
    *["We measured the body mass index (BMI) daily, and the BMI fell."] * 4,
    *["Those with multiple sclerosis (MSC) rested, unlike mesenchymal stem cells (MSC)."] * 4,
    *["The World Health Organization (WHO) asked who came, and who left, and who did not."] * 4,
    *(f"A {a} work bench {b} stood." for a, b in zip("bcdfgh", "jklmnp", strict=True)),
    *(f"A {a} workbench {b} stood." for a, b in zip("bcdfgh", "jklmnp", strict=True)),
    *["The refrigerator hums, and the toilet runs."] * 8,
    "One zyxolotl swam.",
]


def twin(word):
    return word[::-1] + "o"


@pytest.fixture(scope="module")
def lines(words):
    """Each noun has companions of its own. A twin takes its place; a sibling is listed with it."""
    generator, nouns, others = np.random.default_rng(0), words[:8].ravel(), words[8:].ravel()
    companions = generator.choice(others, (len(nouns), 2, 4))
    found = []
    for at, (left, right), chance in zip(
        generator.integers(len(nouns), size=14_000),
        generator.integers(4, size=(14_000, 2)),
        generator.random(14_000),
        strict=True,
    ):
        noun = nouns[at]
        if at < TWINS + SIBLINGS and chance < 0.5:
            noun = twin(noun)
        elif at >= TWINS and chance > 0.7:
            noun += " and " + (twin(noun) if at < TWINS + SIBLINGS else nouns[at ^ 1])
        first, last = generator.choice(others, 2)
        found.append(f"{first} {companions[at, 0, left]} {noun} {companions[at, 1, right]} {last}.")
    for at, line in enumerate(PROSE):  # Far apart, as if by many authors.
        found.insert(at * 997 % len(found), line)
    return found


@pytest.fixture(scope="module")
def text(lines):
    return jaxemb.encode_corpus(lines)


@pytest.fixture(scope="module")
def start(text):
    return planted.train(text)


def find(model, corpus, **options):
    options.setdefault("lexicon", jaxemb.Lexicon())
    return jaxemb.train_thesaurus(0, model, corpus, progress=False, **options)


@pytest.fixture(scope="module")
def found(start, text):
    log = {"toliet seat": 30, "refridgerator": 2, "work bench": 5, "zyxolotl": 9, "bmi": 1}
    return find(start, text, queries=log)


def pair_of(model, *terms):
    return next((p for p in model.thesaurus.pairs if set(p[:2]) == set(terms)), None)


def scores(model, nouns):
    return [getattr(pair_of(model, noun, twin(noun)), "score", 0) for noun in nouns]


def test_synonyms_outrank_siblings_that_are_as_near(found, words):
    twins, siblings = np.split(words.ravel()[: TWINS + SIBLINGS], [TWINS])
    assert min(jaxemb.similarity(found, siblings, list(map(twin, siblings)))) > 0.8
    assert np.median(scores(found, twins)) > 2 * max(scores(found, siblings))
    assert jaxemb.synonyms(found, twins[0])[0].synonym == twin(twins[0])


def test_only_an_unambiguous_abbreviation_is_sure(found):
    assert pair_of(found, "bmi", "body mass index").is_sure
    assert pair_of(found, "bmi", "body mass index").evidence == "defined 4 times"
    assert not pair_of(found, "msc", "multiple sclerosis").is_sure
    assert not pair_of(found, "who", "world health organization").is_sure


def test_a_compound_is_a_spelling(found):
    assert pair_of(found, "work bench", "workbench").kind == "spelling"


def test_a_log_maps_typed_words_one_way_and_orders_the_pairs(found):
    assert found.thesaurus.pairs[0][:3] == ("toliet", "toilet", "misspelling")
    assert [pair.searches for pair in found.thesaurus.pairs[:4]] == [30, 5, 2, 1]
    assert pair_of(found, "refridgerator", "refrigerator").one_way
    assert jaxemb.synonyms(found, "toliet")[0].synonym == "toilet"
    assert jaxemb.synonyms(found, "toilet") == []
    assert jaxemb.synonyms(found, "zyxolotl") == []  # The text has it, though only once.


def test_a_review_is_remembered_and_teaches_the_ranker(found, start, text, words, tmp_path):
    nouns = words.ravel()
    rows = [f"{noun},{twin(noun)},no" for noun in nouns[:4]] + ["tub,bath,yes"]
    (tmp_path / "sheet.csv").write_text("\n".join(["word,synonym,keep", *rows]))
    jaxemb.save(find(start, text, reviewed=tmp_path / "sheet.csv"), tmp_path / "model")
    again = find(jaxemb.load(tmp_path / "model"), text)
    assert scores(again, nouns[:4]) == [0] * 4
    assert sum(scores(again, nouns[4:TWINS])) < 0.9 * sum(scores(found, nouns[4:TWINS]))
    assert ("tub", "bath") in again.thesaurus.lexicon().synsets


def test_a_thesaurus_is_stored_whole_and_quotes_no_passage(found, tmp_path):
    jaxemb.save(jaxemb.shrink(found), tmp_path / "model")
    assert jaxemb.load(tmp_path / "model").thesaurus.pairs == found.thesaurus.pairs
    quoted = {word for pair in found.thesaurus.pairs for word in pair.evidence.split()}
    assert {word for word in quoted if len(word) > 5}.isdisjoint(found.words)


@pytest.mark.parametrize("lines", [["aa bb"] * 9, ["1 2 3"] * 9, ["x (y) the of"] * 9, PROSE * 2])
def test_tiny_text_is_no_error(lines):
    corpus = jaxemb.encode_corpus(lines)
    vectors = np.random.default_rng(0).normal(size=(len(corpus.vocabulary), 4))
    model = jaxemb.Model(corpus.vocabulary, vectors.astype(np.float32))
    assert not any(p.is_sure and p.kind == "synonym" for p in find(model, corpus).thesaurus.pairs)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("We used timed artificial insemination (TAI) twice.", "tai|timed artificial insemination"),
        ("It rates health-related quality of life (QoL).", "qol|quality of life"),
        ("Levels of interleukin-6 (IL-6; n = 5) rose.", "il-6|interleukin-6"),
        ("The ECG (electrocardiogram) was read.", "ecg|electrocardiogram"),
        ("Der Bundesgerichtshof (BGH) entschied.", "bgh|bundesgerichtshof"),
        ("The rate was high (see below).", None),
        ("Big men. Indeed (BMI)", None),
        ("Control group (n = 12)", None),
    ],
)
def test_definitions(sentence, expected):
    found = find_definitions(read_text([sentence], jaxemb.Tokenizer()))
    assert [f"{each.short}|{each.long}" for each in found] == [expected] * bool(expected)


def test_usage_counts_what_a_loop_over_the_lines_counts(start, text, lines, words):
    terms = terms_of(start)
    usage = read_usage(terms, text.text, start.vocabulary)
    noun = words.ravel()[TWINS]
    listings = {line.split(" ", 1)[1] for line in lines if f"{noun} and {twin(noun)}" in line}
    frames = {listing.rsplit(" ", 1)[0] for listing in listings}  # Repeats count once.
    assert usage.links["and"][terms.ids[noun], terms.ids[twin(noun)]] == len(frames) > 5


def test_the_language_is_told_by_its_endings():
    stems = ["".join(each) for each in np.random.default_rng(0).choice(list("bdgklmprt"), (60, 3))]
    words = [f"{s[0]}a{s[1]}u{s[2]}{end}" for s in set(stems) for end in ("e", "en", "em", "er")]
    vectors = np.random.default_rng(0).normal(size=(len(words) // 4, 30)).repeat(4, axis=0)
    terms = terms_of(jaxemb.Model.from_vectors(words, vectors))
    assert terms.language != "english"
    assert len(set(terms.families)) == len(words) // 4


def test_the_rankers_loss_is_weighted_cross_entropy_and_a_pull():
    generator, params = np.random.default_rng(0), ranker.init(jax.random.key(0), 5, 3).params
    params = {name: generator.normal(size=value.shape) for name, value in params.items()}
    inputs, relations, weights = generator.normal(size=(6, 5)), np.arange(6) % 4, np.arange(6.0)
    hidden = np.maximum(0, inputs @ params["weights"] + params["bias"])
    odds = np.exp(hidden @ params["readout"] + inputs @ params["direct"] + params["prior"])
    expected = -np.mean(weights * np.log(odds[range(6), relations] / odds.sum(axis=1)))
    expected += 0.1 * sum(np.sum((v - 1) ** 2) for name, v in params.items() if name != "prior")
    batch = ranker.Batch(inputs, relations, weights, jax.tree.map(np.ones_like, params), 0.1)
    assert ranker.loss(params, batch) == pytest.approx(expected, rel=1e-4)
