"""Reviews a second, against the usual transformers pipeline in the same run."""

import random
import time
from collections.abc import Callable
from pathlib import Path

import torch
import transformers

from sentiport.benchmark.results import Case, Results, Row, recipe_of
from sentiport.formats import public_data
from sentiport.runtime.model import load, usable_cores
from sentiport.version import __version__

PIPELINE = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
_TURNS = 4


def run(data: Path, out: Path, count: int) -> list[Row]:
    model = load()
    results, recipe = Results(out), recipe_of(model.bundle.id, __version__, PIPELINE, count)
    cases = {name: Case(name, target="documents") for name in ("starter", "pipeline")}
    if all(results.has(case, recipe) for case in cases.values()):
        return results.of(cases.values())

    reviews = {e.text for d in public_data.DOCUMENT_DOMAINS for e in public_data.documents(data, d)}
    texts = random.Random(0).sample(sorted(reviews), min(count, len(reviews)))
    torch.set_num_threads(usable_cores())
    pipeline = transformers.pipeline("text-classification", PIPELINE, device="cpu")
    runners: dict[str, Callable[[list[str]], object]] = {
        "starter": model.predict,
        "pipeline": lambda part: pipeline(part, batch_size=8, truncation=True),
    }
    for runner in runners.values():
        runner(["Only a warm-up.", "It is not timed."])

    # They take turns, so that a machine that slows down slows both.
    texts.sort(key=len)
    seconds = dict.fromkeys(runners, 0.0)
    size = -(-len(texts) // (8 * _TURNS)) * 8
    for first in range(0, len(texts), size):
        for name, runner in runners.items():
            start = time.perf_counter()
            runner(texts[first : first + size])
            seconds[name] += time.perf_counter() - start

    for name, took in seconds.items():
        figures = {"reviews_per_second": len(texts) / took, "speedup": seconds["pipeline"] / took}
        results.record(cases[name], recipe, figures, took)
    return results.of(cases.values())
