import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import sentiport
from sentiport.cli.options import ModelIn, ReviewFile, TextColumns
from sentiport.cli.report import show_run

_M_ARENA_MAX = -8


def _option(help_text: str, metavar: str = "COL|none") -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar=metavar, help=help_text)
    return option


def _spare_addresses() -> None:
    """`ulimit -v` counts what is only reserved: 1 GB by Arrow, and 64 MB a thread by glibc."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if sys.platform == "linux":
        import resource

        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
            with suppress(AttributeError):  # Not glibc.
                ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)


def analyze(
    file: ReviewFile,
    out: Annotated[
        Path | None, typer.Option(help="The run folder. Default: FILE's name plus -sentiport.")
    ] = None,
    model: ModelIn = None,
    text: TextColumns = None,
    date: Annotated[str | None, _option("The column with the dates.")] = None,
    date_order: Annotated[str | None, _option("How to read 01/02/2026.", "dmy|mdy")] = None,
    rating: Annotated[str | None, _option("The column with the ratings.")] = None,
    by: Annotated[str | None, _option("Compare products, branches or versions.", "COL")] = None,
    themes: Annotated[Path | None, typer.Option(help="An earlier run's themes.csv.")] = None,
    table_format: Annotated[
        str, typer.Option("--format", metavar="csv|jsonl|parquet|xlsx", help="The tables' format.")
    ] = "csv",
    export: Annotated[
        str | None, _option("Also write predictions to correct there.", "label-studio|doccano")
    ] = None,
) -> None:
    """Turn a file of reviews into a report. FILE may be - for standard input.

    If a run is stopped, the same command goes on from where it was.
    """
    _spare_addresses()
    folder = out or Path(f"{'stdin' if file == Path('-') else file.stem}-sentiport")
    try:
        run = sentiport.analyze(
            file,
            folder,
            model=model,
            text=text or (),
            date=date,
            date_order=date_order,
            rating=rating,
            by=by,
            themes=themes,
            format=table_format,
            export=export,
        )
    except KeyboardInterrupt:
        typer.echo("Stopped. The same command goes on from here.", err=True)
        raise
    show_run(run, folder)
