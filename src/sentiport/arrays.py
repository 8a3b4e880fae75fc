"""NumPy arrays: their type, and the little arithmetic that several parts share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def softmax(logits: Array) -> Array:
    odds: Array = np.exp(logits.astype(float) - logits.max())
    return odds / float(odds.sum())


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))
