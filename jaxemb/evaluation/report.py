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
from jaxemb.evaluation.word_map import word_map
from jaxemb.model.model import Model
from jaxemb.model.query.senses import list_senses, sense_vectors
from jaxemb.model.storage.int8 import quantize

SEARCHED_WORDS = 20_000
_MAPPED_WORDS, _FUNCTION_WORDS = 700, 100
_TEMPLATE = Path(__file__).with_name("report.html")


def write_report(
    models: Mapping[str, Model],
    summary: Sequence[Summary],
    path: PathLike,
    *,
    overwrite: bool = False,
    notes: Mapping[str, str] | None = None,
    sense_figures: Mapping[str, Sequence[Figure]] | None = None,
) -> None:
    """The scores of all the models, and the losses, words and map of the last."""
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
        **_search_data(model),
    }
    # With no `<` in it, the data cannot close its element, whatever the words are.
    payload = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    with replacing(path, "report", overwrite) as stream:
        stream.write(_TEMPLATE.read_text("utf-8").replace("{{data}}", payload).encode())


def _search_data(model: Model) -> dict[str, Any]:
    """The frequent words and their senses, with a row of int8 for each."""
    words = model.words[:SEARCHED_WORDS]
    rows, senses = [model.vectors[: len(words)]], []
    split = model.senses.classifier.words if model.senses else np.empty(0, int)
    for word in split[split < len(words)].tolist():
        rows.append(sense_vectors(model, words[word]))
        senses += [
            {"word": word, "name": name, "share": round(share, 3), "example": examples[:1]}
            for name, share, examples in list_senses(model, words[word])
        ]
    levels, _ = quantize(unit(np.concatenate(rows)))
    return {
        "words": words,
        "senses": senses,
        "vectors": base64.b64encode(levels.tobytes()).decode(),
    }
