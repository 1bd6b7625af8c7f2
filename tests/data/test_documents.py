import csv
import gzip
import io
import json
import os
import subprocess
import sys
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jaxemb
from jaxemb import JaxembError

TEXTS = ['He said "yes", twice\nand left', "00123 is a code", "a\tb; c"]
RECORDS = [{"id": number, "Text": text} for number, text in enumerate([*TEXTS, None])]


def tokens(source, **settings):
    corpus = jaxemb.encode_corpus(source, min_count=1, **settings)
    return [corpus.vocabulary.words[word] if word >= 0 else "\n" for word in corpus.ids]


def separated(separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([RECORDS[0], *map(dict.values, RECORDS)])
    return text.getvalue().encode()


FILES = {
    "a.csv": separated(","),
    "excel.CSV": b"\xef\xbb\xbfMy export;\r\n\r\n" + separated(";") + b";\r\n",
    "a.tsv": separated("\t"),
    "a.jsonl.gz": gzip.compress("\n\n".join(map(json.dumps, RECORDS)).encode()),
}


@pytest.mark.parametrize("name", FILES)
def test_a_table_gives_its_text_column(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    assert tokens(tmp_path) == tokens(TEXTS)
    assert tokens(tmp_path / name, max_documents=2) == tokens(TEXTS[:2])
    with pytest.raises(JaxembError, match="no column 'title'.*--column"):
        tokens(tmp_path / name, column="title")


def test_parquet_records_and_frames(tmp_path):
    table = pa.Table.from_pylist(RECORDS)
    pq.write_table(table, tmp_path / "a.parquet")
    assert tokens(tmp_path / "a.parquet") == tokens(RECORDS) == tokens(TEXTS)
    assert tokens(table.to_pandas()) == tokens(TEXTS)
    os.truncate(tmp_path / "a.parquet", 100)
    with pytest.raises(JaxembError, match="not a whole Parquet"):
        tokens(tmp_path / "a.parquet")


def test_a_tsv_title_may_start_with_a_quotation_mark(tmp_path):
    rows = ['"Heroes\tfirst song', '"Weird Al" live\t00123 007', 'A 12"\tlast song']
    (tmp_path / "a.tsv").write_text("\n".join(["title\ttext", *rows]))
    assert tokens(tmp_path) == tokens(["first song", "00123 007", "last song"])
    assert tokens(tmp_path, column="title") == tokens(["heroes", "weird al live", "a 12"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'id,text\n1,a b\n2,"c d\n3,e f\n'),
        ("a.csv", "id,text\n1,a b\n2,c, d\n"),
        ("a.tsv", 'title\ttext\nx\t"a\tb"\n"Heroes\ta b\nA 12"\tc d\n'),
        ("a.jsonl", '{"text": "a b"}\n\n{"text": "c\n'),
        ("a.jsonl", '{"id": 1}\n\n{"id": 2, "text": "c d"}\n'),
        ("a.jsonl", '{"text": "a b"}\n\n{"title": "c d"}\n'),
    ],
)
def test_a_row_that_would_be_lost_is_named(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(JaxembError, match=f"{name}: line 3"):
        tokens(tmp_path / name)


def test_data_sets_as_objects_and_as_streams_that_are_left_early(tmp_path):
    (tmp_path / "set").mkdir()
    pq.write_table(pa.Table.from_pylist(RECORDS * 5000), tmp_path / "set" / "train.parquet", 500)
    code = f"""
import datasets, jaxemb, pytest
dataset = datasets.Dataset.from_list({RECORDS!r})
for source in dataset, dataset.to_iterable_dataset(), "hf:set":
    print(jaxemb.encode_corpus(source, min_count=1, max_documents=4).total_words)
with pytest.raises(jaxemb.JaxembError, match="splits: train"):
    jaxemb.encode_corpus(datasets.DatasetDict(train=dataset))
with pytest.raises(jaxemb.JaxembError, match="cannot open"):
    jaxemb.encode_corpus("hf:set::test")
"""
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "home")}
    options = {"cwd": tmp_path, "env": environment, "text": True, "timeout": 120}
    assert subprocess.check_output([sys.executable, "-c", code], **options).split() == ["13"] * 3


PIECES = [*' ,;\t\n\n\r"{}[]:1', "text", '"text"', "a b", "null", '{"text":']


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join),
    st.sampled_from(["csv", "tsv", "jsonl"]),
)
def test_any_table_is_read_or_refused(tmp_path_factory, text, suffix):
    (path := tmp_path_factory.getbasetemp() / f"fuzzed.{suffix}").write_text(text)
    with suppress(JaxembError):
        assert jaxemb.encode_corpus(path, min_count=1).total_words <= len(text)
