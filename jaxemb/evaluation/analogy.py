"""How often the word nearest to b - a + c is d."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from jaxemb.checks import Count, check, checked
from jaxemb.data.benchmarks.analogies import Questions
from jaxemb.errors import JaxembError
from jaxemb.model.model import Model, Models

TOP_WORDS = 30_000
_SCORES_AT_ONCE = 1 << 23


class Accuracy(NamedTuple):
    """Counts of questions."""

    correct: int
    asked: int
    total: int

    @property
    def share(self) -> float | None:
        return self.correct / self.asked if self.asked else None


class AnalogyScore(NamedTuple):
    """One model on one set of questions."""

    sections: dict[str, Accuracy]
    totals: dict[str, Accuracy]
    """`all`, and `semantic` and `syntactic` where sections are named `gram...` as Google's are."""


@checked
def score_analogies(
    models: Models, questions: Questions, top: Count = TOP_WORDS
) -> list[AnalogyScore]:
    """Ask the questions whose four words are among the `top` most frequent of every model."""
    flat = [question for each in questions.values() for question in check("questions", each, list)]
    if not flat or not all(isinstance(each, list | tuple) and len(each) == 4 for each in flat):
        raise JaxembError("questions must be sections of four words each, as read_analogies gives")
    ids = [_question_ids(model, flat, top) for model in models]
    asked = np.all([(each < top).all(axis=1) for each in ids], axis=0)
    ends = np.cumsum([len(section) for section in questions.values()])[:-1]
    scores = []
    for model, each in zip(models, ids, strict=True):
        correct = np.zeros(len(flat), bool)
        correct[asked] = _answers(model, each[asked, :3], top) == each[asked, 3]
        parts = zip(questions, np.split(correct, ends), np.split(asked, ends), strict=True)
        found = {name: Accuracy(int(c.sum()), int(a.sum()), len(a)) for name, c, a in parts}
        scores.append(AnalogyScore(found, _totals(found)))
    return scores


def _question_ids(model: Model, questions: list[list[str]], top: int) -> np.ndarray:
    ids = model.vocabulary.encode([word for question in questions for word in question])
    return np.where(ids < 0, top, ids.astype(np.int64)).reshape(len(questions), -1)


def _answers(model: Model, givens: np.ndarray, top: int) -> np.ndarray:
    units = model.vectors[:top] * model.inverse_norms[:top, None]
    answers = []
    for chunk in np.array_split(givens, 1 + len(givens) * len(units) // _SCORES_AT_ONCE):
        a, b, c = units[chunk.T]
        scores = (b - a + c) @ units.T
        np.put_along_axis(scores, chunk, -np.inf, axis=1)
        answers.append(scores.argmax(axis=1))
    return np.concatenate(answers)


def _totals(sections: dict[str, Accuracy]) -> dict[str, Accuracy]:
    def pooled(names: Iterable[str]) -> Accuracy:
        return Accuracy(*map(sum, zip(*(sections[name] for name in names), strict=True)))

    syntactic = {name for name in sections if name.lower().startswith("gram")}
    semantic = sections.keys() - syntactic
    kinds = {"semantic": semantic, "syntactic": syntactic} if semantic and syntactic else {}
    return {kind: pooled(names) for kind, names in (kinds | {"all": set(sections)}).items()}
