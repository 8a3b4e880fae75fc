"""The API: predictions, health and their OpenAPI description."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Literal

from fastapi import FastAPI, Request, Response, Security
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel, Field

from sentiport.runtime.model import Model
from sentiport.schema import Prediction
from sentiport.server import limits
from sentiport.server.analyses import Analyses, remove_abandoned_uploads
from sentiport.server.guard import Guard, too_many_texts
from sentiport.server.page import page_routes
from sentiport.server.scheduling import Scheduler
from sentiport.version import __version__


class Batch(BaseModel):
    texts: list[str | None] = Field(
        description=f"At most {limits.TEXTS:,}.",
        examples=[["Superb lens, dreadful strap."]],
        fail_fast=True,
    )


class Answers(BaseModel):
    predictions: list[Prediction]


class Health(BaseModel):
    status: Literal["ok"]
    version: str


class Refusal(BaseModel):
    detail: str


_REFUSALS = {
    400: "The body cannot be read.",
    401: "The server has a token, and the request does not.",
    403: "The Host or Origin header is foreign.",
    413: f"More than {limits.TEXTS:,} texts, or {limits.BODY_BYTES // limits.MIB} MiB.",
    422: "The body is not a list of texts.",
    429: "The queue is full. See Retry-After.",
}
# The fields of a prediction or a mention are its slots. Escapes let half an emoji through.
_JSON = json.JSONEncoder(
    default=lambda record: {name: getattr(record, name) for name in record.__slots__},
    separators=(",", ":"),
)


def build_app(model: Model, token: str | None = None) -> FastAPI:
    scheduler, analyses = Scheduler(), Analyses(model)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        remove_abandoned_uploads()
        yield
        await analyses.close()

    app = FastAPIOffline(
        title="sentiport",
        version=__version__,
        redoc_url=None,
        lifespan=lifespan,
        exception_handlers={RequestValidationError: _invalid},
        swagger_ui_parameters={"validatorUrl": None},  # Or it would call swagger.io.
        telemetry=dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False),
    )
    app.add_middleware(Guard, token=token)
    app.include_router(page_routes(model, scheduler, analyses), include_in_schema=False)

    def answer(text: str) -> str:
        return _JSON.encode(model.predict([text])[0])

    @app.post(
        "/predict",
        response_model=Answers,
        responses={code: {"model": Refusal, "description": why} for code, why in _REFUSALS.items()},
        dependencies=[Security(HTTPBearer(auto_error=False))] if token else [],  # For the docs.
    )
    async def predict(batch: Batch, request: Request) -> Response:
        """One prediction for each text, in order. Offsets count Unicode code points."""
        if len(batch.texts) > limits.TEXTS:
            raise too_many_texts()
        answers = await scheduler.map(answer, [text or "" for text in batch.texts], request)
        return Response(f'{{"predictions":[{",".join(answers)}]}}', media_type="application/json")

    @app.get("/health")
    async def health() -> Health:
        """Answers once the model is loaded, and needs no token."""
        return Health(status="ok", version=__version__)

    return app


async def _invalid(_: Request, error: Any) -> Response:
    """FastAPI's own answer quotes the input, and clients log such answers."""
    if isinstance(error.body, bytes):
        return JSONResponse({"detail": "Send the header 'Content-Type: application/json'."}, 422)
    fault = error.errors()[0]
    return JSONResponse({"detail": f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."}, 422)
