"""python -m train.pipeline"""

import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Literal

from jaxemb.commands.lexicons import LexiconFlags
from jaxemb.commands.output import format_score, print_json, print_table
from jaxemb.commands.runner import run
from jaxemb.commands.training import TextFlags, check_run
from jaxemb.config import AutoencoderConfig, FinetuneConfig, SensesConfig, SkipgramConfig
from jaxemb.data.corpus import MIN_COUNT, Corpus
from jaxemb.data.pairs import read_pairs
from jaxemb.data.tokens import Tokenizer
from jaxemb.errors import UnsuitableError
from jaxemb.evaluation.report import write_report
from jaxemb.evaluation.summary import summarize
from jaxemb.model.folder import save
from jaxemb.model.loading import load
from jaxemb.model.model import Model

Optional = Literal["senses", "autoencoder", "finetune", "report"]
_FOLDERS = {
    "pretrain": "pretrained",
    "senses": "senses",
    "autoencoder": "compressed",
    "finetune": "tuned",
}


def main(
    text: TextFlags = TextFlags(),
    out: Path = Path("models"),
    model: Path | None = None,
    skip: tuple[Optional, ...] = (),
    recipe: Literal["default", "paper"] = "default",
    widths: tuple[int, ...] | None = None,
    data: tuple[str, ...] = ("ws353",),
    seed: int = 0,
    min_count: int = MIN_COUNT,
    tokenizer: Tokenizer = Tokenizer(),
    skipgram_config: SkipgramConfig = SkipgramConfig(),
    lexicon_flags: LexiconFlags = LexiconFlags(),
    progress: bool = True,
    json: bool = False,
) -> None:
    """Pretrain, find senses, compress, learn synonyms, score each stage, and write a report.

    Args:
        text: The text.
        out: Gets the folders pretrained, senses, compressed and tuned, and report.html.
        model: Start from this model folder or vector file, and do not pretrain.
        skip: Stages to leave out.
        recipe: 'paper' follows the papers in every stage after pretraining.
        widths: Of the autoencoders' layers.
        data: Pair files or benchmarks to score, as for `jaxemb similarity`.
        seed: Each stage gives what its own command does with this seed.
        min_count: Words that occur less often are left out.
        tokenizer: How text becomes words.
        skipgram_config: How the vectors are trained.
        lexicon_flags: The lexicon to learn.
        progress: Show progress on standard error.
        json: Print the summary as JSON.
    """
    # Imported here so that --help does not wait for JAX.
    import jax

    from jaxemb.training.autoencoder import train_autoencoder
    from jaxemb.training.pretrain import pretrain
    from jaxemb.training.senses import train_senses
    from jaxemb.training.trials import finetune_if_it_helps, require_splits

    # Whatever can be refused is refused before any training.
    for folder in _FOLDERS.values():
        check_run(out / folder, seed)
    benchmarks, lexicon = {name: read_pairs(name) for name in data}, lexicon_flags.read()
    senses_config = SensesConfig(recipe=recipe, replicas=skipgram_config.replicas)
    autoencoder_config = AutoencoderConfig(recipe=recipe, widths=widths)
    models = {} if model is None else {str(model): load(model, verify=True)}
    key = jax.random.key(seed)

    def last() -> Model:
        return [*models.values()][-1]

    @cache
    def corpus() -> Corpus:
        if model is not None:
            return text.encode_for(last(), progress)
        return text.encode(progress, tokenizer=tokenizer, min_count=min_count)

    stages: dict[str, Callable[[], Model]] = {
        "pretrain": lambda: pretrain(key, corpus(), skipgram_config, progress=progress),
        "senses": lambda: require_splits(
            train_senses(key, last(), corpus(), senses_config, progress=progress)
        ),
        "autoencoder": lambda: train_autoencoder(
            key, last(), autoencoder_config, progress=progress
        ),
        "finetune": lambda: finetune_if_it_helps(
            key, last(), lexicon, FinetuneConfig(recipe=recipe), progress=progress
        ),
    }
    seconds, skipped = {}, {}
    for name, stage in stages.items():
        if name in skip or (name == "pretrain" and model is not None):
            continue
        started, path = time.perf_counter(), out / _FOLDERS[name]
        try:
            save(stage(), path)
        except UnsuitableError as reason:
            skipped[name] = str(reason) + (f" ({path} is from an earlier run)" * path.exists())
            print(f"Skipped {name}: {skipped[name]}", file=sys.stderr if json else sys.stdout)
            continue
        models[str(path)], seconds[str(path)] = load(path), time.perf_counter() - started

    summary = summarize(models, benchmarks, lexicon)
    if "report" not in skip:
        write_report(models, summary, out / "report.html", notes=skipped)
    if json:
        records = [each.record() | {"seconds": seconds.get(each.name)} for each in summary]
        print_json({"models": records, "skipped": skipped})
        return
    print_table(
        ["model", "seconds", "MB", "dim", *data, "synonym recall", "antonyms near"],
        (
            [each.name, f"{seconds.get(each.name, 0):.1f}", f"{each.megabytes:.1f}", each.dim]
            + [format_score(score.all_pairs.spearman) for score in each.similarity.values()]
            + each.synonym_cells()
            for each in summary
        ),
    )
    if "finetune" not in (*skip, *skipped):
        print("\nThe last model has seen the lexicon, which may hold test pairs.")
    if "report" not in skip:
        print(f"The report is {out / 'report.html'}")


if __name__ == "__main__":
    run(main)
