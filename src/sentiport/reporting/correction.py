"""A stratified audit: which reviews to check, and the true shares that the checks imply."""

from dataclasses import dataclass

import numpy as np

from sentiport.arrays import Array

# For each stratum, the expected spread of the model's errors, which sets its share of the draw:
# reviews called negative; those called neutral or holding a complaint; the rest; and those
# that had no answer when the audit began, but have one from a later model.
UNANSWERED = "-"
_SPREADS = {"a": 0.33, "b": 0.45, "c": 0.2, UNANSWERED: 0.45}
_LEAST_SHARE = 0.15
# The Beta priors of the low end, the estimate and the high end. Each end leans its own way, as in
# an exact binomial interval: with one prior, a rare error that is drawn by chance misleads.
_LOW, _EVEN, _HIGH = (0.1, 0.5), (1 / 3, 1 / 3), (0.5, 0.1)
_DRAWS = 4000


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float]
    checked: int


def strata_of(negative: Array, doubtful: Array) -> Array:
    """Each review's letter in `_SPREADS`."""
    return np.select([negative, doubtful], ["a", "b"], "c")


def draw(strata: Array, taken: Array, size: int, rng: np.random.Generator) -> Array:
    """Indices, in random order, that bring the `taken` ones up to `size`."""
    pools = {
        name: list(rng.permutation(np.flatnonzero((strata == name) & ~taken))) for name in _SPREADS
    }
    weights = {name: spread * (strata == name).sum() for name, spread in _SPREADS.items()}
    floor = _LEAST_SHARE * sum(weights.values())
    counts = {name: int((taken & (strata == name)).sum()) for name in _SPREADS}
    drawn = []
    for _ in range(min(size - int(taken.sum()), sum(map(len, pools.values())))):
        name = min(
            (name for name in pools if pools[name]),
            key=lambda name: (counts[name] + 0.5) / max(weights[name], floor),
        )
        counts[name] += 1
        drawn.append(pools[name].pop())
    return rng.permutation(np.array(drawn, int))


def corrected_share(strata: Array, said: Array, truth: Array, fair: Array) -> Estimate:
    """The share of reviews for which something is true, with a 95% interval.

    `said` is the model's answer for every review, and `truth` is NaN where nobody checked. In each
    cell of stratum by answer, the checked reviews give a Beta posterior for the unchecked ones.
    A review that is not `fair`, having trained the model, counts only for itself.
    """
    rng = np.random.default_rng(0)
    checked = ~np.isnan(truth)
    prior_true, prior_false = np.array([_LOW, _EVEN, _HIGH]).T
    totals = np.full((_DRAWS, 3), np.nansum(truth))
    for name in np.unique(strata):
        for answer in (False, True):
            cell = (strata == name) & (said == answer)
            sample = truth[cell & checked & fair]
            rates = rng.beta(
                sample.sum() + prior_true, (1 - sample).sum() + prior_false, totals.shape
            )
            totals += rng.binomial((cell & ~checked).sum(), rates)
    low, middle, high = np.diag(np.quantile(totals / len(strata), [0.025, 0.5, 0.975], 0)).tolist()
    return Estimate(middle, (low, high), int((checked & fair).sum()))
