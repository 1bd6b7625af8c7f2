"""python -m eval.synonyms"""

from pathlib import Path

from jaxemb.commands.lexicons import LexiconFlags
from jaxemb.commands.output import format_score, print_json, print_table
from jaxemb.commands.runner import DEFAULT_MODEL, DEFAULT_TUNED_MODEL, run
from jaxemb.commands.synonym_scores import print_scores, records
from jaxemb.data.lexicon.files import read_lexicon
from jaxemb.data.lexicon.relations import Lexicon
from jaxemb.data.lexicon.wordnet import wordnet_lexicon
from jaxemb.errors import JaxembError
from jaxemb.evaluation.synonyms import score_tuning
from jaxemb.model.storage.folder import load


def main(
    model: Path = DEFAULT_TUNED_MODEL,
    baseline: Path | None = None,
    lexicon_flags: LexiconFlags = LexiconFlags(),
    gold: tuple[Path, ...] = (),
    stem: bool = False,
    json: bool = False,
) -> None:
    """Score what compressing or tuning did to synonyms, or the synonyms that a model offers.

    Args:
        model: The changed model. Words that `jaxemb finetune --hold-out` left out are scored apart.
        baseline: The model that it was made from. By default, models/pretrained.
        lexicon_flags: The lexicon to test the vectors on.
        gold: Score the model's list of synonyms instead, against these lexicon files, or `wordnet`.
        stem: With --gold, let any form of a term stand for it.
        json: Print JSON.
    """
    if gold:
        if baseline or lexicon_flags != LexiconFlags():
            raise JaxembError("--gold scores one model's list; give no --baseline or other lexicon")
        return _score_list(model, gold, stem, json)
    if stem:
        raise JaxembError("--stem needs --gold")
    before, after = (load(path, verify=True) for path in (baseline or DEFAULT_MODEL, model))
    scores = score_tuning(before, after, lexicon_flags.read())
    return print_json(records(scores)) if json else print_scores(scores)


def _score_list(path: Path, gold: tuple[Path, ...], stem: bool, json: bool) -> None:
    from jaxemb.evaluation.thesaurus import ListScore, score_list  # Slow to import.
    from jaxemb.model.query.synonyms import mine_synonyms

    files = [each for each in gold if str(each) != "wordnet"]
    lexicon = read_lexicon(files) + (wordnet_lexicon() if len(files) < len(gold) else Lexicon())
    model = load(path, verify=True)
    language = model.thesaurus.language if model.thesaurus else "english"
    scores = score_list(mine_synonyms(model), lexicon, language if stem else None)
    if json:
        return print_json([score._asdict() for score in scores])
    rows = (
        (name, *(f"{n:,}" for n in counts), format_score(share)) for name, *counts, share in scores
    )
    print_table(ListScore._fields, rows)
    return print("\nA pair is judged if the lexicon has both its terms. It may lack true pairs.")


if __name__ == "__main__":
    run(main)
