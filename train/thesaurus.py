"""python -m train.thesaurus"""

import time
from collections import Counter
from pathlib import Path

from jaxemb.checks import Seed
from jaxemb.commands.lexicons import LexiconFlags
from jaxemb.commands.queries import QueryFlags
from jaxemb.commands.runner import DEFAULT_MODEL, run
from jaxemb.commands.text import TextFlags
from jaxemb.commands.training import check_run, finish
from jaxemb.config.thesaurus import ThesaurusConfig
from jaxemb.errors import JaxembError
from jaxemb.model.storage.folder import load


def main(
    model: Path = DEFAULT_MODEL,
    text: TextFlags = TextFlags(),
    out: Path = Path("models/thesaurus"),
    overwrite: bool = False,
    vectors_only: bool = False,
    seed: Seed = 0,
    thesaurus_config: ThesaurusConfig = ThesaurusConfig(),
    lexicon_flags: LexiconFlags = LexiconFlags(),
    query_flags: QueryFlags = QueryFlags(),
    reviewed: tuple[Path, ...] = (),
    progress: bool = True,
    json: bool = False,
) -> None:
    """Find the synonyms, spellings and abbreviations in a model's text.

    Args:
        model: A model folder or a vector file.
        text: The text. It can be left out for a model of the built-in corpus.
        out: The model folder to write. An older model there is replaced.
        overwrite: Let it replace the model that this run reads.
        vectors_only: For a model that comes without its text. It finds far less.
        seed: The same seed gives the same bytes on one CPU.
        thesaurus_config: How synonyms are looked for.
        lexicon_flags: What the ranker learns from. By default, WordNet if the text is English.
        query_flags: A search log.
        reviewed: Edited sheets. The model remembers their answers, and the ranker learns them.
        progress: Show progress on standard error.
        json: Print the summary as JSON.
    """
    # Imported here so that --help does not wait for JAX.
    import jax

    from jaxemb.model.mining.ranker import read_weights
    from jaxemb.model.mining.review import read_review
    from jaxemb.model.mining.terms import check_language
    from jaxemb.training.thesaurus.fitting import examples_in, fit
    from jaxemb.training.thesaurus.stage import conclude, gather

    started = time.perf_counter()
    check_run(out, [model], overwrite)
    check_language(thesaurus_config.language)
    if vectors_only and text != TextFlags():
        raise JaxembError("--vectors-only reads no text; leave out --corpus and its flags")
    start, key = load(model, verify=True), jax.random.key(seed)
    lexicon = None if lexicon_flags == LexiconFlags() else lexicon_flags.read()
    review, log = read_review(reviewed, start.thesaurus), query_flags.read()
    corpus = None if vectors_only else text.encode_for(start, progress)

    found = gather(start, corpus, thesaurus_config, lexicon, review, log)
    examples = examples_in(found.survey, review)  # The pairs that a lexicon or a review can judge.
    weights, losses = fit(key, read_weights(), found.survey, examples, thesaurus_config, progress)
    trained = conclude(found, weights, losses)

    pairs = trained.thesaurus.pairs if trained.thesaurus else ()
    sure = Counter(pair.kind for pair in pairs if pair.is_sure)
    kinds = ", ".join(f"{count:,} {kind}{'s' * (count > 1)}" for kind, count in sure.most_common())
    summary = f"Found {len(pairs):,} pairs, and is sure of {kinds or 'none'},"
    finish(trained, out, started, summary, json, pairs=len(pairs), sure=sure)


if __name__ == "__main__":
    run(main)
