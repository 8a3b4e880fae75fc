"""The page at /, and the routes that only it calls."""

import io
from collections.abc import Iterator
from typing import Annotated, Any
from zipfile import ZipFile

from fastapi import APIRouter, Body, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse

from sentiport.errors import SentiportError
from sentiport.explanation import explain
from sentiport.reporting.html import render
from sentiport.runtime.model import Model
from sentiport.server import limits
from sentiport.server.analyses import Analyses, Upload
from sentiport.server.scheduling import Scheduler


def page_routes(model: Model, scheduler: Scheduler, analyses: Analyses) -> APIRouter:
    routes = APIRouter()

    @routes.get("/")
    async def page() -> Response:
        return HTMLResponse(render("serve.html", model=model.name, limits=limits))

    @routes.get("/serve.js")
    async def script() -> Response:
        return Response(render("serve.js"), media_type="text/javascript")

    @routes.post("/explain")
    async def highlight(text: Annotated[str, Body(embed=True)], request: Request) -> Response:
        if len(text) > limits.PASTED_CHARACTERS:
            limit = f"The limit is {limits.PASTED_CHARACTERS:,} characters."
            raise HTTPException(413, f"{limit} Save the text as a file, and drop that.")
        try:
            [html] = await scheduler.map(lambda text: explain(text, model).html, [text], request)
        except SentiportError as error:
            raise HTTPException(422, str(error)) from error
        return HTMLResponse(html.encode(errors="replace"))

    @routes.post("/analyses", status_code=202)
    async def start(upload: Annotated[Upload, Query()], request: Request) -> dict[str, str]:
        return {"id": await analyses.start(upload, request.stream())}

    @routes.get("/analyses/{key}")
    async def progress(key: str) -> dict[str, Any]:
        return analyses[key].state

    @routes.delete("/analyses/{key}", status_code=204)
    async def forget(key: str) -> None:
        analyses[key].task.cancel()

    @routes.get("/analyses/{key}/{name}")
    async def download(key: str, name: str) -> Response:
        analysis = analyses[key]
        if analysis.archive and name == "run.zip":
            return Response(analysis.archive, media_type="application/zip")
        if name not in analysis.state.get("files", ()):
            raise HTTPException(404, "This analysis has no such file.")
        kind = "text/html" if name.endswith(".html") else "text/csv"
        return StreamingResponse(_unpacked(analysis.archive, name), media_type=kind)

    return routes


def _unpacked(archive: bytes, name: str) -> Iterator[bytes]:
    with ZipFile(io.BytesIO(archive)).open(name) as member:
        while chunk := member.read(limits.MIB):
            yield chunk
