"""The commands, as users run them: separate processes, in an empty folder."""

import json
import os
import select
import shutil
import subprocess
import sys
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import eval.report
import jaxemb
from jaxemb.commands import runner
from jaxemb.commands.main import main
from tests import planted
from tests.conftest import JAXEMB
from tests.test_docs import blocks


def test_the_readmes_examples_and_the_commands_with_no_arguments(run, tmp_path, monkeypatch):
    (tmp_path / "articles").mkdir()
    for path in sorted(jaxemb.builtin_corpus().iterdir())[:12]:
        shutil.copy(path, tmp_path / "articles")
    lines = "".join(blocks("README.md", "sh")).splitlines()
    commands = [part.strip() for line in lines for part in line.partition("#")[0].split("&&")]
    commands = [each for each in commands if not each.startswith(("pip ", "python -m pytest"))]
    assert commands[0] == "python -m train.pipeline"
    commands[0] += " --epochs 4"  # In place of 20, to keep the tests quick.
    for command in commands:
        done = run(command.removeprefix("python -m "))
        assert done.returncode == 0, done.stderr
    monkeypatch.chdir(tmp_path)
    exec("".join(blocks("README.md", "python")), {})

    stages = "pretrained", "senses", "thesaurus", "compressed", "tuned"
    assert [len(jaxemb.load(tmp_path / "models" / name).history) for name in stages] == [
        *range(1, 6)
    ]
    assert "held_out_recall" in (tmp_path / "models" / "report.html").read_text("utf-8")
    [score] = json.loads(run("eval.synonyms --json").stdout)
    assert score["after"]["recall"] > 2 * score["before"]["recall"]
    assert score["after"]["antonyms"] < score["before"]["antonyms"] / 10
    [result] = json.loads(run("eval.similarity --json").stdout)
    assert result["in_vocabulary"]["spearman"] > 0.25
    assert f"{result['in_vocabulary']['spearman']:.3f}" in run("eval.similarity").stdout
    [senses] = json.loads(run("eval.similarity --model models/senses --json").stdout)
    assert senses["max_sim"]["spearman"] > 0.25


def test_standard_input_gives_the_model_that_python_does(run, tmp_path, words, model):
    (tmp_path / "train.py").write_text("raise SystemExit('the user has a train.py')")
    text = "\n".join(map(" ".join, planted.topic_lines(words)))
    done = run(
        "jaxemb pretrain --corpus - --out m --dim 32 --subsample 0 --replicas 2 --json", text
    )
    assert json.loads(done.stdout)["losses"] == model.history[0].losses
    assert np.array_equal(jaxemb.load(tmp_path / "m").vectors, model.vectors)


def test_neighbors(run, saved, model):
    word = model.words[0]
    nearest = jaxemb.neighbors(model, word, 3)
    [result] = json.loads(run(f"eval.neighbors {word.upper()} --model model --k 3 --json").stdout)
    assert [(each["word"], each["cosine"]) for each in result["neighbors"]] == nearest
    assert nearest[0][0] in run(f"jaxemb neighbors {word} --model model").stdout


def test_tagging_answers_before_its_input_ends(sense_model, words, tmp_path):
    jaxemb.save(sense_model, tmp_path)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([JAXEMB, "tag", "--model", tmp_path], **pipes) as process:
        process.stdin.write(f"{words[1, 0]} BANK, é\r\n".encode())
        assert select.select([process.stdout], [], [], 60)[0]
        assert process.stdout.readline().decode() == f"{words[1, 0]} BANK#1, é\r\n"


def test_analogy(run, saved, words):
    (saved.parent / "q.txt").write_text(f": mine\n{' '.join(words[0, :4])}\na b c d\n")
    results = json.loads(run("eval.analogy --model model model --data q.txt --json").stdout)
    assert [result["sections"]["mine"]["asked"] for result in results] == [1, 1]
    assert "1/2" in run("jaxemb analogy --model model --data q.txt").stdout


def test_a_bad_setting_is_a_usage_error(run):
    done = run("train.pretrain --learning-rate 5")
    assert done.returncode == 2
    assert "learning_rate must be" in done.stderr


def test_info(run, saved, model):
    assert json.loads(run("jaxemb info --model model --json").stdout)["words"] == len(model)
    assert "loss by epoch" in run("jaxemb info --model model").stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train.pretrain --corpus missing.txt", "no such file"),
        ("train.pretrain --corpus latin.txt", "latin.txt: line 1 is not UTF-8"),
        ("train.pretrain --corpus latin.txt --out .", "not a model"),
        ("train.pretrain --corpus latin.txt --out latin.txt/m", "cannot write"),
        ("eval.similarity", "no model at"),
        ("eval.similarity --model damaged", "is damaged"),
        ("eval.similarity --model model --data missing.csv", "no such file"),
        ("eval.similarity --model model --data latin.txt", "not UTF-8"),
        ("eval.neighbors 语言 --model model", "unknown"),
        ("train.senses --model model", "shares almost no words"),
        ("jaxemb tag --model model", "no senses"),
        ("train.autoencoder --model model --out ./model/", "own input"),
        ("train.finetune --model model/model.json --out model", "own input"),
        ("train.pipeline --widths 500", "must not grow"),
        ("train.pipeline --widths 50 --skip autoencoder", "would do nothing"),
        ("train.pipeline --model model --dim 50", "would do nothing"),
        ("train.pipeline --queries missing.txt", "missing.txt"),
        ("eval.report --model model --out latin.txt", "--overwrite"),
        ("eval.similarity --model model", "does not fit"),
        ("eval.neighbors a --model model --k 0", "k must be at least 1"),
        ("jaxemb nonesuch", "no command"),
    ],
)
def test_errors_are_one_line(saved, model, tmp_path, monkeypatch, command, message):
    (tmp_path / "latin.txt").write_bytes("café au lait".encode("cp1252"))
    jaxemb.save(model, tmp_path / "damaged")
    os.truncate(next((tmp_path / "damaged").glob("vectors-*")), 200)
    program, *arguments = command.split()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [program, *arguments])
    start = main if program == "jaxemb" else partial(runner.run, import_module(program).main)
    with pytest.raises(SystemExit) as stop:  # Python prints its one line, and exits with 1.
        start()
    [line] = stop.value.code.splitlines()
    assert message in line
    assert not (tmp_path / "models").exists()


def test_the_pipeline_skips_what_does_not_help_and_quotes_nothing(run, tmp_path, words):
    rows = (json.dumps({"abstract": " ".join(line)}) for line in planted.ambiguous_lines(words))
    (tmp_path / "docs.jsonl").write_text("\n".join(rows))
    text = "--corpus docs.jsonl --column abstract"
    done = run(f"jaxemb pipeline {text} --dim 32 --subsample 0 --epochs 5 --skip thesaurus --json")
    result = json.loads(done.stdout)
    assert [(each["dim"], each["similarity"]) for each in result["models"]] == [
        (32, {}),
        (32, {}),
        (24, {}),
    ]
    assert "barely overlaps" in result["skipped"]["finetune"]
    assert "does not fit" in result["skipped"]["ws353"]
    made = sorted(os.listdir(tmp_path / "models"))
    assert made == ["compressed", "pretrained", "report.html", "senses"]
    senses = jaxemb.list_senses(jaxemb.load(tmp_path / "models" / "compressed"), "bank")
    assert [(len(each.typical) > 2, each.examples) for each in senses] == [(True, [])] * 2
    page = (tmp_path / "models" / "report.html").read_text("utf-8")
    assert page.count('"example":[]') == page.count('"example":') > 0


def test_a_report_quotes_a_models_passages_only_if_asked(tmp_path):
    stored = Path(__file__).parents[1] / "model" / "stored" / "version-1-senses"
    [passage, *_] = jaxemb.list_senses(
        old := jaxemb.load(stored), old.words[old.senses.classifier.words[0]]
    )[0].examples
    for examples in False, True:
        eval.report.main((stored,), tmp_path / "report.html", examples=examples)
        assert (passage in (tmp_path / "report.html").read_text("utf-8")) == examples
