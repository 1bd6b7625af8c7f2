"""Sheets and Solr files, and the synonyms of a model that has no thesaurus."""

import csv
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jaxemb
from jaxemb import JaxembError
from jaxemb.data.lexicon import solr
from jaxemb.data.lexicon.files import read_entries
from jaxemb.data.lexicon.sheets import Pair
from jaxemb.model.mining.review import read_review

AWKWARD = st.text("ab 1,=>#\\\"'+-@;|é＝", min_size=1).map(str.strip).filter(bool)
PAIRS = st.lists(
    st.tuples(st.lists(AWKWARD, min_size=2, max_size=2, unique=True), st.booleans()), min_size=1
)


def answer(sheet, marks):
    """Fill the keep column, as a reviewer would."""
    separator = "\t" if sheet.suffix == ".tsv" else ","
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file, delimiter=separator)
    assert {row[2] for row in rows} == {""}
    with sheet.open("w", encoding="utf-8", newline="") as file:
        filled = ([*row[:2], mark, *row[3:]] for row, mark in zip(rows, marks, strict=True))
        csv.writer(file, delimiter=separator).writerows([header, *filled])


@given(PAIRS, st.sampled_from([".csv", ".tsv"]))
def test_any_words_survive_the_sheet_and_the_solr_file(tmp_path_factory, drawn, suffix):
    sheet = tmp_path_factory.mktemp("review") / f"sheet{suffix}"
    pairs = [Pair(*terms, is_sure=True, one_way=one_way) for terms, one_way in drawn]
    jaxemb.export_synonyms(pairs, sheet, "sheet")
    assert jaxemb.read_lexicon(sheet).synsets == ()
    answer(sheet, ["yes"] * len(pairs))
    assert read_entries(sheet) == [("synonym", pair[:2], pair.one_way) for pair in pairs]

    jaxemb.export_synonyms(pairs, sheet.with_name("rules.txt"), "solr", stop_words=False)
    rules = [(pair[:1], pair[:2]) if pair.one_way else (pair[:2], ()) for pair in pairs]
    assert solr.parse_rules(sheet.with_name("rules.txt").read_text("utf-8")) == rules
    jaxemb.export_synonyms(jaxemb.read_lexicon(sheet), sheet.with_name("groups.txt"), "solr")
    assert solr.parse(sheet.with_name("groups.txt").read_text("utf-8")) == [p[:2] for p in pairs]


def test_solrs_special_characters_are_escaped():
    assert str(solr.Rule(("#1", "a,b", "x=>y", "new york"))) == "\\#1, a\\,b, x\\=>y, new york"


@pytest.mark.parametrize(
    "text", ["=1+1", "＝1+1", "a;=1+1", "@sum", "+1", "-x", "a,＠b", "00123", "mar1", "true"]
)
def test_a_sheet_holds_no_formula_number_or_date(tmp_path, text):
    jaxemb.export_synonyms([Pair(text, "other", evidence=text)], tmp_path / "s.csv", "sheet")
    with (tmp_path / "s.csv").open(encoding="utf-8-sig") as file:
        row = list(csv.DictReader(file))[0]
    for cell in row["word"], row["evidence"]:
        assert "'" in cell
        assert cell.replace("'", "") == text
        assert not any(part[0] in "=+-@＝＠" for part in cell.replace(";", ",").split(","))


@pytest.mark.parametrize("format", ["sheet", "solr"])
def test_a_file_that_people_edit_is_never_replaced_unasked(tmp_path, format):
    pairs = [Pair("sofa", "couch", is_sure=True)]
    jaxemb.export_synonyms(pairs, tmp_path / "out.csv", format)
    with pytest.raises(JaxembError, match="may hold edits"):
        jaxemb.export_synonyms(pairs, tmp_path / "out.csv", format)
    assert jaxemb.export_synonyms(pairs, tmp_path / "out.csv", format, overwrite=True) == 1


def test_the_solr_file_has_only_sure_rules_that_lucene_can_load(tmp_path):
    pairs = [
        Pair("sofa", "couch", is_sure=True),
        Pair("left", "right"),
        Pair("the", "of", is_sure=True),
        Pair("it", "information technology", is_sure=True),
        Pair("vitamin a", "retinol", is_sure=True),
        Pair("in-line", "inline", is_sure=True),
        Pair("qol", "quality of life", is_sure=True),
        Pair("toliet", "toilet", is_sure=True, one_way=True),
    ]
    jaxemb.export_synonyms(pairs, tmp_path / "rules.txt", "solr")
    rules = (tmp_path / "rules.txt").read_text().splitlines()
    assert rules == ["sofa, couch", "qol, quality life", "toliet => toliet, toilet"]


def test_a_later_answer_replaces_an_earlier_one(tmp_path):
    (tmp_path / "a.csv").write_text("word,synonym,keep\nsofa,couch,no\ntub,bath,yes\ncar,bus,\n")
    (tmp_path / "b.csv").write_text("word,synonym,keep\ncouch,sofa,yes\ntub,bath,\n")
    review = read_review([tmp_path / "a.csv", tmp_path / "b.csv"])
    assert [each[:3] for each in review] == [("couch", "sofa", True), ("tub", "bath", True)]


@pytest.fixture(scope="module")
def imported():
    """Each pair stands out from 600 unrelated words, and the months come in a crowd."""
    generator = np.random.default_rng(0)
    groups = (
        "shareholder stockholder|wh1000xm4 wh1000xm5|hot cold|cable cables|honest dishonest|the of"
    )
    groups += "|humidifier dehumidifier|" + "january february april june july august october"
    words = ["".join(row) for row in generator.choice(list("bcdfgklmnprstv"), (600, 7))]
    vectors = list(generator.normal(size=(600, 50)))
    for group in map(str.split, groups.split("|")):
        words[300:300] = group
        vectors[300:300] = generator.normal(size=50) + 0.4 * generator.normal(size=(len(group), 50))
    return jaxemb.Model.from_vectors(words, np.array(vectors, np.float32))


def test_vectors_alone_give_no_model_numbers_opposites_forms_or_stop_words(imported):
    pairs = jaxemb.mine_synonyms(imported, jaxemb.MiningConfig(min_score=0))
    assert set(pairs[0][:2]) == {"shareholder", "stockholder"}
    offered = {term for pair in pairs for term in pair[:2]}
    assert offered.isdisjoint(["wh1000xm4", "the"])
    for both in {"hot", "cold"}, {"cable", "cables"}, {"humidifier", "dehumidifier"}:
        assert both not in [set(pair[:2]) for pair in pairs]
    assert "dishonest" not in [pair.synonym for pair in jaxemb.synonyms(imported, "honest")]
    assert jaxemb.synonyms(imported, "Stockholders")[0][:2] == ("stockholder", "shareholder")


def test_mining_does_not_import_jax(imported, tmp_path):
    jaxemb.export(imported, tmp_path / "vectors.txt")
    program = "import jaxemb, sys; pairs = jaxemb.mine_synonyms(jaxemb.load(sys.argv[1]));"
    program += "sys.exit('jax' in sys.modules or not pairs)"
    subprocess.run([sys.executable, "-c", program, tmp_path / "vectors.txt"], check=True)


@pytest.mark.parametrize(
    "settings",
    [
        {"per_word": 100_000},
        {"per_word": 0},
        {"top": -1},
        {"top": 1.5},
        {"min_cosine": 2},
        {"min_score": float("nan")},
    ],
)
def test_numbers_out_of_range_are_refused(settings):
    with pytest.raises(JaxembError, match=next(iter(settings))):
        jaxemb.MiningConfig(**settings)


def test_wrong_arguments_are_named(imported, tmp_path):
    for call in (
        lambda: jaxemb.export_synonyms([("sofa", "couch")], tmp_path / "out.csv", "sheet"),
        lambda: jaxemb.export_synonyms([Pair(1, None)], tmp_path / "out.csv", "solr"),
        lambda: jaxemb.export_synonyms(jaxemb.Lexicon(), tmp_path / "out.csv", "sheet"),
        lambda: jaxemb.mine_synonyms(imported, reviewed=[3]),
        lambda: jaxemb.mine_synonyms(imported, queries={"sofa": "many"}),
        lambda: jaxemb.mine_synonyms(imported, queries=[]),
        lambda: jaxemb.synonyms(imported, "sofa", k=0),
    ):
        with pytest.raises(JaxembError):
            call()
