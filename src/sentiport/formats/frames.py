"""A pandas, Polars or Arrow table as reviews, and our results as the same kind of table."""

import hashlib
import sys
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import Any

import polars as pl
import pyarrow as pa

from sentiport.batches import BATCH_ROWS
from sentiport.errors import SentiportError, first_line
from sentiport.formats import grids, records
from sentiport.formats.tables import Table

Frame = Any  # pandas is no dependency of ours, so its type cannot be named.


class InputFrame:
    """The frame that the user gave. `None` stands for a file, whose results are Polars frames."""

    def __init__(self, frame: Frame = None) -> None:
        pandas = sys.modules.get("pandas")
        self._is_pandas = pandas is not None and isinstance(frame, pandas.DataFrame)
        # The results are joined to it later, when the user may have changed their own.
        self.frame = copy(frame) if self._is_pandas or isinstance(frame, pl.DataFrame) else frame

    def table(self) -> Table:
        if not (self._is_pandas or isinstance(self.frame, pl.DataFrame | pa.Table)):
            raise SentiportError(
                "analyze takes a file's path, or a pandas, Polars or Arrow table, not a "
                f"{type(self.frame).__name__}. For a list of texts, use load().predict."
            )
        try:
            table = Table.of("a data frame", "", records.table_of_records(self._records()))
        except (ValueError, RecursionError, pl.exceptions.PolarsError) as error:
            raise SentiportError(f"Cannot read the data frame: {first_line(error)}.") from error
        if not (table.columns and table.batches.height):
            raise SentiportError("The data frame holds no reviews.")
        digest = hashlib.sha256()
        for batch in table.batches:
            digest.update(batch.write_csv().encode())
        return replace(table, sha256=digest.hexdigest())

    def in_same_library(self, result: pl.DataFrame) -> Frame:
        """In pandas, each row has the index label of the review that it comes from."""
        if not self._is_pandas:
            return result.to_arrow() if isinstance(self.frame, pa.Table) else result
        converted = result.to_pandas()
        if "row" in result.columns:
            converted.index = self.frame.index[result["row"].to_numpy() - 1]
        return converted

    def joined_with(self, ours: pl.DataFrame) -> Frame:
        """The user's columns, with their types, between `row` and the rest of `ours`."""
        names = kept_names(self._names(), ours.columns)
        first, rest = self.in_same_library(ours.select("row")), self.in_same_library(ours)
        if self._is_pandas:
            theirs = self.frame.set_axis(names, axis="columns")
            theirs.insert(0, "row", first["row"].array)
            return theirs.assign(**{name: rest[name].array for name in ours.columns[1:]})
        if isinstance(self.frame, pa.Table):
            cells = [*first.columns, *self.frame.columns, *rest.columns[1:]]
            return pa.table(cells, ["row", *names, *ours.columns[1:]])
        theirs = [cells.alias(name) for cells, name in zip(self.frame, names, strict=True)]
        return pl.DataFrame([*first, *theirs, *rest.drop("row")])

    def _names(self) -> list[Any]:
        frame = self.frame
        return list(frame.column_names if isinstance(frame, pa.Table) else frame.columns)

    def _records(self) -> Iterator[dict[str, Any]]:
        names = grids.distinct_names(map(str, self._names()))
        for first in range(0, len(self.frame), BATCH_ROWS):
            if self._is_pandas:
                part = self.frame.iloc[first : first + BATCH_ROWS]
                rows = part.astype(object).where(part.notna(), None).to_numpy().tolist()
            else:
                part = self.frame.slice(first, BATCH_ROWS)
                arrow = isinstance(part, pa.Table)
                rows = (pl.DataFrame(part.rename_columns(names)) if arrow else part).iter_rows()
            yield from (dict(zip(names, row, strict=True)) for row in rows)


def kept_names(theirs: list[Any], ours: list[str]) -> list[Any]:
    """The user's column names, with `input_` before any that is also one of ours."""
    names = []
    for name in theirs:
        # Spreadsheets and databases do not tell "Status" from "status".
        if str(name).casefold() in ours:
            name = f"input_{name}"
            while name in theirs:
                name = f"input_{name}"
        names.append(name)
    return names
