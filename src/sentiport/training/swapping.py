"""Labelled sentences about the target: another domain's, with the target's terms swapped in."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sentiport.runtime.decoding import ASPECT, Decoder, Reading
from sentiport.schema import Example
from sentiport.tags import OUTSIDE
from sentiport.text import Words

# A word that is an aspect in this share of its uses is swapped in its other uses too.
_USUAL_ASPECT = 0.2


def aspect_rate(readings: Sequence[Reading], threshold: float) -> float:
    """Aspects a word, counting each run of words above the threshold as one."""
    above = [np.r_[False, 1 - reading.tags[:, ASPECT, OUTSIDE] > threshold] for reading in readings]
    flat = np.concatenate(above)
    return float((flat[1:] & ~flat[:-1]).sum() / (len(flat) - len(above)))


def at_rate(decoder: Decoder, readings: Sequence[Reading], rate: float) -> Decoder:
    """The decoder with the threshold at which it finds `rate` aspects a word."""
    low, high = -8.0, 5.0  # Log odds. Lower down, runs merge and their number falls again.
    for _ in range(12):
        middle = (low + high) / 2
        threshold = float(1 / (1 + np.exp(-middle)))
        low, high = (middle, high) if aspect_rate(readings, threshold) > rate else (low, middle)
    return replace(decoder, span_threshold=round(threshold, 5))


def mined_terms(decoder: Decoder, texts: Sequence[Words], readings: Sequence[Reading]) -> list[str]:
    """The aspects found, each as often as the square root of its count, so that rare ones teach."""
    found = map(decoder.decode, texts, readings)
    counts = Counter(m.aspect for answer in found for m in answer.mentions if m.aspect)
    return [term for term, count in counts.items() for _ in range(round(count**0.5))]


def swapped(
    examples: Sequence[Example], terms: Sequence[str], rng: random.Random, decoys: bool = True
) -> list[Example]:
    """Each example that has an aspect, with terms in place of its aspects, in random order.

    With `decoys`, a usual aspect word is swapped where it is no aspect too. Otherwise the terms
    would only ever be aspects, and the network would tag them wherever they stand.
    """
    texts = [Words.of(example.text) for example in examples]
    uses = Counter(word.lower() for words in texts for word in words.strings)
    tagged = Counter(e.text[m.start : m.end].lower() for e in examples for m in e.mentions or ())
    usual = {
        word for word, n in tagged.items() if decoys and n > max(1, _USUAL_ASPECT * uses[word])
    }
    made = []
    for example, words in zip(examples, texts, strict=True):
        spans = {(m.start, m.end) for m in example.mentions or () if m.start < m.end}
        places = zip(words.strings, words.starts, words.ends, strict=True)
        spans |= {(start, end) for word, start, end in places if word.lower() in usual}
        if spans and terms and example.mentions is not None:
            made.append(_rewritten(example, {span: rng.choice(terms) for span in sorted(spans)}))
    return rng.sample(made, len(made))


def _rewritten(example: Example, new: dict[tuple[int, int], str]) -> Example:
    """Of overlapping spans the first and longest is replaced, and the others take in its term."""
    text, at = "", 0
    starts, ends = (list(range(len(example.text) + 1)) for _ in range(2))  # Old offset -> new.
    for start, end in sorted(new, key=lambda span: (span[0], -span[1])):
        if start >= at:
            text += example.text[at:start]
            first, last, at = len(text), len(text) + len(new[start, end]), end
            text += new[start, end]
            rest = range(last, last + len(example.text) + 1 - end)
            starts[start:] = [*[first] * (end - start), *rest]
            ends[start + 1 :] = [*[last] * (end - start - 1), *rest]

    def moved(start: int, end: int) -> tuple[int, int]:
        return starts[start], ends[end] if start < end else starts[start]

    mentions = tuple(
        replace(m, start=start, end=end, opinion=m.opinion and moved(*m.opinion))
        for m in example.mentions or ()
        for start, end in [moved(m.start, m.end)]
    )
    unscored = tuple(moved(*span) for span in example.unscored)
    return replace(example, text=text + example.text[at:], mentions=mentions, unscored=unscored)
