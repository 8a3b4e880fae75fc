from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sentiport.cli.options import ModelIn
from sentiport.errors import SentiportError, needs_extra

if TYPE_CHECKING:
    from sentiport.benchmark.results import Row

app = typer.Typer(no_args_is_help=True, help="Measure sentiport on public data.")

Data = Annotated[Path, typer.Option(help="The folder of public data; see docs/data.md.")]
Out = Annotated[Path, typer.Option(help="The results file. Rows that it has are not run again.")]
Pairs = Annotated[
    list[str] | None, typer.Option(metavar="SOURCE:TARGET,...", help="Default: every pair.")
]
Seeds = Annotated[list[str] | None, typer.Option(metavar="N,...", help="Which seeds to run.")]
Variants = Annotated[
    list[str] | None, typer.Option(metavar="NAME,...", help="Ablations. Default: the full model.")
]


@app.command()
def starter(data: Data, out: Out = Path("benchmarks/starter.csv"), model: ModelIn = None) -> None:
    """Score the starter model on domains that it never saw."""
    from sentiport.benchmark.starter import run

    _show(run(data, out, model))


@app.command()
def speed(
    data: Data,
    out: Out = Path("benchmarks/speed.csv"),
    texts: Annotated[int, typer.Option(min=10, help="The size of the large inputs.")] = 20_000,
) -> None:
    """Time every interface, beside the transformers pipeline and other tools."""
    with needs_extra("train", "The speed benchmark"):
        from sentiport.benchmark.speed import run
    _show(run(data, out, texts))


@app.command()
def aspects(
    data: Data,
    out: Out = Path("benchmarks/aspects.csv"),
    method: Annotated[str, typer.Option(metavar="sal|auto")] = "sal",
    protocol: Annotated[str, typer.Option(metavar="paper|all|cross-lingual")] = "paper",
    pairs: Pairs = None,
    seeds: Seeds = None,
    variants: Variants = None,
) -> None:
    """Cross-domain aspect sentiment, on SAL's ten pairs."""
    with needs_extra("train", "The aspects benchmark"):
        from sentiport.benchmark.aspects import run
    _show(run(data, out, method, protocol, _items(pairs), _numbers(seeds), _items(variants)))


@app.command()
def documents(
    data: Data,
    out: Out = Path("benchmarks/documents.csv"),
    method: Annotated[list[str] | None, typer.Option(metavar="auto,tdan,dann,linear")] = None,
    pairs: Pairs = None,
    seeds: Seeds = None,
    variants: Variants = None,
) -> None:
    """Cross-domain review sentiment, on TDAN's twenty pairs."""
    with needs_extra("train", "The documents benchmark"):
        from sentiport.benchmark.documents import run
    _show(run(data, out, _items(method), _items(pairs), _numbers(seeds), _items(variants)))


@app.command()
def adaptation(
    data: Data,
    out: Out = Path("benchmarks/adaptation.csv"),
    protocol: Annotated[list[str] | None, typer.Option(metavar="no-labels,ratings,...")] = None,
) -> None:
    """Measure what adapt adds to the starter model."""
    with needs_extra("train", "The adaptation benchmark"):
        from sentiport.benchmark.adaptation import run
    _show(run(data, out, _items(protocol)))


@app.command()
def report(data: Data, out: Out = Path("benchmarks/report.csv")) -> None:
    """Measure the report's themes and change flags."""
    with needs_extra("train", "The report benchmark"):
        from sentiport.benchmark.report import run
    _show(run(data, out))


@app.command()
def audit(data: Data, out: Out = Path("benchmarks/audit.csv")) -> None:
    """Simulate audits, to check the corrected intervals."""
    with needs_extra("train", "The audit benchmark"):
        from sentiport.benchmark.audit import run
    _show(run(data, out))


def _items(values: list[str] | None) -> list[str]:
    return [item for value in values or () for item in value.replace(",", " ").split()]


def _numbers(values: list[str] | None) -> list[int]:
    if not all(item.isdecimal() for item in _items(values)):
        raise SentiportError("--seeds takes whole numbers, such as 0,1,2.")
    return list(map(int, _items(values)))


def _show(rows: "list[Row]") -> None:
    for row in rows:
        typer.echo(f"{row.value:>10}  {row.metric:<18} {row.case}")
