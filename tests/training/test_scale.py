"""Checkpoints, the corpus on disk, and several devices and processes."""

import os
import re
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
from jaxemb.training.checkpoints import Checkpoint
from jaxemb.training.pretrain.plan import accelerator_lanes
from jaxemb.training.pretrain.stage import first_state
from jaxemb.training.pretrain.teams import Devices, team_for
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
    fail_after(monkeypatch, Checkpoint, "save", 46)  # It has 45 of its 65 rounds to go.
    resumed = train(corpus, folder, True)
    assert np.array_equal(resumed.vectors, model.vectors)
    assert resumed.history == model.history
    assert not folder.exists()


def test_a_run_resumes_on_other_hardware(corpus, words, tmp_path, monkeypatch):
    fail_after(monkeypatch, Checkpoint, "save", 20)
    with pytest.raises(OSError, match="No space"):
        train(corpus, tmp_path, False)
    assert planted.purity(train(corpus, tmp_path, True, replace(CONFIG, replicas=4)), words) > 0.95


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's maps")
@pytest.mark.parametrize(
    "array",
    [np.ones(0), np.ones(3, bool), np.ones((2**10, 2**8)), np.ones((3, 2)).T, np.float32(2)],
    ids=lambda array: str(array.shape),
)
def test_a_loaded_checkpoint_holds_no_map_of_its_files(array, tmp_path):
    """Windows could neither replace nor delete them."""
    with Checkpoints(tmp_path / "run") as checkpoints:
        checkpoint = checkpoints.named("stage", {})
        checkpoint.save({}, {"part": array})
        _, loaded = checkpoint.load()
        assert str(tmp_path) not in Path("/proc/self/maps").read_text()
    np.testing.assert_array_equal(loaded["part"], array)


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

    def start(flags, module="benchmarks.training.loopback", **variables):
        common = "--corpus text.txt --dim 32 --subsample 0 --replicas 2 --no-progress"
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])} | variables
        arguments = [sys.executable, "-m", module, *common.split(), *flags.split()]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        pipes["stdin"] = subprocess.PIPE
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
    flags = "--out out --epochs 5 --no-phrases --checkpoint-seconds 0 --resume"
    flags += " --skip senses thesaurus autoencoder finetune report"
    saved = tmp_path / "out" / "jaxemb-checkpoint" / "state-pretrain" / "model.json"
    wait_for(saved, first := start(flags, "train.pipeline"))
    first.send_signal(signal.SIGTERM)
    assert "go on with --resume" in first.communicate(timeout=60)[0]
    before, second = saved.read_bytes(), start(flags, "train.pipeline")
    while saved.read_bytes() == before:
        assert second.poll() is None
        time.sleep(0.002)
    second.kill()
    second.wait()
    assert start(flags, "train.pipeline").wait(120) == 0
    assert np.array_equal(jaxemb.load(tmp_path / "out" / "pretrained").vectors, model.vectors)
    assert not (tmp_path / "out" / "jaxemb-checkpoint").exists()


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


@pytest.mark.skipif(sys.platform != "linux", reason="needs Gloo on loopback")
def test_hosts_stop_when_they_are_terminated_while_they_read(start):
    flags = f"--corpus - --out out --processes 2 --coordinator {free_address()}"
    processes = [start(f"{flags} --process-id {number}") for number in (0, 1)]
    for process in processes:  # More than a pipe holds, so this returns only once it is reading.
        process.stdin.write("a line of text\n" * 100_000)
        process.stdin.flush()
    for process in processes:
        process.terminate()
    assert [process.wait(20) for process in processes] == [-signal.SIGTERM] * 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs Gloo on loopback")
def test_two_processes_of_two_devices_survive_a_lost_peer(start, words, tmp_path):
    def launch(flags):
        flags += f" --replicas 4 --out out --processes 2 --coordinator {free_address()}"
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


@pytest.fixture(scope="module")
def one_round(corpus, model):
    """A plan, a trained state and a batch."""
    plan = jaxemb.make_plan(corpus, CONFIG, start=model)
    return plan, first_state(planted.KEY, plan), next(jaxemb.batches(planted.KEY, plan))


def test_a_mapped_axis_merges_as_threads_do(one_round):
    plan, state, batch = one_round

    def replica(_):
        return skipgram.step(planted.KEY, state, batch, CONFIG, axis_name="replicas")[0].params

    mapped = jax.vmap(replica, axis_name="replicas")(np.arange(2))
    with team_for(plan, iter([batch])) as team:
        strips, _ = team.run_round(planted.KEY, team.split(jax.tree.map(np.array, state.params)))
    for both, wanted, before in zip(mapped, team.join(strips), state.params, strict=True):
        np.testing.assert_allclose(both, [wanted, wanted], atol=1e-4)
        assert not np.allclose(wanted, before, atol=1e-2)


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    """Settings that no other test uses go with this, so that nothing traced for a CPU is reused."""
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")


def test_an_accelerators_round_is_a_cpus(corpus, request):
    plan = jaxemb.make_plan(corpus, replace(CONFIG, dim=80, replicas=1))
    state = first_state(planted.KEY, plan)
    batch = next(jaxemb.batches(planted.KEY, plan))
    wanted, _ = skipgram.step(planted.KEY, state, batch, plan.config)
    request.getfixturevalue("as_on_a_gpu")
    wider = state._replace(layout=replace(plan.layout, max_length=1000))  # Traced anew.
    found, _ = skipgram.step(planted.KEY, wider, batch, plan.config)
    for left, right in zip(found.params, wanted.params, strict=True):
        np.testing.assert_allclose(left, right, atol=1e-4)


@pytest.mark.usefixtures("as_on_a_gpu")
def test_an_accelerators_shapes_learn(corpus, words):
    assert [accelerator_lanes(tokens) for tokens in (2048, 100_000, 10**7)] == [16, 128, 512]
    assert planted.purity(planted.train(corpus, dim=170, lanes=64), words) > 0.95


@pytest.mark.usefixtures("as_on_a_gpu")
def test_a_round_for_cuda_asks_nothing_of_the_host_and_no_loop_follows_a_words_length(words):
    def loop_lengths(longest):
        corpus = jaxemb.encode_corpus(planted.topic_lines(words) + [[longest, longest]] * 5)
        plan = jaxemb.make_plan(corpus, replace(CONFIG, dim=90, replicas=1), round_tokens=10**6)
        batch = next(jaxemb.batches(planted.KEY, plan))
        params = jax.eval_shape(lambda: first_state(planted.KEY, plan)).params
        traced = Devices(plan, iter([])).program.trace(planted.KEY, params, plan.layout, batch)
        program = traced.lower(lowering_platforms=("cuda",)).as_text()
        assert not re.search(r"callback|infeed|outfeed|stablehlo\.(send|recv)", program)
        assert program.count("dot_general") == program.count("precision = [HIGHEST, HIGHEST]") > 0
        assert "while[" not in str(traced.jaxpr)  # Every loop is a scan, of a known length.
        return re.findall(r" length=(\d+)", str(traced.jaxpr))

    assert loop_lengths("short") == loop_lengths("".join(words[0])) != []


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
