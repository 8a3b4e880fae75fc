"""Many small training runs, one to a core. Small networks gain little from a second thread."""

import logging
import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed

import torch

from sentiport.benchmark import cache
from sentiport.benchmark.results import Case, Results
from sentiport.runtime.model import usable_cores

log = logging.getLogger(__name__)

Figures = dict[Case, dict[str, float]]


def run_cases(
    measure: Callable[[Case], Figures], recipes: Mapping[Case, str], results: Results
) -> None:
    """Measure each case, and record its figures as soon as they come."""
    spawn = multiprocessing.get_context("spawn")  # A forked child inherits torch's locked threads.
    pool = ProcessPoolExecutor(usable_cores(), spawn, _prepare)
    try:
        running = {pool.submit(_timed, measure, case): case for case in recipes}
        for done, future in enumerate(as_completed(running), start=1):
            figures, seconds = future.result()
            for case, values in figures.items():
                results.record(case, recipes[running[future]], values, seconds)
            log.info("%d of %d: %s, %.0f s", done, len(running), running[future], seconds)
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare() -> None:
    torch.set_num_threads(1)
    sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115  (Their progress bars would collide.)


def _timed(measure: Callable[[Case], Figures], case: Case) -> tuple[Figures, float]:
    """Seconds of one core, which other work on the machine does not stretch."""
    start = time.process_time()
    figures = measure(case)
    return figures, time.process_time() - start + cache.seconds_spared()
