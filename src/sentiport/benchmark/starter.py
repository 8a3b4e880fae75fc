"""The starter model on domains that it never saw."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from sentiport import metrics
from sentiport.benchmark.results import Case, Results, Row, recipe_of
from sentiport.formats import public_data
from sentiport.runtime.model import ModelSource, load
from sentiport.schema import Example, Prediction

Scorer = Callable[[Sequence[Example], Sequence[Prediction]], dict[str, float]]


def run(data: Path, out: Path, model: ModelSource = None) -> list[Row]:
    loaded = load(model)
    results, recipe = Results(out), recipe_of(loaded.bundle.id)
    variant = "" if model is None else loaded.name
    reviews = public_data.starter_review_tests(data)
    suites: list[tuple[str, bool, dict[str, list[Example]], Scorer]] = [
        ("aspects", loaded.finds_aspects, public_data.starter_aspect_tests(data), _span_figures),
        (
            "reviews",
            loaded.judges_reviews,
            {n: clear(e) for n, e in reviews.items()},
            _review_figures,
        ),
    ]
    cases: list[Case] = []
    for protocol, answered, sets, figures in suites:
        case = {name: Case("starter", variant, protocol, target=name) for name in [*sets, "mean"]}
        cases += case.values()
        if not answered or all(results.has(each, recipe) for each in case.values()):
            continue
        by_set, seconds = [], 0.0
        for name, examples in sets.items():
            start = time.perf_counter()
            predictions = loaded.predict((example.text for example in examples), progress=True)
            took = time.perf_counter() - start
            by_set.append(figures(examples, predictions))
            results.record(case[name], recipe, by_set[-1], took)
            seconds += took
        means = {metric: fmean(scores[metric] for scores in by_set) for metric in by_set[0]}
        results.record(case["mean"], recipe, means, seconds)
    return results.of(cases)


def clear(examples: Sequence[Example]) -> list[Example]:
    """Each distinct text once, with its first rating, and three stars left out."""
    first: dict[str, Example] = {}
    for example in examples:
        if example.sentiment != "neutral":
            first.setdefault(example.text, example)
    return list(first.values())


def _span_figures(
    examples: Sequence[Example], predictions: Sequence[Prediction]
) -> dict[str, float]:
    outcomes = metrics.mention_outcomes(examples, predictions)
    return metrics.score(examples, predictions) | {"ece": metrics.calibration_error(outcomes)}


def _review_figures(
    examples: Sequence[Example], predictions: Sequence[Prediction]
) -> dict[str, float]:
    pairs = zip(examples, predictions, strict=True)
    outcomes = [(p.confidence, p.sentiment == e.sentiment) for e, p in pairs if p.confidence]
    return {
        "accuracy": metrics.polarity_recall(examples, predictions),
        "called_neutral": 100 * fmean(p.sentiment == "neutral" for p in predictions),
        "ece": metrics.calibration_error(outcomes),
    }
