"""python -m train.pretrain"""

import time
from pathlib import Path

from jaxemb.commands.output import print_json
from jaxemb.commands.runner import DEFAULT_MODEL, run
from jaxemb.commands.training import prepare
from jaxemb.config import SkipgramConfig
from jaxemb.data.corpus import MIN_COUNT, encode_corpus
from jaxemb.data.tokens import Tokenizer
from jaxemb.model.folder import save


def main(
    corpus: list[Path] | None = None,
    out: Path = DEFAULT_MODEL,
    seed: int = 0,
    min_count: int = MIN_COUNT,
    tokenizer: Tokenizer = Tokenizer(),
    skipgram_config: SkipgramConfig = SkipgramConfig(),
    progress: bool = True,
    json: bool = False,
) -> None:
    """Train subword skip-gram vectors.

    Args:
        corpus: UTF-8 files (plain, .gz, .bz2, .xz), folders, or - for standard input.
            By default, 2M words of State of the Union addresses.
        out: The model folder to write. An older model there is replaced.
        seed: The same seed and replicas give the same bytes on one CPU.
        min_count: Words that occur less often are left out.
        tokenizer: How text becomes words.
        skipgram_config: How the vectors are trained.
        progress: Show progress on standard error.
        json: Print the summary as JSON.
    """
    # Imported here so that --help does not wait for JAX.
    import jax

    from jaxemb.algorithms import skipgram
    from jaxemb.training.plan import make_plan
    from jaxemb.training.pretrain import fit, to_model

    started = time.perf_counter()
    source = prepare(corpus, out, seed, progress)
    encoded = encode_corpus(source, tokenizer=tokenizer, min_count=min_count)
    plan = make_plan(encoded, skipgram_config)

    key = jax.random.key(seed)
    init_key, train_key = jax.random.split(key)
    state = skipgram.init(init_key, plan.layout, skipgram_config)
    state, losses = fit(train_key, state, plan, progress=progress)
    model = to_model(key, state.params, plan, losses)
    save(model, out)

    seconds, words = time.perf_counter() - started, encoded.total_words
    if json:
        summary = {"words": len(model), "corpus_words": words, "losses": losses, "seconds": seconds}
        print_json({"model": str(out), "dim": model.dim, **summary})
    else:
        print(f"Trained {len(model):,} vectors on {words:,} words in {seconds:.1f} s.")
        print("Loss by epoch:", *(f"{loss:.3f}" for loss in losses))
        print(f"Saved the model to {out}")


if __name__ == "__main__":
    run(main)
