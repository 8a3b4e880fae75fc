"""CSV that is safe to open in a spreadsheet."""

import polars as pl

_FORMULA = r"^(?:\s*[=+\-@]|[\t\r])"
_NUMBER = r"^[+-]?(?:\d+(?:[.,]\d+)*|[.,]\d+)(?:[eE][+-]?\d+)?%?$"


def csv_bytes(table: pl.DataFrame) -> bytes:
    """UTF-8 with a BOM, and a `'` before any text that would run as a formula."""
    names = pl.DataFrame({"name": table.columns}).select(_inert("name"))["name"]
    texts = [name for name, kind in table.schema.items() if kind == pl.String]
    # Columns go by position, because polars reads a name such as "*" or "^a$" as a pattern.
    places = {name: str(place) for place, name in enumerate(table.columns)}
    safe = table.rename(places).with_columns(_inert(places[name]) for name in texts)
    header = pl.DataFrame([names.to_list()], orient="row").write_csv(include_header=False)
    return (header + safe.write_csv(include_header=False, float_precision=4)).encode("utf-8-sig")


def without_guard(cells: pl.Series) -> pl.Series:
    """The text that `csv_bytes` was given."""
    return cells.str.replace(r"^'(\s*[=+\-@])", "$1")


def _inert(name: str) -> pl.Expr:
    cell = pl.col(name)
    runs = cell.str.contains(_FORMULA) & ~cell.str.contains(_NUMBER)
    return pl.when(runs).then("'" + cell).when(cell != "").then(cell).alias(name)
