"""Find where a text defines its abbreviations, as in `body mass index (BMI)`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from math import inf
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from rapidfuzz import fuzz

from jaxemb.data.corpus import marks
from jaxemb.data.corpus.counting import Text, strings
from jaxemb.data.lexicon.sheets import Pair
from jaxemb.data.lexicon.solr import STOP_WORDS
from jaxemb.model.mining.dictionary import Dictionary
from jaxemb.model.mining.terms import Terms

_MAX_WORDS, _MAX_LETTERS = 10, 12
_PIECE = re.compile(r"[^\W_]+")
_WALL = marks.SENTENCE | marks.OPEN | marks.CLOSE
# What it costs to explain a short form, beyond taking the first letter of each word.
_NEXT_LETTER, _INNER_LETTER, _INNER_START = 0.25, 0.45, 1.1
_SKIPPED_WORD, _SKIPPED_SMALL_WORD, _SKIPPED_DIGIT = 1.0, 0.3, 0.8
_USES_PER_DEFINITION = 60
_DOCUMENT_TOKENS, _LONG_ENOUGH = 3000, 5
_MIN_PUNCTUATION, _MAX_UNBRACKETED = 0.02, 150_000


class Definition(NamedTuple):
    short: str
    long: str
    cost: float
    place: int
    """The short form's, among the text's tokens."""


def find_definitions(text: Text) -> list[Definition]:
    """Each `long form (LF)` and `LF (long form)`."""
    lengths, found = _lengths(text), list[Definition]()
    for offset, ids, marked in _padded_parts(text):
        opens = np.flatnonzero((marked & marks.OPEN > 0) & (ids >= 0))
        after = opens[:, None] + np.arange(1, _MAX_WORDS)
        is_end = (marked[after] & (marks.CLOSE | marks.CLAUSE) > 0) | (ids[after] < 0)
        widths = np.where(is_end.any(axis=1), is_end.argmax(axis=1) + 1, 0)
        is_closed = marked[opens + widths] & marks.CLOSE > 0
        is_upper = marked & marks.UPPER > 0
        has_capital = (marked[opens] | marked[opens + widths - 1]) & marks.CAPITAL > 0
        is_small = (widths == 1) & np.isin(lengths[ids[opens]], range(2, 6))
        holds_short = (widths > 0) & (widths <= 3) & (lengths[ids[opens]] <= _MAX_LETTERS)
        holds_short &= (is_closed & (has_capital | is_small)) | (is_upper[opens] & (widths == 1))
        follows_short = (
            is_upper[opens - 1] & (widths > 0) & (lengths[ids[opens - 1]] <= _MAX_LETTERS)
        )
        chosen = np.flatnonzero(holds_short | follows_short)
        windows = _windows(text, ids, marked, opens[chosen])
        for at, (before, after_words) in zip(chosen.tolist(), windows, strict=True):
            place, inside = int(opens[at]), after_words[: widths[at]]
            is_loose = bool(is_upper[place : place + len(inside)].any())
            match = _explain(" ".join(inside), before, is_loose) if holds_short[at] else None
            if match:
                found.append(Definition(" ".join(inside), *match, offset + place))
            elif follows_short[at] and before:
                match = _explain(before[-1], inside, True)
                if match and match[0] == " ".join(inside) and match[1] <= 1:
                    found.append(Definition(before[-1], *match, offset + place - 1))
    return found


def _find_unbracketed(text: Text) -> list[Definition]:
    """`body mass index bmi`, in text that has lost its punctuation."""
    lengths, counts = _lengths(text), np.append(text.counts, [0, 0])
    may_be_short = (lengths >= 2) & (lengths <= 5) & (counts >= 2) & (counts <= 2000)
    found, room = list[Definition](), _MAX_UNBRACKETED
    for offset, ids, marked in _padded_parts(text):
        places = np.flatnonzero(may_be_short[ids])[:room]
        windows = _windows(text, ids, marked, places)
        for place, (before, (short, *_)) in zip(places.tolist(), windows, strict=True):
            is_close = before and before[-1].rpartition("-")[2][:1] in short[1:]
            match = _explain(short, before, False) if is_close else None
            if match and match[1] <= _INNER_LETTER * (len(short) > 2) and " " in match[0]:
                found.append(Definition(short, *match, offset + place))
        if not (room := room - len(places)):
            break
    # Chance gives a common word the initials of its neighbours now and then.
    times = Counter(each[:2] for each in found)
    uses = _uses(text, {each.short for each in found})[0]
    return [each for each in found if times[each[:2]] >= max(2, 0.03 * uses[each.short])]


def _padded_parts(text: Text) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Each part's place in the text, and its ids and marks with room for a window at each end."""
    offset = -_MAX_WORDS
    for ids, marked in text.parts():
        yield offset, np.pad(ids, _MAX_WORDS, constant_values=-1), np.pad(marked, _MAX_WORDS)
        offset += len(ids)


def _lengths(text: Text) -> np.ndarray:
    """Of each token that has a letter. Other tokens, and negative ids, count as too long."""
    has_letter = pc.match_substring_regex(text.tokens, r"\pL").to_numpy(zero_copy_only=False)
    return np.append(np.where(has_letter, pc.utf8_length(text.tokens).to_numpy(), 99), [99, 99])


def _windows(
    text: Text, ids: np.ndarray, marked: np.ndarray, places: np.ndarray
) -> Iterator[tuple[list[str], list[str]]]:
    """The words of the clause before each place, and the words from it on."""
    spans = places[:, None] + np.arange(-_MAX_WORDS, _MAX_WORDS)
    distinct, numbers = np.unique(ids[spans].clip(min=0), return_inverse=True)
    spelt = np.array(text.tokens.take(distinct).to_pylist(), object)[numbers.reshape(spans.shape)]
    earlier = spans[:, :_MAX_WORDS]
    walls = np.where(ids[earlier] < 0, 1, np.where(marked[earlier] & _WALL, 0, -_MAX_WORDS))
    starts = (walls + np.arange(_MAX_WORDS)).max(axis=1).clip(min=0)
    for words, start in zip(spelt.tolist(), starts.tolist(), strict=True):
        yield words[start:_MAX_WORDS], words[_MAX_WORDS:]


def _explain(short: str, words: Sequence[str], is_loose: bool) -> tuple[str, float] | None:
    """The last few words that the short form most simply stands for, and at what cost.

    Capitals show that something is an abbreviation, so its match may be loose.
    """
    letters = "".join(_PIECE.findall(short.lower()))
    if not letters or len(letters) > _MAX_LETTERS:
        return None
    best, limit = None, 0.8 + 0.4 * len(letters) if is_loose else 0.46 * (len(letters) - 1)
    for start in range(len(words) - 1, max(-1, len(words) - len(letters) - 5), -1):
        if letters[0] not in words[start].lower() or words[start] in STOP_WORDS:
            continue
        long = " ".join(words[start:])
        if (cost := _cost(letters, long.lower())) <= limit:
            best, limit = (long, cost), cost - 0.01
            if not cost:
                break
    return best


@lru_cache(1 << 16)
def _cost(letters: str, long: str) -> float:
    pieces = _PIECE.findall(long)
    if len(long) < len(letters) + 3 or (letters in pieces and len(letters) > 1):
        return inf
    if long.rpartition(" ")[2] in STOP_WORDS - {"a"}:
        return inf
    first_word = len(_PIECE.findall(long.partition(" ")[0]))
    costs = {0: 0.0}  # By the number of letters that the pieces so far explain.
    for number, piece in enumerate(pieces):
        is_small = len(piece) <= 3 or piece in STOP_WORDS
        skip = _SKIPPED_SMALL_WORD if is_small else _SKIPPED_WORD
        following: dict[int, float] = {}
        for done, cost in costs.items():
            options, place = [(done, cost + skip)] * (done > 0 or number + 1 < first_word), -1
            for at in range(done, len(letters)):
                found = piece.find(letters[at], place + 1)
                if found < 0 and not letters[at].isdigit():
                    break
                if found < 0:
                    cost += _SKIPPED_DIGIT
                elif place < 0:
                    cost += _INNER_START * (1 + (at == 0)) * (found > 0)
                else:
                    cost += _NEXT_LETTER if found == place + 1 else _INNER_LETTER
                place = max(place, found)
                options.append((at + 1, cost + skip * (place < 0)))
            for reached, total in options:
                following[reached] = min(total, following.get(reached, inf))
        if not (costs := following):
            break
    return costs.get(len(letters), inf)


def _uses(text: Text, shorts: set[str]) -> tuple[Counter[str], Counter[str]]:
    """How often each token occurs, and how often with a capital after its first letter."""
    names = sorted(shorts)
    places = pc.index_in(text.tokens, strings(names)).fill_null(len(names)).to_numpy()
    is_named = places < len(names)
    upper = np.zeros(len(names) + 1)
    for ids, marked in text.parts():
        upper += np.bincount(places[ids[(marked & marks.UPPER > 0) & (ids >= 0)]], None, len(upper))
    counts = np.bincount(places[is_named], text.counts[is_named], len(names))
    return tuple(Counter(dict(zip(names, map(int, x), strict=False))) for x in (counts, upper))  # type: ignore[return-value]


def find_abbreviations(text: Text, terms: Terms, dictionary: Dictionary) -> list[Pair]:
    """A pair's score is the chance that its short form means its long form, wherever it is."""
    definitions = find_definitions(text)
    if np.mean(text.marks[:_MAX_UNBRACKETED] & marks.BREAK > 0) < _MIN_PUNCTUATION:
        definitions += _find_unbracketed(text)
    shorts = {each.short for each in definitions}
    uses, upper = _uses(text, shorts | {short.removesuffix("s") for short in shorts})
    by_short = defaultdict(list)
    for each in definitions:
        is_plural = each.short[-1] == each.long[-1] == "s" and each.short[:-1] in shorts
        by_short[each.short[:-1] if is_plural else each.short].append(each)
    meanings = {short: _by_meaning(found, terms) for short, found in by_short.items()}

    pairs, novelty = [], _novelty(meanings)
    for short, groups in meanings.items():
        # Capitals that come and go show another word that is spelt the same: WHO and who.
        as_written = (upper[short] + 1) / (uses[short] + 1) if upper[short] else 1
        is_word = as_written < 0.8 or (not upper[short] and dictionary.knows(short))
        total, witnesses = (sum(map(size, groups.values())) for size in (len, _witnesses))
        # One that is used far more than it is defined probably has a meaning that needs no saying.
        trust = 0.98 * min(1, _USES_PER_DEFINITION * total / max(1, uses[short])) ** 0.25
        trust *= min(as_written, 0.4 if is_word else 1) ** 0.5
        # A stemmer makes `als` into `al`.
        is_stemmed_away = uses[short.removesuffix("s")] > uses[short]
        for group in groups.values():
            own = [each for each in group if each.short == short] or group
            long, _ = Counter(each.long for each in own).most_common(1)[0]
            times, cost = len(group), min(each.cost for each in own if each.long == long)
            doubt = novelty[min(len(short), _LONG_ENOUGH)] + 0.3 * cost + 0.2
            score = trust * _witnesses(group) / (witnesses + doubt)
            evidence = f"defined {'once' if times == 1 else f'{times:,} times'}"
            evidence += f", and {total - times:,} otherwise" * (total > times)
            evidence += "; also an ordinary word" * is_word
            is_ambiguous = is_word or is_stemmed_away or times < 0.9 * total or len(short) <= 2
            pair = Pair(
                short, long, "abbreviation", score, evidence, score >= 0.6 and not is_ambiguous
            )
            pairs.append(pair._replace(word_count=uses[short], synonym_count=times))
    return pairs


def _by_meaning(definitions: list[Definition], terms: Terms) -> dict[str, list[Definition]]:
    """Long forms that are spelt nearly alike, or of which one goes on, have one meaning."""
    groups: dict[str, list[Definition]] = {}
    meaning_of = {}
    for long, _ in Counter(each.long for each in definitions).most_common():
        letters = "".join(terms.stem(long))
        alike = (
            other
            for other in groups
            if fuzz.ratio(letters, other) >= 85
            or letters.startswith(other)
            or other.startswith(letters)
        )
        meaning_of[long] = groups.setdefault(next(alike, letters), [])
    for each in definitions:
        meaning_of[each.long].append(each)
    return groups


def _witnesses(group: list[Definition]) -> int:
    """Definitions that stand close together are one author's, and count once."""
    return 1 + sum(b.place - a.place > _DOCUMENT_TOKENS for a, b in pairwise(group))


def _novelty(meanings: Mapping[str, Mapping[str, list[Definition]]]) -> dict[int, float]:
    """For each length of short form, the odds that two authors mean different things by one.

    These are the odds against a meaning that is defined once, in this very text.
    """
    repeated, differing = Counter[int](), defaultdict[int, float](float)
    for short, groups in meanings.items():
        sizes = list(map(_witnesses, groups.values()))
        if (total := sum(sizes)) > 1:
            repeated[length := min(len(short), _LONG_ENOUGH)] += 1
            differing[length] += 1 - sum(n * (n - 1) for n in sizes) / (total * (total - 1))
    return {
        n: min(2, (differing[n] + 1) / (repeated[n] - differing[n] + n)) + 2 * (n == 1)
        for n in range(1, _LONG_ENOUGH + 1)
    }
