"""The HTTP service. This file imports without the serve extra."""

import os
import socket
import sys
import traceback
from contextlib import suppress
from ipaddress import ip_address

from sentiport.errors import SentiportError, needs_extra
from sentiport.runtime.model import ModelSource, load

_LEAST_TOKEN_CHARACTERS = 16


def serve(
    model: ModelSource = None, host: str = "127.0.0.1", port: int = 8000, token: str | None = None
) -> None:
    """Answer over HTTP until interrupted. Port 0 takes any free port.

    Any `host` but loopback needs a `token`, which defaults to $SENTIPORT_TOKEN.
    """
    token = token or os.environ.get("SENTIPORT_TOKEN")
    if (token or not is_loopback(host)) and len(token or "") < _LEAST_TOKEN_CHARACTERS:
        cause = "The token is too short" if token else f"Other machines could reach {host!r}"
        raise SentiportError(
            f"{cause}. Set SENTIPORT_TOKEN to a secret of {_LEAST_TOKEN_CHARACTERS} characters "
            "or more, which every client must then send."
        )
    with needs_extra("serve", "Serving"):
        import uvicorn

        from sentiport.server.app import build_app

    config = uvicorn.Config(
        build_app(load(model), token),
        log_config=None,
        access_log=False,  # A URL can hold a file's name, or a review sent in the wrong place.
        ws="none",
        timeout_graceful_shutdown=5,
    )
    with _listener(host, port) as listener, suppress(KeyboardInterrupt):
        address = f"{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        print(f"Open http://{address}/ in a browser. Ctrl+C stops the server.", file=sys.stderr)
        uvicorn.Server(config).run([listener])


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def without_message(error: BaseException) -> str:
    """Where an error arose, and its type. Its message might quote a review."""
    return "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__


def _listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        reason = getattr(error, "strerror", error)
        raise SentiportError(f"Cannot listen: {reason}. Give another --port or --host.") from error
    # asyncio does not set this on a socket that it did not make, and answers would lag by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
