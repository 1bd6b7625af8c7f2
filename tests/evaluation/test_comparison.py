import json
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import jensenshannon

import jaxemb
from jaxemb import JaxembError, compare
from jaxemb.evaluation.comparison import statistics
from jaxemb.evaluation.comparison.page import write_page
from tests import planted


@pytest.fixture(scope="module")
def halves(words):
    lines = [" ".join(line) for line in planted.ambiguous_lines(words)]
    return lines[::2], lines[1::2]


@pytest.fixture(scope="module")
def groups(halves, words):
    """`bank` loses its first sense, `solo` moves to another topic, and topic 7 becomes rare."""
    first, second = halves
    later = [
        line.replace("solo", "").replace(words[9, 0], "solo")
        for index, line in enumerate(second)
        if not (line[:6] in words[0] and "bank" in line)
        and (line[:6] not in words[7] or index % 4 == 0)
    ]
    return {"early": first, "late": later}


@pytest.fixture(scope="module")
def changes(sense_model, groups):
    return compare(sense_model, groups)


def test_a_new_meaning_and_a_lost_sense_come_first(changes, groups, words):
    assert {change.word for change in changes[:2]} == {"bank", "solo"}
    assert changes[2].score < changes[1].interval[0] / 4
    bank, solo = sorted(changes[:2], key=lambda change: change.word)
    assert bank.interval[0] < bank.score < bank.interval[1]
    assert max(bank.q_value, solo.q_value) < 0.05
    assert bank.counts == {name: " ".join(texts).count("bank") for name, texts in groups.items()}
    assert bank.shares["early"] == pytest.approx([0.75, 0.25], abs=0.06)
    assert (bank.shares["late"], solo.shares["late"]) == ([0, 1], [1])
    assert set(solo.typical["early"]) <= set(words[5])
    assert set(solo.typical["late"]) <= set(words[9])
    assert bank.examples == {"early": [], "late": []}


def test_frequency_alone_is_no_change(sense_model, groups, words):
    changes = compare(sense_model, groups, words=words[7], min_occurrences=5)
    assert all(change.counts["early"] > 2 * change.counts["late"] for change in changes)
    assert np.mean([change.p_value <= 0.05 for change in changes]) < 0.15
    assert abs(np.mean([change.score for change in changes])) < 0.03


def test_random_halves_pass_no_more_often_than_chance(sense_model, halves):
    changes = compare(sense_model, dict(enumerate(halves)))
    assert len(changes) > 300
    assert np.mean([change.p_value <= 0.05 for change in changes]) <= 0.05
    assert min(change.q_value for change in changes) > 0.05


def test_one_document_is_no_evidence_however_often_it_repeats_a_word(sense_model, halves, words):
    burst = [" ".join([*np.roll(words[10], at)[:6], "solo"]) for at in range(100)]
    first, second = ([line for line in half if "solo" not in line] for half in halves)
    usual = [line for line in halves[0] if "solo" in line][:100]

    def articles(lines):
        return [line for at in range(0, len(lines), 100) for line in [*lines[at : at + 100], ""]]

    [by_line] = compare(sense_model, {"a": usual + first, "b": burst + second}, words="solo")
    groups = {"a": articles(usual + first), "b": articles(burst + second)}
    [by_article] = compare(sense_model, groups, words="solo")
    assert by_line.p_value < 0.01
    assert by_article.p_value > 0.2


def test_the_difference_of_equal_groups_is_the_two_plain_distances():
    generator = np.random.default_rng(0)
    contexts = generator.normal(size=(1, 4, 3)).astype(np.float32)
    senses = np.float32([[[5, 0], [4, 1], [1, 4], [2, 3]]])
    true = np.float32([[1, 1, 0, 0], [0, 0, 1, 1]])
    same = np.full((2, 4), 0.5, np.float32)
    found = statistics.differences(
        statistics.Trials(np.array([true, same, true]), 1), contexts, senses
    )
    means, shares = true @ contexts[0] / 10, true @ senses[0] / 10
    expected = np.linalg.norm(means[0] - means[1]) + jensenshannon(*shares)
    assert found.sizes[0] == pytest.approx(expected, abs=1e-3)


def test_a_table_and_files_give_what_lists_do(sense_model, groups, changes, tmp_path):
    rows = [
        (year, text) for year, name in ((1850, "early"), (1990, "late")) for text in groups[name]
    ]
    frame = pd.DataFrame([*rows, (None, "bank")], columns=["year", "text"])
    with pytest.warns(UserWarning, match="no year: 1"):
        from_table = compare(sense_model, frame, by="year", cuts=[1900])
    assert list(from_table[0].counts) == ["before 1900", "from 1900"]
    assert [change.score for change in from_table] == [change.score for change in changes]
    for name, texts in groups.items():
        (tmp_path / name).write_text("\n".join(texts))
    assert compare(sense_model, {name: tmp_path / name for name in groups}) == changes


def test_three_groups_of_one_document_and_a_model_without_senses(ambiguous_model, groups, halves):
    whole = {name: ["\n".join(texts)] for name, texts in (groups | {"more": halves[1]}).items()}
    first, second, *_ = compare(ambiguous_model, whole)
    assert {first.word, second.word} == {"bank", "solo"}
    assert first.p_value < 0.01
    assert first.shares == {"early": [1], "late": [1], "more": [1]}


def test_phrases_are_compared_too(groups):
    texts = {
        name: [line.replace("solo", "red fox") for line in lines] for name, lines in groups.items()
    }
    corpus = jaxemb.encode_corpus([*texts["early"], *texts["late"]], phrases=["red fox"])
    phrase, word = compare(planted.train(corpus, epochs=2), texts, words=["Red fox", "fox"])
    assert {phrase.word, word.word} == {"red_fox", "fox"}
    assert phrase.counts == word.counts
    assert max(phrase.p_value, word.p_value) < 0.01


@pytest.mark.parametrize(
    ("groups", "options", "message"),
    [
        ({"a": ["bank solo"]}, {}, "two groups"),
        ({1: ["bank"], "1": ["bank"]}, {}, "different names"),
        ({"a": ["bank solo"], "b": [""]}, {}, "'b' holds no words"),
        ({"a": ["bank"], "b": 7}, {}, "group 'b'"),
        ({"a": ["bank"], "b": "gone.txt"}, {}, "gone.txt"),
        ({"a": ["x y z"], "b": ["u v"]}, {}, "knows only 0%"),
        ({"a": ["bank"], "b": ["bank"]}, {}, "occurs 20 times"),
        ({"a": ["bank"], "b": ["bank"]}, {"words": ["nowhere"]}, "none of the words"),
        ({"a": ["bank"], "b": ["bank"]}, {"by": "year"}, "one table"),
        ({"a": ["bank"], "b": ["bank"]}, {"cuts": [3]}, "cuts are"),
        ({"a": ["bank"], "b": ["bank"]}, {"shuffles": 1}, "shuffles"),
        (["bank", "solo"], {}, "name: texts"),
        ([{"text": "bank", "year": "soon"}], {"by": "year", "cuts": [3]}, "'soon'"),
        ([{"text": "bank", "year": at} for at in range(40)], {"by": "year"}, "more than 32"),
    ],
)
def test_what_cannot_be_compared_is_named(sense_model, groups, options, message):
    with pytest.raises(JaxembError, match=message):
        compare(sense_model, groups, **options)


def test_the_page_keeps_text_as_text_and_quotes_only_if_asked(sense_model, groups, tmp_path):
    class Reader(HTMLParser):
        def handle_starttag(self, tag, _):
            tags.add(tag)

    tags, odd = set(), '<script>"x"</script>'
    named = {odd: groups["early"], "late": groups["late"]}
    plain, quoting = (compare(sense_model, named, words="bank", examples=n) for n in (0, 2))
    passage = quoting[0].examples["late"][1]
    assert passage in groups["late"]
    for changes, is_quoted in (plain, False), (quoting, True):
        write_page(sense_model, changes, 10, tmp_path / "page.html")
        page = (tmp_path / "page.html").read_text("utf-8")
        Reader().feed(page)
        assert (passage in page) == is_quoted
    assert "script" not in tags
    assert "bank#1: 100%" in page


def test_the_command(run, sense_model, groups, tmp_path):
    jaxemb.save(sense_model, tmp_path / "models" / "senses")
    rows = [f"{name},{text}" for name, texts in groups.items() for text in texts]
    (tmp_path / "all.csv").write_text("\n".join(["party,text", *rows]))
    (tmp_path / "words.txt").write_text("bank\ncrane\n")
    flags = "--corpus all.csv --by party --words words.txt --out page.html --json"
    bank, crane = json.loads(run(f"eval.compare {flags}").stdout)
    assert (bank["word"], bank["shares"]["late"], crane["word"]) == ("bank", [0, 1], "crane")
    assert "crane#2" in (tmp_path / "page.html").read_text("utf-8")
    assert "--overwrite" in run("jaxemb compare --groups a=all.csv b=all.csv --out all.csv").stderr
