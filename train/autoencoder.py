"""python -m train.autoencoder"""

import time
from pathlib import Path

from jaxemb.checks import Seed
from jaxemb.commands.runner import DEFAULT_COMPRESSED_MODEL, DEFAULT_MODEL, run
from jaxemb.commands.training import check_run, finish
from jaxemb.config.adjust import AutoencoderConfig
from jaxemb.model.storage.folder import load


def main(
    model: Path = DEFAULT_MODEL,
    out: Path = DEFAULT_COMPRESSED_MODEL,
    overwrite: bool = False,
    seed: Seed = 0,
    autoencoder_config: AutoencoderConfig = AutoencoderConfig(),
    progress: bool = True,
    json: bool = False,
) -> None:
    """Compress a model with stacked autoencoders, prune its n-grams, and store it as int8.

    Args:
        model: A model folder or a vector file.
        out: The model folder to write. An older model there is replaced.
        overwrite: Let it replace the model that this run reads.
        seed: The same seed gives the same bytes on one CPU.
        autoencoder_config: The layers, and how the result is stored.
        progress: Show progress on standard error.
        json: Print the summary as JSON.
    """
    # Imported here so that --help does not wait for JAX.
    import jax

    from jaxemb.training.adjust.autoencoder import add_layer, begin, to_model

    started = time.perf_counter()
    check_run(out, [model], overwrite)
    start = load(model, verify=True)
    key = jax.random.key(seed)

    stack = begin(start, autoencoder_config)
    for width in stack.config.widths:  # Each layer learns to rebuild the output of the one before.
        stack = add_layer(key, stack, width, progress)
    trained = to_model(key, stack)

    summary = f"Compressed {len(trained):,} vectors from {start.dim} to {trained.dim} dimensions"
    finish(trained, out, started, summary, json)


if __name__ == "__main__":
    run(main)
