"""What the encoder should say of each word, from labels or from a teacher.

Targets are distributions, and a row of zeros teaches nothing. So one loss serves any mix of
labels, and soft labels too.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import compress

import numpy as np

from sentiport.arrays import Array
from sentiport.runtime.decoding import ASPECT, IMPLICIT
from sentiport.schema import SENTIMENTS, Example, Label
from sentiport.tags import bio_tags
from sentiport.text import Words


@dataclass(frozen=True)
class Targets:
    words: Words
    tags: Array  # (W, 2 kinds, 3)
    polarity: Array  # (W, 2 kinds, 3)
    opinion: Array  # (W, 2) indices of the opinion's first and last word, or -1
    review: Array  # (3,)


def targets_of(example: Example) -> Targets:
    words = Words.of(example.text)
    targets = Targets(
        words,
        np.zeros((len(words), 2, 3), np.float32),
        np.zeros((len(words), 2, 3), np.float32),
        np.full((len(words), 2), -1),
        np.array([example.sentiment == name for name in SENTIMENTS], np.float32),
    )
    if example.mentions is None:
        return targets

    spans: dict[int, dict[range, list[Label]]] = {ASPECT: defaultdict(list)}
    if example.implicit_labelled:
        spans[IMPLICIT] = defaultdict(list)
    for label in example.mentions:
        if label.start < label.end:
            spans[ASPECT][words.covering(label.start, label.end)].append(label)
        elif label.opinion and example.implicit_labelled:
            spans[IMPLICIT][words.covering(*label.opinion)].append(label)
    for kind, labels_by_span in spans.items():
        _mark(targets, kind, labels_by_span)
    for start, end in example.unscored:
        targets.tags[words.covering(start, end), ASPECT] = 0
    return targets


def _mark(targets: Targets, kind: int, labels_by_span: dict[range, list[Label]]) -> None:
    # One tag a word cannot hold overlapping spans, so the shorter one stays.
    kept: list[range] = []
    taken: set[int] = set()
    for span in sorted(filter(None, labels_by_span), key=len):
        if taken.isdisjoint(span):
            kept.append(span)
            taken.update(span)
    targets.tags[:, kind] = np.eye(3)[bio_tags(kept, len(targets.words))]

    for span in kept:
        labels = labels_by_span[span]
        sentiments = [SENTIMENTS.index(label.sentiment) for label in labels]
        targets.polarity[span, kind] = np.eye(3)[sentiments].mean(axis=0)
        opinions = [targets.words.covering(*label.opinion) for label in labels if label.opinion]
        if kind == ASPECT and any(opinions):
            _, first, last = min((abs(o[0] - span[0]), o[0], o[-1]) for o in opinions if o)
            targets.opinion[span.start] = first, last


def without_punctuation(targets: Targets) -> Targets:
    """The same text as someone in a hurry types it."""
    words = targets.words
    keep = np.array([word not in ".,;:!?" for word in words.strings])
    if not keep.any():
        return targets
    starts, ends = list(compress(words.starts, keep)), list(compress(words.ends, keep))
    opinion = targets.opinion[keep]
    return Targets(
        Words(words.text, list(compress(words.strings, keep)), starts, ends),
        targets.tags[keep],
        targets.polarity[keep],
        np.where(opinion >= 0, keep.cumsum()[opinion] - 1, -1),
        targets.review,
    )
