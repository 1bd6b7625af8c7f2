from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jaxemb
from jaxemb import JaxembError, Lexicon
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.lexicon.relations import relate, relate_enough

PAIRS = (("big", "large"), ("tv", "television"), ("sofa", "couch"))
FILES = {
    "plain.csv": "big,large\ntv,television\nsofa,couch\n",
    "excel.csv": '\ufeffMy synonyms;;\r\n;;\r\nWord;Synonym;Score\r\n"big";large;0,9\r\n\r\n'
    "tv;television;1\r\nsofa;couch;\r\n",
    "scored.tsv": "1\tbig\tlarge\t0.9\n2\ttv\ttelevision\t0.8\n3\tsofa\tcouch\t1\n",
    "spaces.txt": "big  large\ntv television\nsofa couch",
    "solr.txt": "# ours\nbig, large\n\ntv => television\nsofa,couch,\nalone\n",
    "notes.csv": "term,synonym,owner\nbig,large,ann\ntv,television,bo\nsofa,couch,\n",
    "german.csv": "Begriff;Synonym\nbig;large\ntv;television\nsofa;couch\n",
    "sheet.csv": "word,synonym,keep\nbig,large,yes\nred,blue,No\n"
    "tv,television,Y\nsofa,couch,TRUE\na,b,\n",
}


@pytest.mark.parametrize("name", FILES)
def test_files_as_people_save_them(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name].encode())
    assert jaxemb.read_lexicon(tmp_path / name) == Lexicon(PAIRS)


@pytest.mark.parametrize(
    "text",
    [
        "big,large,synonym\nbig,small,antonym\n",
        "word,synonym,keep\nbig,large,yes\nbig,small,antonym\n",
        "word,synonyms,antonyms\nbig,large,small\n",
    ],
)
def test_antonyms_in_a_file_of_synonyms(tmp_path, text):
    (tmp_path / "both.csv").write_text(text)
    assert jaxemb.read_lexicon(tmp_path / "both.csv") == Lexicon(PAIRS[:1], (("big", "small"),))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no line with two words"),
        ("a => b => c", "line 1"),
        ("word,synonym,keep\na,b,perhaps", "line 2: 'perhaps'"),
        ('a,b\n"c,d\ne,f', "line 2 opens a quotation"),
        (",".join(f"w{n}x" for n in range(600)), "limit is 500"),
    ],
)
def test_bad_files_are_refused(tmp_path, text, message):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(JaxembError, match=message):
        jaxemb.read_lexicon(tmp_path / "bad.csv")


AWKWARD = st.text("ab 1,=>#\\\"'+-@;|é", min_size=1).map(str.strip).filter(bool)


def vocabulary(words):
    return Vocabulary(tuple(words.split()), np.ones(len(words.split()), int))


def test_groups_become_pairs_and_are_not_chained():
    synsets = ("A", "b", "x"), ("b", "c"), ("d", "e"), ("f",)
    lexicon = Lexicon(synsets, (("d", "e"),), related=((0, 3),), opposed=((1, 2),))
    found = relate(lexicon, vocabulary("a b c d e f"))
    kinds = [["abcdef"[a] + "abcdef"[b] for a, b in pairs if a < b] for pairs in found]
    assert kinds == [["ab", "bc"], ["de"], ["af", "bf"], ["bd", "be", "cd", "ce"]]
    assert len(relate(lexicon.without(["B"]), vocabulary("a b c d e f")).synonyms) == 0


def test_the_shipped_wordnet_is_refused_for_german():
    english = jaxemb.wordnet_lexicon()
    assert ("car", "auto", "automobile", "machine", "motorcar") in english.synsets
    assert ("dishonest", "honest") in english.antonyms
    with pytest.raises(JaxembError, match="barely overlaps"):
        relate_enough(
            english, vocabulary("der und dass nicht auto car eine auch wurde sich aber nach")
        )


class Synset:
    """As much of nltk's Synset and Lemma as the lexicon uses."""

    def __init__(self, english, french, parent=None, opposite=None):
        self.names, self.parent, self.opposite = {"eng": english, "fra": french}, parent, opposite

    def lemma_names(self, language):
        return self.names[language].split()

    def hypernyms(self):
        return [self.parent] if self.parent else []

    def antonyms(self):
        return [self.opposite] if self.opposite else []

    def lemmas(self):
        return [self]

    def synset(self):
        return self

    similar_tos = also_sees = verb_groups = staticmethod(list)


def test_a_reader_in_another_language():
    small = Synset("small", "petit")
    big = Synset("big large", "grand gros", opposite=small)
    synsets = [small, Synset("smallish", "", small), big, Synset("huge", "énorme", big)]
    reader = type("Reader", (), {"all_synsets": lambda _: synsets})()
    assert jaxemb.wordnet_lexicon(reader, "fra") == Lexicon(
        (("petit",), ("grand", "gros"), ("énorme",)), (("grand", "petit"),), ((1, 2),), ((0, 1),)
    )


PIECES = [*' ,;\t\n\n"\\#|:1', "=>", "a", "b", "word", "synonyms", "antonym", "keep", "no"]


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(["a.csv", "a.txt"])
)
def test_any_text_is_read_or_refused(tmp_path_factory, text, name):
    (path := tmp_path_factory.getbasetemp() / name).write_text(text)
    with suppress(JaxembError):
        lexicon = jaxemb.read_lexicon(path)
        assert all(
            len(set(words)) > 1 and all(words) for words in lexicon.synsets + lexicon.antonyms
        )
