import csv
from contextlib import suppress

import numpy as np
import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import jaxemb
from jaxemb import JaxembError, Lexicon
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.lexicon.relations import relate, relate_enough
from jaxemb.data.text.writing import guard, unguard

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
        ("sofa,couch\nword,antonym\nbuy,sell", "line 2 reads as a header, but line 1"),
        ("contrary,antonym\nbuy,purchase", "line 1 may be a header or a pair"),
        ("a,b\nc,d\ne;f", "line 3 is separated by ';'"),
        ("word,synonym,behalten,cosine\na,b,nein,0.9", "headed 'keep'"),
        ("word,synonym,cosine\na,b,0.9\nc,d,0.8", "headed 'keep'"),
        ("word,synonym\na,b\nc,d,ask Ann", "line 3 has text in column 3"),
        ("a,b,,spelling\nc,d,,synonym or so", "line 1 has text in column 4"),
        ("word,synonym,keep\na,b,perhaps", "line 2: 'perhaps'"),
        ('a,b\n"c,d\ne,f', "line 2 opens a quotation"),
        (",".join(f"w{n}x" for n in range(600)), "limit is 500"),
    ],
)
def test_bad_files_are_refused(tmp_path, text, message):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(JaxembError, match=message):
        jaxemb.read_lexicon(tmp_path / "bad.csv")


ANY_TERM = st.text("abé1 ,;'\"=+-", min_size=1, max_size=6).map(lambda text: f"x{text}y")
# Typed as it is, the ' of x;'=y cannot be told from the guard that our sheets put there.
TERM = ANY_TERM.filter(lambda term: unguard(term) == term)
FORM = st.tuples(
    st.sampled_from("\t;,|"), st.sampled_from(["\n", "\r\n"]), st.booleans(), st.booleans()
)


def saved(folder, form, header, rows):
    """As a spreadsheet would: any separator and line end, a title, empty rows, or a workbook."""
    separator, end, has_title, is_workbook = form
    rows = [["My list"], []] * has_title + [header, *rows[:1], [], *rows[1:]]
    if is_workbook:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(folder / "table.xlsx")
        return folder / "table.xlsx"
    with open(folder / "table.csv", "w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator, lineterminator=end).writerows(rows)
    return folder / "table.csv"


@given(ANY_TERM)
@example("x;'=y")
def test_a_guarded_term_reads_back_even_if_it_holds_a_guard(term):
    assert unguard(guard(term)) == term


@given(st.lists(st.tuples(TERM, TERM).filter(lambda p: p[0] != p[1]), min_size=1, max_size=5), FORM)
def test_lexicons_sheets_and_pairs_read_back(tmp_path_factory, pairs, form):
    folder = tmp_path_factory.getbasetemp()
    assert jaxemb.read_lexicon(saved(folder, form, ["Word", "SYNONYM"], pairs)).synsets == (*pairs,)
    marked = [[*pair, ["Yes", "no", ""][at % 3], 0.5] for at, pair in enumerate(pairs)]
    sheet = saved(folder, form, ["word", "synonym", "keep", "cosine"], marked)
    assert jaxemb.read_lexicon(sheet).synsets == (*pairs[::3],)
    scored = [[*pair, at / 4] for at, pair in enumerate(pairs)]
    found = jaxemb.read_pairs(saved(folder, form, ["word 1", "word 2", "score"], scored))
    assert list(map(list, zip(*found, strict=True))) == scored


GROUP = st.lists(st.text("abé", min_size=1).map("x{}".format), min_size=2, max_size=4, unique=True)


@given(st.lists(GROUP.map(tuple), min_size=1, max_size=5), st.sampled_from([*"\t;,| ", ", "]))
def test_groups_with_no_header_read_back(tmp_path_factory, groups, separator):
    for name in "a.txt", "a.csv":
        path = tmp_path_factory.getbasetemp() / name
        path.write_text("\n".join(map(separator.join, groups)), "utf-8")
        assert jaxemb.read_lexicon(path) == Lexicon(tuple(groups))


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "row",
    [
        "reverse, opposite",
        "word, term",
        "note, comment",
        "keep, accept",
        "score, count",
        "reverse, inverse, opposite",
        "hold, retain, keep",
    ],
)
def test_a_row_that_can_be_data_is_data(tmp_path, name, row):
    for at in 0, 1:
        lines = ["sofa, couch", "buy, purchase"]
        lines.insert(at, row)
        (tmp_path / name).write_text("\n".join(lines))
        groups = tuple(tuple(line.split(", ")) for line in lines)
        assert jaxemb.read_lexicon(tmp_path / name) == Lexicon(groups)


@pytest.mark.parametrize("last", ["1,000 thousand", "16:9 widescreen", "2,5 zweieinhalb"])
def test_a_number_holds_no_separator(tmp_path, last):
    (tmp_path / "a.txt").write_text(f"sofa couch\ncar auto\n{last}\n")
    assert jaxemb.read_lexicon(tmp_path / "a.txt").synsets[1:] == (
        ("car", "auto"),
        (*last.split(),),
    )


@pytest.mark.parametrize(
    "text",
    [
        "word,synonym,keep (yes/no),cosine\na,b,no,0.9\nc,d,yes,0.8",
        "word,synonym,OK?,cosine\na,b,no,0.9\nc,d,yes,0.8",
        "word,synonym,keep,cosine,\na,b,no,0.9,\nc,d,yes,0.8,ask Ann",
        'word,synonym,keep,why\na,b,no,"two\nlines"\nc,d,yes,fine',
        "KEEP;Synonym;Word\nno;b;a\nyes;d;c",
    ],
)
def test_only_what_was_approved(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    assert jaxemb.read_lexicon(tmp_path / "a.csv").synsets == (("c", "d"),)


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
