"""A fitted topic model as plain arrays, and the domain-specific words that it picks for TDAN."""

import io
import json
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from sentiport.arrays import Array

SOURCE, SHARED, TARGET = 1, 0, -1
_FACTS, _WEIGHTS = "topics.json", "topics.npy"
_MOST_ROUNDS, _TOLERANCE = 100, 1e-3


class TopicModel:
    def __init__(
        self, words: Sequence[str], weights: Array, prior: float, sides: Sequence[int]
    ) -> None:
        """`weights` (topics, words) are LDA's pseudo-counts; `sides` say whose each topic is."""
        self.words, self.weights, self.prior = list(words), weights, prior
        self.sides = np.array(sides)
        self._columns = {word: column for column, word in enumerate(words)}
        totals = weights.sum(axis=1, keepdims=True, dtype=float)
        self._word_given_topic = weights / totals
        self._expected = np.exp(_digamma(weights.astype(float)) - _digamma(totals))

    def files(self) -> dict[str, bytes]:
        facts = {"words": self.words, "prior": self.prior, "sides": self.sides.tolist()}
        weights = io.BytesIO()
        np.save(weights, self.weights, allow_pickle=False)
        return {_FACTS: json.dumps(facts).encode(), _WEIGHTS: weights.getvalue()}

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> "TopicModel":
        weights = np.load(io.BytesIO(files[_WEIGHTS]), allow_pickle=False)
        return cls(weights=weights, **json.loads(files[_FACTS]))

    def mix(self, document: Sequence[str]) -> Array:
        """P(topic | document), by variational inference."""
        counts = Counter(self._columns[word] for word in document if word in self._columns)
        expected, repeats = self._expected[:, list(counts)], np.array(list(counts.values()))
        gamma = np.ones(len(expected))
        for _ in range(_MOST_ROUNDS):
            theta = np.exp(_digamma(gamma))  # Its normaliser would cancel below.
            before = gamma
            gamma = self.prior + theta * (expected @ (repeats / (theta @ expected + 1e-16)))
            if np.abs(gamma - before).mean() < _TOLERANCE:
                break
        return gamma / float(gamma.sum())

    def specific_words(
        self, document: Sequence[str], side: int = TARGET, mix: Array | None = None
    ) -> list[str]:
        """Each word, once, whose likeliest topic in this document belongs to `side`."""
        mix = self.mix(document) if mix is None else mix
        known = [word for word in dict.fromkeys(document) if word in self._columns]
        joint = self._word_given_topic[:, [self._columns[word] for word in known]] * mix[:, None]
        owners = self.sides[joint.argmax(axis=0)]
        return [word for word, owner in zip(known, owners, strict=True) if owner == side]

    def telling_words(self, side: int, count: int = 12) -> list[str]:
        """The words that are much likelier in one side's topics than in the other's."""
        own, other = (self._word_given_topic[self.sides == s].mean(axis=0) for s in (side, -side))
        return [self.words[column] for column in np.argsort(-own * np.log(own / other))[:count]]


def _digamma(x: Array) -> Array:
    """scipy's, to eight digits, without making every install carry scipy."""
    shifted = x + 6
    square = shifted**-2
    series = np.log(shifted) - 0.5 / shifted - square * (1 / 12 - square * (1 / 120 - square / 252))
    return np.asarray(series - (1 / np.add.outer(x, np.arange(6))).sum(axis=-1))
