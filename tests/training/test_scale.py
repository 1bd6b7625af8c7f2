"""Checkpoints, the corpus on disk, and several devices and processes."""

import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import jax
import numpy as np
import pytest

import jaxemb
from jaxemb import Checkpoints, JaxembError
from jaxemb.algorithms import skipgram
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.training.checkpoints import Slot
from jaxemb.training.pretrain.plan import accelerator_lanes
from jaxemb.training.pretrain.replicas import Replicas
from tests import planted

CONFIG = jaxemb.SkipgramConfig(dim=32, subsample=0, replicas=2)


def train(corpus, folder, resume, config=CONFIG):
    with Checkpoints(folder, resume=resume, interval=0) as checkpoints:
        return jaxemb.pretrain(planted.KEY, corpus, config, checkpoints=checkpoints, progress=False)


def fail_after(monkeypatch, owner, name, calls):
    real, numbers = getattr(owner, name), count()

    def failing(*arguments):
        if next(numbers) == calls:
            raise OSError("No space left on device")
        return real(*arguments)

    monkeypatch.setattr(owner, name, failing)


def test_a_run_resumes_to_the_same_bytes_or_says_why_not(
    corpus, model, words, tmp_path, monkeypatch
):
    folder = tmp_path / "run"
    fail_after(monkeypatch, os, "fsync", 61)  # In the middle of a save.
    with pytest.raises(OSError, match="No space"):
        train(corpus, folder, False)
    with pytest.raises(JaxembError, match="unfinished run"):
        train(corpus, folder, False)
    with pytest.raises(JaxembError, match="epochs was 5 and is 4"):
        train(corpus, folder, True, replace(CONFIG, epochs=4))
    with pytest.raises(JaxembError, match="the text was 60,000 words"):
        train(jaxemb.encode_corpus(planted.topic_lines(words)[::-1]), folder, True)
    fail_after(monkeypatch, Slot, "save", 46)  # It has 45 of its 65 rounds to go.
    resumed = train(corpus, folder, True)
    assert np.array_equal(resumed.vectors, model.vectors)
    assert resumed.history == model.history
    assert not folder.exists()


def test_a_run_resumes_on_other_hardware(corpus, words, tmp_path, monkeypatch):
    fail_after(monkeypatch, Slot, "save", 20)
    with pytest.raises(OSError, match="No space"):
        train(corpus, tmp_path, False)
    assert planted.purity(train(corpus, tmp_path, True, replace(CONFIG, replicas=4)), words) > 0.95


def test_senses_resume(ambiguous_model, ambiguous_corpus, sense_model, tmp_path, monkeypatch):
    def find():
        with Checkpoints(tmp_path, resume=True, interval=0) as checkpoints:
            config, options = jaxemb.SensesConfig(replicas=2), {"checkpoints": checkpoints}
            return jaxemb.train_senses(
                planted.KEY, ambiguous_model, ambiguous_corpus, config, **options
            )

    fail_after(monkeypatch, Slot, "save", 9)
    with pytest.raises(OSError, match="No space"):
        find()
    monkeypatch.delattr(jaxemb.training.senses.induction, "cluster_words")
    assert np.array_equal(find().senses.vectors, sense_model.senses.vectors)


def test_a_second_run_is_refused_and_saves_take_turns(model, tmp_path):
    with Checkpoints(tmp_path / "run"), pytest.raises(JaxembError, match="another run"):
        Checkpoints(tmp_path / "run").__enter__()
    models = [replace(model, vectors=model.vectors + number) for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda each: jaxemb.save(each, tmp_path / "model"), models))
    found = jaxemb.load(tmp_path / "model", verify=True)
    assert any(np.array_equal(found.vectors, each.vectors) for each in models)


@pytest.fixture
def start(tmp_path, words):
    (tmp_path / "text.txt").write_text("\n".join(map(" ".join, planted.topic_lines(words))))
    processes = []

    def start(flags, command="pretrain", **variables):
        common = "--corpus text.txt --dim 32 --subsample 0 --replicas 2 --no-progress"
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])} | variables
        arguments = [sys.executable, "-m", f"train.{command}", *common.split(), *flags.split()]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        processes.append(subprocess.Popen(arguments, cwd=tmp_path, env=environment, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()


def wait_for(path, process):
    while not path.exists():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.002)


def test_a_terminated_then_killed_pipeline_gives_the_same_bytes(start, model, tmp_path):
    flags = "--out out --skip senses autoencoder finetune report --checkpoint-seconds 0 --resume"
    saved = tmp_path / "out" / "jaxemb-checkpoint" / "state-pretrain" / "model.json"
    wait_for(saved, first := start(flags, "pipeline"))
    first.send_signal(signal.SIGTERM)
    assert "go on with --resume" in first.communicate(timeout=60)[0]
    before, second = saved.read_bytes(), start(flags, "pipeline")
    while saved.read_bytes() == before:
        assert second.poll() is None
        time.sleep(0.002)
    second.kill()
    second.wait()
    assert start(flags, "pipeline").wait(120) == 0
    assert np.array_equal(jaxemb.load(tmp_path / "out" / "pretrained").vectors, model.vectors)
    assert not (tmp_path / "out" / "jaxemb-checkpoint").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs Gloo on loopback")
def test_two_processes_of_two_devices_survive_a_lost_peer(start, words, tmp_path):
    def launch(flags):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        flags += f" --replicas 4 --out out --processes 2 --coordinator {address}"
        return [start(f"{flags} --process-id {n}", JAX_NUM_CPU_DEVICES="2") for n in (0, 1)]

    first, second = launch("--checkpoint-seconds 0")
    wait_for(tmp_path / "out" / "jaxemb-checkpoint" / "state-pretrain" / "model.json", first)
    second.kill()
    # It would exit by itself a minute later, when JAX gives up on the peer's heartbeat.
    assert any("has another host stopped?" in line for line in first.stdout)
    first.kill()
    first.wait()
    assert [process.wait(120) for process in launch("--resume")] == [0, 0]
    model = jaxemb.load(tmp_path / "out")
    assert model.history[0].settings["replicas"] == 4
    assert planted.purity(model, words) > 0.95


def test_a_mapped_axis_merges_as_threads_do(corpus):
    plan = jaxemb.make_plan(corpus, CONFIG)
    batch, state = (
        next(jaxemb.batches(planted.KEY, plan)),
        skipgram.init(planted.KEY, plan.layout, CONFIG),
    )

    def replica(_):
        return skipgram.step(planted.KEY, state, batch, CONFIG, axis_name="replicas")[0].params

    mapped = jax.vmap(replica, axis_name="replicas")(np.arange(2))
    with ThreadPoolExecutor(2) as pool:
        threaded = Replicas(plan, pool, None).run_round(planted.KEY, state, batch, iter([]))[0]
    for both, wanted in zip(mapped, threaded.params, strict=True):
        np.testing.assert_allclose(both, [wanted, wanted], atol=1e-4)


def test_an_accelerators_shapes_learn(corpus, words, monkeypatch):
    assert [accelerator_lanes(tokens) for tokens in (2048, 100_000, 10**7)] == [16, 128, 512]
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    # A width that no other test uses, so that nothing compiled for the CPU's shapes is reused.
    assert planted.purity(planted.train(corpus, dim=70, lanes=64), words) > 0.95


def test_batches_reach_past_2_to_the_31(tmp_path):
    size = 2**31 + 2**28
    ids = np.memmap(tmp_path / "sparse", np.int32, "w+", shape=size)
    ids[2**31 :: 2**20] = 1
    plan = jaxemb.make_plan(
        jaxemb.Corpus(Vocabulary(("a", "b"), np.array([size, 256])), ids, size, 1),
        jaxemb.SkipgramConfig(subsample=0),
    )
    found = (
        np.asarray(b.words)[np.asarray(b.tokens)[: b.size]]
        for b in jaxemb.batches(planted.KEY, plan)
    )
    assert any(text.any() for text in islice(found, 200))
