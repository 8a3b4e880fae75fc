"""Fitting an exported encoder's threshold and confidences to held-out labels."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from sentiport import metrics
from sentiport.bundle import Bundle
from sentiport.runtime.decoding import Decoder, Reading
from sentiport.runtime.encoder import EncoderPredictor
from sentiport.schema import SENTIMENTS, Example, Prediction
from sentiport.text import Words

# With fewer labels than this, a fitted setting is noisier than the default.
_FEWEST_LABELS = 50


def calibrated(bundle: Bundle, held_out: Sequence[Example]) -> Bundle:
    predictor = EncoderPredictor(bundle)
    words = [Words.of(example.text) for example in held_out]
    readings = [predictor.read(text) for text in words]
    decoder = predictor.decoder

    def predictions(candidate: Decoder) -> list[Prediction]:
        return list(map(candidate.decode, words, readings))

    rated = [(r, e.sentiment) for r, e in zip(readings, held_out, strict=True) if e.sentiment]
    if len(rated) >= _FEWEST_LABELS:
        truths = [(reading, SENTIMENTS.index(sentiment)) for reading, sentiment in rated]
        decoder = replace(decoder, review_temperature=_best_temperature(truths))

    if sum(len(metrics.gold_spans(example)) for example in held_out) >= _FEWEST_LABELS:
        decoder = max(
            (replace(decoder, span_threshold=t) for t in (0.5, 0.45, 0.55, 0.4, 0.6, 0.35, 0.3)),
            key=lambda candidate: metrics.score(held_out, predictions(candidate))["ads_f1"],
        )
        outcomes = metrics.mention_outcomes(held_out, predictions(decoder))
        if len({right for _, right in outcomes}) == 2:
            confidence, right = np.array(outcomes).T
            fit = LogisticRegression().fit(np.log(confidence / (1 - confidence))[:, None], right)
            slope, bias = round(fit.coef_.item(), 3), round(fit.intercept_.item(), 3)
            decoder = replace(decoder, mention_slope=slope, mention_bias=bias)
    return replace(bundle, settings=bundle.settings | {"decoder": asdict(decoder)})


def _best_temperature(truths: Sequence[tuple[Reading, int]]) -> float:
    def surprise(temperature: float) -> float:
        given = [reading.review_probabilities(temperature)[truth] for reading, truth in truths]
        return float(-np.log(np.maximum(given, 1e-9)).sum())

    return min((step / 20 for step in range(10, 61)), key=surprise)
