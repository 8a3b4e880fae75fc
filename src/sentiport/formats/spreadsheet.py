"""CSV that is safe to open in a spreadsheet."""

import polars as pl

# What exports put in a cell that has nothing in it.
NO_VALUE = r"(?i)^\s*(null|nan|#?n/?a|-+)?\s*$"
_FORMULA = r"^(?:\s*[=+\-@]|[\t\r])"
_NUMBER = r"^[+-]?(?:\d+(?:[.,]\d+)*|[.,]\d+)(?:[eE][+-]?\d+)?%?$"


def csv_bytes(table: pl.DataFrame) -> bytes:
    """UTF-8 with a BOM, and a `'` before any text that would run as a formula."""
    names = pl.DataFrame({"name": table.columns}).select(_inert("name"))["name"]
    texts = [name for name, kind in table.schema.items() if kind == pl.String]
    safe = table.with_columns(map(_inert, texts))
    header = pl.DataFrame([names.to_list()], orient="row").write_csv(include_header=False)
    return (header + safe.write_csv(include_header=False, float_precision=4)).encode("utf-8-sig")


def without_guards(table: pl.DataFrame) -> pl.DataFrame:
    """The texts that `csv_bytes` was given."""
    return table.select(pl.all().str.replace(r"^'(\s*[=+\-@])", "$1"))


def _inert(name: str) -> pl.Expr:
    cell = pl.col(name)
    runs = cell.str.contains(_FORMULA) & ~cell.str.contains(_NUMBER)
    return pl.when(runs).then("'" + cell).when(cell != "").then(cell).alias(name)
