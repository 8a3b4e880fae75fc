"""Lasting changes and bursts in how often something is said, with few false alarms.

Every cut in time, and every short stretch, is scored by its binomial likelihood ratio against the
rest. The threshold comes from the highest score that chance gives anywhere, in any series, when
dates are shuffled, so one error rate covers all the comparisons.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Literal

import numpy as np

from sentiport.arrays import Array

Kind = Literal["lasting", "burst"]
Count = tuple[int, int]  # Reviews that say it, and all reviews.

# The chance of any false flag, for each kind. Together they stay under 5%, with room for the
# error in a threshold that is set from so many shuffles.
_ERROR_RATE = 0.02
_KINDS: tuple[Kind, ...] = ("lasting", "burst")
_SHUFFLES = 2000
_MOST_PERIODS = 160
_BURST_PERIODS = (1, 2, 4, 7, 14)
_LEAST_SIDE = 0.1  # A lasting change has this share of the reviews on each side.
_FEWEST = 8


@dataclass(frozen=True)
class Change:
    name: str
    kind: Kind
    first: date
    last: date
    inside: Count
    outside: Count
    strength: float


def find_changes(
    days: Array, series: Mapping[str, Array], reviews: Array | None = None
) -> list[Change]:
    """Each of `days` has one review or this many `reviews`, of which a series counts some.

    The strongest change comes first.
    """
    series = {name: said for name, said in series.items() if said.sum() >= _FEWEST}
    distinct = np.unique(days)
    if not series or len(distinct) < 4:
        return []
    # Periods are runs of days that have reviews, so a stray date in 1970 does not blur the rest.
    starts = distinct[:: -(-len(distinct) // _MOST_PERIODS)]
    period = np.searchsorted(starts, days, side="right") - 1
    sizes = np.bincount(period, reviews).astype(int)
    totals = [int(said.sum()) for said in series.values()]
    thresholds = _thresholds(tuple(sizes.tolist()), totals)

    changes = []
    for name, said in series.items():
        hits = np.bincount(period, said, len(sizes))
        for kind, first, stop, inside, outside, strength in _flags(hits, sizes, thresholds):
            within = days[(first <= period) & (period < stop)]
            dates = within.min().item(), within.max().item()
            changes.append(Change(name, kind, *dates, inside, outside, strength))
    return sorted(changes, key=lambda change: -change.strength)


def _flags(
    hits: Array, sizes: Array, thresholds: Mapping[Kind, float]
) -> Iterator[tuple[Kind, int, int, Count, Count, float]]:
    """The strongest change, and then whatever shows once that is allowed for."""
    passed = []
    for kind, threshold in thresholds.items():
        firsts, stops, scores = _scan(kind, hits, sizes)
        if scores.size and scores.max() > threshold:
            best = int(scores.argmax())
            passed.append((float(scores[best]), kind, int(firsts[best]), int(stops[best])))
    if not passed:
        return
    strength, kind, first, stop = max(passed)
    inside = np.isin(np.arange(len(sizes)), range(first, stop))
    ours, theirs = ((int(hits[part].sum()), int(sizes[part].sum())) for part in (inside, ~inside))
    yield kind, first, stop, ours, theirs, strength
    if kind == "burst":
        yield from _flags(hits * ~inside, sizes * ~inside, thresholds)
    else:
        for side in (inside, ~inside):
            yield from _flags(hits * side, sizes * side, {"burst": thresholds["burst"]})


def _thresholds(sizes: tuple[int, ...], totals: Sequence[int]) -> dict[Kind, float]:
    # Shuffling each series on its own can only raise the threshold, if they tend to go together.
    highest = np.max(
        [_shuffled_maxima(sizes, total, totals[:n].count(total)) for n, total in enumerate(totals)],
        axis=0,
    )
    return dict(zip(_KINDS, np.quantile(highest, 1 - _ERROR_RATE, axis=1) + 1e-6, strict=True))


@lru_cache(maxsize=256)
def _shuffled_maxima(sizes: tuple[int, ...], total: int, seed: int) -> Array:
    """(kinds, shuffles): the highest score of a series with this total, its dates shuffled."""
    rng = np.random.default_rng([total, seed])
    shuffles = rng.multivariate_hypergeometric(sizes, total, _SHUFFLES)
    scores = (_scan(kind, shuffles, np.array(sizes))[2] for kind in _KINDS)
    return np.array([of_kind.max(axis=1, initial=0) for of_kind in scores])


def _scan(kind: Kind, hits: Array, sizes: Array) -> tuple[Array, Array, Array]:
    """The stretches of this kind, and each one's score. `hits` may hold many shuffles."""
    count = len(sizes)
    if kind == "lasting":
        firsts, stops = np.arange(1, count), np.full(count - 1, count)
    else:
        runs = [
            np.arange(count - length + 1) + np.array([[0], [length]]) for length in _BURST_PERIODS
        ]
        firsts, stops = np.concatenate(runs, axis=1)
    reviews = np.concatenate([[0], sizes.cumsum()])
    share = (reviews[stops] - reviews[firsts]) / max(1, reviews[-1])
    fits = (
        (share >= _LEAST_SIDE) & (share <= 1 - _LEAST_SIDE) if kind == "lasting" else share < 0.25
    )
    firsts, stops = firsts[fits], stops[fits]

    said = np.concatenate([np.zeros_like(hits[..., :1]), hits.cumsum(axis=-1)], axis=-1)
    k, n = said[..., stops] - said[..., firsts], reviews[stops] - reviews[firsts]
    all_k, all_n = said[..., -1:], reviews[-1]
    scores = (
        _log_likelihood(k, n)
        + _log_likelihood(all_k - k, all_n - n)
        - _log_likelihood(all_k, all_n)
    )
    return firsts, stops, scores if kind == "lasting" else scores * (k * all_n > all_k * n)


def _log_likelihood(hits: Array, size: Array) -> Array:
    """The log-likelihood of a rate that fits these counts exactly."""

    def x_log_x(x: Array) -> Array:
        return np.asarray(x * np.log(np.maximum(x, 1)))

    return np.asarray(x_log_x(hits) + x_log_x(size - hits) - x_log_x(size))
