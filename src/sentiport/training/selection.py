"""Which labels teach, and which are held out to choose the weights."""

import random
from collections.abc import Sequence

from sentiport import metrics
from sentiport.errors import SentiportError
from sentiport.schema import Example
from sentiport.text import Words, fingerprint

FEWEST_TEXTS = 10
_MOST_HELD_OUT = 1000


def check_teachable(examples: Sequence[Example]) -> None:
    sentiments = {example.sentiment for example in examples} - {None}
    if len(sentiments) == 1:
        raise SentiportError(
            f"Every review to learn from is {sentiments.pop()}. Add reviews of another sentiment."
        )
    if not sentiments and not any(map(metrics.gold_spans, examples)):
        raise SentiportError('The labels have no aspect and no "sentiment". Add some of either.')


def hold_out(
    examples: Sequence[Example], seed: int, parts: int = 10
) -> tuple[list[Example], list[Example]]:
    """One part of the distinct texts is held out, so that a repeat cannot be on both sides."""
    usable = [example for example in examples if example.is_labelled and Words.of(example.text)]
    keys = [fingerprint(example.text) for example in usable]
    distinct = list(dict.fromkeys(keys))
    if len(distinct) < FEWEST_TEXTS:
        raise SentiportError(
            f"Training needs at least {FEWEST_TEXTS} different labelled texts, "
            f"and there are {len(distinct)}. Add more labels."
        )
    held = set(random.Random(seed).sample(distinct, min(len(distinct) // parts, _MOST_HELD_OUT)))
    return (
        [example for example, key in zip(usable, keys, strict=True) if key not in held],
        [example for example, key in zip(usable, keys, strict=True) if key in held],
    )
