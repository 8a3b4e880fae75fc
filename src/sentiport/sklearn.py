"""Whole-review sentiment as a scikit-learn classifier."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sentiport.errors import SentiportError, needs_extra
from sentiport.runtime.model import ModelSource, load
from sentiport.schema import SENTIMENTS, Sentiment

with needs_extra("sklearn", "SentimentClassifier"):
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.validation import check_is_fitted, column_or_1d

_WORDS: dict[str, Sentiment] = {
    **{word: sentiment for sentiment in SENTIMENTS for word in (sentiment, sentiment[:3])},
    **{"good": "positive", "mixed": "neutral", "bad": "negative"},
    **{"true": "positive", "false": "negative"},
}
# The codes that data sets use, lowest first. Rank alone would take 4 stars beside 5 as negative.
_CODES = {(0, 1), (-1, 1), (1, 2), (0, 4), (1, 5), (0, 1, 2), (-1, 0, 1), (0, 2, 4), (1, 3, 5)}


class SentimentClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Judges texts with `model`, and answers in the labels of `y`. Fitting trains nothing.

    `labels` says what unusual labels mean: `{"complaint": "negative", "praise": "positive"}`.
    """

    def __init__(
        self, model: ModelSource = None, labels: Mapping[Any, Sentiment] | None = None
    ) -> None:
        self.model = model
        self.labels = labels

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Load the model, and note which labels `y` has. With no `y`, they are our own three."""
        self.model_ = load(self.model)
        if not self.model_.judges_reviews:
            raise SentiportError(f"{self.model_.name} finds only aspects. Give another model.")
        given = column_or_1d(list(self.labels or SENTIMENTS) if y is None else y)
        if any(label is None or str(label) in ("nan", "<NA>") for label in given):
            raise SentiportError("Some rows of y have no label. Leave those rows out.")
        self.classes_, counts = np.unique(given, return_counts=True)
        self.sentiments_ = _meanings(self.classes_.tolist(), self.labels)
        if y is None:  # Then a text with no answer falls to neutral.
            counts += np.equal(self.sentiments_, "neutral")
        self.class_prior_ = counts / counts.sum()
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The model's probabilities, given that the answer is one of `classes_`."""
        check_is_fitted(self)
        texts = np.asarray(X, dtype=object)
        if texts.ndim == 0 or texts.size != len(texts):
            raise SentiportError("X must be a list of texts, or one column of them.")
        answers = self.model_.predict(texts.ravel().tolist())
        odds = np.zeros((len(answers), len(self.classes_)))
        for row, answer in zip(odds, answers, strict=True):
            row[:] = [answer.probabilities.get(name, 0) for name in self.sentiments_]
        if (unanswered := ~odds.any(axis=1)).any():
            warnings.warn(
                f"{unanswered.sum()} of the texts have no answer (empty, too long or in another "
                "language), and are given class_prior_.",
                stacklevel=2,
            )
            odds[unanswered] = self.class_prior_
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = False
        return tags


def _meanings(classes: Sequence[Hashable], stated: Mapping[Any, Sentiment] | None) -> list[Any]:
    """The sentiment that each class stands for."""
    meanings = [stated.get(label) for label in classes] if stated else _usual_meanings(classes)
    if not set(meanings) <= set(SENTIMENTS) or len(set(meanings)) != len(classes):
        raise SentiportError(
            f"Cannot tell what the labels {list(classes)!r:.100} mean. Give y one label for each "
            "sentiment, and name them if need be: labels={0: 'positive', 1: 'negative'}."
        )
    return meanings


def _usual_meanings(classes: Sequence[Hashable]) -> list[Sentiment | None]:
    spelt = [str(label).strip().lower() for label in classes]
    try:
        codes = [float(word) for word in spelt]
    except ValueError:
        return [_WORDS.get(word) for word in spelt]
    if tuple(sorted(codes)) not in _CODES:
        return [None]
    ends: dict[float, Sentiment] = {min(codes): "negative", max(codes): "positive"}
    return [ends.get(code, "neutral") for code in codes]
