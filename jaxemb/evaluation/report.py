"""One HTML page about some models. It holds all its data, and works offline."""

import base64
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from jaxemb.algorithms.arrays import unit
from jaxemb.data.text.files import PathLike
from jaxemb.data.text.writing import replacing
from jaxemb.evaluation.senses import Figure
from jaxemb.evaluation.summary import Summary, as_plain
from jaxemb.model.model import Model
from jaxemb.model.query.senses import list_senses, sense_vectors
from jaxemb.model.query.synonyms import synonyms
from jaxemb.model.storage.int8 import quantize

SEARCHED_WORDS = 20_000
_MAPPED_WORDS, _FUNCTION_WORDS, _PERPLEXITY = 700, 100, 15
_TEMPLATE = Path(__file__).with_name("report.html")


def write_report(
    models: Mapping[str, Model],
    summary: Sequence[Summary],
    path: PathLike,
    *,
    overwrite: bool = False,
    examples: bool = False,
    notes: Mapping[str, str] | None = None,
    sense_figures: Mapping[str, Sequence[Figure]] | None = None,
) -> None:
    """The scores of all the models, and the losses, words and map of the last.

    It quotes the model's passages of text only if `examples` is set.
    """
    name, model = [*models.items()][-1]
    first = _FUNCTION_WORDS if len(model) > _FUNCTION_WORDS + _MAPPED_WORDS else 0
    data = {
        "name": name,
        "size": len(model),
        "models": [as_plain(each) for each in summary],
        "notes": dict(notes or {}),
        "senseFigures": [
            {"data": data, **figure._asdict()}
            for data, figures in (sense_figures or {}).items()
            for figure in figures
        ],
        "history": [vars(stage) | {"label": stage.loss_label} for stage in model.history],
        "lowercase": model.vocabulary.tokenizer.lowercase,
        "mapStart": first,
        "map": word_map(model.vectors[first : first + _MAPPED_WORDS])
        .astype(float)
        .round(4)
        .tolist(),
        **_search_data(model, examples),
    }
    # With no `<` in it, the data cannot close its element, whatever the words are.
    payload = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    with replacing(path, "report", overwrite) as stream:
        stream.write(_TEMPLATE.read_text("utf-8").replace("{{data}}", payload).encode())


def word_map(vectors: np.ndarray) -> np.ndarray:
    """[n, 2] Places from 0 to 1, at which words lie near their neighbours."""
    from sklearn.manifold import TSNE  # Slow to import.

    if len(vectors) < 3:
        return np.eye(len(vectors), 2)
    perplexity = min(_PERPLEXITY, (len(vectors) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, max_iter=400, angle=0.8, init="random", random_state=0)
    places = tsne.fit_transform(unit(vectors - vectors.mean(axis=0)))
    return (places - places.min(axis=0)) / (np.ptp(places, axis=0) + 1e-9)


def _search_data(model: Model, examples: bool) -> dict[str, Any]:
    """The frequent words and their senses, with a row of int8 for each, and their synonyms."""
    words = [model.vocabulary.spell(index) for index in range(min(len(model), SEARCHED_WORDS))]
    rows, senses, opening = [model.vectors[: len(words)]], [], None
    split = model.senses.classifier.words if model.senses else np.empty(0, int)
    for word in (split := split[split < len(words)]).tolist():
        rows.append(sense_vectors(model, model.words[word]))
        senses += [
            {"word": word, "name": sense.name, "share": round(sense.share, 3)}
            | {"typical": sense.typical, "example": sense.examples[:examples]}
            | {"gloss": sense.definition and f"{sense.label}: {sense.definition}"}
            for sense in list_senses(model, model.words[word])
        ]
    if model.senses and len(split):
        opening = int(split[model.senses.clarity[: len(split)].argmax()])
    found = (synonyms(model, word) if model.thesaurus else [] for word in words)
    levels, _ = quantize(unit(np.concatenate(rows)))
    return {
        "words": words,
        "senses": senses,
        "opening": opening,
        "synonyms": {
            index: [
                [pair.synonym, pair.kind, round(pair.score, 2), pair.evidence] for pair in pairs
            ]
            for index, pairs in enumerate(found)
            if pairs
        },
        "vectors": base64.b64encode(levels.tobytes()).decode(),
    }
