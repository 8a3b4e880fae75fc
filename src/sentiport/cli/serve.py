import signal
from typing import Annotated

import typer

import sentiport
from sentiport.cli.options import ModelIn


def serve(
    model: ModelIn = None,
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs a token in SENTIPORT_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="0 takes any free port.")] = 8000,
) -> None:
    """Open a page for reviews and files, and answer POST /predict."""
    # Closing the terminal must remove uploads too, as any orderly stop does.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    sentiport.serve(model, host, port)
