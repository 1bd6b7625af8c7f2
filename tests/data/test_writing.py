import csv
import gzip
import io
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

import jaxemb
from jaxemb import JaxembError
from jaxemb.data.text.writing import guard, replacing, unguard, write_sheet


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("review.csv", "word,synonym,keep\na,b,yes\n"),
        ("corpus.txt", "some text\n"),
        ("model.json", '{"format": "jaxemb-model"}'),
        ("theirs.vec", "1 2\na 0.5 0.25\n"),
        ("report.html", '<meta name="generator" content="jaxemb report">'),
    ],
)
def test_a_users_file_is_replaced_only_when_they_say_so(model, tmp_path, name, text):
    (path := tmp_path / name).write_text(text)
    (link := tmp_path / "link").symlink_to(path)
    for target in path, link:
        with pytest.raises(JaxembError, match="--overwrite"):
            jaxemb.export(model, target)
    assert path.read_text() == text
    jaxemb.export(model, path, overwrite=True)
    assert path.read_text().startswith("300 32")


def test_our_own_output_is_replaced_while_it_is_unchanged_and_of_that_kind(model, tmp_path):
    (path := tmp_path / "v.txt.gz").touch(0o600)
    jaxemb.export(model, path)
    jaxemb.export(model, path)
    assert gzip.decompress(path.read_bytes()).startswith(b"300 32")
    assert path.stat().st_mode & 0o777 == 0o600
    with pytest.raises(JaxembError, match="not a glove file"):
        jaxemb.export(model, path, "glove")
    path.write_bytes(path.read_bytes() + gzip.compress(b"mine 1 2"))
    with pytest.raises(JaxembError, match="--overwrite"):
        jaxemb.export(model, path)


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "a").write_text("old")

    def write():
        with replacing(path, None, overwrite=True) as stream:
            stream.write(b"new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write()
    assert (os.listdir(tmp_path), path.read_text()) == (["a"], "old")


@pytest.mark.parametrize("word", ["＝1+1", "a;=1+1", "a\t@x", " =1", '"=1', "＠x", "a,-1", "x\n+1"])
@pytest.mark.parametrize("separator", ",;\t")
def test_no_spreadsheet_finds_a_formula(tmp_path, word, separator):
    write_sheet(tmp_path / "a.csv", ["word"], [[word]])
    text = (tmp_path / "a.csv").read_text("utf-8-sig")
    for quoting in csv.QUOTE_MINIMAL, csv.QUOTE_NONE:
        rows = csv.reader(io.StringIO(text), delimiter=separator, quoting=quoting)
        assert not any(cell.strip(' "')[:1] in [*"=+-@＝＠"] for row in rows for cell in row)


@given(st.text("a1 '\"=＝;,\t\n-#", max_size=8))
def test_guards_come_off(text):
    assert unguard(guard(text)) == text
