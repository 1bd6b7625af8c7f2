"""python -m train.senses"""

import time
from pathlib import Path

from jaxemb.commands.output import print_json
from jaxemb.commands.runner import DEFAULT_MODEL, DEFAULT_SENSES_MODEL, run
from jaxemb.commands.training import prepare
from jaxemb.config import SensesConfig
from jaxemb.data.corpus import encode_corpus
from jaxemb.errors import JaxembError
from jaxemb.model.folder import load, save


def main(
    model: Path = DEFAULT_MODEL,
    corpus: list[Path] | None = None,
    out: Path = DEFAULT_SENSES_MODEL,
    seed: int = 0,
    senses_config: SensesConfig = SensesConfig(),
    progress: bool = True,
    json: bool = False,
) -> None:
    """Find the senses of a model's words, and train a vector for each.

    Args:
        model: A model folder that `jaxemb pretrain` wrote.
        corpus: The text, as for `jaxemb pretrain`.
            It can be left out for a model of the built-in corpus.
        out: The model folder to write. An older model there is replaced.
        seed: The same seed and replicas give the same bytes on one CPU.
        senses_config: How words are split.
        progress: Show progress on standard error.
        json: Print the summary as JSON.
    """
    # Imported here so that --help does not wait for JAX.
    import jax

    from jaxemb.training.senses import retraining_config, train_senses

    started = time.perf_counter()
    start = load(model, verify=True)
    retraining_config(start, senses_config)  # Refuses a wrong model before the text is read.
    encoded = encode_corpus(prepare(corpus, out, seed, progress), vocabulary=start.vocabulary)
    if corpus is None and encoded.total_words != start.history[0].settings.get("corpus_words"):
        raise JaxembError(
            f"{model} was not trained on the built-in corpus; give its text as --corpus"
        )

    trained = train_senses(jax.random.key(seed), start, encoded, senses_config, progress=progress)
    save(trained, out)

    sizes, losses = trained.require_senses().sizes, trained.history[-1].losses
    seconds = time.perf_counter() - started
    if json:
        summary = {"words": len(trained), "split_words": len(sizes), "senses": int(sizes.sum())}
        print_json({"model": str(out), **summary, "losses": losses, "seconds": seconds})
    else:
        split = f"{len(sizes):,} of {len(trained):,} words into {sizes.sum():,} senses"
        print(f"Split {split} in {seconds:.1f} s.")
        print("Loss by epoch:", *(f"{loss:.3f}" for loss in losses))
        print(f"Saved the model to {out}")


if __name__ == "__main__":
    run(main)
