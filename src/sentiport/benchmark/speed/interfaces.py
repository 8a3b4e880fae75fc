"""Each way of calling sentiport, as a job to time."""

import json
import logging
import os
import re
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from http.client import HTTPConnection
from importlib.util import find_spec
from pathlib import Path

import polars as pl

import sentiport
from sentiport.benchmark.cache import kept
from sentiport.formats import public_data
from sentiport.runtime.model import Model, load, usable_cores
from sentiport.training.sal import adapt_sal
from sentiport.training.tdan import adapt_tdan
from sentiport.version import __version__

log = logging.getLogger(__name__)

Jobs = dict[str, Callable[[], object]]
Service = Callable[[Sequence[str]], object]
_COMMAND = [sys.executable, "-m", "sentiport"]
_HTTP_BATCH = 500
_ADDRESS = re.compile(r"http://(127\.0\.0\.1:\d+)")
_STEPS = 100


def on_sample(data: Path, results: Path, texts: Sequence[str]) -> Jobs:
    starter = load()
    readable = [text for text, p in zip(texts, starter.predict(texts), strict=True) if p.sentiment]
    return {
        "explain": lambda: [sentiport.explain(text, starter).html for text in readable],
        **{m: partial(_paper_model(data, results, m).predict, texts) for m in ("sal", "tdan")},
    }


def on_all(texts: Sequence[str], started: Mapping[str, Service], folder: Path) -> Jobs:
    """In an order that works: `report` and `audit` need the folder that `analyze` writes."""
    frame = pl.DataFrame({"text": texts})
    frame.write_csv(folder / "reviews.csv")

    def command(*arguments: str) -> Callable[[], object]:
        whole = [*_COMMAND, *arguments]
        return partial(subprocess.run, whole, cwd=folder, check=True, capture_output=True)

    return {
        "predict": partial(load().predict, texts),
        "analyze": command("analyze", "reviews.csv", "--out", "run"),
        "report": command("report", "run"),
        "audit": command("audit", "run"),
        "frame": partial(sentiport.analyze, frame, model=load()),
        **{name: partial(service, texts) for name, service in started.items()},
    }


def services(running: ExitStack) -> dict[str, Service]:
    """Those whose extras are installed, each started and warm."""
    started = {}
    for name, needs, start in (("http", "fastapi", _http), ("spark", "pyspark", _spark)):
        if find_spec(needs):
            started[name] = start(running)
            started[name]([f"Warm-up number {number}." for number in range(20)])
        else:
            log.warning("Leaving out %s, as %s is not installed.", name, needs)
    return started


def _http(running: ExitStack) -> Service:
    process = subprocess.Popen(
        [*_COMMAND, "serve", "--port", "0"],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"SENTIPORT_TOKEN": ""},
    )
    running.enter_context(process)
    running.callback(process.terminate)
    address = next(found[1] for line in process.stderr or () if (found := _ADDRESS.search(line)))

    def ask(texts: Sequence[str]) -> None:
        with closing(HTTPConnection(address)) as connection:
            for first in range(0, len(texts), _HTTP_BATCH):
                body = json.dumps({"texts": texts[first : first + _HTTP_BATCH]})
                connection.request("POST", "/predict", body, {"Content-Type": "application/json"})
                json.load(connection.getresponse())["predictions"]

    return ask


def _spark(running: ExitStack) -> Service:
    from pyspark.sql import SparkSession

    from sentiport.spark import predict

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    cores, model = usable_cores(), load()
    builder = SparkSession.builder.master(f"local-cluster[{cores},1,1024]").config(
        map={"spark.ui.enabled": False, "spark.ui.showConsoleProgress": False}
    )
    session = running.enter_context(builder.getOrCreate())

    def ask(texts: Sequence[str]) -> None:
        frame = session.createDataFrame(pl.DataFrame({"text": texts}).to_arrow()).repartition(cores)
        predict(frame, "text", model).write.format("noop").mode("overwrite").save()

    return ask


def _paper_model(data: Path, results: Path, method: str) -> Model:
    """Barely trained, which does not change how fast it is."""

    def make(folder: Path) -> None:
        reviews = public_data.split_documents(data, "kitchen")[0]
        texts = [example.text for example in reviews]
        if method == "sal":
            source = public_data.aspects(data, "rest", "train", only_with_aspects=True)
            adapt_sal(source, texts, None, None, _STEPS, 0).save(folder)
        else:
            source = public_data.split_documents(data, "dvd")[0]
            adapt_tdan(source, texts, None, "compact", _STEPS, 0).save(folder)

    return load(kept(results, f"{method}.model", [load().bundle.id, __version__], make))
