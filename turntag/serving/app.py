"""The routes, and how each fault is answered."""

import asyncio
import logging
import traceback
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from turntag import __version__
from turntag.data.schema import well_formed
from turntag.errors import InputError
from turntag.inference import DialogueTaggingPipeline
from turntag.inference.past import HISTORY
from turntag.processing.inputs import as_dialogues
from turntag.serving import Limits
from turntag.serving.batching import Batcher
from turntag.serving.guard import BODY_SECONDS, Guard
from turntag.serving.schema import Health, Refusal, TaggedTurn, TagRequest

logger = logging.getLogger("turntag")

_NOT_JSON = 'Send a JSON object such as {"inputs": ["Hi"]}, in UTF-8, with `Content-Type: application/json`.'


def create_app(
    tagger: DialogueTaggingPipeline, thread: Executor, limits: Limits, token: str | None, hosts: Sequence[str]
) -> FastAPI:
    """Without a token, it tags only under the names in `hosts`, so no web page can reach it under a name of its own."""
    app = FastAPIOffline(  # Its OpenAPI page takes nothing from other sites.
        title="turntag",
        version=__version__,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        telemetry=dict.fromkeys(["tracing", "metrics", "logs", "auto_configure"], False),  # Its logs quote bad input.
        exception_handlers={RequestValidationError: _explain, 400: _explain},
    )
    app.add_middleware(Guard, token=token, hosts=hosts, max_body=limits.body)
    batcher, queue = Batcher(tagger, thread), asyncio.Semaphore(limits.queue)
    refusals = {
        401: "The server has a token, and the request lacks it.",
        403: "The server has no token, and the `Host` header names another machine.",
        408: f"The body took over {BODY_SECONDS} seconds to arrive.",
        413: f"The request has over {limits.body:,} bytes or {limits.turns:,} turns.",
        422: "The input or an option is wrong.",
        503: f"{limits.queue:,} requests are waiting. Try again.",
    }

    @app.get("/health", operation_id="health")
    async def health() -> Health:
        """Whether the server is up."""
        return Health()

    @app.post(
        "/tag",
        operation_id="tag",
        response_model=list[TaggedTurn] | list[list[TaggedTurn]],
        responses={status: {"model": Refusal, "description": cause} for status, cause in refusals.items()},
        dependencies=[Depends(HTTPBearer(auto_error=False))] if token else [],  # For the schema. `Guard` checks it.
    )
    async def tag(request: TagRequest) -> JSONResponse:
        """Label every turn. One dialogue gives a list of turns, and many give a list for each."""
        if queue.locked():
            raise HTTPException(503, refusals[503], {"Retry-After": "1"})
        try:
            async with queue:
                return JSONResponse(await _answer(request, batcher, limits.turns))
        except InputError as error:
            raise HTTPException(422, well_formed(str(error))) from None
        except HTTPException:
            raise
        except Exception as error:  # Its message may quote the conversation, so only its type and place are logged.
            logger.error("A request failed with %s, at:", type(error).__name__)
            for frame in traceback.extract_tb(error.__traceback__):
                logger.error("  %s, line %s, in %s", frame.filename, frame.lineno, frame.name)
            raise HTTPException(500, "turntag failed on this request. The server's log says where.") from None

    return app


async def _answer(request: TagRequest, batcher: Batcher, max_turns: int) -> list[Any]:
    found, single = as_dialogues(request.inputs)
    dialogues: list = []
    try:
        dialogues.extend(found)
    except InputError as error:
        raise InputError(f"Dialogue {len(dialogues)}: {error}") from None
    if sum(map(len, dialogues)) > max_turns:
        raise HTTPException(413, f"The request is over the limit of {max_turns:,} turns. Send it in parts.")
    read = [turns[-HISTORY:] for turns in dialogues] if request.live else dialogues
    tagged: list[Any] = await batcher.tag(read, request.options())
    if request.live:
        tagged = [
            [row | {"turn": len(turns) - 1} for row in rows if row["turn"] == len(recent) - 1]
            for turns, recent, rows in zip(dialogues, read, tagged, strict=True)
        ]
    return tagged[0] if single else tagged


async def _explain(request: Request, error: Exception) -> JSONResponse:
    """Answer a body that does not fit the schema with its first fault, in a sentence."""
    detail = _NOT_JSON
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        if fault["type"] == "json_invalid":
            detail = f"The body is not JSON, at character {fault['loc'][1]}: {fault['ctx']['error']}."
        elif fault["type"] == "extra_forbidden":
            detail = f"There is no option {fault['loc'][1]!r}. The keys are: {', '.join(TagRequest.model_fields)}."
        elif len(fault["loc"]) > 1:
            detail = f"{fault['loc'][1]}: {fault['msg']}."
    return JSONResponse({"detail": well_formed(detail)}, 422)
