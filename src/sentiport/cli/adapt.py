from pathlib import Path
from typing import Annotated

import typer

import sentiport
from sentiport.cli.options import ModelOut, ReviewFile, Seed, TextColumns


def adapt(
    file: ReviewFile,
    out: ModelOut,
    labels: Annotated[
        list[Path] | None, typer.Option(help="A label file from any domain. May be repeated.")
    ] = None,
    method: Annotated[
        str,
        typer.Option(metavar="auto|sal|tdan", help="sal and tdan are the two papers' methods."),
    ] = "auto",
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="With --labels, start from this encoder, not the starter model."
        ),
    ] = None,
    text: TextColumns = None,
    rating: Annotated[
        str | None, typer.Option(metavar="COL|none", help="Star ratings, to use as noisy labels.")
    ] = None,
    vectors: Annotated[
        Path | None, typer.Option(help="Word vectors in word2vec's or GloVe's format (sal, tdan).")
    ] = None,
    lexicon: Annotated[Path | None, typer.Option(help="Opinion words, one a line (sal).")] = None,
    preset: Annotated[
        str | None, typer.Option(metavar="compact|paper", help="The size (tdan).")
    ] = None,
    steps: Annotated[
        int | None, typer.Option(help="How many batches to train on (sal, tdan).")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Fit a model to FILE's domain from its unlabelled text."""
    sentiport.adapt(
        file,
        out,
        labels=labels or (),
        method=method,
        encoder=encoder,
        text=text or (),
        rating=rating,
        vectors=vectors,
        lexicon=lexicon,
        preset=preset,
        steps=steps,
        seed=seed,
    )
    typer.echo(f"Saved the model in {out}. Use it with --model {out}")
