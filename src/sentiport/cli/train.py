from pathlib import Path
from typing import Annotated

import typer

import sentiport
from sentiport.cli.options import ModelOut, Seed


def train(
    labels: Annotated[list[Path], typer.Argument(help="One or more label files.")],
    out: ModelOut,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A Hugging Face encoder or folder. Default: MiniLM-L6."),
    ] = None,
    seed: Seed = 0,
) -> None:
    """Fit a model to labels."""
    sentiport.train(labels, out, encoder=encoder, seed=seed)
    typer.echo(f"Saved the model in {out}. Use it with --model {out}")
