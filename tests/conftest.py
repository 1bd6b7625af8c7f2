import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from hypothesis import settings

import jaxemb
from tests import planted

JAXEMB = Path(sysconfig.get_path("scripts"), "jaxemb")

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["JAXEMB_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def words():
    return planted.topic_words()


@pytest.fixture(scope="session")
def corpus(words):
    return jaxemb.encode_corpus(planted.topic_lines(words))


@pytest.fixture(scope="session")
def model(corpus):
    return planted.train(corpus)


@pytest.fixture
def saved(model, tmp_path):
    jaxemb.save(model, tmp_path / "model")
    return tmp_path / "model"


@pytest.fixture(scope="session")
def ambiguous_corpus(words):
    return jaxemb.encode_corpus(planted.ambiguous_lines(words))


@pytest.fixture(scope="session")
def ambiguous_model(ambiguous_corpus):
    return planted.train(ambiguous_corpus)


@pytest.fixture(scope="session")
def sense_model(ambiguous_model, ambiguous_corpus):
    return planted.find_senses(ambiguous_model, ambiguous_corpus)


@pytest.fixture
def run(tmp_path):
    def run(command, stdin=""):
        program, *arguments = command.split()
        start = [JAXEMB] if program == "jaxemb" else [sys.executable, "-m", program]
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
        options = {"cwd": tmp_path, "env": environment, "capture_output": True, "text": True}
        return subprocess.run([*start, *arguments], input=stdin, **options)

    return run
