"""A teacher's reading of a text as a student's targets."""

from dataclasses import replace

import numpy as np

from sentiport.arrays import Array
from sentiport.runtime.decoding import ASPECT, Reading
from sentiport.tags import BEGIN, OUTSIDE
from sentiport.training.targets import Targets


def taught(known: Targets, teacher: Reading) -> Targets:
    """The mean of the labels and the teacher where there are labels; elsewhere the teacher."""
    inside = 1 - teacher.tags[..., OUTSIDE, None]
    sure = (teacher.tags[:, ASPECT, BEGIN] > 0.4) & (teacher.opinion_probability > 0.4)
    opinion = np.where(sure[:, None], teacher.opinion + np.arange(len(sure))[:, None], -1)
    return replace(
        known,
        tags=_blend(known.tags, teacher.tags),
        polarity=_blend(known.polarity, inside * teacher.polarity),
        opinion=np.where(known.opinion >= 0, known.opinion, opinion),
        review=_blend(known.review, teacher.review_probabilities()),
    )


def _blend(labels: Array, teacher: Array) -> Array:
    labelled = labels.sum(axis=-1, keepdims=True) > 0
    return np.where(labelled, (labels + teacher) / 2, teacher).astype(np.float32)
