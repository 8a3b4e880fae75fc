from typing import Annotated

import typer

import sentiport
from sentiport.cli.options import RunFolder


def audit(
    folder: RunFolder,
    size: Annotated[int, typer.Option(help="How many reviews in all. More adds rows.")] = 100,
) -> None:
    """Draw reviews into audit.xlsx, to measure the model and correct the report."""
    path = sentiport.audit(folder, size)
    typer.echo(f"Check the reviews in {path}, save it, then run: sentiport report {folder}")
