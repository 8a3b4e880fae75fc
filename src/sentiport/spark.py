"""Predictions and the report for a Spark DataFrame. No review is collected but those quoted."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from datetime import date
from functools import partial
from itertools import accumulate, chain
from pathlib import Path
from typing import Self

import polars as pl
import pyarrow as pa

from sentiport import folders, run_folder
from sentiport.analysis import facts_of, model_facts, parse_since
from sentiport.answers import ANSWER, MENTION_FIELDS, VERDICT, verdict_of
from sentiport.batches import Step, Total, merged, packed, parts_of
from sentiport.errors import SentiportError, needs_extra
from sentiport.formats.columns import check_named, named_column
from sentiport.formats.frames import kept_names
from sentiport.formats.grids import NUMBER, distinct_names
from sentiport.formats.reviews import Chooser, Layout
from sentiport.reporting.page import report_page
from sentiport.reporting.summary import Summary
from sentiport.run import Report
from sentiport.runtime.model import Model, ModelSource, load
from sentiport.schema import Place
from sentiport.themes.edits import read_edits
from sentiport.themes.tables import themed

with needs_extra("spark", "sentiport.spark"):
    from pyspark import RDD, Broadcast, StorageLevel
    from pyspark.sql import DataFrame
    from pyspark.sql.pandas.types import from_arrow_schema
    from pyspark.sql.types import AtomicType, BinaryType, StringType, StructType

_TYPES = {
    "confidence": pa.float64(),
    **dict.fromkeys(("aspect", "sentiment", "opinion"), pa.utf8()),
}
_MENTION = pa.struct([(name, _TYPES.get(name, pa.int32())) for name in MENTION_FIELDS])
_ADDED = pa.schema(
    [(name, pa.utf8() if kind == pl.String else pa.float64()) for name, kind in VERDICT.items()]
).append(pa.field("mentions", pa.list_(_MENTION)))
_MODEL = "sentiport.model"  # In the metadata of `status`, which Parquet keeps.


def predict(reviews: DataFrame, text: str, model: ModelSource = None) -> DataFrame:
    """The DataFrame with the answer columns of reviews.csv, and `mentions` as an array of structs.

    The model is read on the driver, and each Python worker opens its copy once.
    """
    place = reviews.columns.index(named_column(reviews.columns, text, "The DataFrame"))
    if not isinstance(kind := reviews.schema[place].dataType, StringType):
        raise SentiportError(f"{text!r} holds {kind.simpleString()} values, not texts.")
    loaded = load(model)
    plain = _plainly_named(reviews)
    added = from_arrow_schema(_ADDED)
    added["status"].metadata = {_MODEL: model_facts(loaded)}
    shipped = reviews.sparkSession.sparkContext.broadcast(loaded)
    schema = StructType([*plain.schema, *added])
    predicted = plain.mapInArrow(partial(_predicted, shipped, place), schema)
    return predicted.toDF(*kept_names(reviews.columns, _ADDED.names), *_ADDED.names)


def report(
    predicted: DataFrame,
    text: str,
    out: Place | None = None,
    *,
    date: str | None = None,
    date_order: str | None = None,
    rating: str | None = None,
    by: str | None = None,
    themes: Place | None = None,
    since: date | str | None = None,
) -> Report:
    """The report on what `predict` returned, which is read once. Options are as for `analyze`.

    `out` is a folder on the driver, for report.html, themes.csv and run.json.
    """
    if not set(_ADDED.names) <= set(predicted.columns):
        raise SentiportError("report takes the DataFrame that sentiport.spark.predict returns.")
    folder, first_day = None if out is None else Path(out), parse_since(since)
    if folder:
        run_folder.check_destination(folder, None, None)
    carried = None if themes is None else read_edits(Path(themes), {})
    check_named(predicted.columns, (text, date, rating, by), "The DataFrame")

    with ExitStack() as until_done:
        if folder:
            until_done.enter_context(folders.held(folder, run_folder.FACTS))
        names, cells = _cells(predicted, until_done)
        layout = Chooser("The DataFrame", names, cells).layout(text, date, date_order, rating, by)
        own, carried = run_folder.edits_for(folder, carried)
        grouped = themed(cells.map(partial(_answers, layout)), own, carried)
        summary = Summary(grouped.reviews, first_day)
        model = predicted.schema["status"].metadata.get(_MODEL, {"name": "unknown"})
        facts = facts_of({"name": "a Spark DataFrame"}, layout, model, summary, None)
        result = Report(report_page(summary, facts, None), summary, facts)
        if folder:
            with run_folder.replacing(folder, result, grouped, carried):
                pass
    return result


class _Cluster:
    """Batches on the executors' disks, each packed into one element of an RDD."""

    def __init__(self, batches: "RDD[bytes]", until_done: ExitStack) -> None:
        self._batches, self._until_done = batches.persist(StorageLevel.DISK_ONLY), until_done
        until_done.callback(batches.unpersist)

    def map(self, step: Step) -> Self:
        stepped = self._batches.map(lambda batch: packed(step(pl.read_ipc_stream(batch))))
        return type(self)(stepped, self._until_done)

    def gather(self, *totals: Total) -> list[pl.DataFrame]:
        def of_partition(batches: Iterable[bytes]) -> Iterator[list[pl.DataFrame]]:
            parts = (parts_of(pl.read_ipc_stream(batch), totals) for batch in batches)
            for first in parts:  # An empty partition gives nothing.
                yield merged(chain([first], parts), totals)

        sums = self._batches.mapPartitions(of_partition)
        return sums.treeReduce(lambda one, other: merged([one, other], totals))


def _plainly_named(frame: DataFrame) -> DataFrame:
    """Spark would read a dot in a column's name as a path into a struct."""
    return frame.toDF(*(f"c{place}" for place in range(len(frame.columns))))


def _predicted(
    model: "Broadcast[Model]", place: int, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        texts = batch.column(place).to_pylist()
        rows = {}
        # One at a time, as a task has one core and a longer list would take them all.
        for text in dict.fromkeys(texts):
            [answer] = model.value.predict([text])
            mentions = [tuple(getattr(m, name) for name in MENTION_FIELDS) for m in answer.mentions]
            rows[text] = (*verdict_of(answer), mentions)
        added = pa.array(map(rows.get, texts), pa.struct(_ADDED), size=len(texts)).flatten()
        yield pa.record_batch([*batch.columns, *added], [*batch.schema.names, *_ADDED.names])


def _cells(predicted: DataFrame, until_done: ExitStack) -> tuple[list[str], _Cluster]:
    """The user's simple columns as strings, after NUMBER and before the answers."""
    theirs = [
        place
        for place, field in enumerate(predicted.schema)
        if field.name not in ANSWER
        and isinstance(field.dataType, AtomicType)
        and not isinstance(field.dataType, BinaryType)
    ]
    names = distinct_names(predicted.columns[place] for place in theirs)
    plain, ours = _plainly_named(predicted), map(predicted.columns.index, ANSWER)
    chosen = plain.select(*(plain[n].cast("string") for n in theirs), *(plain[n] for n in ours))
    unnumbered = chosen.mapInArrow(partial(_packed, names), "height long, batch binary").rdd
    until_done.callback(unnumbered.persist(StorageLevel.DISK_ONLY).unpersist)

    def numbered(
        firsts: list[int], index: int, parts: Iterable[tuple[int, bytes]]
    ) -> Iterator[bytes]:
        first = firsts[index]
        for height, batch in parts:
            numbers = pl.int_range(first, first + height, eager=True).alias(NUMBER)
            yield packed(pl.read_ipc_stream(bytes(batch)).insert_column(0, numbers))
            first += height

    heights = unnumbered.mapPartitions(lambda parts: [sum(part[0] for part in parts)]).collect()
    if not sum(heights):
        raise SentiportError("The DataFrame holds no reviews.")
    firsts = list(accumulate(heights, initial=1))
    return names, _Cluster(unnumbered.mapPartitionsWithIndex(partial(numbered, firsts)), until_done)


def _packed(names: list[str], batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in filter(len, batches):
        cells = pl.DataFrame(batch.rename_columns([*names, *ANSWER]))
        mentions = (
            json.dumps([list(m.values()) for m in own]) for own in cells["mentions"].to_list()
        )
        cells = cells.with_columns(pl.col(names).fill_null(""), mentions=pl.Series(mentions))
        yield pa.record_batch({"height": [len(cells)], "batch": [packed(cells)]})


def _answers(layout: Layout, cells: pl.DataFrame) -> pl.DataFrame:
    """`predict` answers a placeholder such as "N/A", which a report counts as empty."""
    has_text = pl.col("text") != ""
    return (
        layout.read(cells)
        .hstack(cells.select(*ANSWER))
        .with_columns(status=pl.when(has_text).then("status").otherwise(pl.lit("empty")))
    )
