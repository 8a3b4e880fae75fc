"""Domain-adversarial training: features learn to defeat the classifier that reads them."""

import random
from collections.abc import Iterator, Sequence, Sized
from itertools import islice
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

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
    reversed_features: Tensor = _Reversal.apply(features, rate)  # type: ignore[no-untyped-call]
    return reversed_features


def adversarial_loss(
    features: Tensor, labels: Tensor, classifier: nn.Module, discriminator: nn.Module, rate: float
) -> Tensor:
    """For whole reviews. The source's rows come first in `features`, and have the `labels`."""
    loss = nn.functional.cross_entropy(classifier(features[: len(labels)]), labels.long())
    if len(features) == len(labels):
        return loss
    is_target = (torch.arange(len(features)) >= len(labels)).long()
    domains = discriminator(reverse_gradient(features, rate))
    return loss + nn.functional.cross_entropy(domains, is_target)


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
