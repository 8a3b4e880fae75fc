"""The report's themes and change flags."""

import hashlib
import time
from collections.abc import Callable
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np

import sentiport.reporting
import sentiport.themes
from sentiport.analysis import analyze
from sentiport.benchmark import themes
from sentiport.benchmark.results import Case, Results, Row, recipe_of
from sentiport.reporting.audited import Roll
from sentiport.reporting.changes import find_changes
from sentiport.reporting.summary import Summary
from sentiport.reporting.trends import Trends
from sentiport.runtime.model import load

_APP = "google_play_bank_app"
_TRIALS = 1000


def run(data: Path, out: Path) -> list[Row]:
    app = cache(lambda: analyze(data / f"exports/{_APP}.csv").summary)
    parts: dict[tuple[str, str], Callable[[], themes.Figures]] = {
        ("complaints", _APP): lambda: themes.complaints(app()),
        ("grouping", "2016_restaurants_english"): lambda: themes.grouping(data),
        ("change", _APP): lambda: {"themes": _change(app())},
    }
    results, recipe = Results(out), _recipe()
    for (protocol, target), measure in parts.items():
        if not results.has(Case("themes", "", protocol, target=target), recipe):
            start = time.perf_counter()
            for method, figures in measure().items():
                case = Case(method, "", protocol, target=target)
                results.record(case, recipe, figures, time.perf_counter() - start)
    return results.rows()


def _recipe() -> str:
    """Themes have no settings but their code."""
    code = sorted(Path(sentiport.themes.__file__).parent.glob("*.py"))
    code.append(Path(sentiport.reporting.__file__).with_name("changes.py"))
    digest = hashlib.sha256("".join(path.read_text("utf-8") for path in code).encode())
    return recipe_of(load().bundle.id, digest.hexdigest())


def _change(summary: Summary) -> dict[str, float]:
    rng = np.random.default_rng(1)
    roll = Roll(summary)
    days, negative = (roll.reviews[name].to_numpy() for name in ("day", "negative"))
    series = {name: roll.complains(name) if name else negative for name in Trends(summary).watched}
    false_flags = sum(bool(find_changes(rng.permutation(days), series)) for _ in range(_TRIALS))

    # 2,000 real reviews' complaints, spread evenly over twelve months, and one more complaint.
    year = np.datetime64(date(2025, 1, 1)) + np.arange(2000) * 360 // 2000
    chosen = rng.choice(len(days), len(year), replace=False)
    others = {name: said[chosen] for name, said in series.items()}
    rates = np.where(np.arange(len(year)) < len(year) // 2, 0.03, 0.09)
    caught = 0
    for _ in range(_TRIALS):
        planted = find_changes(year, others | {"planted": rng.random(len(year)) < rates})
        caught += any(change.name == "planted" for change in planted)
    return {"false_flags": 100 * false_flags / _TRIALS, "planted_found": 100 * caught / _TRIALS}
