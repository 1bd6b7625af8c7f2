"""Every kind of source gives the text that it holds, or an error that names the cause."""

import gzip
import io
import json
import tarfile
import zipfile
from pathlib import PureWindowsPath

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from xopen import xopen

import jaxemb
from jaxemb import JaxembError
from jaxemb.config.text import Reading
from jaxemb.data.text.sources import read_fields, read_texts
from tests.data.test_documents import tokens

TEXTS = ["Für alle Fälle", "zwei Wörter"]
PLAIN = "\n".join(TEXTS).encode()
RECORDS = [{"id": 7, "title": text, "text": "other words"} for text in TEXTS]
LINES = "\n".join(map(json.dumps, RECORDS)).encode()
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def pack(path, members):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        return path
    with xopen(path, "wb", threads=0) as file, tarfile.open(fileobj=file, mode="w|") as archive:
        for name, data in members.items():
            (info := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return path


def as_parquet(columns):
    pq.write_table(pa.table(columns), data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize("name", ["text8.zip", "a.tar.gz", "a.tar", "a.tar.zst", "a.tar.xz"])
def test_archives(tmp_path, name):
    members = {
        "./a": PLAIN,
        "b.txt.gz": gzip.compress(PLAIN),
        "c.parquet": as_parquet({"text": TEXTS}),
    }
    path = pack(tmp_path / name, members | {"__MACOSX/._a": PNG, "d.png": PNG})
    with pytest.warns(UserWarning, match="not text: 1, such as d.png"):
        assert tokens(path) == tokens(TEXTS * 3)
    with pytest.raises(JaxembError, match=f"{name}: b.txt: line 2 is not UTF-8"):
        tokens(pack(path, {"a.txt": PLAIN, "b.txt": b"a b\n\xff"}))
    with pytest.raises(JaxembError, match="unpack the file you want"):
        jaxemb.read_lexicon(pack(path, {"a.csv": b"a,b", "b.csv": b"c,d"}))
    assert jaxemb.read_lexicon(pack(path, {"a.csv": b"a,b"})).synsets == (("a", "b"),)


@pytest.mark.parametrize("suffix", ["zst", "gz", "bz2", "xz"])
def test_the_contents_tell_the_compression(tmp_path, suffix):
    with xopen(tmp_path / f"a.{suffix}", "wb", threads=0) as file:
        file.write(PLAIN)
    assert tokens((path := tmp_path / f"a.{suffix}").rename(tmp_path / "a")) == tokens(TEXTS)
    path.write_bytes((tmp_path / "a").read_bytes()[:-9])
    with pytest.raises(JaxembError, match=f"a.{suffix}: cannot read it"):
        tokens(path)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("p.json", LINES),
        ("wiki_00", LINES),
        ("dump.txt", b"\xef\xbb\xbf" + LINES),
        ("array.json", json.dumps(RECORDS, indent=2).encode()),
        ("export.txt", b"id\ttitle\n" + b"".join(b"7\t%b\n" % text.encode() for text in TEXTS)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_table_under_any_name(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert tokens(tmp_path / name, column="title") == tokens(TEXTS)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.html", b"Hello <b>f&uuml;r</b>", "convert it to text"),
        ("a", b"<!DOCTYPE html><p>x", "convert it to text"),
        ("a.txt", b'\n<div class="x">y', "convert it to text"),
        ("wiki_00", b'<doc id="1">\ntext', "convert it to text"),
        ("a.dump", b'<?xml version="1.0"?>', "convert it to text"),
        ("a.doc", b"{\\rtf1\\ansi x}", "convert it to text"),
        ("a.png", PNG, r"a \.png file, not text"),
        ("a.pdf", b"%PDF-1.7\n", r"a \.pdf file, not text"),
        ("a.txt", b"some words\n" * 60_000 + b"\xe9", "a.txt: line 60001 is not UTF-8.*--encoding"),
        ("a.csv", b"text\na b\nc\0d\n", "a.csv: line 3 holds NUL"),
        ("a.jsonl", b'{"text": "\\ud83d\\ude00"}\n{"text": "\\ud83d"}', "a.jsonl: line 2.*half"),
        ("a.jsonl", b'{"text": "a"}\n{"text": "\xff"}', "a.jsonl: line 2 is not UTF-8"),
        ("a.json", b'[\n{"text": "a"},\n{"text" "b"}]', "a.json: line 3"),
        ("a.csv", b"1,hello\n2,text\n3,more", "line 2 reads as a header, but line 1"),
        ("a.gz", gzip.compress(b"x" * 9_000_000, mtime=0), "have no space"),
        ("a.xlsx", b"not a workbook", "a.xlsx: cannot read it"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_and_the_place_are_named(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(JaxembError, match=message):
        tokens(tmp_path / name)


def test_what_is_not_text_in_a_folder_is_counted(tmp_path, model):
    jaxemb.save(model, tmp_path / "models" / "last")
    report = b'<!doctype html><meta name="generator" content="jaxemb report">'
    others = {
        "a.png": PNG,
        "Thumbs.db": b"\xd0\xcf\x11\xe0\0",
        "_common_metadata": b"PAR1\0",
        "r.html": report,
    }
    for name, data in (others | {"a.txt": PLAIN, "_SUCCESS": b""}).items():
        (tmp_path / name).write_bytes(data)
    count = len(others) + len(list(tmp_path.glob("models/last/[!.]*")))
    with pytest.warns(UserWarning, match=f"not text: {count},"):
        assert tokens(tmp_path) == tokens(TEXTS)
    (tmp_path / "wide").write_text("a b", "utf-16")
    with pytest.raises(JaxembError, match="wide.*--encoding"):
        tokens(tmp_path)


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252", "utf-16", "utf-16-le", "mac-roman"])
def test_encodings_and_several_columns(tmp_path, encoding):
    (tmp_path / "a.csv").write_text("title;id;description\n{};7;{}\n".format(*TEXTS), encoding)
    (tmp_path / "b.txt").write_text("\n".join(TEXTS), encoding)
    found = tokens(tmp_path, column=["title", "description"], encoding=encoding)
    assert found == tokens(TEXTS * 2)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Catalogue"], [], ["Year", "Text"], [1990, 'a "b"\nc'], [1991, 12]]:
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    assert list(read_fields(path, ["year"])) == [('a "b"\nc', "1990"), ("12", "1991")]
    book.create_sheet("More").append(["text"])
    book.save(path)
    with pytest.raises(JaxembError, match="sheets Sheet, More"):
        tokens(path)


def test_a_document_is_a_file_among_files_and_a_line_in_one(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text(f"{name} one\n\n{name} two")
    assert tokens(tmp_path, max_documents=2) == tokens(["a one", "a two", "b one", "b two"])
    assert tokens(tmp_path / "a.txt", max_documents=1) == tokens(["a one"])
    assert tokens(iter(sorted(tmp_path.iterdir())), max_documents=1) == tokens(tmp_path / "a.txt")
    assert list(read_texts(tmp_path / "a.txt")) == ["a one\n", "\n", "a two"]
    assert len(list(read_texts(tmp_path))) == 3


def test_no_setting_is_ignored(tmp_path):
    (tmp_path / "a.txt").write_bytes(PLAIN)
    (tmp_path / "a.parquet").write_bytes(as_parquet({"text": TEXTS}))
    for source, settings in [
        (tmp_path / "a.txt", {"column": "title"}),
        (TEXTS, {"column": "title"}),
        (TEXTS, {"encoding": "latin-1"}),
        (tmp_path / "a.parquet", {"encoding": "latin-1"}),
        (tmp_path / "a.txt", {"encoding": "klingon"}),
    ]:
        with pytest.raises(JaxembError, match=next(iter(settings))):
            tokens(source, **settings)


def test_a_column_of_sentences_or_of_tokens(tmp_path):
    (tmp_path / "a.parquet").write_bytes(as_parquet({"text": [TEXTS, [], None, ["Yes."]]}))
    assert tokens(tmp_path) == tokens([*TEXTS, "yes"]) == tokens([{"text": [*TEXTS, "Yes."]}])
    assert tokens([{"text": ["in", "New York", "."]}]) == ["in", "new york", ".", "\n"]


@pytest.mark.parametrize(
    "make",
    [
        list,
        pd.Series,
        lambda cells: pd.Series(cells, dtype="string"),
        lambda cells: pd.DataFrame({"id": 1, "text": cells}).convert_dtypes(),
        lambda cells: pa.table({"text": cells}),
        lambda cells: np.array([np.nan if cell is None else cell for cell in cells], object),
        lambda cells: ({"text": cell} for cell in cells),
    ],
)
def test_a_missing_cell_is_an_empty_text(make):
    assert list(read_texts(make(["a b", None, "c d"]))) == ["a b", "", "c d"]


def test_integer_tokens():
    walks = np.array([[1, 2], [2, 30]])
    assert tokens(walks) == tokens(walks.tolist()) == tokens(list(walks)) == tokens(["1 2", "2 30"])


@pytest.mark.parametrize(
    "missing", ["gone.txt", "gone", "my notes.txt", "old/part-1", "a.jsonl.gz"]
)
def test_a_missing_file_is_no_text(tmp_path, missing):
    (tmp_path / "a b").write_bytes(PLAIN)
    for first in str(tmp_path / "a b"), tmp_path / "a b":
        with pytest.raises(JaxembError, match=f"no such file.*{missing}"):
            tokens([first, missing])


def test_data_sets_by_name(tmp_path, monkeypatch):
    import datasets

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    (folder := tmp_path / "owner" / "name").mkdir(parents=True)
    (folder / "train.csv").write_text("text\n00123\nnull\nNA\n1e5\n")
    for name in "hf:owner/name", "hf://datasets/owner/name", "hf://datasets/owner/name/train.csv":
        for spelt in name, str(PureWindowsPath(name)):
            assert list(read_texts(spelt)) == ["00123", "null", "NA", "1e5"]
    (folder / "train.csv").unlink()
    (folder / "train-0.parquet").write_bytes(data := as_parquet({"text": TEXTS}))
    (folder / "train-1.parquet").write_bytes(data[:-20])
    assert list(read_texts("hf:owner/name", Reading(max_documents=2))) == TEXTS
    with pytest.raises(JaxembError, match="train-1.parquet: it is not a whole Parquet"):
        tokens("hf:owner/name")
