"""An encoder's scores for each word -> a prediction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentiport.arrays import Array, softmax
from sentiport.schema import SENTIMENTS, Mention, Prediction
from sentiport.tags import BEGIN, INSIDE, OUTSIDE, bio_spans
from sentiport.text import Window, Words

# The two kinds of span: an aspect, and an opinion that has no aspect word.
ASPECT, IMPLICIT = 0, 1
_LEAST_OPINION_PROBABILITY = 0.2
# A clause has vague edges, and one threshold would leave scraps of it such as "the". So it takes
# in every word above the first of these, and counts if one is above the second.
_CLAUSE_THRESHOLDS = (0.25, 0.5)


class Reading(NamedTuple):
    """What the network says of a window's, or a whole text's, W words."""

    tags: Array  # (W, 2 kinds, 3) probabilities of OUTSIDE, BEGIN, INSIDE
    polarity: Array  # (W, 2 kinds, 3) probabilities of each sentiment
    opinion: Array  # (W, 2) first and last word of the opinion, counted from this word
    opinion_probability: Array  # (W,)
    votes: Array  # (W, 3) each word's logits for the whole review's sentiment
    weights: Array  # (W,) how much each vote counts

    def review_probabilities(self, temperature: float = 1.0) -> Array:
        return softmax((self.weights @ self.votes) / self.weights.sum() / temperature)


def joined(windows: Sequence[Window], outputs: Sequence[Sequence[Array]]) -> Sequence[Array]:
    """A network's outputs for each window, as outputs for the whole text."""
    if len(outputs) == 1:
        return outputs[0]
    return [
        np.concatenate([x[window.answers] for window, x in zip(windows, arrays, strict=True)])
        for arrays in zip(*outputs, strict=True)
    ]


@dataclass(frozen=True)
class Decoder:
    """Which answers a model has learnt, and its settings fitted on held-out labels."""

    reviews: bool
    aspects: bool
    opinions: bool
    implicit: bool
    span_threshold: float = 0.5
    review_temperature: float = 1.0
    mention_slope: float = 1.0
    mention_bias: float = 0.0

    def decode(self, words: Words, reading: Reading) -> Prediction:
        kinds = [ASPECT] * self.aspects + [IMPLICIT] * self.implicit
        mentions = [mention for kind in kinds for mention in self._mentions(words, reading, kind)]
        mentions.sort(key=lambda mention: (mention.start, mention.end))
        if not self.reviews:
            return Prediction(mentions=mentions)
        probabilities = reading.review_probabilities(self.review_temperature)
        best = int(probabilities.argmax())
        by_name = dict(zip(SENTIMENTS, probabilities.tolist(), strict=True))
        return Prediction(SENTIMENTS[best], by_name[SENTIMENTS[best]], by_name, mentions)

    def _mentions(self, words: Words, reading: Reading, kind: int) -> Iterator[Mention]:
        tags = reading.tags[:, kind]
        inside = 1 - tags[:, OUTSIDE]
        best = np.where(tags[:, BEGIN] > tags[:, INSIDE], BEGIN, INSIDE)
        edge, peak = _CLAUSE_THRESHOLDS if kind == IMPLICIT else (self.span_threshold,) * 2
        for tagged in bio_spans(np.where(inside > edge, best, OUTSIDE).tolist()):
            span = _without_edge_marks(words, tagged)
            if not span or inside[span.start : span.stop].max() <= peak:
                continue
            polarity = reading.polarity[span.start : span.stop, kind].sum(axis=0) / len(span)
            choice = int(polarity.argmax())
            # A span is only exact if its neighbours do not continue it.
            before = inside[span.start - 1] * tags[span.start, INSIDE] if span.start else 0.0
            after = tags[span.stop, INSIDE] if span.stop < len(words) else 0.0
            exact = inside[span.start : span.stop].min() * (1 - before) * (1 - after)
            confidence = self._calibrated(float(exact * polarity[choice]))

            start, end = words.offsets(span)
            opinion = span if kind == IMPLICIT else self._opinion(words, reading, span)
            opinion_start, opinion_end = words.offsets(opinion) if opinion else (None, None)
            end = start if kind == IMPLICIT else end
            yield Mention(
                start,
                end,
                words.text[start:end],
                SENTIMENTS[choice],
                confidence,
                words.text[opinion_start:opinion_end] if opinion else None,
                opinion_start,
                opinion_end,
            )

    def _opinion(self, words: Words, reading: Reading, aspect: range) -> range:
        head = aspect.start
        if not self.opinions or reading.opinion_probability[head] < _LEAST_OPINION_PROBABILITY:
            return range(0)
        first, last = reading.opinion[head].tolist()
        return _without_edge_marks(words, range(head + first, head + last + 1))

    def _calibrated(self, probability: float) -> float:
        probability = min(max(probability, 1e-4), 1 - 1e-4)
        odds = (probability / (1 - probability)) ** self.mention_slope * np.exp(self.mention_bias)
        return float(odds / (1 + odds))


def _without_edge_marks(words: Words, span: range) -> range:
    kept = [i for i in span if words.strings[i][0] not in ".,;:!?-–—&/<>'‘’\"“”"]
    return range(kept[0], kept[-1] + 1) if kept else range(0)
