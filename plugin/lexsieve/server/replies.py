"""Replies as JSON, and faults in the shape that Annif gives them (RFC 9457)."""

from http import HTTPStatus
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from lexsieve.core.errors import LexsieveError, WorkerError


class Problem(Exception):
    """Ends a request with this status."""

    def __init__(self, status: int, detail: str, title: str | None = None) -> None:
        self.status, self.detail, self.title = status, detail, title or HTTPStatus(status).phrase

    def reply(self, headers: Any = None) -> Response:
        content = {
            "type": "about:blank",
            "title": self.title,
            "status": self.status,
            "detail": self.detail,
        }
        return Response(
            msgspec.json.encode(content), self.status, headers, "application/problem+json"
        )


def json_reply(content: Any) -> Response:
    """Encode a reply ourselves, as FastAPI's own encoder would take longer than the work."""
    return Response(msgspec.json.encode(content), media_type="application/json")


def report_problems(app: FastAPI) -> None:
    """Have an app answer every fault with a Problem."""
    for kind in (Problem, HTTPException, RequestValidationError, ValidationError, LexsieveError):
        app.add_exception_handler(kind, _reply_to)


async def _reply_to(request: Request, error: Exception) -> Response:
    match error:
        case Problem():
            return error.reply()
        case HTTPException():
            return Problem(error.status_code, error.detail).reply(error.headers)
        case RequestValidationError() if isinstance(error.body, bytes):
            return Problem(
                400, "Send JSON, with the header Content-Type: application/json."
            ).reply()
        case RequestValidationError() | ValidationError():
            first, *_ = error.errors()
            return Problem(400, f"{'.'.join(map(str, first['loc']))}: {first['msg']}").reply()
        case WorkerError():
            return Problem(503, str(error)).reply()
    return Problem(400, str(error).replace("--format ", "?format=")).reply()
