import bz2
import gzip
import lzma
import tracemalloc
from collections import Counter
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxemb import JaxembError, Tokenizer, encode_corpus
from jaxemb.commands import text as text_flags
from jaxemb.data.corpus import counting, marks
from jaxemb.data.text import sources

TEXT = "The cat sat.\n\nA café, a cat!\nThe end is near"
LINES = [["the", "cat", "sat"], ["a", "café", "a", "cat"], ["the", "end", "is", "near"]]


def lines_of(source, min_count=1, **options):
    corpus = encode_corpus(source, min_count=min_count, **options)
    lines = [[]]
    for index in corpus.ids:
        if index < 0:
            lines.append([])
        else:
            lines[-1].append(corpus.vocabulary.words[index])
    assert lines.pop() == []
    return lines


@pytest.mark.parametrize(
    ("name", "encode"),
    [
        ("a.txt", bytes),
        ("a.txt.gz", gzip.compress),
        ("a.BZ2", bz2.compress),
        ("a.xz", lzma.compress),
        ("bom.txt", lambda data: b"\xef\xbb\xbf" + data),
        ("windows.txt", lambda data: data.replace(b"\n", b"\r\n")),
        ("mac.txt", lambda data: data.replace(b"\n", b"\r")),
    ],
)
def test_files(tmp_path, name, encode):
    (tmp_path / name).write_bytes(encode(TEXT.encode()))
    assert lines_of(str(tmp_path / name)) == LINES


def test_folders_and_lists_of_files(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / ".DS_Store").write_bytes(b"\xff\0")
    files = [tmp_path / "a.txt", tmp_path / "sub" / "b.txt"]
    for file in files:
        file.write_text(TEXT, encoding="utf-8")
    for source in (tmp_path, files, [str(file) for file in files], iter(files)):
        assert lines_of(source) == LINES * 2


@pytest.mark.parametrize("wrap", [list, iter])
@pytest.mark.parametrize("items", [[TEXT], TEXT.split("\n"), LINES, [LINES[0], TEXT[14:]]])
def test_python_iterables(items, wrap):
    assert lines_of(wrap(items)) == LINES


def test_ready_tokens_are_normalised_and_never_split():
    assert lines_of([["New York", "", "A.", "b"]]) == [["new york", "a.", "b"]]


@given(
    st.lists(st.text("abAéΣİ😀.,(-+ \t\n\u00a0\u0301\u00ad", max_size=40), max_size=6),
    st.integers(1, 30),
    st.integers(1, 3),
    st.builds(Tokenizer),
    st.sampled_from(["words", "spaces"]),
)
def test_any_block_size_equals_a_plain_loop(texts, block_size, min_count, tokenizer, split):
    tokenizer = Tokenizer(tokenizer.lowercase, split)
    texts = [*texts, "x y x y x y"]
    lines = [tokenizer.tokenize(line) for text in texts for line in text.split("\n")]
    counts = Counter(word for line in lines for word in line)
    lines = [[word for word in line if counts[word] >= min_count] for line in lines]
    with mock.patch.object(sources, "BLOCK_CHARACTERS", block_size):
        assert lines_of(texts, min_count, tokenizer=tokenizer) == [line for line in lines if line]
        corpus = encode_corpus(texts, min_count=min_count, tokenizer=tokenizer)
    assert corpus.total_words == counts.total()
    assert list(corpus.vocabulary.counts) == [counts[word] for word in corpus.vocabulary.words]
    assert list(corpus.vocabulary.counts) == sorted(corpus.vocabulary.counts, reverse=True)


def test_a_long_line_is_read_whole_in_small_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "BLOCK_CHARACTERS", 1 << 16)
    monkeypatch.setattr(counting, "IDS_AT_ONCE", 1 << 14)
    path = tmp_path / "line.txt"
    path.write_text("internationalisation incomprehensibilities " * 250_000)
    encode_corpus(["a b"], min_count=1)  # Imports are not part of the peak.
    tracemalloc.start()
    corpus = encode_corpus(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert corpus.ids.tolist() == [0, 1] * 250_000 + [-1]
    assert peak < path.stat().st_size / 2


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "empty"),
        (["", " ... "], "empty"),
        (["one one one one one two"], "needs 2 words"),
        (["apple\npear\nplum\n" * 50 + "apple/pear"], "no word pairs"),
        (["自然语言处理是人工智能的一个分支，它研究人与计算机之间的通信。"] * 9, "segment"),
        (["今日はとても良い天気ですね。明日も晴れるでしょう。"] * 9, "segment"),
        (["ภาษาไทยเป็นภาษาราชการของประเทศไทย และเป็นภาษาแม่ของชาวไทยส่วนใหญ่"] * 9, "segment"),
        ([b"bytes"], "not bytes"),
        ([{"id": 1, "title": "a b"}], "no column"),
        ([["a", None]], "valid strings"),
        ("no-such-file.txt", "no such file"),
    ],
)
def test_useless_text_is_refused(source, message):
    with pytest.raises(JaxembError, match=message):
        encode_corpus(source)


def test_segmented_chinese_is_accepted():
    assert lines_of(["自然 语言 处理 是 人工智能 。"]) == [
        ["自然", "语言", "处理", "是", "人工智能"]
    ]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("latin.txt", TEXT.encode("cp1252"), "not UTF-8"),
        ("wide.txt", "the cat".encode("utf-16-le"), "not UTF-8"),
        ("cut.gz", gzip.compress(TEXT.encode(), mtime=0)[:-12], "cannot read"),
    ],
)
def test_bad_files_are_named(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(JaxembError, match=message) as error:
        encode_corpus(tmp_path)
    assert name in str(error.value)


@pytest.mark.parametrize(
    "tokens",
    [["北京师范大学", "中国科学院"], ["ありがとうございます", "こんにちは"], ["ก" * 25, "ข" * 25]],
)
def test_ready_tokens_may_be_long_in_any_script(tokens):
    assert lines_of([tokens] * 5) == [tokens] * 5


def test_a_huge_token_is_no_word():
    assert lines_of([["a", "x" * 20_000, "b"], "a " + "y" * 20_000 + " b"] * 5) == [["a", "b"]] * 10


@given(st.lists(st.text("aB.,()/ ", max_size=30), max_size=4), st.integers(1, 30))
def test_marks_are_those_of_the_text_between_words(texts, block_size):
    text = "\n".join([*texts, "x y"])
    lines = [Tokenizer().cut(line) for line in text.split("\n")]
    with mock.patch.object(sources, "BLOCK_CHARACTERS", block_size):
        found = counting.read_text([text], Tokenizer()).marks & marks.BREAK
    assert found.tolist() == [mark for cut in lines for mark in marks.marks_in(cut[::2])]


def test_marks_outlast_rare_words_and_tell_capitals():
    corpus = encode_corpus(["a (rare) Ab. mRNA", "a ab mrna"], min_count=2)
    assert corpus.marks[:3].tolist() == [
        0,
        marks.OPEN | marks.RARE | marks.CLOSE | marks.CAPITAL,
        marks.SENTENCE | marks.CLAUSE | marks.CAPITAL | marks.UPPER,
    ]
    assert corpus.text.tokens.take(corpus.text.ids[:2]).to_pylist() == ["a", "rare"]


@pytest.mark.parametrize(
    "options", [{"tokenizer": Tokenizer(lowercase=False)}, {"min_count": 2}, {"phrases": True}]
)
def test_settings_that_a_vocabulary_would_override_are_refused(options):
    vocabulary = encode_corpus([TEXT], min_count=1).vocabulary
    with pytest.raises(JaxembError, match="model"):
        encode_corpus([TEXT], vocabulary=vocabulary, **options)


@pytest.mark.parametrize("name", ["hf:owner/name", "hf://datasets/owner/name", "hf:a/b:en:test"])
def test_a_hub_name_reaches_the_reader_as_it_was_typed(name, monkeypatch):
    monkeypatch.setattr(text_flags, "read_cached", lambda paths, *_: paths)
    assert text_flags.TextFlags(corpus=[name]).read(False, Tokenizer()) == [name]
