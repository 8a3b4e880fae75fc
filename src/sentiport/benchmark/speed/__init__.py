"""Texts a second through every interface, beside the usual tools in the same run."""

import logging
import random
import subprocess
import sys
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
_STARTS = {
    "help": ["-m", "sentiport", "--help"],
    "first-answer": ["-c", "import sentiport; sentiport.load().predict(['Superb lens.'])"],
}


def run(data: Path, out: Path, many: int) -> list[Row]:
    results, recipe = Results(out), recipe_of(load().bundle.id, __version__, rivals.PIPELINE, many)

    def record(method: str, figures: Mapping[str, float], seconds: float, **case: str) -> None:
        results.record(Case(method, **case), recipe, figures, seconds)

    workloads = [("documents", min(many, _MIXED))]
    workloads += [(kind, n) for n in sorted({min(many, _FEW), many}) for kind in ("short", "long")]
    with ExitStack() as running:
        judges = cache(partial(rivals.judges, out))
        servers = cache(partial(interfaces.servers, running))
        for kind, count in workloads:
            where = {"protocol": str(count), "target": kind}
            if results.has(Case("pipeline", "", str(count), "", kind), recipe):
                continue
            log.info("Timing %d %s texts.", count, kind)
            examples = _distinct(_reviews(data, kind), count)
            # Evenly spread over the lengths, and sorted, which spares the pipeline padding.
            sample = sorted(examples, key=lambda e: len(e.text))[:: -(-count // _MOST_SAMPLED)]
            texts, sampled = ([e.text for e in part] for part in (examples, sample))

            rates, accuracies = {}, {}
            for name, judge in judges().items():
                seconds, answers = _timed(partial(judge, sampled))
                rates[name] = len(sample) / seconds
                if kind == "documents":
                    accuracies[name] = {"accuracy": metrics.polarity_recall(sample, answers)}
            jobs = interfaces.on_sample(data, out, sampled) | {"network": network.alone(sampled)}
            rates |= {name: len(sample) / _timed(job)[0] for name, job in jobs.items()}
            jobs = interfaces.on_all(texts, servers() if kind != "documents" else {}, running)
            rates |= {name: count / _timed(job)[0] for name, job in jobs.items()}
            rates["int8-limit"] = network.limit(sampled)
            # The pipeline's row comes last, as it says that the others are there.
            for name in sorted(rates, key=lambda name: name == "pipeline"):
                rate = rates[name]
                figures = {"reviews_per_second": rate, "speedup": rate / rates["pipeline"]}
                record(name, figures | accuracies.get(name, {}), count / rate, **where)

    for name, arguments in _STARTS.items():
        if not results.has(Case(name), recipe):
            start = partial(subprocess.check_output, [sys.executable, *arguments])
            seconds = median(_timed(start)[0] for _ in range(5))
            record(name, {"seconds": seconds}, seconds)
    return [row for row in results.rows() if row.recipe == recipe]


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
    start = time.perf_counter()
    result = job()
    return time.perf_counter() - start, result
