"""Train one peer, or read back its vectors. Runs as a script that imports only that peer.

peers.py train  PEER TOKENS FOLDER SETTINGS_JSON
peers.py export PEER FOLDER OUT.npz
"""

import importlib
import json
import sys
from functools import partial
from pathlib import Path
from typing import Any


def _fasttext(peer: str) -> Any:
    return importlib.import_module(peer.replace("-", "_"))


def train_fasttext(peer: str, tokens: str, folder: Path, settings: dict[str, Any]) -> None:
    # fastText's Python API takes no seed; its lock-free threads make each run differ.
    model = _fasttext(peer).train_unsupervised(
        tokens,
        model=settings["architecture"],
        maxn=settings["max_ngram"],
        dim=settings["dim"],
        ws=settings["window"],
        neg=settings["negatives"],
        epoch=settings["epochs"],
        lr=settings["learning_rate"],
        t=settings["subsample"],
        minCount=settings["min_count"],
        thread=settings["threads"],
        verbose=0,
    )
    model.save_model(str(folder / "model.bin"))


def train_gensim(tokens: str, folder: Path, settings: dict[str, Any]) -> None:
    from gensim.models import FastText, Word2Vec

    trainer = partial(FastText, max_n=settings["max_ngram"]) if settings["max_ngram"] else Word2Vec
    model = trainer(
        corpus_file=tokens,
        sg=settings["architecture"] == "skipgram",
        vector_size=settings["dim"],
        window=settings["window"],
        negative=settings["negatives"],
        epochs=settings["epochs"],
        alpha=settings["learning_rate"],
        sample=settings["subsample"],
        min_count=settings["min_count"],
        workers=settings["threads"],
        seed=settings["seed"],
    )
    model.save(str(folder / "model"))


def export(peer: str, folder: Path, out: str) -> None:
    import numpy as np

    if peer == "gensim":
        from gensim.utils import SaveLoad

        model = SaveLoad.load(str(folder / "model")).wv
        words = model.index_to_key
    else:
        model = _fasttext(peer).load_model(str(folder / "model.bin"))
        words = [word for word in model.get_words() if word != "</s>"]
    np.savez(out, words=json.dumps(words), vectors=np.stack([model[word] for word in words]))


if __name__ == "__main__":
    action, peer, *arguments = sys.argv[1:]
    if action == "export":
        export(peer, Path(arguments[0]), arguments[1])
    elif peer == "gensim":
        train_gensim(arguments[0], Path(arguments[1]), json.loads(arguments[2]))
    else:
        train_fasttext(peer, arguments[0], Path(arguments[1]), json.loads(arguments[2]))
