from pathlib import Path
from typing import Annotated

import typer

import sentiport
from sentiport.cli.options import ModelIn, ReviewFile, TextColumns
from sentiport.cli.report import show_run


def _column(help_text: str, metavar: str = "COL|none") -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar=metavar, help=help_text)
    return option


def analyze(
    file: ReviewFile,
    out: Annotated[
        Path | None, typer.Option(help="The run folder. Default: FILE's name plus -sentiport.")
    ] = None,
    model: ModelIn = None,
    text: TextColumns = None,
    date: Annotated[str | None, _column("The column with the dates.")] = None,
    date_order: Annotated[str | None, _column("How to read 01/02/2026.", "dmy|mdy")] = None,
    rating: Annotated[str | None, _column("The column with the ratings.")] = None,
    by: Annotated[str | None, _column("Compare products, branches or versions.", "COL")] = None,
    themes: Annotated[Path | None, typer.Option(help="An earlier run's themes.csv.")] = None,
) -> None:
    """Turn a file of reviews into a report."""
    folder = out or Path(f"{file.stem}-sentiport")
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
    )
    show_run(run, folder)
