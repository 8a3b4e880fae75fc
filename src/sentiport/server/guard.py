"""What every request must pass before its body is read."""

import logging
import re
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass
from secrets import compare_digest
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from fastapi.exception_handlers import http_exception_handler
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sentiport.server import is_loopback, limits, without_message

log = logging.getLogger(__name__)

_PRIVATE = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_UPLOADS = "/analyses"
# Parsing millions of tiny values would hold up every other request. This stops at the limit.
_TOO_MANY_PARTS = re.compile(
    rb'(?:\s*+(?>"[^"\\]*+(?:\\.[^"\\]*+)*+"|[^"\s])){%d}' % (limits.JSON_PARTS + 1)
)


@dataclass
class Guard:
    """Middleware that checks the sender and the body's size, and keeps texts out of the log."""

    app: ASGIApp
    token: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, received, body = Request(scope), 0, bytearray()

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(request, received)
            if scope["path"] != _UPLOADS:
                body.extend(message.get("body", b""))
                if not message.get("more_body"):
                    _check_parts(body)
                    body.clear()
            return message

        async def send_privately(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_PRIVATE)
            await send(message)

        try:
            self._check_sender(request)
            _check_size(request, int(request.headers.get("content-length", 0)))
            return await self.app(scope, receive_within_limit, send_privately)
        except ClientDisconnect:
            return None
        except HTTPException as error:
            refusal = error
        except Exception as error:
            log.error("A request failed.\n%s", without_message(error))
            refusal = HTTPException(500, "sentiport failed on this request. Its log says where.")
        response = await http_exception_handler(request, refusal)
        return await response(scope, receive, send_privately)

    def _check_sender(self, request: Request) -> None:
        host = request.headers.get("host", "").lower()
        # A web page can reach loopback through a name of its own (DNS rebinding), but has no token.
        if not self.token and not _names_loopback(host):
            raise HTTPException(403, "With no token set, the Host header must name loopback.")
        origin = request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "Pages from another origin may not call this server.")
        if self.token and request.scope["path"] != "/health":
            offered = _offered_token(request.headers.get("authorization", ""))
            if not compare_digest(offered, self.token.encode()):
                raise HTTPException(
                    401,
                    "Send the header 'Authorization: Bearer TOKEN'. "
                    "In a browser, give the token as the password, with any name.",
                    {"WWW-Authenticate": 'Basic realm="sentiport", charset="UTF-8"'},
                )


def too_many_texts() -> HTTPException:
    return HTTPException(413, f"The limit is {limits.TEXTS:,} texts. Send them in parts.")


def _check_size(request: Request, size: int) -> None:
    most = limits.UPLOAD_BYTES if request.scope["path"] == _UPLOADS else limits.BODY_BYTES
    if size > most:
        raise HTTPException(413, f"The limit is {most // limits.MIB} MiB. Send it in parts.")


def _check_parts(body: bytearray) -> None:
    if len(body) > limits.JSON_PARTS and _TOO_MANY_PARTS.match(body):
        raise too_many_texts()


def _names_loopback(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def _offered_token(authorization: str) -> bytes:
    """A bearer token, or Basic's password: a browser asks for that, and sends it with links too."""
    scheme, _, credentials = authorization.encode("latin-1").partition(b" ")
    if scheme.lower() == b"basic":
        with suppress(ValueError):
            return b64decode(credentials).partition(b":")[2]
    return credentials if scheme.lower() == b"bearer" else b""
