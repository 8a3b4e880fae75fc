"""The command. Each file turns options into one library call, and its result into a message."""

import io
import logging
import sys
from typing import Annotated

import typer

from sentiport import SentiportError, __version__
from sentiport.cli import adapt, analyze, audit, benchmark, evaluate, explain, report, serve, train

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # A pretty traceback would print customers' texts.
)
for command in (
    analyze.analyze,
    report.report,
    audit.audit,
    explain.explain,
    serve.serve,
    adapt.adapt,
    train.train,
    evaluate.evaluate,
):
    app.command()(command)
app.add_typer(benchmark.app, name="benchmark")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"sentiport {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """What your customers praise and complain about. Start with: sentiport analyze FILE"""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A legacy console cannot print every aspect.
    progress = logging.getLogger("sentiport")
    progress.addHandler(logging.StreamHandler())
    progress.setLevel(logging.INFO)
    progress.propagate = False
    try:
        app(prog_name="sentiport")
    except SentiportError as error:
        typer.echo("Error: " + " ".join(str(error).splitlines()), err=True)
        sys.exit(2)
