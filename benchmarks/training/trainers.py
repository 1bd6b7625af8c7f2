"""Run any trainer on one corpus as a cold process, and keep what it made."""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

import joblib
import numpy as np

import jaxemb
from jaxemb.data.corpus.encoding import MIN_COUNT
from jaxemb.data.corpus.vocabulary import Vocabulary
from jaxemb.data.text.sources import read_blocks

Trainer = Literal["jaxemb", "jaxemb-python", "fasttext", "fasttext-new", "gensim"]
_HERE = Path(__file__).parent
_DEFAULTS = jaxemb.SkipgramConfig()


@dataclass(frozen=True)
class Settings:
    """What every trainer is given."""

    architecture: Literal["skipgram", "cbow"] = _DEFAULTS.architecture
    max_ngram: int = _DEFAULTS.max_ngram
    dim: int = _DEFAULTS.dim
    window: int = _DEFAULTS.window
    negatives: int = _DEFAULTS.negatives
    epochs: int = _DEFAULTS.epochs
    learning_rate: float | None = None
    """By default, ours is the recipe's and the peers' is fastText's 0.05."""
    subsample: float = _DEFAULTS.subsample
    min_count: int = MIN_COUNT
    replicas: int | None = None
    """Ours only. Peers get a thread for each core."""


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int
    model_bytes: int


class TrainerFailed(Exception):
    """A trainer's process ended with an error, such as fastText's NaN."""


class Track:
    """A corpus, its tokens for the peers, and a folder of finished runs."""

    def __init__(
        self, corpus: Sequence[Path], work: Path, peers_python: Path | None = None
    ) -> None:
        self._corpus, self._peers_python = [str(path) for path in corpus], peers_python
        work.mkdir(parents=True, exist_ok=True)
        draft, digest, tokenizer = work / "tokens.txt", hashlib.sha256(), jaxemb.Tokenizer()
        with draft.open("wb") as file:
            for block in read_blocks(corpus):
                *lines, unfinished = (tokenizer.tokenize(line) for line in str(block).split("\n"))
                text = "".join(" ".join(line) + "\n" for line in lines if line)
                encoded = (text + "".join(word + " " for word in unfinished)).encode()
                file.write(encoded)
                digest.update(b" ".join([*encoded.split(), b""]))
        self._folder = work / digest.hexdigest()[:12]
        self._folder.mkdir(exist_ok=True)
        self._tokens = draft.replace(self._folder / draft.name)

    def path(self, trainer: Trainer, settings: Settings, seed: int) -> Path:
        """Where a run's word vectors are kept, as a model folder."""
        if not trainer.startswith("jaxemb"):
            settings = replace(settings, replicas=None)
        return self._folder / "_".join(map(str, [trainer, *asdict(settings).values(), seed]))

    def vectors(self, trainer: Trainer, settings: Settings, seed: int) -> jaxemb.Model:
        """A run's vectors. A peer's are reused if they are there; ours never are."""
        path = self.path(trainer, settings, seed)
        if trainer.startswith("jaxemb") or not path.exists():
            self.train(trainer, settings, seed)
        return jaxemb.load(path)

    def train(self, trainer: Trainer, settings: Settings, seed: int) -> Cost:
        """Time start-up, reading, training and saving in the trainer's own format."""
        print(f"Training {trainer}, seed {seed}, {settings}", file=sys.stderr)
        options = asdict(settings) | {"seed": seed}
        kept = self.path(trainer, settings, seed)
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            python = None if trainer.startswith("jaxemb") else self._peers_python
            cost = measure(self._command(trainer, folder, options), Path(folder), python)
            if trainer.startswith("jaxemb"):
                shutil.rmtree(kept, ignore_errors=True)
                shutil.copytree(folder, kept)
            else:
                exported = Path(folder, "vectors.npz")
                _python(_HERE / "peers.py", "export", trainer, folder, exported, python=python)
                keep_vectors(exported, kept)
        return cost

    def _command(self, trainer: Trainer, folder: str, options: dict[str, object]) -> list[object]:
        if trainer == "jaxemb":
            flags = (f"--{name.replace('_', '-')}={value}" for name, value in options.items())
            return [
                "-m",
                "train.pretrain",
                "--out",
                folder,
                "--no-cache",
                *flags,
                "--corpus",
                *self._corpus,
            ]
        if trainer == "jaxemb-python":
            return [_HERE / "from_python.py", folder, json.dumps(options), *self._corpus]
        rate = options["learning_rate"] or _DEFAULTS.values.learning_rate
        settings = json.dumps(options | {"threads": joblib.cpu_count(), "learning_rate": rate})
        return [_HERE / "peers.py", "train", trainer, self._tokens, folder, settings]


def measure(arguments: Sequence[object], folder: Path, python: Path | None = None) -> Cost:
    """What it costs Python to run with these arguments, and write a model in the folder."""
    measured = json.loads(
        _python(_HERE.parent / "measure.py", python or sys.executable, *arguments)
    )
    size = sum(file.stat().st_size for file in folder.iterdir())
    return Cost(measured["seconds"], measured["peak_bytes"], size)


def keep_vectors(exported: Path, folder: Path) -> None:
    """Store a peer's word vectors as a model, so that one evaluator scores every trainer."""
    with np.load(exported) as arrays:
        words = tuple(json.loads(str(arrays["words"])))
        vocabulary = Vocabulary(words, np.ones(len(words), np.int64))
        jaxemb.save(jaxemb.Model(vocabulary, arrays["vectors"]), folder)


def _python(*arguments: object, python: Path | None = None) -> str:
    done = subprocess.run(
        [python or sys.executable, *map(str, arguments)], capture_output=True, text=True
    )
    if done.returncode:
        raise TrainerFailed(done.stderr.strip().rpartition("\n")[2])
    return done.stdout
