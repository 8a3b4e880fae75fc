from pathlib import Path
from typing import Annotated

import typer

import sentiport
from sentiport.cli.options import ModelIn, ReviewFile, TextColumns


def analyze(
    file: ReviewFile,
    out: Annotated[
        Path | None, typer.Option(help="The run folder. Default: FILE's name plus -sentiport.")
    ] = None,
    model: ModelIn = None,
    text: TextColumns = None,
) -> None:
    """Turn a file of reviews into a report."""
    from sentiport.analysis import REPORT
    from sentiport.report.counts import leaders, overall_split

    folder = out or Path(f"{file.stem}-sentiport")
    run = sentiport.analyze(file, folder, model=model, text=text or ())

    split = overall_split(run.reviews)
    if judged := sum(split.values()):
        shares = ", ".join(f"{count / judged:.0%} {name}" for name, count in split.items())
        typer.echo(f"{judged:,} reviews: {shares}")
    for status, count in run.facts["counts"].items():
        if status != "ok":
            typer.echo(f"Rows not analysed ({status.replace('_', ' ')}): {count:,}")
    ranking = run.ranking()
    for sentiment, heading in (("negative", "Top complaints"), ("positive", "Top praises")):
        if top := leaders(ranking, sentiment, 5).select("theme", sentiment).rows():
            typer.secho(f"\n{heading} (reviews)", bold=True)
            typer.echo("\n".join(f"{count:>7,}  {theme}" for theme, count in top))
    typer.echo(f"\nOpen the report: {folder / REPORT}")
