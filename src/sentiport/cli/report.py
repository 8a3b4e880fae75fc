from pathlib import Path
from typing import Annotated

import typer

import sentiport
from sentiport.cli.options import RunFolder


def report(
    folder: RunFolder,
    since: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="Rank on the reviews from this day on.")
    ] = None,
) -> None:
    """Rebuild a report after editing its themes.csv or filling in its audit."""
    show_run(sentiport.report(folder, since), folder)


def show_run(run: "sentiport.Run", folder: Path) -> None:
    from sentiport.run_folder import REPORT

    summary, split = run.summary, run.summary.split()
    if judged := split["positive"].total:
        shares = ", ".join(f"{share.value:.0%} {name}" for name, share in split.items())
        typer.echo(f"{judged:,} reviews: {shares}")
    for status, count in run.facts["counts"].items():
        if status != "ok":
            typer.echo(f"Rows not analysed ({status.replace('_', ' ')}): {count:,}")
    counted = f"reviews since {summary.since}" if summary.since else "reviews"
    for heading, tallies in (
        ("Top complaints", summary.leading("negative", 5)),
        ("Top praises", summary.leading("positive", 5)),
    ):
        if tallies:
            typer.secho(f"\n{heading} ({counted})", bold=True)
            typer.echo("\n".join(f"{tally.recent.count:>7,}  {tally.theme}" for tally in tallies))
    typer.echo(f"\nOpen the report: {folder / REPORT}")
