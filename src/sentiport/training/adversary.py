"""Domain-adversarial training: features learn to defeat the classifier that reads them."""

import random
from collections.abc import Iterator, Sequence, Sized
from itertools import islice
from typing import Any, TypeVar

import torch
from torch import Tensor

Row = TypeVar("Row", bound=Sized)

_BATCHES_SORTED_TOGETHER = 4


class _Reversal(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, features: Tensor, rate: float) -> Tensor:
        context.rate = rate
        return features.view_as(features)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return -context.rate * gradient, None


def reverse_gradient(features: Tensor, rate: float) -> Tensor:
    """The features unchanged, with their gradient multiplied by `-rate`."""
    reversed_features: Tensor = _Reversal.apply(features, rate)
    return reversed_features


def paired_batches(
    source: Sequence[Row], target: Sequence[Row], half: int, rng: random.Random
) -> Iterator[tuple[list[Row], list[Row]]]:
    """Endless batches of `half` rows from each domain, each domain cycling on its own.

    A few batches at a time are sorted by length, which halves the padding.
    """

    def cycle(rows: Sequence[Row]) -> Iterator[Row]:
        while rows:
            yield from rng.sample(rows, len(rows))

    streams = cycle(source), cycle(target)
    size = half * _BATCHES_SORTED_TOGETHER
    while True:
        labelled, unlabelled = (sorted(islice(stream, size), key=len) for stream in streams)
        for first in rng.sample(range(0, size, half), _BATCHES_SORTED_TOGETHER):
            yield labelled[first : first + half], unlabelled[first : first + half]
