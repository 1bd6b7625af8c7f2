"""A scikit-learn transformer from texts to vectors."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from jaxemb.checks import check
from jaxemb.config.skipgram import SkipgramConfig
from jaxemb.data.corpus.encoding import MIN_COUNT, encode_corpus
from jaxemb.data.text.files import PathLike
from jaxemb.model.model import Model
from jaxemb.model.query.texts import Weighting, embed_texts
from jaxemb.model.storage.folder import load


class TextVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """`embed_texts`, as a step of a scikit-learn pipeline.

    `model` is a Model or its path. With none, `fit` pretrains one on its texts, with the other
    settings. It is `model_` afterwards.
    """

    def __init__(
        self,
        model: Model | PathLike | None = None,
        *,
        weighting: Weighting = "equal",
        config: SkipgramConfig | None = None,
        min_count: int = MIN_COUNT,
        seed: int = 0,
    ) -> None:
        self.model, self.weighting = model, weighting
        self.config, self.min_count, self.seed = config, min_count, seed

    def fit(self, texts: Any, y: object = None) -> "TextVectorizer":
        check("weighting", self.weighting, Weighting)
        if self.model is None:
            from jaxemb.training.pretrain.stage import pretrain  # Only this needs JAX.

            corpus = encode_corpus(texts, min_count=self.min_count)
            config = self.config or SkipgramConfig()
            self.model_ = pretrain(self.seed, corpus, config, progress=False)
        else:
            self.model_ = self.model if isinstance(self.model, Model) else load(self.model)
        return self

    def transform(self, texts: Any) -> np.ndarray:
        check_is_fitted(self)
        return np.atleast_2d(embed_texts(self.model_, texts, weighting=self.weighting))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array([f"jaxemb{index}" for index in range(self.model_.dim)], object)
