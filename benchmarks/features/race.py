"""python -m benchmarks.features.race"""

import gzip
import shlex
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import datasets
import jax
import pandas as pd
from gensim.models import KeyedVectors

import eval.report
import jaxemb
from benchmarks.features.peers import QUERIES, TEXTS, lines_of
from benchmarks.timing import Work, seconds_of
from benchmarks.training.trainers import measure
from jaxemb.commands.output import print_table
from jaxemb.commands.runner import run
from jaxemb.data.benchmarks.downloads import locate

_LAUNCH = "-c", "from jaxemb.commands.main import main; main()"
_TAGGED_CHARACTERS = 300_000


class Feature(NamedTuple):
    name: str
    call: Work | None
    command: str | None
    peer: str | None
    """A job of `peers.py`, with any argument."""


def main(corpus: list[Path], leave_out: tuple[str, ...] = (), seed: int = 0) -> None:
    """Time every feature from Python and as a cold command, each beside a peer's same job.

    A notebook makes the same calls as Python.

    Args:
        corpus: Files of plain English text. Each gets a table.
        leave_out: Do not time the features whose names hold any of these.
        seed: For every stage.
    """
    for path in corpus:
        with tempfile.TemporaryDirectory() as scratch:
            features = _features(path, Path(scratch), jax.random.key(seed))
            wanted = (f for f in features if not any(word in f.name for word in leave_out))
            rows = [_time(each, Path(scratch)) for each in wanted]
        print_table([path.name, "Python", "peer", "speed", "command", "peer", "speed"], rows)
        print()


def _time(feature: Feature, folder: Path) -> list[str]:
    def cells(ours: float | None, theirs: float | None) -> list[str]:
        if ours is None or theirs is None:
            return ["" if ours is None else f"{ours:.3g}", "", ""]
        return [f"{ours:.3g}", f"{theirs:.3g}", f"{theirs / ours:.1f}x"]

    name, call, command, peer = feature
    print(name, file=sys.stderr)
    jax.clear_caches()  # So that each call compiles, as a user's first does.
    warm = seconds_of(call) if call else None
    cold = measure([*_LAUNCH, *shlex.split(command)], folder).seconds if command else None
    peer_warm = peer_cold = None
    if peer:
        job, *argument = peer.split(maxsplit=1)
        peer_cold = measure(["-m", "benchmarks.features.peers", job, folder, *argument], folder)[0]
        peer_warm = float((folder / "seconds").read_text())
    return [name, *cells(warm, peer_warm), *cells(cold, peer_cold)]


def _features(corpus: Path, folder: Path, key: jax.Array) -> Iterator[Feature]:
    """Each is timed before the next is made."""
    lines = [line for line in corpus.read_text("utf-8").splitlines() if line.strip()]
    (folder / "text.txt").write_text("\n".join(lines), "utf-8")
    yield Feature("help", None, "pretrain --help", None)
    yield from _reading(folder)
    yield from _training(folder, key)
    yield from _files(folder)
    yield from _queries(folder)
    yield from _scores(folder)


def _reading(folder: Path) -> Iterator[Feature]:
    frame = pd.DataFrame({"text": lines_of(folder)})
    frame.to_csv(folder / "text.csv")
    frame.to_parquet(folder / "text.parquet")
    frame.to_json(folder / "text.jsonl", orient="records", lines=True)
    (folder / "text.gz").write_bytes(gzip.compress((folder / "text.txt").read_bytes(), 1))
    sources: dict[str, Any] = {
        kind: folder / f"text.{kind}" for kind in ("txt", "gz", "jsonl", "csv", "parquet")
    }
    sources["dataset"] = datasets.Dataset.from_pandas(frame)
    sources["lists"] = [line.lower().split() for line in lines_of(folder)]
    for kind, source in sources.items():
        yield Feature(f"read {kind}", partial(jaxemb.encode_corpus, source), None, f"read {kind}")


def _training(folder: Path, key: jax.Array) -> Iterator[Feature]:
    text, tokenize = folder / "text.txt", jaxemb.Tokenizer().tokenize
    tokens = "\n".join(" ".join(tokenize(line)) for line in lines_of(folder))
    (folder / "tokens.txt").write_text(tokens, "utf-8")
    (folder / "short.txt").write_text(
        short := text.read_text("utf-8")[:_TAGGED_CHARACTERS], "utf-8"
    )
    reading, start = f"--no-cache --corpus {text}", f"--model {folder}/plain"
    lexicon = jaxemb.wordnet_lexicon()

    def stage(name: str, make: Work, command: str, peer: str) -> Iterator[Feature]:
        def call() -> None:
            jaxemb.save(make(), folder / name)

        yield Feature(peer, call, f"{command} --out {folder}/out", peer)
        if not (folder / name).exists():  # It was not timed, but later features need its model.
            call()

    yield from stage(
        "plain",
        lambda: jaxemb.pretrain(key, jaxemb.encode_corpus(text), progress=False),
        f"pretrain {reading}",
        "pretrain",
    )
    model = jaxemb.load(folder / "plain")
    peer = KeyedVectors(model.dim)
    peer.add_vectors(list(model.words), model.vectors)
    peer.save(str(folder / "gensim.kv"), separately=["vectors"])
    yield from stage(
        "split",
        lambda: jaxemb.train_senses(key, model, jaxemb.encode_corpus(text), progress=False),
        f"senses {start} {reading}",
        "senses",
    )
    yield Feature(
        "tag",
        partial(jaxemb.tag, jaxemb.load(folder / "split"), short),
        f"tag --model {folder}/split --corpus {folder}/short.txt",
        "tag",
    )
    corpus = jaxemb.encode_corpus(text)
    find = partial(jaxemb.train_thesaurus, key, model, corpus, progress=False)
    yield Feature("thesaurus", find, f"thesaurus {start} {reading} --out {folder}/out", None)
    yield Feature("phrases", partial(jaxemb.list_phrases, text), f"phrases {reading}", "phrases")
    lines = lines_of(folder)
    halves = {"first": lines[: len(lines) // 2], "second": lines[len(lines) // 2 :]}
    yield Feature(
        "compare", partial(jaxemb.compare, jaxemb.load(folder / "split"), halves), None, None
    )
    compress = partial(jaxemb.train_autoencoder, key, model, progress=False)
    yield from stage("small", compress, f"autoencoder {start}", "compress")
    tune = partial(jaxemb.finetune_synonyms, key, model, lexicon, progress=False)
    yield from stage("tuned", tune, f"finetune {start}", "finetune")


def _files(folder: Path) -> Iterator[Feature]:
    plain = folder / "plain"
    yield Feature("open", partial(jaxemb.load, plain), f"info --model {plain}", "load own")
    kinds: list[Any] = ["word2vec", "word2vec-binary", "fasttext"]
    for kind in kinds:
        path = folder / kind
        (export := partial(jaxemb.export, jaxemb.load(plain), path, kind))()
        command = f"export --model {plain} --format {kind} --out {path}"
        yield Feature(f"export {kind}", export, command, f"export {kind}")
        load = partial(jaxemb.load, path)
        yield Feature(f"import {kind}", load, f"info --model {path}", f"load {kind}")


def _queries(folder: Path) -> Iterator[Feature]:
    model, texts = jaxemb.load(folder / "plain"), lines_of(folder)[:TEXTS]
    words, command = model.words[:QUERIES], f"neighbors --model {folder}/plain"
    one, many = (partial(jaxemb.neighbors, model, each) for each in (words[0], words))
    yield Feature("neighbours", one, f"{command} {words[0]}", "query one")
    yield Feature("1,000 neighbours", many, f"{command} {shlex.join(words)}", "query many")
    calls: dict[str, Work] = {
        "similarity": lambda: jaxemb.similarity(model, *words[:2]),
        "analogy": lambda: jaxemb.analogy(model, words[0], words[1], words[2]),
        "texts": lambda: jaxemb.embed_texts(model, texts),
    }
    for name, call in calls.items():
        yield Feature(name, call, None, f"query {name}")
    unseen = partial(jaxemb.embedding_table, model, [word + "ish" for word in words])
    yield Feature("1,000 unseen words", unseen, None, "unseen")
    yield Feature(
        "mine synonyms",
        partial(jaxemb.mine_synonyms, model),
        f"export --model {folder}/plain --format sheet --out {folder}/sheet",
        "query mine",
    )


def _scores(folder: Path) -> Iterator[Feature]:
    plain, split, tuned = (folder / name for name in ("plain", "split", "tuned"))
    model, senses, after = map(jaxemb.load, (plain, split, tuned))
    yield Feature(
        "score pairs",
        lambda: jaxemb.score_similarity([model], jaxemb.read_pairs("ws353")),
        f"similarity --model {plain}",
        f"pairs {locate('ws353')}",
    )
    yield Feature(
        "score analogies",
        lambda: jaxemb.score_analogies([model], jaxemb.read_analogies("analogies")),
        f"analogy --model {plain}",
        f"analogies {locate('analogies')}",
    )
    yield Feature(
        "score senses",
        lambda: jaxemb.score_senses(senses, jaxemb.read_sense_task("scws")),
        f"score-senses --model {split} --data scws",
        None,
    )
    yield Feature(
        "score synonyms",
        lambda: jaxemb.score_synonyms(model, after),
        f"synonyms --baseline {plain} --model {tuned}",
        None,
    )
    yield Feature(
        "report",
        lambda: eval.report.main((split,), folder / "page"),
        f"report --model {split} --out {folder}/page",
        "word_map",
    )


if __name__ == "__main__":
    run(main)
