"""python -m benchmarks.features"""

import gzip
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import jax
import pandas as pd
from gensim.models import KeyedVectors, Word2Vec
from sklearn.decomposition import PCA

import eval.report
import jaxemb
from benchmarks.queries import timed
from benchmarks.retrofitting import counter_fit
from benchmarks.trainers import measure
from jaxemb.commands.output import print_table
from jaxemb.commands.runner import run
from jaxemb.data.benchmarks import locate
from jaxemb.data.lexicon import relate

Work = Callable[[], Any]
Row = tuple[str, Work, str | None, Work | None]
"""A feature; its Python call; its command; the same job in a peer."""


def main(corpus: Path, seed: int = 0) -> None:
    """Time every feature from Python and as a cold command, beside a peer where there is one.

    A notebook makes the same calls as Python. `benchmarks.race` has the trainers' peers.

    Args:
        corpus: One file of plain English text.
        seed: For every stage.
    """
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, call, command, peer in _features(corpus, Path(scratch), jax.random.key(seed)):
            ours, theirs = timed(call)[0], peer and timed(peer)[0]
            launch = ["-c", "from jaxemb.commands.main import main; main()"]
            cold = command and measure([*launch, *command.split()], Path(scratch)).seconds
            times = (f"{each:.3f}" if each else "" for each in (cold, ours, theirs))
            rows.append([name, *times, f"{theirs / ours:.1f}x" if theirs else ""])
    print_table(["seconds", "command", "Python", "peer", "speed"], rows)


def _count_words(texts: Iterable[str]) -> None:
    """The least that gensim needs: no punctuation is split off, and no ids are kept."""
    Word2Vec(vector_size=1).build_vocab(text.lower().split() for text in texts)


def _sources(corpus: Path, folder: Path) -> Iterator[Row]:
    frame = pd.DataFrame({"text": [line for line in corpus.read_text("utf-8").split("\n") if line]})
    frame.to_csv(folder / "a.csv")
    frame.to_parquet(folder / "a.parquet")
    frame.to_json(folder / "a.jsonl", orient="records", lines=True)
    (folder / "a.gz").write_bytes(gzip.compress(corpus.read_bytes(), 1))
    readers: dict[Path, Callable[[Path], Iterable[str]]] = {
        corpus: lambda path: path.open(encoding="utf-8"),
        folder / "a.gz": lambda path: gzip.decompress(path.read_bytes()).decode().split("\n"),
        folder / "a.jsonl": lambda path: (json.loads(line)["text"] for line in path.open()),
        folder / "a.csv": lambda path: pd.read_csv(path, keep_default_na=False)["text"],
        folder / "a.parquet": lambda path: pd.read_parquet(path)["text"],
    }
    for path, read in readers.items():
        # Each row is timed before the next is made, so the loop's variables are still right.
        ours, theirs = lambda: jaxemb.encode_corpus(path), lambda: _count_words(read(path))  # noqa: B023
        yield f"read {path.suffix} (gensim)", ours, None, theirs


def _features(corpus: Path, folder: Path, key: jax.Array) -> Iterator[Row]:
    yield "help", lambda: None, "pretrain --help", None
    yield from _sources(corpus, folder)
    text, lexicon = jaxemb.encode_corpus(corpus), jaxemb.wordnet_lexicon()
    plain, split, out, file = (folder / name for name in ("plain", "split", "out", "vectors"))
    reading = f"--no-cache --corpus {corpus}"
    yield (
        "pretrain",
        lambda: jaxemb.pretrain(key, text, progress=False),
        f"pretrain {reading} --out {plain}",
        None,
    )
    model = jaxemb.load(plain)
    yield (
        "senses",
        lambda: jaxemb.train_senses(key, model, text, progress=False),
        f"senses {reading} --model {plain} --out {split}",
        None,
    )
    senses, words = jaxemb.load(split), corpus.read_text("utf-8")[:5_000_000]
    (folder / "tagged").write_text(words, "utf-8")
    yield (
        "tag, up to 5 MB",
        lambda: jaxemb.tag(senses, words),
        f"tag --model {split} --corpus {folder / 'tagged'}",
        None,
    )
    yield (
        "compress (scikit-learn's PCA)",
        lambda: jaxemb.train_autoencoder(key, model, progress=False),
        f"autoencoder --model {plain} --out {out}",
        lambda: PCA(75).fit_transform(model.vectors),
    )
    yield (
        "fine-tune (counter-fitting)",
        lambda: jaxemb.finetune_synonyms(key, model, progress=False),
        f"finetune --model {plain} --out {out}",
        lambda: counter_fit(model, relate(lexicon, model.vocabulary)),
    )

    tuned, peer = jaxemb.load(out), KeyedVectors(model.dim)
    peer.add_vectors(list(model.words), model.vectors)
    yield (
        "export text (gensim)",
        lambda: jaxemb.export(model, file),
        f"export --model {plain} --out {file}",
        lambda: peer.save_word2vec_format(str(file)),
    )
    yield (
        "import text (gensim)",
        lambda: jaxemb.load(file),
        f"info --model {file}",
        lambda: KeyedVectors.load_word2vec_format(str(file)),
    )
    yield (
        "first neighbours (gensim)",
        lambda: jaxemb.neighbors(model, "the"),
        f"neighbors the --model {plain}",
        lambda: peer.most_similar("the"),
    )
    yield (
        "word pairs (gensim)",
        lambda: jaxemb.score_similarity([model], jaxemb.read_pairs("ws353")),
        f"similarity --model {plain}",
        lambda: peer.evaluate_word_pairs(str(locate("ws353"))),
    )
    yield (
        "analogies (gensim)",
        lambda: jaxemb.score_analogies([model], jaxemb.read_analogies("analogies")),
        f"analogy --model {plain}",
        lambda: peer.evaluate_word_analogies(str(locate("analogies")), restrict_vocab=30_000),
    )
    yield (
        "score senses",
        lambda: jaxemb.score_senses(senses, jaxemb.read_sense_task("scws")),
        f"score-senses --model {split} --data scws",
        None,
    )
    yield (
        "score synonyms",
        lambda: jaxemb.score_synonyms(model, tuned),
        f"synonyms --baseline {plain} --model {out}",
        None,
    )
    yield (
        "mine synonyms",
        lambda: jaxemb.mine_synonyms(tuned),
        f"export --model {out} --format sheet --out {folder / 'sheet'}",
        None,
    )
    yield (
        "report",
        lambda: eval.report.main((split,), folder / "page"),
        f"report --model {split} --out {folder / 'page'}",
        None,
    )


if __name__ == "__main__":
    run(main)
