import json
from pathlib import Path
from typing import Annotated

import typer

import sentiport
from sentiport.cli.options import ModelIn

_MEANINGS = {
    "ad_f1": "F1 of aspect spans",
    "ads_f1": "F1 of aspect spans with their sentiment",
    "accuracy": "Accuracy on whole reviews",
    "macro_f1": "Macro-F1 on whole reviews",
}


def evaluate(
    labels: Annotated[Path, typer.Argument(help="A label file.")],
    model: ModelIn = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score a model against labels."""
    scores = sentiport.evaluate(labels, model)
    lines = (f"{value:5.1f}  {_MEANINGS[name]}" for name, value in scores.items())
    typer.echo(json.dumps(scores) if as_json else "\n".join(lines))
