"""Ask a model for its synonyms: all of them, best first, or one term's."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from weakref import WeakKeyDictionary

from jaxemb.algorithms.arrays import unit
from jaxemb.checks import Count, checked
from jaxemb.config.thesaurus import MiningConfig, ThesaurusConfig
from jaxemb.data.benchmarks.search import read_log
from jaxemb.data.lexicon.files import Files
from jaxemb.data.lexicon.relations import Lexicon
from jaxemb.data.lexicon.sheets import APPROVED, Pair
from jaxemb.data.text.sources import Source
from jaxemb.model.mining.assembly import assemble
from jaxemb.model.mining.dictionary import Dictionary
from jaxemb.model.mining.judging import judge, survey
from jaxemb.model.mining.queries import find_in_log_without_text
from jaxemb.model.mining.ranker import read_weights
from jaxemb.model.mining.review import read_review
from jaxemb.model.mining.terms import stemming, terms_of
from jaxemb.model.model import Model
from jaxemb.model.query.senses import list_senses, parse_sense, sense_vectors
from jaxemb.model.thesaurus import Thesaurus

_MIN_SCORE = 0.3
_LOOKUPS: WeakKeyDictionary[Model, Callable[[str], list[Pair]]] = WeakKeyDictionary()


@checked
def mine_synonyms(
    model: Model,
    config: MiningConfig = MiningConfig(),
    lexicon: Lexicon | None = None,
    *,
    queries: Source | None = None,
    reviewed: Files = (),
) -> list[Pair]:
    """The pairs of the model's thesaurus, best first, less the antonyms of `lexicon`.

    A model with no thesaurus is searched now, with the evidence that its vectors give. `queries`
    is a search log, and `reviewed` sheets have their say, as in `train_thesaurus`.
    """
    review = read_review(reviewed, model.thesaurus)
    log = None if queries is None else read_log(queries)
    thesaurus = model.thesaurus or _search(model, lexicon)
    if log or reviewed:
        pairs = list(thesaurus.pairs)
        if log:
            terms = terms_of(model, language=thesaurus.language)
            dictionary = Dictionary(terms, model.vocabulary, lexicon)
            pairs += find_in_log_without_text(log, model, dictionary)
        thesaurus = assemble(model, pairs, thesaurus.language, review, log)
    stem = stemming(thesaurus.language)
    opposites = {frozenset(map(stem, pair)) for pair in (lexicon.antonyms if lexicon else ())}

    def is_common(term: str) -> bool:
        return config.top is None or 0 <= model.vocabulary.encode([term])[0] < config.top

    kept, offered = set(), Counter[str]()
    for pair in sorted(thesaurus.pairs, key=lambda pair: -pair.score):
        is_near = config.min_cosine is None or (pair.cosine or -1) >= config.min_cosine
        is_wanted = pair.score >= config.min_score and is_near and all(map(is_common, pair[:2]))
        is_wanted &= not opposites or frozenset(map(stem, pair[:2])) not in opposites
        has_room = all(offered[term] < config.per_word for term in pair.typed)
        if pair.evidence == APPROVED or (is_wanted and has_room):
            kept.add(pair)
            offered.update(pair.typed)
    return [pair for pair in thesaurus.pairs if pair in kept]


def _search(model: Model, lexicon: Lexicon | None = None) -> Thesaurus:
    terms = terms_of(model)
    found = survey(Dictionary(terms, model.vocabulary, lexicon), ThesaurusConfig.top)
    return assemble(model, judge(found, read_weights()), terms.language)


@checked
def synonyms(model: Model, term: str, k: Count = 10) -> list[Pair]:
    """At most `k` pairs whose `word` is this term, or else a form of it, best first.

    For a sense such as `bank#1`, they are the synonyms that are nearer to it than to the word's
    other senses, and then the other words of its synset.
    """
    if model not in _LOOKUPS:
        _LOOKUPS[model] = _lookup(model.thesaurus or _search(model))
    word, sense = parse_sense(model, term)
    pairs = _LOOKUPS[model](model.vocabulary.tokenizer.normalize(word))
    return (pairs if sense is None else _of_sense(model, word, sense, pairs))[:k]


def _lookup(thesaurus: Thesaurus) -> Callable[[str], list[Pair]]:
    stem, found = stemming(thesaurus.language), defaultdict(list)
    for pair in sorted(thesaurus.pairs, key=lambda pair: -pair.score):
        # A misspelling is nothing's synonym.
        for each in [pair] if pair.kind == "misspelling" else [pair, pair.reversed()]:
            if each.score >= _MIN_SCORE:
                found[stem(each.word)].append(each)

    def pairs_of(term: str) -> list[Pair]:
        # A stem joins `power` to `powerful` as well as to `powers`, so other forms must be close.
        pairs, term = found.get(stem(term), []), term.lower().replace("_", " ")
        close = [pair for pair in pairs if -3 <= len(pair.word) - len(term) <= 2]
        return [pair for pair in close if pair.word == term] or close

    return pairs_of


def _of_sense(model: Model, word: str, sense: int, pairs: Iterable[Pair]) -> list[Pair]:
    senses, named = unit(sense_vectors(model, word)), list_senses(model, word)[sense]
    listed = [term.lower().replace("_", " ") for term in named.synonyms]

    def cosines(term: str) -> list[float]:
        at = model.vocabulary.find(term)
        return [] if at is None else (senses @ unit(model.vectors[at])).tolist()

    def is_nearest(term: str) -> bool:
        found = cosines(term)
        return len(senses) == 1 or (bool(found) and found[sense] == max(found))

    found = {p.synonym: p for p in pairs if p.synonym in listed or is_nearest(p.synonym)}
    for term in sorted(filter(cosines, listed), key=lambda term: -cosines(term)[sense]):
        cosine = round(cosines(term)[sense], 3)
        pair = Pair(word, term, "synonym", max(0, cosine), "in this sense's synset", cosine=cosine)
        found.setdefault(term, pair)
    return list(found.values())
