"""CSV that is safe to open in a spreadsheet."""

from collections.abc import Iterable, Iterator

import polars as pl

# What exports put in a cell that has nothing in it.
NO_VALUE = r"(?i)^\s*(null|nan|#?n/?a|-+)?\s*$"
_FORMULA = r"^(?:\s*[=+\-@]|[\t\r])"
_NUMBER = r"^[+-]?(?:\d+(?:[.,]\d+)*|[.,]\d+)(?:[eE][+-]?\d+)?%?$"


def csv_chunks(batches: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    """UTF-8 with a BOM, and a `'` before any text that would run as a formula."""
    for number, batch in enumerate(batches):
        if not number:
            names = pl.DataFrame({"name": batch.columns}).select(_inert("name"))["name"]
            header = pl.DataFrame([names.to_list()], orient="row")
            yield header.write_csv(include_header=False).encode("utf-8-sig")
        texts = [name for name, kind in batch.schema.items() if kind == pl.String]
        safe = batch.with_columns(map(_inert, texts))
        yield safe.write_csv(include_header=False, float_precision=4).encode()


def without_guards(table: pl.DataFrame) -> pl.DataFrame:
    """The texts that `csv_chunks` was given."""
    return table.select(pl.all().str.replace(r"^'(\s*[=+\-@])", "$1"))


def _inert(name: str) -> pl.Expr:
    cell = pl.col(name)
    runs = cell.str.contains(_FORMULA) & ~cell.str.contains(_NUMBER)
    return pl.when(runs).then("'" + cell).when(cell != "").then(cell).alias(name)
