"""Prediction with an exported TDAN network."""

import json
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sentiport.arrays import Array, softmax
from sentiport.bundle import NETWORK, Bundle
from sentiport.runtime.decoding import joined
from sentiport.runtime.session import open_session
from sentiport.runtime.vocabulary import VOCABULARY, Vocabulary
from sentiport.schema import AttentionMap, Prediction, Sentiment
from sentiport.text import Words, windows
from sentiport.topics import TopicModel

LONGEST_REVIEW = 500
# Every set of domain-specific words holds this one, so that none is empty.
SPECIFIC_TOKEN = "<specific>"


class TdanReading(NamedTuple):
    logits: Array  # positive, negative
    on_words: Array
    on_specific: Array


class TdanPredictor:
    judges_reviews, finds_aspects = True, False

    def __init__(self, bundle: Bundle) -> None:
        self.topics = TopicModel.from_files(bundle.files)
        self.specific_words: Callable[[Words], list[str]] = self._topic_words
        self._vocabulary = Vocabulary(json.loads(bundle.files[VOCABULARY]))
        self._session = open_session(bundle.files[NETWORK])

    def predict(self, words: Words) -> Prediction:
        positive, negative = softmax(self._read(words)[1].logits).tolist()
        by_name: dict[Sentiment, float] = {
            "positive": positive,
            "neutral": 0.0,
            "negative": negative,
        }
        sentiment = max(by_name, key=by_name.__getitem__)
        return Prediction(sentiment, by_name[sentiment], by_name)

    def attention(self, words: Words) -> list[AttentionMap]:
        specific, (_, on_words, on_specific) = self._read(words)
        return [
            AttentionMap("Attention on the review", words.strings, on_words.tolist()),
            AttentionMap("Attention on its domain-specific words", specific, on_specific.tolist()),
        ]

    def _topic_words(self, words: Words) -> list[str]:
        return self.topics.specific_words(words.forms())

    def _read(self, words: Words) -> tuple[list[str], TdanReading]:
        """A text longer than training's is read in windows, which count by their length."""
        specific = [SPECIFIC_TOKEN, *self.specific_words(words)[:LONGEST_REVIEW]]
        word_ids = np.array([self._vocabulary.ids(words.forms())], np.int64)
        inputs = {"specific_ids": np.array([self._vocabulary.ids(specific)], np.int64)}
        parts = list(windows(words, [1] * len(words), LONGEST_REVIEW))
        outputs = [
            self._session.run(None, inputs | {"word_ids": word_ids[:, p.seen]}) for p in parts
        ]
        logits, on_words, on_specific = zip(*outputs, strict=True)
        shares = np.array([len(part.owned) for part in parts]) / len(words)
        [weighted] = joined(parts, [[s * w[0]] for s, w in zip(shares, on_words, strict=True)])
        reading = shares @ np.concatenate(logits), weighted, shares @ np.concatenate(on_specific)
        return specific, TdanReading._make(reading)
