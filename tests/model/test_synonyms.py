import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jaxemb
from jaxemb import JaxembError
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.lexicon import solr
from jaxemb.data.lexicon.sheets import Candidate

AWKWARD = st.text("ab 1,=>#\\\"'+-@;|é", min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.lists(AWKWARD, min_size=2, max_size=2, unique=True).map(tuple), min_size=1))
def test_any_words_survive_the_sheet_and_the_solr_file(tmp_path_factory, pairs):
    sheet = tmp_path_factory.mktemp("review") / "sheet.csv"
    jaxemb.export_synonyms([Candidate(*pair, 0.9, 5, 5) for pair in pairs], sheet, "sheet")
    lexicon = jaxemb.read_lexicon(sheet)
    assert list(lexicon.synsets) == pairs
    jaxemb.export_synonyms(lexicon, sheet.with_name("synonyms.txt"), "solr")
    assert solr.parse(sheet.with_name("synonyms.txt").read_text("utf-8")) == pairs


def test_solrs_special_characters_are_escaped():
    assert (
        solr.format_groups([("#1", "a,b", "x=>y", "new york")]) == "\\#1, a\\,b, x\\=>y, new york\n"
    )


def test_a_sheet_holds_no_formula_and_is_never_overwritten(tmp_path):
    pairs = [Candidate("=1+1", "00123", 0.9, 5, 5), Candidate("@sum", "mar1", 0.9, 5, 5)]
    jaxemb.export_synonyms(pairs, tmp_path / "sheet.csv", "sheet")
    rows = [line.split(",")[:2] for line in (tmp_path / "sheet.csv").read_text("utf-8").split("\n")]
    assert rows[1:3] == [["'=1+1", "'00123"], ["'@sum", "'mar1"]]
    with pytest.raises(JaxembError, match="may hold edits"):
        jaxemb.export_synonyms(pairs, tmp_path / "sheet.csv", "sheet")


def test_mining_offers_no_model_numbers_opposites_or_chains():
    groups = [
        "wh1000xm4 wh1000xm5",
        "sofa couch settee",
        "hot cold",
        "cable cables",
        "wired unwired",
    ]
    words = " ".join(groups).split()
    vectors = np.eye(8, dtype=np.float32)[
        [at for at, group in enumerate(groups) for _ in group.split()]
    ]
    vectors[words.index("sofa"), 7], vectors[words.index("settee"), 7] = 0.6, -0.6
    mined = jaxemb.mine_synonyms(
        jaxemb.Model(Vocabulary(tuple(words), np.arange(11, 0, -1)), vectors)
    )
    assert [pair[:2] for pair in mined] == [("sofa", "couch"), ("couch", "settee")]
    assert mined[0][2:] == (pytest.approx(1.36**-0.5), 9, 8)
