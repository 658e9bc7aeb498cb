"""Stands before the app, and turns away requests that are too large or not from its users."""

import base64
import binascii
import ipaddress
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lexsieve.server.replies import Problem

HEALTH = "/health"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """Asks for the `token` if there is one, and otherwise serves only requests addressed to loopback."""

    def __init__(self, app: ASGIApp, token: str | None, max_bytes: int) -> None:
        self._app, self._token, self._max_bytes = app, token, max_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or (scope["path"], scope["method"]) == (HEALTH, "GET"):
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        body = self._refusal(headers) or await self._body(headers, receive)
        if isinstance(body, Response):
            await body(scope, receive, send)
            return
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, receive_again, send)

    def _refusal(self, headers: Headers) -> Response | None:
        if self._token:
            if secrets.compare_digest(_credential(headers), self._token.encode()):
                return None
            problem = Problem(
                401, "Give the token as a bearer token, or as the password of any user."
            )
            return problem.reply({"WWW-Authenticate": 'Basic realm="lexsieve"'})
        # Another site's page could reach us through a browser, by a name of its own for this machine.
        if not is_loopback(_host_of(headers)):
            return Problem(403, "Without a token, only requests to localhost are served.").reply()
        return None

    async def _body(self, headers: Headers, receive: Receive) -> bytes | Response:
        """Read a request's body, or give the refusal as soon as it proves too large."""
        body, has_more = bytearray(), True
        announced = int(headers.get("content-length", 0))
        while max(announced, len(body)) <= self._max_bytes:
            if not has_more:
                return bytes(body)
            message = await receive()
            body += message.get("body", b"")
            has_more = message.get("more_body", False)
        remedy = "Send fewer documents, or raise --max-bytes."
        return PlainTextResponse(f"A request may have {self._max_bytes:,} bytes. {remedy}", 413)


def _host_of(headers: Headers) -> str:
    try:
        return urlsplit(f"//{headers.get('host', '')}").hostname or ""
    except ValueError:
        return ""


def _credential(headers: Headers) -> bytes:
    """Give a bearer token, or the password that browsers and Annif's client can send."""
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
    try:
        return base64.b64decode(value).partition(b":")[2]
    except (binascii.Error, ValueError):
        return b""
