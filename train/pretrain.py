"""python -m train.pretrain"""

import time
from pathlib import Path

from jaxemb.checks import Count, Seed
from jaxemb.commands.hosts import HostFlags
from jaxemb.commands.runner import DEFAULT_MODEL, run
from jaxemb.commands.text import PhraseFlags, TextFlags
from jaxemb.commands.training import CheckpointFlags, check_run, finish
from jaxemb.config.skipgram import SkipgramConfig
from jaxemb.data.corpus.encoding import MIN_COUNT
from jaxemb.data.text.tokens import Tokenizer
from jaxemb.model.storage.folder import load


def main(
    text: TextFlags = TextFlags(),
    model: Path | None = None,
    damping: bool = True,
    out: Path = DEFAULT_MODEL,
    overwrite: bool = False,
    seed: Seed = 0,
    min_count: Count = MIN_COUNT,
    tokenizer: Tokenizer = Tokenizer(),
    phrase_flags: PhraseFlags = PhraseFlags(),
    skipgram_config: SkipgramConfig = SkipgramConfig(),
    checkpoint_flags: CheckpointFlags = CheckpointFlags(),
    hosts: HostFlags = HostFlags(),
    progress: bool = True,
    json: bool = False,
) -> None:
    """Train subword skip-gram or CBOW vectors.

    Args:
        text: The text.
        model: Go on training this model folder or fastText .bin, with its tokenizer and shape.
        damping: With --model, a word keeps only the share of its change that the new text has in
            all its occurrences, so that the old text is not forgotten.
        out: The model folder to write. An older model there is replaced.
        overwrite: Let it replace the model that this run reads.
        seed: The same seed and replicas give the same bytes on one CPU.
        min_count: Words that occur less often are left out.
        tokenizer: How text becomes words.
        phrase_flags: Which terms of several words get a vector.
        skipgram_config: How the vectors are trained.
        checkpoint_flags: How the run is saved.
        hosts: Other hosts to train with.
        progress: Show progress on standard error.
        json: Print the summary as JSON.
    """
    # Imported here so that --help does not wait for JAX.
    import jax

    from jaxemb.training.pretrain.fit import checkpoint_in, fit
    from jaxemb.training.pretrain.hosts import join_hosts
    from jaxemb.training.pretrain.plan import make_plan, settle
    from jaxemb.training.pretrain.stage import first_state, to_model

    started, writes = time.perf_counter(), hosts.process_id == 0
    progress &= writes
    check_run(out, [model], overwrite)
    start = None if model is None else load(model, verify=True)
    config = settle(skipgram_config, start, damping)  # Before the text is read.
    phrases, known = phrase_flags.read(), None if start is None else start.vocabulary
    if hosts.coordinator:
        join_hosts(hosts.coordinator, hosts.processes, hosts.process_id)

    with checkpoint_flags.open(out, writes) as checkpoints:
        key = jax.random.key(seed)
        corpus = text.encode(progress, tokenizer, min_count, phrases=phrases, known=known)
        plan = make_plan(corpus, config, start=start, damping=damping)
        state = first_state(key, plan)
        checkpoint = checkpoint_in(checkpoints, key, plan)
        state, losses = fit(key, state, plan, checkpoint=checkpoint, progress=progress)
        trained = to_model(key, state.params, plan, losses)
        if writes:
            summary = f"Trained {len(trained):,} vectors on {corpus.total_words:,} words"
            finish(trained, out, started, summary, json, corpus_words=corpus.total_words)


if __name__ == "__main__":
    run(main)
