import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import jaxemb
from jaxemb import Tokenizer


@pytest.mark.parametrize(
    "term",
    ["usb-c", "3.5mm", "c++", "c#", "c++11", "il-6", "cd4+", "don't", "1,000", "at&t", "snake_case"]
    + ["می\u200cخواهم", "हिन्दी", "مُحَمَّد", "οδος", "col·lecció", 'צה"ל', "ג'ון", "ինչո՞ւ", "٣٫١٤"]
    + ["😀", "👍🏽", "👩\u200d🔬", "🇫🇷"],
)
def test_terms_stay_whole_and_the_full_stop_goes(term):
    assert Tokenizer().tokenize(f'("{term}"), {term}.') == [term, term]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("co\u00adoperate", ["cooperate"]),
        ("ΟΔΟΣ.", ["οδος"]),
        ("Don\u2019t", ["don't"]),
        (unicodedata.normalize("NFD", "CAFÉ"), ["café"]),
        ("a+b, and/or x\u00a0y\u2014z...", ["a", "b", "and", "or", "x", "y", "z"]),
        ("red,green --blue", ["red", "green", "blue"]),
        ("İyi iyi İSTANBUL I\u0307YI", ["iyi", "iyi", "istanbul", "iyi"]),
        ("great match😀😀! ❤\ufe0f ❤", ["great", "match", "😀", "😀", "❤", "❤"]),
        ("Acme® ©2020 ▶ next", ["acme", "2020", "next"]),
        ("צה״ל o\u2018zbek \u2018quoted\u2019", ['צה"ל', "o'zbek", "quoted"]),
    ],
)
def test_spellings(text, tokens):
    assert Tokenizer().tokenize(text) == tokens


def test_spaces_only_keeps_punctuation_and_unicode_spaces():
    tokenizer = Tokenizer(lowercase=False, split="spaces")
    assert tokenizer.tokenize("Hi, a\u00a0b\tc\u2028d.") == ["Hi,", "a\u00a0b", "c\u2028d."]


def test_raw_text_is_cut_at_the_same_words():
    text, tokenizer = "“Don\u2019t CO\u00adOPERATE”, cafe\u0301 usb\u2011c; C++.", Tokenizer()
    pieces = tokenizer.cut(text)
    assert "".join(pieces) == text
    assert list(map(tokenizer.normalize, pieces[1::2])) == tokenizer.tokenize(text)


@given(st.text())
def test_a_token_is_found_again_as_a_query(text):
    tokenizer = Tokenizer()
    tokens = tokenizer.tokenize(text)
    assert [tokenizer.normalize(token) for token in tokens] == tokens


def test_stored_models_keep_the_rules_that_they_were_trained_with():
    tokenizer = jaxemb.load(
        Path(__file__).parents[1] / "model/stored/version-2"
    ).vocabulary.tokenizer
    assert tokenizer.tokenize("İyi 😀 col·lecció") == ["i\u0307yi", "col", "lecció"]
