"""The sheets of a workbook that hold the reviews."""

import io
import logging
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import fastexcel
import polars as pl
from openpyxl.utils import column_index_from_string

from sentiport.batches import Spool
from sentiport.formats import files, grids
from sentiport.formats.grids import UnreadableError

log = logging.getLogger(__name__)

_MOST_CELLS = 40_000_000
_ENCRYPTED = 0x1  # Among a zip member's flags.
# Where a cell with something in it lies. One that is only formatted closes its own tag.
_FILLED_CELL = re.compile(rb'c (?:[^<>]{0,60} )?r="([A-Z]{1,3})(\d{1,9})"[^<>/]{0,60}>')


def table_of_workbook(content: bytes, path: Path) -> Iterator[pl.DataFrame]:
    """The sheet with the most text, and any others with the same columns in any order or case."""
    check_workbook(content, path)
    book = fastexcel.read_excel(content)
    sheets, headers, sizes = {}, {}, {}
    for name in book.sheet_names:
        cells = book.load_sheet(name, header_row=None, dtypes="string").to_polars().fill_null("")
        sheets[name] = Spool(grids.table_of_grid(map(list, cells.iter_rows())))
        headers[name] = max((batch.columns for batch in sheets[name]), key=len, default=[])
        sizes[name] = cells.estimated_size()
    largest = max(sizes, key=sizes.__getitem__)
    usual = headers[largest]
    spelling = {name.casefold(): name for name in usual}
    alike = [name for name in sheets if set(map(str.casefold, headers[name])) == spelling.keys()]
    if len(sheets) > 1:
        log.info("Of the sheets %s, reading %s.", ", ".join(sheets), ", ".join(alike))
    for batch in chain.from_iterable(sheets[name] for name in alike):
        yield batch.rename(lambda name: name if name in usual else spelling[name.casefold()])


def check_workbook(content: bytes, path: Path) -> None:
    """Refuse one that would not fit in memory, where a sheet is a full rectangle of cells."""
    if not is_zipfile(io.BytesIO(content)):
        return
    with ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        files.check_unpacked(path, size, len(content))
        if size > files.MOST_BYTES:
            raise UnreadableError("it unpacks to over 1 GiB. Save it as CSV")
        for member in archive.infolist():
            if member.flag_bits & _ENCRYPTED:
                raise UnreadableError("it has a password. Save it without one")
            width = height = 0
            # Reading to the end also finds a member that is larger than the archive says.
            with archive.open(member) as part:
                for block in files.blocks(part):
                    if cells := _FILLED_CELL.findall(block):
                        letters, numbers = map(set, zip(*cells, strict=True))
                        width = max(
                            width, *(column_index_from_string(own.decode()) for own in letters)
                        )
                        height = max(height, *map(int, numbers))
            if width * height > _MOST_CELLS:
                raise UnreadableError(
                    f"a sheet spans {height:,} rows by {width:,} columns, over {_MOST_CELLS:,} "
                    "cells. Clear any stray cell far from the table, or save it as CSV"
                )
