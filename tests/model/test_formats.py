import bz2
import gzip
import lzma
import pickle
import struct
import subprocess
import sys
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jaxemb
from jaxemb import JaxembError
from jaxemb.algorithms.layers import Normalize
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.model.layered import with_layers
from tests import planted
from tests.peer import datapath, gensim

FORMATS = {
    "word2vec": {},
    "word2vec-binary": {"binary": True},
    "glove": {"no_header": True},
    "fasttext": None,
}
REAL_FILES = {
    "word2vec_pre_kv_c": "word2vec",
    "euclidean_vectors.bin": "word2vec-binary",
    "test_glove.txt": "glove",
    "crime-and-punishment.vec": "word2vec",
    "toy-model.vec": "word2vec",
    "crime-and-punishment.bin": "fasttext",
    "toy-model.bin": "fasttext",
    "lee_fasttext_new.bin": "fasttext",
    "non_ascii_fasttext.bin": "fasttext",
    "cp852_fasttext.bin": "fasttext",
}


def read_by_gensim(path, format):
    if format == "fasttext":
        return gensim().fasttext.load_facebook_vectors(str(path))
    return gensim().KeyedVectors.load_word2vec_format(path, **FORMATS[format])


def small(*words):
    vectors = np.random.default_rng(0).normal(size=(len(words), 3)).astype(np.float32)
    return jaxemb.Model(Vocabulary(words, np.ones(len(words), np.int64)), vectors)


@pytest.fixture(scope="module")
def compact(corpus):
    return planted.train(corpus, buckets=3000)


@pytest.mark.parametrize("name", REAL_FILES)
def test_real_files_give_gensims_vectors(name, tmp_path):
    theirs, ours = read_by_gensim(datapath(name), REAL_FILES[name]), jaxemb.load(datapath(name))
    assert list(ours.words) == theirs.index_to_key
    words = [word for word in ours.words if word != "</s>"]  # gensim alone gives it n-grams.
    words += ["Раскольниковым", "don’t"] * (REAL_FILES[name] == "fasttext")
    jaxemb.save(ours, tmp_path)
    for model in ours, jaxemb.load(tmp_path):
        np.testing.assert_allclose(jaxemb.embed(model, words), theirs[words], atol=1e-6)


def test_a_bin_gives_the_vectors_that_fasttext_wrote_beside_it():
    model, text = (jaxemb.load(datapath(f"crime-and-punishment.{end}")) for end in ("bin", "vec"))
    assert "</s>" in model
    np.testing.assert_allclose(model.vectors, text.vectors, atol=1e-4)


@pytest.mark.parametrize("format", FORMATS)
def test_gensim_reads_what_we_export(compact, format, tmp_path):
    jaxemb.export(compact, path := str(tmp_path / "out.bin"), format)
    words = [*compact.words, *[compact.words[0] + "ing"] * (format == "fasttext")]
    wanted, tolerance = jaxemb.embed(compact, words), 1e-5 * (format == "fasttext")
    np.testing.assert_allclose(jaxemb.embed(jaxemb.load(path), words), wanted, atol=tolerance)
    np.testing.assert_allclose(read_by_gensim(path, format)[words], wanted, atol=tolerance, rtol=0)


def test_a_model_with_layers_exports_its_known_words_and_says_so(compact, tmp_path):
    model = with_layers(compact, [Normalize()])
    with pytest.warns(UserWarning, match="known words are exact"):
        jaxemb.export(model, tmp_path / "out.bin", "fasttext")
    assert np.array_equal(read_by_gensim(tmp_path / "out.bin", "fasttext").vectors, model.vectors)


def test_senses_can_be_exported(sense_model, tmp_path):
    jaxemb.export(sense_model, tmp_path / "out.txt.gz", senses=True)
    found = jaxemb.embed(jaxemb.load(tmp_path / "out.txt.gz"), "bank#1")
    assert np.array_equal(found, jaxemb.embed(sense_model, "bank#1"))


@pytest.mark.parametrize("format", FORMATS)
def test_unusual_words_survive(format, tmp_path):
    model = small(
        "a\xa0b", "\u2009", "c\u2028", "\x85", "Paris", "paris", "cafe\u0301", "café", "7"
    )
    jaxemb.export(model, tmp_path / "out", format)
    loaded = jaxemb.load(tmp_path / "out")
    assert loaded.words == model.words
    assert np.array_equal(jaxemb.embed(loaded, model.words), model.vectors)
    assert "paris" in dict(jaxemb.neighbors(loaded, "Paris"))


def test_words_with_spaces_stay_distinct(tmp_path):
    with pytest.warns(UserWarning, match="respelt"):
        jaxemb.export(small("new york", "new_york"), tmp_path / "out")
    assert jaxemb.load(tmp_path / "out").words == ("new_york_", "new_york")


def test_words_cut_in_mid_character_stay_distinct(tmp_path):
    rows = (word + b" " + struct.pack("<2f", 1, at) for at, word in enumerate([b"a\xc3", b"a\xc4"]))
    (tmp_path / "cut.bin").write_bytes(b"2 2\n" + b"".join(rows))
    assert jaxemb.load(tmp_path / "cut.bin").words == ("a\\xc3", "a\\xc4")


@pytest.mark.parametrize(
    "text",
    [
        "3 2\r\na 1 2 \r\n\r\n. . . 3e0  4\r\na 5 6",
        "2 2\ra 1 2\r. . . 3 4\r",
        "\ufeffa\t1.0\t2\n. . .\t3\t+4\n",
    ],
)
def test_text_as_it_is_really_saved(text, tmp_path):
    (tmp_path / "in").write_bytes(text.encode())
    model = jaxemb.load(tmp_path / "in")
    assert (model.words, model.vectors.tolist()) == (("a", ". . ."), [[1, 2], [3, 4]])
    assert "A" in model


def test_compression_is_told_by_content(tmp_path):
    plain = Path(datapath("toy-model.bin"))
    for module in gzip, bz2, lzma:
        (tmp_path / module.__name__).write_bytes(module.compress(plain.read_bytes()))
    with zipfile.ZipFile(tmp_path / "zip", "w") as archive:
        archive.write(plain, "vectors")
    for path in tmp_path.iterdir():
        assert np.array_equal(jaxemb.load(path).vectors, jaxemb.load(plain).vectors)


BAD = {
    "gensim.utils import SaveLoad": pickle.dumps({"a": 1}),
    "claims 1,000,000,000 vectors": b"1000000000 300\na 1 2\n",
    "claims 3 vectors and holds 2": b"3 2\nalpha 1 2\nbeta 3 4\n",
    "line 3 has 1 numbers": b"2 2\nalpha 1 2\nbeta 3\n",
    "line 2 has 3 numbers": b"a 1 2\nb 3 4 5\n",
    "line 2 holds something": b"a 1 2\nb 3 x\n",
    "'b' holds NaN": b"a 1 2\nb nan 4\n",
    "not a word2vec": b"Once upon a time\n",
    "cannot read it": gzip.compress(b"a 1 2\n" * 999)[:-12],
}


@pytest.mark.parametrize("message", BAD)
def test_bad_files_are_refused(message, tmp_path):
    (tmp_path / "bad").write_bytes(BAD[message])
    with pytest.raises(JaxembError, match=message):
        jaxemb.load(tmp_path / "bad")


def test_a_bin_that_is_cut_short_is_refused(compact, tmp_path):
    jaxemb.export(compact, path := tmp_path / "out.bin", "fasttext")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(JaxembError, match="cut short"):
        jaxemb.load(path)


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_DATA")
def test_a_compressed_header_that_claims_a_billion_rows_takes_no_memory(tmp_path):
    original = Path(datapath("toy-model.bin")).read_bytes()
    size, (buckets,) = (
        len(jaxemb.load(datapath("toy-model.bin"))),
        struct.unpack_from("<i", original, 40),
    )
    huge = original[:40] + struct.pack("<i", 10**9) + original[44:]
    huge = huge.replace(struct.pack("<q", size + buckets), struct.pack("<q", size + 10**9))
    for name, contents in {"a": huge, "b": b"1000000000 300\na " + bytes(5000)}.items():
        (tmp_path / name).write_bytes(gzip.compress(contents))
        limit = "import resource as r; r.setrlimit(r.RLIMIT_DATA, (2**31, 2**31))"
        code = f"{limit}; import jaxemb; jaxemb.load({str(tmp_path / name)!r})"
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
        assert done.stderr.endswith("the file is cut short\n")


@settings(max_examples=400)
@given(
    st.sampled_from(["toy-model.bin", "toy-model.vec", "euclidean_vectors.bin", "test_glove.txt"]),
    st.lists(
        st.tuples(st.integers(0, 120) | st.integers(0, 3000), st.binary(min_size=1, max_size=4)),
        max_size=3,
    ),
    st.none() | st.integers(0, 3000),
)
def test_damaged_files_load_or_are_refused(tmp_path_factory, name, edits, length):
    contents = bytearray(Path(datapath(name)).read_bytes())
    for place, new in edits:
        contents[place : place + len(new)] = new
    (path := tmp_path_factory.getbasetemp() / "fuzzed").write_bytes(contents[:length])
    with suppress(JaxembError):
        model = jaxemb.load(path)
        assert np.isfinite(jaxemb.embed(model, model.words)).all()


def test_an_import_gets_senses_and_keeps_its_vectors(ambiguous_model, words, tmp_path):
    jaxemb.export(replace(ambiguous_model, vectors=ambiguous_model.vectors * 50), tmp_path / "out")
    imported = jaxemb.load(tmp_path / "out")
    split = planted.find_senses(imported, planted.ambiguous_lines(words))
    assert np.array_equal(split.vectors, imported.vectors)
    for topic in 0, 1:
        assert jaxemb.neighbors(split, "bank", 1, sense=topic)[0][0] in words[topic]


def test_paris_and_its_lower_case_stay_apart_in_lexicons_and_senses(words, tmp_path):
    lines = [[{"solo": "Bank"}.get(w, w) for w in line] for line in planted.ambiguous_lines(words)]
    corpus = jaxemb.encode_corpus(lines, tokenizer=jaxemb.Tokenizer(lowercase=False))
    jaxemb.export(planted.train(corpus, max_ngram=0), tmp_path / "out")
    split = planted.find_senses(jaxemb.load(tmp_path / "out"), corpus)
    assert [len(jaxemb.list_senses(split, word)) for word in ("bank", "Bank")] == [2, 1]
    score = jaxemb.score_synonyms(split, split, jaxemb.Lexicon((("Bank", words[5, 0]),)))
    assert score.before.median_rank < 26


@pytest.mark.parametrize("through_bin", [False, True])
def test_training_goes_on_with_new_words(compact, words, through_bin, tmp_path):
    jaxemb.export(compact, tmp_path / "start.bin", "fasttext")
    start = jaxemb.load(tmp_path / "start.bin") if through_bin else compact
    domain = np.concatenate([words[:3, :20], planted.topic_words("zq")[5:8, :5]], axis=1)
    corpus = jaxemb.encode_corpus(planted.topic_lines(domain, 1500))
    config = jaxemb.SkipgramConfig(subsample=0, replicas=2)
    jaxemb.save(
        jaxemb.pretrain(planted.KEY, corpus, config, start=start, progress=False), tmp_path / "m"
    )
    model = jaxemb.load(tmp_path / "m")
    assert len(model) == len(start) + 15
    assert min(planted.purity(model, words), planted.purity(model, domain)) > 0.95
    assert np.array_equal(jaxemb.embed(model, words[9]), jaxemb.embed(start, words[9]))
    assert jaxemb.similarity(model, domain[0, -1] + "s", domain[0, -1]) > 0.5
    with pytest.raises(JaxembError, match="dim must stay"):
        jaxemb.pretrain(planted.KEY, corpus, replace(config, dim=7), start=start)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(
    "key", ["route 66", "new york", "web 2.0", "a b c", "new abc", "são paulo"]
)
def test_keys_with_spaces_as_gensim_writes_them(key, binary, tmp_path):
    theirs = gensim().KeyedVectors(12)
    theirs.add_vectors([key, "x", "y 1", "z"], np.random.default_rng(0).normal(size=(4, 12)))
    for header in {True, binary}:
        theirs.save_word2vec_format(str(tmp_path / "v"), binary=binary, write_header=header)
        ours = jaxemb.load(tmp_path / "v")
        assert list(ours.words) == theirs.index_to_key
        assert np.array_equal(ours.vectors, theirs.vectors)


def test_floret_is_named(tmp_path):
    data = Path(datapath("toy-model.bin")).read_bytes()
    (tmp_path / "a.bin").write_bytes(data[:52] + np.array([2, 2], "<i4").tobytes() + data[52:])
    (tmp_path / "a.floret").write_text("2 2 4 5 2 2166136261 < >\n0 1.5 2.5\n1 1.5 2.5\n")
    for path in tmp_path.iterdir():
        with pytest.raises(JaxembError, match="floret model"):
            jaxemb.load(path)
