"""A file of reviews as a table of strings, with every value as it was saved."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

import fastexcel
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from sentiport.batches import Spool
from sentiport.errors import SentiportError, first_line
from sentiport.formats import files, records
from sentiport.formats.delimited import table_of_text
from sentiport.formats.grids import NUMBER
from sentiport.formats.workbooks import table_of_workbook

_PARQUET, _WORKBOOKS = b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .xls.
BINARY_SIGNATURES = (_PARQUET, *_WORKBOOKS)
_PARQUET_ROWS = 1000
_FAULTS = (
    *(ValueError, OverflowError, NotImplementedError, csv.Error, BadZipFile),
    *(pa.ArrowException, pl.exceptions.PolarsError, fastexcel.FastExcelError),
)


@dataclass(frozen=True)
class Table:
    name: str
    sha256: str
    columns: list[str]
    batches: Spool  # NUMBER, then the columns.

    @classmethod
    def of(cls, name: str, sha256: str, parts: Iterable[pl.DataFrame]) -> "Table":
        """From parts that may each lack some columns, or have them in another order."""
        names: dict[str, None] = {}

        def numbered() -> Iterator[pl.DataFrame]:
            first = 1
            for part in parts:
                names.update(dict.fromkeys(part.columns))
                if part.height:
                    numbers = pl.int_range(first, first + part.height, eager=True).alias(NUMBER)
                    yield part.insert_column(0, numbers)
                    first += part.height

        def padded(batch: pl.DataFrame) -> pl.DataFrame:
            absent = (pl.lit("").alias(name) for name in names.keys() - set(batch.columns))
            return batch.with_columns(absent).select(NUMBER, *names)

        batches = Spool(numbered())
        if any(batch.columns != [NUMBER, *names] for batch in batches):
            batches = batches.map(padded)
        return cls(name, sha256, list(names), batches)

    def whole(self) -> pl.DataFrame:
        if not self.batches.height:
            return pl.DataFrame(schema=dict.fromkeys(self.columns, pl.String))
        return pl.concat(self.batches).drop(NUMBER)


def open_table(path: Path, may_be_empty: bool = False) -> Table:
    """A file of any size, or standard input if the path is "-"."""
    name = files.name_of(path)
    with files.opened(path) as (file, sha256):
        try:
            table = Table.of(name, sha256, _parts(file, path))
        except RecursionError as error:
            raise SentiportError(f"Cannot read {name}: {records.TOO_DEEP}.") from error
        except _FAULTS as error:
            raise SentiportError(f"Cannot read {name}: {first_line(error)}.") from error
    if not ((table.columns and table.batches.height) or may_be_empty):
        raise SentiportError(f"{name} holds no reviews. Check that it is the right file.")
    return table


def read_table(path: Path, may_be_empty: bool = False) -> pl.DataFrame:
    return open_table(path, may_be_empty).whole()


def parquet_batches(file: IO[bytes] | Path) -> Iterator[pl.DataFrame]:
    """Page by page, however large its row groups are."""
    with pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False) as parquet:
        yield from map(pl.DataFrame, parquet.iter_batches(_PARQUET_ROWS, use_threads=False))


def _kind(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _parts(file: IO[bytes], path: Path) -> Iterator[pl.DataFrame]:
    signature, kind = files.opening(file, 4), _kind(path)
    if signature == _PARQUET:
        yield from records.table_of_records(_parquet_records(file))
    elif signature in _WORKBOOKS:
        yield from table_of_workbook(files.whole(file, path), path)
    else:
        with files.as_text(file, path) as text:
            looks_like_json = re.match(r'\s*(\[\s*)?\{\s*"|\s*\[\s*"', text.read(1000))
            text.seek(0)
            if kind in (".jsonl", ".ndjson", ".json") or (looks_like_json and kind != ".csv"):
                yield from records.table_of_records(records.json_records(text))
            else:
                yield from table_of_text(text, kind)


def _parquet_records(file: IO[bytes]) -> Iterator[dict[str, Any]]:
    for batch in parquet_batches(file):
        yield from batch.iter_rows(named=True)
