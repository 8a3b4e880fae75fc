"""Prediction with an exported SAL network."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sentiport.arrays import Array
from sentiport.bundle import NETWORK, Bundle
from sentiport.runtime.decoding import joined
from sentiport.runtime.session import open_session
from sentiport.runtime.vocabulary import VOCABULARY, Vocabulary
from sentiport.schema import SENTIMENTS, AttentionMap, Mention, Prediction
from sentiport.tags import bioes_spans
from sentiport.text import Window, Words, windows

_LONGEST_SENTENCE = 100


class SalReading(NamedTuple):
    boundary: Array  # (W, 5) probabilities of the boundary tags
    unified: Array  # (W, 13) probabilities of the tags with a sentiment
    attention: Array  # (W, hops, 2) aspect and opinion attention, summing to 1 in each sentence


def sentence_windows(words: Words) -> list[Window]:
    return list(windows(words, [1] * len(words), _LONGEST_SENTENCE, pack=False))


def mentions_of(words: Words, unified: Array) -> list[Mention]:
    mentions = []
    for span, kind in bioes_spans(unified.argmax(axis=1).tolist()):
        start, end = words.offsets(span)
        confidence = float(unified[span.start : span.stop].max(axis=1).min())
        mentions.append(Mention(start, end, words.text[start:end], SENTIMENTS[kind], confidence))
    return mentions


class SalPredictor:
    judges_reviews, finds_aspects = False, True

    def __init__(self, bundle: Bundle) -> None:
        self._vocabulary = Vocabulary(json.loads(bundle.files[VOCABULARY]))
        self._session = open_session(bundle.files[NETWORK])

    def predict(self, words: Words) -> Prediction:
        return Prediction(mentions=mentions_of(words, self.read(words).unified))

    def attention(self, words: Words) -> list[AttentionMap]:
        weights = self.read(words).attention
        return [
            AttentionMap(
                f"{side} attention, hop {hop + 1}", words.strings, weights[:, hop, n].tolist()
            )
            for hop in range(weights.shape[1])
            for n, side in enumerate(("Aspect", "Opinion"))
        ]

    def read(self, words: Words) -> SalReading:
        ids = self._vocabulary.ids(words.forms())
        parts = sentence_windows(words)
        outputs = [self._run(ids[part.seen.start : part.seen.stop]) for part in parts]
        return SalReading._make(joined(parts, outputs))

    def _run(self, word_ids: Sequence[int]) -> list[Array]:
        outputs = self._session.run(None, {"word_ids": np.array([word_ids], np.int64)})
        return [output[0] for output in outputs]
