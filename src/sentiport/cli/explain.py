from pathlib import Path
from typing import Annotated

import typer

import sentiport
from sentiport.cli.options import ModelIn

_STYLES = {
    "positive": "black on #9ccbf5",
    "neutral": "black on #d0d4da",
    "negative": "black on #f9b27f",
    "opinion": "bold",
    "": "",
}


def explain(
    text: Annotated[str, typer.Argument(help="One review.")],
    model: ModelIn = None,
    out: Annotated[Path | None, typer.Option(help="Also write this HTML page.")] = None,
) -> None:
    """Show which words led to the answer."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    explanation = sentiport.explain(text, model, out)
    answer = explanation.prediction
    console = Console(highlight=False, markup=False, emoji=False)
    pieces = [(_printable(piece.text), _STYLES[piece.role]) for piece in explanation.pieces()]
    console.print(Text.assemble(*pieces))
    if answer.sentiment:
        console.print(f"\nAs a whole: {answer.sentiment}, confidence {answer.confidence:.2f}")
    if answer.mentions:
        table = Table("Aspect", "Sentiment", "Opinion", "Confidence", box=None, pad_edge=False)
        for m in answer.mentions:
            cells = m.aspect or "(not named)", m.sentiment, m.opinion or "", f"{m.confidence:.2f}"
            table.add_row(*(Text(_printable(cell)) for cell in cells))
        console.print("", table)

    for attention in explanation.maps:
        console.print(f"\n{attention.title}", style="bold")
        words = [
            # The strongest weights are also written out, for output that has no colour.
            Text(f"{word}({weight:.2f})" if shade > 0.5 else word, _shade(shade))
            for word, weight, shade in attention.shaded()
        ]
        console.print(Text(" ").join(words))
    if out:
        typer.echo(f"\nWrote {out}")


def _shade(share: float) -> str:
    return f"black on rgb(255,{255 - int(85 * share)},{255 - int(225 * share)})"


def _printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return "".join(" " if c < " " or "\x7f" <= c <= "\x9f" else c for c in text)
