import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxemb import Tokenizer


@pytest.mark.parametrize(
    "term",
    ["usb-c", "3.5mm", "c++", "c#", "c++11", "il-6", "cd4+", "don't", "1,000", "at&t", "snake_case"]
    + ["می\u200cخواهم", "हिन्दी", "مُحَمَّد", "οδος"],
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
