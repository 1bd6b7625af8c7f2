"""The thesaurus stage: gather the evidence, fit the ranker to it, and keep the likely pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

from jaxemb.checks import checked
from jaxemb.config.thesaurus import ThesaurusConfig
from jaxemb.data.benchmarks.search import read_log
from jaxemb.data.corpus.encoding import Corpus, in_vocabulary
from jaxemb.data.lexicon.files import Files
from jaxemb.data.lexicon.relations import Lexicon
from jaxemb.data.lexicon.sheets import Pair
from jaxemb.data.text.sources import Source
from jaxemb.model.mining.assembly import assemble
from jaxemb.model.mining.dictionary import Dictionary
from jaxemb.model.mining.judging import Survey, judge, survey
from jaxemb.model.mining.queries import find_in_log, find_in_log_without_text
from jaxemb.model.mining.ranker import Weights, read_weights
from jaxemb.model.mining.review import Verdict, read_review
from jaxemb.model.mining.terms import terms_of
from jaxemb.model.model import Model, Stage
from jaxemb.training.keys import Key
from jaxemb.training.thesaurus.abbreviations import find_abbreviations
from jaxemb.training.thesaurus.fitting import examples_in, fit
from jaxemb.training.thesaurus.spellings import find_compounds, find_misspellings, frequent_tokens
from jaxemb.training.thesaurus.usage import read_usage


class Findings(NamedTuple):
    """All that is known before the ranker is fitted."""

    model: Model
    config: ThesaurusConfig
    survey: Survey
    """The pairs for the ranker to score."""
    pairs: list[Pair]
    """Those that the text or the log shows outright."""
    review: Sequence[Verdict]
    log: Mapping[str, int] | None
    words: Mapping[str, int]


@checked
def train_thesaurus(
    key: Key,
    model: Model,
    corpus: Corpus | None = None,
    config: ThesaurusConfig = ThesaurusConfig(),
    *,
    lexicon: Lexicon | None = None,
    queries: Source | None = None,
    reviewed: Files = (),
    progress: bool = True,
) -> Model:
    """The model with a thesaurus: the synonyms, spellings and abbreviations in its text.

    The ranker learns from `lexicon`, which for English is WordNet by default, and from `reviewed`
    sheets. `queries` is a search log. With no corpus, only the model's vectors are evidence.
    """
    review = read_review(reviewed, model.thesaurus)
    log = None if queries is None else read_log(queries)
    found = gather(model, corpus, config, lexicon, review, log)
    examples = examples_in(found.survey, review)
    weights, losses = fit(key, read_weights(), found.survey, examples, config, progress)
    return conclude(found, weights, losses)


def gather(
    model: Model,
    corpus: Corpus | None,
    config: ThesaurusConfig,
    lexicon: Lexicon | None = None,
    review: Sequence[Verdict] = (),
    log: Mapping[str, int] | None = None,
) -> Findings:
    """Propose pairs, and measure the evidence for them."""
    corpus = None if corpus is None else in_vocabulary(corpus, model.vocabulary)
    terms = terms_of(model, None if corpus is None else corpus.vocabulary.counts, config.language)
    dictionary = Dictionary(terms, model.vocabulary, lexicon)
    if corpus is None or (text := corpus.text) is None:
        pairs = find_in_log_without_text(log, model, dictionary) if log else []
        surveyed = survey(dictionary, config.top, None, review)
        return Findings(model, config, surveyed, pairs, review, log, {})

    def follows(first: str, second: str) -> int:
        ids = terms.ids.get(first), terms.ids.get(second)
        spaced = 0 if None in ids else int(usage.links["next"][ids])
        return spaced + words.get(f"{first}-{second}", 0)

    usage = read_usage(terms, text, model.vocabulary)
    surveyed = survey(dictionary, config.top, usage, review)
    words = frequent_tokens(text)
    pairs = find_abbreviations(text, terms, dictionary)
    pairs += find_compounds(words, terms, usage, surveyed.is_name)
    pairs += find_misspellings(text, words, terms, usage, dictionary)
    if log:
        every = zip(text.tokens.to_pylist(), text.counts.tolist(), strict=True)
        pairs += find_in_log(log, dict(every), follows, dictionary)
    return Findings(model, config, surveyed, pairs, review, log, words)


def conclude(found: Findings, weights: Weights, losses: list[float]) -> Model:
    """Score the proposed pairs, and add the thesaurus to the model."""
    model, language = found.model, found.survey.terms.language
    # Where the text defines a short form, it shows all its meanings, and the ranker sees only one.
    defined = {(pair.kind, pair.word) for pair in found.pairs if pair.kind == "abbreviation"}
    ranked = [p for p in judge(found.survey, weights) if (p.kind, p.word) not in defined]
    pairs = ranked + found.pairs
    thesaurus = assemble(model, pairs, language, found.review, found.log, found.words)
    stage = Stage("thesaurus", asdict(found.config) | {"language": language}, losses)
    return replace(model, thesaurus=thesaurus, history=(*model.history, stage))
