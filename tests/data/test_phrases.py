import json
import random
import warnings
from collections import Counter
from unittest import mock

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from jaxemb import JaxembError, PhrasesConfig, Tokenizer, encode_corpus
from jaxemb.commands import phrases as command
from jaxemb.commands.text import PhraseFlags, TextFlags
from jaxemb.data.corpus import counting, runs
from jaxemb.data.corpus.encoding import for_training, in_vocabulary, list_phrases, split_phrases
from jaxemb.data.corpus.joining import join_phrases, split_terms
from jaxemb.data.corpus.vocabulary import Vocabulary

TERMS = ["heart attack", "quality of life", "body mass index", "acute heart attack"]


@pytest.fixture(scope="module")
def prose():
    """Sentences of a small grammar, with terms among their nouns, a fragment and boilerplate."""
    pick = random.Random(0).choice
    nouns = [f"noun{n}" for n in range(1500)] + (TERMS + ["heart attack", "heart", "life"]) * 12
    verbs = [f"verb{n}" for n in range(500)] + ["was randomly assigned to"] * 20

    def thing():
        return f"{pick(['the', 'the', 'a'])} {pick(nouns)}"

    lines = [
        f"{thing()} {pick(verbs)} {thing()} {pick(['of', 'in', 'to'])} {thing()}."
        for _ in range(5000)
    ]
    return lines + ["Notice: rights reserved, publisher"] * 100


def decoded(corpus):
    return " ".join([*corpus.vocabulary.words, "|"][at] for at in corpus.ids)


def test_terms_are_found_and_fragments_and_boilerplate_are_not(prose):
    found = list_phrases(prose)
    assert sorted(each.term for each in found) == sorted(TERMS)
    assert [each.occurrences for each in found] == [" ".join(prose).count(f.term) for f in found]
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
    assert list_phrases(prose, PhrasesConfig(max_phrases=2)) == found[:2]


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda line: line.translate({ord("a") + n: ord("а") + n for n in range(26)}),
        lambda line: line.replace(".", " .").split(),
        lambda line: line.strip("."),
    ],
    ids=["another script", "ready tokens", "no punctuation"],
)
def test_finding_needs_neither_english_nor_raw_text(prose, rewrite):
    found = [each.term.split() for each in list_phrases(map(rewrite, prose))]
    assert all(Tokenizer().tokenize(" ".join(np.ravel(rewrite(term)))) in found for term in TERMS)
    assert len(found) <= len(TERMS) + 2


@given(
    st.lists(st.sampled_from(["a", "a", "b", "c,", "\n"]), min_size=100, max_size=300),
    st.integers(2, 4),
)
def test_runs_equal_a_plain_count(pieces, min_count):
    text = counting.read_text([" ".join(["d", *pieces])], Tokenizer())
    clauses = [each.split() for each in " ".join(pieces).replace(",", "\n").split("\n")]
    clauses[0].insert(0, "d")
    assume(max(map(len, clauses)) < 16)  # So a break is near wherever the text is cut.
    with (
        mock.patch.object(counting, "IDS_AT_ONCE", 128),
        mock.patch.object(runs, "_KEYS_AT_ONCE", 30),
    ):
        levels = runs.count_runs(text, min_count, 4)
    for length, level in enumerate(levels, 1):
        every = Counter(
            tuple(c[at : at + length]) for c in clauses for at in range(len(c) - length + 1)
        )
        spelt = [tuple(text.tokens.take(words).to_pylist()) for words in level.words]
        wanted = {words: count for words, count in every.items() if count >= min_count}
        assert dict(zip(spelt, level.counts, strict=True)) == wanted


@given(
    st.lists(st.text("abc", min_size=2, max_size=5), unique=True, min_size=1, max_size=8),
    st.text("abc?", max_size=60),
)
def test_joining_equals_a_greedy_loop(phrases, text):
    words = (*"abc", *map("_".join, phrases))
    vocabulary = Vocabulary(words, np.ones(len(words)), phrases=np.arange(3, len(words)))
    wanted, free = list(text), text
    for phrase in sorted(phrases, key=len, reverse=True):
        while (at := free.find(phrase)) >= 0:
            wanted[at : at + len(phrase)] = ["_".join(phrase)] + [""] * (len(phrase) - 1)
            free = free.replace(phrase, "?" * len(phrase), 1)
    joined = join_phrases(vocabulary, vocabulary.encode(list(text)))
    assert [[*words, "?"][at] for at in joined.ids] == list(filter(None, wanted))
    assert joined.starts.tolist() == [at for at, word in enumerate(wanted) if word]


@pytest.mark.parametrize("gap", [", ", ". ", " (", ") ", " - ", "/", ' "', "\n", " rare ", "; "])
def test_no_phrase_crosses_punctuation_a_line_or_a_rare_word(gap):
    texts = ["x Heart  attack"] * 2 + [f"x heart{gap}attack x"]
    corpus = encode_corpus(texts, phrases=["heart attack"], min_count=2)
    assert decoded(corpus).count("heart_attack") == 2
    terms = split_terms(corpus.vocabulary, texts)
    assert [terms.distinct[at] for at in terms.ids].count("heart_attack") == 2


@given(
    st.lists(st.text("abÉ1😀.,'(-+ \t\n\u00a0", max_size=30)), st.sampled_from(["words", "spaces"])
)
def test_without_phrases_a_texts_terms_are_its_tokens(texts, split):
    vocabulary = Vocabulary(("a", "b"), np.ones(2), Tokenizer(split=split))
    terms, lines = split_terms(vocabulary, texts), list(map(vocabulary.tokenizer.tokenize, texts))
    assert [terms.distinct[at] for at in terms.ids] == [word for line in lines for word in line]
    assert terms.lengths.tolist() == list(map(len, lines))


def test_listed_phrases_are_kept_however_rare_and_missing_ones_are_counted():
    texts = ["a b c"] * 5 + ["a Type 2 diabetes", "b type_2_diabetes"]
    with pytest.warns(UserWarning, match="2 of the listed"):
        corpus = encode_corpus(texts, phrases={"type 2 Diabetes", "no such", "a b c a b c", "a"})
    assert decoded(corpus).endswith("a b c | a type_2_diabetes | b type_2_diabetes |")
    assert corpus.vocabulary.counts[corpus.vocabulary.find("Type 2 diabetes")] == 2


def test_a_lexicons_phrases_are_added_if_they_are_frequent(prose):
    config = PhrasesConfig(lexicon=["a_life", "the noun1 verb1", "heart attack", "of the"])
    assert [each.term for each in list_phrases(prose, config)[4:]] == ["a life"]


def test_the_readings_of_a_corpus(prose):
    corpus, plain = encode_corpus(prose, phrases=True), encode_corpus(prose)
    vocabulary, heart = corpus.vocabulary, corpus.vocabulary.find("heart")
    assert list(vocabulary.counts) == sorted(vocabulary.counts, reverse=True)
    assert decoded(split_phrases(corpus)) == decoded(plain) == decoded(corpus).replace("_", " ")
    assert decoded(in_vocabulary(plain, vocabulary)) == decoded(corpus)
    again = encode_corpus(prose, vocabulary=vocabulary)
    assert np.array_equal(again.ids, corpus.ids)
    assert np.array_equal(again.vocabulary.counts, vocabulary.counts)

    training = for_training(corpus)
    assert "the quality quality_of_life of life" in decoded(training)
    assert "the quality_of_life" in decoded(training)
    assert training.counts.min() > 0
    assert training.counts[heart] > 0.85 * vocabulary.counts[heart] > corpus.counts[heart]


@pytest.mark.parametrize("texts", [["a b"] * 5, ["ha " * 5000 + "b"] * 5, ["a b c d e f g"] * 50])
def test_tiny_and_repetitive_text_is_still_read(texts):
    with warnings.catch_warnings(action="error"):
        corpus = encode_corpus(texts, phrases=True)
        assert for_training(corpus).counts.min() > 0
    assert decoded(corpus).replace("_", " ") == decoded(encode_corpus(texts))


@pytest.mark.parametrize("phrases", ["heart attack", [3], 2, None, [["heart", "attack"]], b"a b"])
def test_wrong_phrases_are_refused(phrases):
    with pytest.raises(JaxembError, match="phrases"):
        encode_corpus(["a b"] * 5, phrases=phrases)


def test_the_command_lists_phrases_and_its_sheet_is_read_back(prose, tmp_path, capsys):
    (tmp_path / "text.txt").write_text("\n".join(prose))
    text, sheet = TextFlags(corpus=[str(tmp_path / "text.txt")]), tmp_path / "terms.csv"
    command.main(text, top=2, json=True)
    assert len(best := json.loads(capsys.readouterr().out)) == 2
    command.main(text)
    assert best[0]["phrase"] in capsys.readouterr().out.splitlines()[2]
    command.main(text, out=sheet)
    assert sorted(PhraseFlags(phrase_list=[sheet]).read().listed) == sorted(TERMS)
    with pytest.raises(JaxembError, match="overwrite"):
        command.main(text, out=sheet)


@pytest.mark.parametrize(
    "content",
    [
        "heart attack\r\n\r\nhot dog\r\n",
        "heart attack, hot dog",
        "id;Term\n1;heart attack\n2;hot dog",
    ],
)
def test_phrase_lists(tmp_path, content):
    (tmp_path / "list").write_text(content)
    config = PhraseFlags(phrase_list=[tmp_path / "list"]).read()
    assert (config.listed, config.max_phrases) == (("heart attack", "hot dog"), 0)


def test_limits_without_phrases_are_refused():
    with pytest.raises(JaxembError, match="need --phrases"):
        PhraseFlags(phrase_count=3).read()
