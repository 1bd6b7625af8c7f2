"""python -m eval.synonyms"""

from pathlib import Path

from jaxemb.commands.lexicons import LexiconFlags
from jaxemb.commands.output import print_json
from jaxemb.commands.runner import DEFAULT_MODEL, DEFAULT_TUNED_MODEL, run
from jaxemb.commands.synonym_scores import print_scores, records
from jaxemb.evaluation.synonyms import score_tuning
from jaxemb.model.storage.folder import load


def main(
    model: Path = DEFAULT_TUNED_MODEL,
    baseline: Path = DEFAULT_MODEL,
    lexicon_flags: LexiconFlags = LexiconFlags(),
    json: bool = False,
) -> None:
    """Score what compressing or tuning did to synonyms and antonyms.

    Args:
        model: The changed model. Words that `jaxemb finetune --hold-out` left out are scored apart.
        baseline: The model that it was made from.
        lexicon_flags: The lexicon to test on.
        json: Print JSON.
    """
    before, after = (load(path, verify=True) for path in (baseline, model))
    scores = score_tuning(before, after, lexicon_flags.read())
    if json:
        print_json(records(scores))
    else:
        print_scores(scores)


if __name__ == "__main__":
    run(main)
