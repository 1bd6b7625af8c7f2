"""python -m benchmarks.adjust.speed"""

import tempfile
from itertools import count, islice
from pathlib import Path

import jax
import numpy as np

import jaxemb
from benchmarks.training.trainers import measure
from jaxemb.commands.runner import run
from jaxemb.data.corpus.vocabulary import Vocabulary

_WORDS, _LEXICON_WORDS = 474_000, 55_823


def main(model: Path, longer: int = 10) -> None:
    """Time the paper's two stages, as cold processes, at its size: 474,000 words by 200.

    Args:
        model: A 200-dimension model. Noisy copies of its vectors fill the other rows.
        longer: The loss is compared with that of a run with this many times the steps.
    """
    with tempfile.TemporaryDirectory() as scratch:
        large, compressed, tuned = (Path(scratch, name) for name in ("large", "ae", "tuned"))
        jaxemb.save(_enlarged(jaxemb.load(model)), large)
        flags = ["--recipe", "paper", "--model", large, "--out", compressed]
        cost = measure(["-m", "train.autoencoder", *flags], compressed)
        print(f"Autoencoders: {cost.seconds:.1f} s")
        flags = ["--recipe", "paper", "--model", compressed, "--out", tuned, "--folds", 10]
        cost = measure(["-m", "train.finetune", *flags], tuned)
        print(f"10 folds, their scores and the final model: {cost.seconds:.1f} s")

        short = jaxemb.load(compressed).history[-1]
        config = jaxemb.AutoencoderConfig(recipe="paper", steps=longer * short.settings["steps"])
        long = jaxemb.train_autoencoder(jax.random.key(0), jaxemb.load(large), config).history[-1]
        for layer, losses in enumerate(zip(short.losses[4::5], long.losses[4::5], strict=True), 1):
            print(
                f"Layer {layer}: {losses[0] / losses[1] - 1:+.1%} from the longer run's last loss"
            )


def _enlarged(model: jaxemb.Model) -> jaxemb.Model:
    """With as many of WordNet's words as the paper had."""
    lemmas = sorted({word.lower() for word in jaxemb.wordnet_lexicon().words if word.isalpha()})
    new = [word for word in lemmas if word not in model]
    words = (*model.words, *new[: _LEXICON_WORDS - (len(lemmas) - len(new))])
    words += tuple(islice((f"word{number}x" for number in count()), _WORDS - len(words)))
    vectors = np.resize(model.vectors, (_WORDS, model.dim))
    noise = np.random.default_rng(0).standard_normal(vectors[len(model) :].shape, np.float32)
    vectors[len(model) :] += 0.25 * model.vectors.std() * noise
    return jaxemb.Model(Vocabulary(words, np.zeros(_WORDS, np.int64)), vectors)


if __name__ == "__main__":
    run(main)
