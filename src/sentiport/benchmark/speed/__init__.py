"""Texts a second through every interface, beside the usual tools in the same run."""

import gc
import logging
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import TypeVar

from sentiport import metrics
from sentiport.benchmark.results import Case, Results, Row, recipe_of
from sentiport.benchmark.speed import interfaces, network, rivals
from sentiport.formats import public_data
from sentiport.runtime.model import load
from sentiport.schema import Example
from sentiport.version import __version__

log = logging.getLogger(__name__)
Result = TypeVar("Result")

_FEW, _MIXED = 100, 5000
# What takes each text on its own is timed on at most this many, or the pipeline would need an hour.
_MOST_SAMPLED = 1000
_RATE = "reviews_per_second"
_STARTS = {
    "help": ["-m", "sentiport", "--help"],
    "first-answer": ["-c", "import sentiport; sentiport.load().predict(['Superb lens.'])"],
}


def run(data: Path, out: Path, many: int) -> list[Row]:
    results, recipe = Results(out), recipe_of(load().bundle.id, __version__, rivals.PIPELINE, many)
    workloads = [(kind, n) for n in sorted({min(many, _FEW), many}) for kind in ("short", "long")]
    with ExitStack() as running:
        judges = cache(lambda: rivals.judges(out))
        services = cache(lambda: interfaces.services(running))
        for kind, count in [("documents", min(many, _MIXED)), *workloads]:
            case = Case("pipeline", protocol=str(count), target=kind)
            if results.has(case, recipe):
                continue
            log.info("Timing %d %s texts.", count, kind)
            examples = _distinct(_reviews(data, kind), count)
            figures = _measure(examples, judges(), services(), data, out)
            # The pipeline's rows come last, as they say that the others are there.
            for name, own in sorted(figures.items(), key=lambda item: item[0] == "pipeline"):
                results.record(case._replace(method=name), recipe, own, count / own[_RATE])

    for name, arguments in _STARTS.items():
        if not results.has(Case(name), recipe):
            start = partial(subprocess.check_output, [sys.executable, *arguments])
            seconds = median(_timed(start)[0] for _ in range(5))
            results.record(Case(name), recipe, {"seconds": seconds}, seconds)
    return [row for row in results.rows() if row.recipe == recipe]


def _measure(
    examples: Sequence[Example],
    judges: Mapping[str, rivals.Judge],
    services: Mapping[str, interfaces.Service],
    data: Path,
    results: Path,
) -> dict[str, dict[str, float]]:
    # Evenly spread over the lengths, and sorted, which spares the pipeline padding.
    sample = sorted(examples, key=lambda e: len(e.text))[:: -(-len(examples) // _MOST_SAMPLED)]
    texts, sampled = ([example.text for example in part] for part in (examples, sample))

    figures = {"int8-limit": {_RATE: network.limit(sampled)}}
    for name, judge in judges.items():
        seconds, answers = _timed(partial(judge, sampled))
        figures[name] = {_RATE: len(sample) / seconds}
        if len(examples) == _MIXED:  # The others are too few, or repeat.
            figures[name]["accuracy"] = metrics.polarity_recall(sample, answers)
    jobs = interfaces.on_sample(data, results, sampled) | {"network": network.alone(sampled)}
    figures |= {name: {_RATE: len(sample) / _timed(job)[0]} for name, job in jobs.items()}
    with tempfile.TemporaryDirectory() as folder:
        jobs = interfaces.on_all(texts, services, Path(folder))
        figures |= {name: {_RATE: len(texts) / _timed(job)[0]} for name, job in jobs.items()}
    return {
        name: own | {"speedup": own[_RATE] / figures["pipeline"][_RATE]}
        for name, own in figures.items()
    }


def _reviews(data: Path, kind: str) -> list[Example]:
    if kind == "short":
        return public_data.app_reviews(data)
    domains = ["books"] if kind == "long" else public_data.DOCUMENT_DOMAINS
    return [example for domain in domains for example in public_data.documents(data, domain)]


def _distinct(examples: Sequence[Example], count: int) -> list[Example]:
    """Where a set has too few texts, they come round again with a number after them."""
    pool = list({example.text: example for example in examples}.values())
    random.Random(0).shuffle(pool)
    return [
        Example(f"{e.text} {place // len(pool)}", e.sentiment) if place >= len(pool) else e
        for place, e in enumerate(islice(cycle(pool), count))
    ]


def _timed(job: Callable[[], Result]) -> tuple[float, Result]:
    gc.collect()  # With torch loaded, a collection takes as long as a short job.
    start = time.perf_counter()
    result = job()
    return time.perf_counter() - start, result
