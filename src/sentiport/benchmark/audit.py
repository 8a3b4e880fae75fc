"""Simulated audits: do the corrected intervals cover the truth, and how narrow are they?"""

import inspect
import time
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import binomtest

from sentiport.analysis import analyze
from sentiport.arrays import Array
from sentiport.benchmark.results import Case, Results, Row, recipe_of
from sentiport.formats import public_data
from sentiport.reporting import audited, correction
from sentiport.reporting.audited import Roll
from sentiport.runtime.model import load

_AUDITS, _SIZE, _REVIEWS = 1000, 100, 2000
_DOMAIN = "kitchen"


def run(data: Path, out: Path) -> list[Row]:
    model = load()
    code = "".join(map(inspect.getsource, (correction, audited)))
    results, recipe = Results(out), recipe_of(model.bundle.id, code)
    cases = {
        Case("audit", variant, f"{percent}% negative", target=_DOMAIN): percent
        for variant in ("", "biased")
        for percent in (50, 10, 2)
    }
    if all(results.has(case, recipe) for case in cases):
        return results.of(cases)

    examples = {e.text: e.sentiment for e in public_data.documents(data, _DOMAIN)}
    good, bad = ([t for t, s in examples.items() if s == name] for name in ("positive", "negative"))
    texts = good[:_REVIEWS] + bad[: _REVIEWS // 2]
    roll = Roll(analyze(pl.DataFrame({"text": texts}), model=model).summary).reviews
    # A review that the model passes over, as in another language, is in no audit.
    is_bad = (roll["row"] > _REVIEWS).to_numpy()
    praise, blame = np.flatnonzero(~is_bad), np.flatnonzero(is_bad)
    negative, doubtful = roll["negative"].to_numpy(), roll["doubtful"].to_numpy()
    rng = np.random.default_rng(0)
    for case, percent in cases.items():
        start = time.perf_counter()
        complaints = _REVIEWS * percent // 100
        file = np.r_[praise[: _REVIEWS - complaints], blame[:complaints]]
        # The biased model calls half of the reviews that it should call negative plain praise.
        blind = (rng.random(len(file)) < 0.5) & negative[file] & bool(case.variant)
        said = negative[file] & ~blind
        strata = correction.strata_of(said, doubtful[file] & ~blind)
        figures = simulate(strata, said, is_bad[file], _AUDITS, rng)
        results.record(case, recipe, figures, time.perf_counter() - start)
    return results.of(cases)


def simulate(
    strata: Array, said: Array, truth: Array, audits: int, rng: np.random.Generator
) -> dict[str, float]:
    """In percent: coverage, and the mean width beside that of plainly random labels."""
    nobody, intervals = np.zeros(len(truth), bool), []
    for _ in range(audits):
        labels = np.full(len(truth), np.nan)
        drawn = correction.draw(strata, nobody, _SIZE, rng)
        labels[drawn] = truth[drawn]
        intervals.append(correction.corrected_share(strata, said, labels, ~nobody).interval)
    low, high = np.array(intervals).T

    counts, times = np.unique(rng.binomial(_SIZE, truth.mean(), audits), return_counts=True)
    plain = [np.ptp(binomtest(int(count), _SIZE).proportion_ci()) for count in counts]
    width = float(np.mean(high - low))
    return {
        "coverage": 100 * float(np.mean((low <= truth.mean()) & (truth.mean() <= high))),
        "width": 100 * width,
        "narrower": 100 * (1 - width / float(np.average(plain, weights=times))),
    }
