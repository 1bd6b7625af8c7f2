import os

import numpy as np

import jaxemb
from jaxemb.commands import text as text_flags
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


def test_an_encoded_corpus_is_reused_only_while_nothing_changed(tmp_path, monkeypatch):
    monkeypatch.setenv("JAXEMB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(corpus_cache, "MIN_BYTES", 0)
    reads, encode = [], corpus_cache.read_text
    monkeypatch.setattr(
        corpus_cache, "read_text", lambda *a, **k: reads.append(1) or encode(*a, **k)
    )
    (path := tmp_path / "text.txt").write_text("A b c\n" * 9)
    flags, plain = text_flags.TextFlags(corpus=[str(path)]), jaxemb.Tokenizer()

    first = flags.encode(False, plain)
    assert np.array_equal(flags.encode(False, plain).ids, first.ids)
    flags.encode(False, plain, vocabulary=first.vocabulary)
    assert len(reads) == 1
    assert flags.encode(False, plain, min_count=2).min_count == 2
    assert "A" in flags.encode(False, jaxemb.Tokenizer(lowercase=False)).vocabulary.words
    times = path.stat().st_atime_ns, path.stat().st_mtime_ns
    path.write_text("A b d\n" * 9)
    os.utime(path, ns=times)
    assert "d" in flags.encode(False, plain, min_count=2).vocabulary.words
