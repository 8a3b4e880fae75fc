"""On a real cluster of two executors, each a JVM of its own, on loopback."""

import os
import re
import shutil
import sys
from dataclasses import asdict
from pathlib import Path

import polars as pl
import pytest
from pyspark import TaskContext
from pyspark.sql import SparkSession

import sentiport
import sentiport.spark


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Java 17 or later")
    scratch = tmp_path_factory.mktemp("spark")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv(
            "JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
        )  # Quick starts.
        settings = {
            "spark.ui.enabled": False,
            "spark.ui.showConsoleProgress": False,
            "spark.local.dir": str(scratch),
            "spark.scheduler.minRegisteredResourcesRatio": 1,
            "spark.scheduler.maxRegisteredResourcesWaitingTime": "120s",
            "spark.cores.max": 2,
            "spark.sql.files.openCostInBytes": 1,
            "spark.sql.execution.arrow.maxRecordsPerBatch": 60,
        }
        builder = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings)
        with builder.getOrCreate() as session:
            yield session


def test_predictions_match_after_a_failed_task_with_a_model_that_only_the_driver_had(
    spark, starter, tmp_path
):
    texts = ["Superb lens 😀, dreadful strap.", None, "", "The lid is bad", "The lid is bad"] * 2
    starter.save(tmp_path / "mine")

    def fail_once(batches):
        task = TaskContext.get()
        (tmp_path / f"attempt-{task.partitionId()}-{task.attemptNumber()}").write_text(
            str(os.getppid())
        )
        yield from batches
        if task.partitionId() == 1 and not task.attemptNumber():
            raise OSError("a planned failure")

    given = spark.createDataFrame(
        [(text, n) for n, text in enumerate(texts)], "`a.b` string, status int"
    )
    predicted = sentiport.spark.predict(given, "a.b", tmp_path / "mine")
    shutil.rmtree(tmp_path / "mine")
    plain = predicted.withColumnRenamed("a.b", "text")
    rows = [
        row.asDict(recursive=True) for row in plain.mapInArrow(fail_once, plain.schema).collect()
    ]

    assert [(row["text"], row["input_status"]) for row in rows] == [
        (t, n) for n, t in enumerate(texts)
    ]
    for row, expected in zip(rows, map(asdict, starter.predict(texts)), strict=True):
        assert row["p_negative"] == expected.pop("probabilities").get("negative")
        assert {name: row[name] for name in expected} == expected
    assert (tmp_path / "attempt-1-1").exists()
    assert len({path.read_text() for path in tmp_path.glob("attempt-*")}) == 2


def test_the_how_to_gives_the_report_of_one_machine(spark, sample, starter, tmp_path, monkeypatch):
    reviews = pl.read_csv(sample, try_parse_dates=True)
    blanks = reviews.head(2).with_columns(review=pl.Series([None, "N/A"]))
    reviews = pl.concat([blanks, reviews])
    reviews.write_parquet(tmp_path / "reviews.parquet", row_group_size=50)
    page = (Path(__file__).parents[1] / "docs/spark.md").read_text("utf-8")
    code = "".join(re.findall(r"(?s)```python\n(.*?)```", page))
    monkeypatch.chdir(tmp_path)
    exec(code.replace("s3a://shop", tmp_path.as_uri()), names := {})

    assert names["predicted"].rdd.getNumPartitions() == 2
    in_order = names["predicted"].select(reviews.columns).toArrow()
    sentiport.analyze(in_order, "local", model=starter, by="product")
    ours, theirs = (
        re.sub(r"a (Spark DataFrame|data frame)|Row numbers .*\n.*", "", path.read_text("utf-8"))
        for path in (tmp_path / "report/report.html", tmp_path / "local/report.html")
    )
    assert "200 of\n    202 rows analysed, 2 empty" in ours
    assert ours == theirs
    assert "(starter, sentiport" in ours
    assert Path("report/themes.csv").read_bytes() == Path("local/themes.csv").read_bytes()


def test_mistakes_are_named(spark):
    given = spark.createDataFrame([("Fine", 1)], "text string, stars int")
    for column, cause in (("body", "no column 'body'"), ("stars", "int values, not texts")):
        with pytest.raises(sentiport.SentiportError, match=cause):
            sentiport.spark.predict(given, column)
    with pytest.raises(sentiport.SentiportError, match=r"sentiport\.spark\.predict returns"):
        sentiport.spark.report(given, "text")
