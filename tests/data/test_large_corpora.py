import os
import stat
from dataclasses import replace

import numpy as np
import pytest

import jaxemb
from jaxemb.commands.text import TextFlags
from jaxemb.data.corpus import counting
from jaxemb.data.text import sources
from jaxemb.training import corpus_cache


def test_counting_is_exact_among_endless_rare_tokens(monkeypatch):
    monkeypatch.setattr(sources, "BLOCK_CHARACTERS", 2000)
    monkeypatch.setattr(counting, "_MIN_WAITING", 100)
    lines = [f"common w{line % 20} id{line} {'late ' * (line > 2000)}" for line in range(5000)]
    unbounded = jaxemb.encode_corpus(lines)
    monkeypatch.setattr(counting, "MAX_TOKENS", 200)
    merge, sizes = counting._Tally._merge, []
    monkeypatch.setattr(
        counting._Tally,
        "_merge",
        lambda self, blocks: (merge(self, blocks), sizes.append(len(self.counts))),
    )
    bounded = jaxemb.encode_corpus(lines)
    assert max(sizes) <= 200
    assert bounded.vocabulary.words == unbounded.vocabulary.words
    assert bounded.vocabulary.counts.tolist() == [5000, 2999, *[250] * 20]
    assert isinstance(bounded.ids, np.memmap)
    assert np.array_equal(bounded.ids, unbounded.ids)


@pytest.fixture
def reads(tmp_path, monkeypatch):
    monkeypatch.setenv("JAXEMB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(corpus_cache, "MIN_BYTES", 0)
    reads, read = [], corpus_cache.read_text
    monkeypatch.setattr(corpus_cache, "read_text", lambda *a: reads.append(1) or read(*a))
    return reads


def test_a_text_is_read_again_only_if_something_changed(tmp_path, reads):
    (path := tmp_path / "text.txt").write_text("A b, c\n" * 9 + "c d\n" * 2)
    flags = TextFlags(corpus=[str(path)])

    first, again = flags.encode(False), flags.encode(False)
    assert np.array_equal([again.ids, again.marks], [first.ids, first.marks])
    flags.encode(False, vocabulary=first.vocabulary)
    assert "d" in flags.encode(False, min_count=2).vocabulary.words
    phrases = jaxemb.PhrasesConfig(listed=["a b"])
    assert "a_b" in flags.encode(False, phrases=phrases).vocabulary.words
    assert len(reads) == 1

    assert "A" in flags.encode(False, jaxemb.Tokenizer(lowercase=False)).vocabulary.words
    assert replace(flags, max_documents=5).encode(False).total_words == 15
    times = path.stat().st_atime_ns, path.stat().st_mtime_ns
    path.write_text("A b, e\n" * 9 + "c d\n" * 2)
    os.utime(path, ns=times)
    assert "e" in flags.encode(False).vocabulary.words


def test_the_cache_is_private_and_deletes_only_its_own(tmp_path, reads):
    names = "corpora/mine", "jaxemb-corpora/mine", f"jaxemb-corpora/{'0' * 24}", "notes"
    for name in names:
        (tmp_path / "cache" / name).mkdir(parents=True)
    for number in range(5):
        (path := tmp_path / f"{number}.txt").write_text("a b c\n" * 9)
        TextFlags(corpus=[str(path)]).encode(False)
    assert all((tmp_path / "cache" / name).is_dir() for name in names)
    kept = list((tmp_path / "cache").glob("*/jaxemb-corpus-*"))
    assert [stat.S_IMODE(each.stat().st_mode) for each in kept] == [0o700] * 3


def test_a_damaged_cache_is_made_again(tmp_path, reads):
    (path := tmp_path / "text.txt").write_text("a b c\n" * 9)
    flags = TextFlags(corpus=[str(path)])
    ids = flags.encode(False).ids.tolist()
    next(tmp_path.glob("cache/*/*/ids-*")).write_bytes(b"damaged")
    assert flags.encode(False).ids.tolist() == flags.encode(False).ids.tolist() == ids
    assert len(reads) == 2
