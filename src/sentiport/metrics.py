"""The one scorer. F1, accuracy and recall are in percent."""

from collections import defaultdict
from collections.abc import Hashable, Sequence, Set
from statistics import fmean

import numpy as np

from sentiport.schema import Example, Mention, Prediction, Sentiment


def score(examples: Sequence[Example], predictions: Sequence[Prediction]) -> dict[str, float]:
    """Every figure that the examples' labels allow."""
    pairs = list(zip(examples, predictions, strict=True))
    with_spans = [pair for pair in pairs if pair[0].mentions is not None]
    return _span_scores(with_spans) | _review_scores(pairs)


def _span_scores(pairs: Sequence[tuple[Example, Prediction]]) -> dict[str, float]:
    if not pairs:
        return {}
    gold = {(i, *span) for i, (example, _) in enumerate(pairs) for span in gold_spans(example)}
    found = {
        (i, mention.start, mention.end, mention.sentiment)
        for i, pair in enumerate(pairs)
        for mention in _scored_mentions(*pair)
    }
    return {
        "ad_f1": f1({span[:3] for span in gold}, {span[:3] for span in found}),
        "ads_f1": f1(gold, found),
    }


def _review_scores(pairs: Sequence[tuple[Example, Prediction]]) -> dict[str, float]:
    """Macro F1 is over the sentiments that the labels have."""
    labelled, predicted, right = (defaultdict[Sentiment | None, float](float) for _ in range(3))
    for example, prediction in pairs:
        if example.sentiment:
            labelled[example.sentiment] += example.weight
            predicted[prediction.sentiment] += example.weight
            if prediction.sentiment == example.sentiment:
                right[example.sentiment] += example.weight
    if not labelled:
        return {}
    return {
        "accuracy": 100 * sum(right.values()) / sum(labelled.values()),
        "macro_f1": fmean(200 * right[s] / (labelled[s] + predicted[s]) for s in labelled),
    }


def f1(gold: Set[Hashable], found: Set[Hashable]) -> float:
    return 200 * len(gold & found) / max(1, len(gold) + len(found))


def gold_spans(example: Example) -> set[tuple[int, int, Sentiment]]:
    return {(m.start, m.end, m.sentiment) for m in example.mentions or () if m.start < m.end}


def _scored_mentions(example: Example, prediction: Prediction) -> list[Mention]:
    return [
        mention
        for mention in prediction.mentions
        if mention.start < mention.end and (mention.start, mention.end) not in example.unscored
    ]


def mention_outcomes(
    examples: Sequence[Example], predictions: Sequence[Prediction]
) -> list[tuple[float, bool]]:
    """Each predicted aspect's confidence, and whether its span and sentiment are right."""
    return [
        (m.confidence, (m.start, m.end, m.sentiment) in gold_spans(example))
        for example, prediction in zip(examples, predictions, strict=True)
        if example.mentions is not None
        for m in _scored_mentions(example, prediction)
    ]


def polarity_recall(examples: Sequence[Example], predictions: Sequence[Prediction]) -> float:
    """Mean per-class recall of `p_positive > p_negative`. No answer counts as wrong."""
    right: dict[Sentiment, list[bool]] = {"positive": [], "negative": []}
    for example, prediction in zip(examples, predictions, strict=True):
        if example.sentiment in right:
            p = prediction.probabilities
            is_positive = example.sentiment == "positive"
            right[example.sentiment].append(
                bool(p) and (p["positive"] > p["negative"]) == is_positive
            )
    return 100 * fmean(map(fmean, right.values()))


def calibration_error(outcomes: Sequence[tuple[float, bool]], bins: int = 10) -> float:
    """Expected calibration error over bins of equal width."""
    confidence, right = np.array(outcomes, dtype=float).T
    bin_of = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(bin_of, weights=confidence - right)).sum() / len(outcomes))
