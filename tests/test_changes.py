from datetime import date

import numpy as np
import pytest

from sentiport.reporting.changes import find_changes
from sentiport.reporting.estimates import Share

DAYS = np.datetime64("2025-01-01") + np.arange(3000) // 25


def every(step, first=0, stop=3000):
    return np.isin(np.arange(3000), range(first, stop, step))


def test_a_lasting_change_is_dated():
    [change] = find_changes(DAYS, {"steady": every(25), "rose": every(50) | every(8, first=1500)})
    assert (change.name, change.kind, change.first) == ("rose", "lasting", date(2025, 3, 2))


def test_a_burst_is_dated():
    [change] = find_changes(DAYS, {"spike": every(50) | every(5, 1000, 1175)})
    assert (change.kind, change.first, change.last) == (
        "burst",
        date(2025, 2, 10),
        date(2025, 2, 16),
    )
    assert change.inside == (35, 175)


def test_a_lasting_change_does_not_hide_a_burst():
    said = every(10, stop=2000) | every(2, 1000, 1100)
    assert [change.kind for change in find_changes(DAYS, {"both": said})] == ["lasting", "burst"]


def test_chance_is_rarely_flagged_among_many_series():
    rng = np.random.default_rng(0)
    series = {str(step): every(step) for step in range(10, 90, 8)}
    assert sum(bool(find_changes(rng.permutation(DAYS), series)) for _ in range(200)) <= 16


def test_too_little_to_go_on():
    assert find_changes(DAYS[:50], {"all": np.ones(50, bool)}) == []
    assert find_changes(DAYS, {"rare": every(1, stop=3)}) == []


def test_wilsons_interval():
    assert Share(0, 10).interval == pytest.approx((0, 0.2775), abs=1e-4)
    assert Share(81, 263).interval == pytest.approx((0.2553, 0.3662), abs=1e-4)
