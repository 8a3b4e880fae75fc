"""Batches of a table as a CSV, JSON Lines, Parquet or Excel file."""

import re
import tempfile
from collections.abc import Container, Iterable, Mapping
from datetime import datetime
from itertools import chain
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from sentiport.errors import SentiportError
from sentiport.formats.grids import NUMBER
from sentiport.formats.spreadsheet import csv_chunks
from sentiport.formats.tables import Table

FORMATS = ("csv", "jsonl", "parquet", "xlsx")
_SHEET_ROWS = 1_048_575  # Below the header.
_CELL_UNITS = 32_767  # Of UTF-16.
# A number that Excel shows as it was written: not "007", "1.10" or a long ID.
_PLAIN_NUMBER = re.compile(r"(?=.{1,15}$)-?(0|[1-9][0-9]{0,10})(\.([0-9]*[1-9]|0))?")


def write_table(path: Path, batches: Iterable[pl.DataFrame], numeric: Container[str] = ()) -> None:
    """In the format that the path ends with. `numeric` are text columns that may hold numbers."""
    if path.suffix == ".parquet":
        write_parquet(path, batches)
    elif path.suffix == ".xlsx":
        _write_workbook(path, batches, numeric)
    else:
        lines = (batch.write_ndjson().encode() for batch in batches)
        write_chunks(path, csv_chunks(batches) if path.suffix == ".csv" else lines)


def write_chunks(path: Path, chunks: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(chunks)


def write_parquet(
    path: Path, batches: Iterable[pl.DataFrame], notes: Mapping[str, str] | None = None
) -> None:
    tables = (batch.to_arrow() for batch in batches)
    first = next(tables)
    schema = first.schema.with_metadata(notes or {})
    with path.open("wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def check_fits_excel(table: Table) -> None:
    way_out = "Give --format csv, jsonl or parquet."
    if table.batches.height > _SHEET_ROWS:
        raise SentiportError(f"An Excel sheet holds only {_SHEET_ROWS:,} reviews. {way_out}")
    cell = pl.col(pl.String)
    units = cell.str.len_chars() + cell.str.count_matches(r"[\x{10000}-\x{10FFFF}]")
    for batch in table.batches:
        if len(cut := batch.filter(pl.any_horizontal(units > _CELL_UNITS))):
            raise SentiportError(
                f"Row {cut[NUMBER][0]:,} has a cell of over {_CELL_UNITS:,} characters, "
                f"which Excel would cut. {way_out}"
            )


def _write_workbook(path: Path, batches: Iterable[pl.DataFrame], numeric: Container[str]) -> None:
    """Mentions may outnumber a sheet's rows. They then go on in the next sheet."""
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch})
        book.use_zip64()
        book.set_properties({"created": datetime(2000, 1, 1)})  # So that reruns are identical.
        bold, batches = book.add_format({"bold": True}), iter(batches)
        first = next(batches)
        may_count = [name in numeric for name in first.columns]

        def new_sheet() -> Worksheet:
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            for place, name in enumerate(first.columns):
                sheet.write_string(0, place, name, bold)
            return sheet

        sheet = new_sheet()
        rows = (row for batch in chain([first], batches) for row in batch.iter_rows())
        for number, row in enumerate(rows):
            line = number % _SHEET_ROWS + 1
            if number and line == 1:
                sheet = new_sheet()
            for place, value in enumerate(row):
                if not isinstance(value, str):
                    sheet.write(line, place, value)
                elif may_count[place] and _PLAIN_NUMBER.fullmatch(value):
                    sheet.write_number(line, place, float(value))
                elif value:
                    sheet.write_string(line, place, value)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from error
