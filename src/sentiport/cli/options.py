"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ReviewFile = Annotated[
    Path, typer.Argument(help="CSV, XLSX, JSON Lines, Parquet, or one review a line.")
]
RunFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")]
ModelIn = Annotated[
    str | None,
    typer.Option(
        "--model", help="A model folder, or a Hugging Face name. Default: the starter model."
    ),
]
ModelOut = Annotated[Path, typer.Option("--out", help="The model folder to write.")]
TextColumns = Annotated[
    list[str] | None,
    typer.Option("--text", metavar="COL", help="The column with the text. Repeat to join several."),
]
Seed = Annotated[int, typer.Option(help="The same seed on the same machine gives the same model.")]
