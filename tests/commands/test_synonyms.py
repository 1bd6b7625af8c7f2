"""`jaxemb thesaurus`, `export`, `search` and `synonyms`."""

import csv
import json
from pathlib import Path

import openpyxl
import pytest

import jaxemb
from eval import search, synonyms
from jaxemb import JaxembError
from jaxemb.commands import export
from jaxemb.commands.queries import QueryFlags
from jaxemb.commands.runner import run as run_here
from jaxemb.commands.text import TextFlags
from jaxemb.config.adjust import ShrinkConfig
from train import thesaurus

HEADER = "word,synonym,keep,kind,direction,score,evidence"
SOFA, TYPO = "sofa,couch,{},synonym,both ways,0.9,x", "toliet,toilet,{},misspelling,one way,0.8,x"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_from_text_through_a_reviewed_sheet_to_a_search_engine(run, saved, words, capsys):
    first, second = words[0, :2]
    lines = [" ".join(row) for row in words] * 5 + [f"{first} {second} ({first[0]}{second[0]}X)"]
    Path("text.txt").write_text("\n".join(lines))
    Path("log.csv").write_text(f"Query;Count\n{first[:3]}{first[2:]};1,200\n")
    done = run("jaxemb thesaurus --model model --corpus text.txt --queries log.csv --json")
    assert json.loads(done.stdout)["sure"] == {"misspelling": 1}, done.stderr

    model = Path("models/thesaurus")
    export.main(Path("sheet.csv"), "sheet", model)
    with Path("sheet.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {row["keep"] for row in rows} == {""}
    assert (rows[0]["synonym"], rows[0]["searches"]) == (first, "1200")
    export.main(Path("rules.txt"), "solr", model)
    assert Path("rules.txt").read_text() == "{0} => {0}, {1}\n".format(rows[0]["word"], first)

    Path("docs.tsv").write_text(f"id\ttext\nd1\t{second}\nd2\t{first}\n")
    Path("queries.tsv").write_text(f"id\ttext\nq1\t{rows[0]['word']}\n")
    Path("qrels.tsv").write_text("q1\td2\t1\n")
    search.main(*map(Path, ["docs.tsv", "queries.tsv", "qrels.tsv", "rules.txt"]))
    assert "0.0000 -> 1.0000" in capsys.readouterr().out
    synonyms.main(model, gold=(Path("rules.txt"),), json=True)
    assert json.loads(capsys.readouterr().out)[0] == {
        "part": "sure",
        **dict.fromkeys(["pairs", "judged", "right", "precision"], 1),
    }

    Path("no.csv").write_text(f"word,synonym,keep\n{rows[0]['word']},{first},no\n")
    export.main(Path("next.csv"), "sheet", model, reviewed=(Path("no.csv"),))
    assert rows[0]["word"] not in Path("next.csv").read_text("utf-8")


def convert(name, *lines):
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for line in lines:
            book.active.append(line.split(","))
        book.save(name)
    else:
        Path(name).write_text("\n".join(lines))
    export.main(Path("rules.txt"), "solr", reviewed=(Path(name),))
    return Path("rules.txt").read_text().splitlines()


@pytest.mark.parametrize(
    ("name", "header", "marks", "note"),
    [
        ("s.csv", HEADER, ("no", "yes"), ""),
        ("s.csv", HEADER, ("", "Y"), ""),
        ("s.csv", HEADER.replace("keep", "keep (yes/no)"), ("no", "yes"), ""),
        ("s.csv", HEADER.replace("keep", "Approved?"), ("FALSE", "TRUE"), ""),
        ("s.csv", HEADER + ",my notes", ("no", "yes"), ",ask Ann"),
        ("s.csv", HEADER, ("antonym", "yes"), ",ask Ann"),
        ("s.xlsx", HEADER, ("no", "yes"), ""),
    ],
)
def test_only_what_was_approved_becomes_a_rule(name, header, marks, note):
    lines = SOFA.format(marks[0]) + note, TYPO.format(marks[1]) + note
    assert convert(name, header, *lines) == ["toliet => toliet, toilet"]


@pytest.mark.parametrize(
    ("header", "mark", "message"),
    [
        (HEADER, "", "no pair is approved"),
        (HEADER.replace("keep", "keep (yes/no)"), "no", "no pair is approved"),
        (HEADER.replace("keep", "ok"), "", "headed 'keep'"),
        (HEADER, "maybe", "line 2"),
        ("sofa => couch", "yes", "Solr file already"),
    ],
)
def test_a_sheet_that_approves_nothing_gets_a_message(header, mark, message):
    with pytest.raises(JaxembError, match=message):
        convert("sheet.txt", header, SOFA.format(mark))
    assert not Path("rules.txt").exists()


@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary", "glove", "fasttext", "sheet"])
@pytest.mark.parametrize("name", ["review.csv", "corpus.txt", "model/model.json"])
def test_no_format_replaces_a_users_file(saved, format, name):
    if not Path(name).exists():
        Path(name).write_text("my work")
    before = Path(name).read_bytes()
    with pytest.raises(JaxembError, match="--overwrite"):
        export.main(Path(name), format, saved)
    assert Path(name).read_bytes() == before


def test_our_own_vectors_are_replaced_and_others_when_asked(saved):
    for _ in range(2):
        export.main(Path("vectors.txt"), "glove", saved)
    export.main(Path("vectors.txt"), "word2vec", saved, overwrite=True)
    assert Path("vectors.txt").read_text().startswith("300 32\n")


def test_no_command_replaces_its_own_input(saved):
    export.main(Path("vectors.txt"), "word2vec", saved)
    Path("link").symlink_to(saved)
    Path("sheet.csv").write_text(f"{HEADER}\n{SOFA.format('yes')}")
    for call in (
        lambda: export.main(saved, "small", saved),
        lambda: export.main(Path("link"), "jaxemb", saved),
        lambda: export.main(saved, "small", saved / "model.json"),
        lambda: export.main(Path("vectors.txt"), "word2vec", Path("vectors.txt")),
        lambda: export.main(Path("sheet.csv"), "solr", reviewed=(Path("sheet.csv"),)),
        lambda: thesaurus.main(saved, out=saved),
    ):
        with pytest.raises(JaxembError, match="own input"):
            call()
    assert not jaxemb.load(saved).int8


@pytest.mark.parametrize(
    ("format", "flags"),
    [
        ("sheet", {"senses": True}),
        ("small", {"senses": True}),
        ("jaxemb", {"shrink_config": ShrinkConfig(ngram_mb=1)}),
        ("glove", {"mining_config": jaxemb.MiningConfig(per_word=2)}),
        ("word2vec", {"antonyms": (Path("a.csv"),)}),
        ("fasttext", {"query_flags": QueryFlags(queries=Path("log.txt"))}),
        ("word2vec", {"reviewed": (Path("s.csv"),)}),
        ("sheet", {"stop_words": False}),
        ("solr", {"reviewed": (Path("s.csv"),), "model": Path("model")}),
        ("solr", {"reviewed": (Path("s.csv"),), "mining_config": jaxemb.MiningConfig(top=9)}),
    ],
)
def test_export_ignores_no_flag(format, flags):
    with pytest.raises(JaxembError, match="needs --format|leave out"):
        export.main(Path("out"), format, **flags)


def test_other_flags_that_cannot_work_are_refused(saved, capsys):
    for call in (
        lambda: thesaurus.main(saved, TextFlags(corpus=("a.txt",)), vectors_only=True),
        lambda: thesaurus.main(saved, thesaurus_config=jaxemb.ThesaurusConfig(language="latin")),
        lambda: thesaurus.main(saved, query_flags=QueryFlags(query_column="q")),
        lambda: synonyms.main(saved, baseline=saved, gold=(Path("wordnet"),)),
        lambda: synonyms.main(saved, stem=True),
    ):
        with pytest.raises(JaxembError, match="--|language"):
            call()
    with pytest.raises(SystemExit):
        run_here(export.main, "--out s.csv --format sheet --per-word 100000".split())  # noqa: SIM905
    assert "at most 100" in capsys.readouterr().err
