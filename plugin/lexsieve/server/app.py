"""Puts the service together, and runs it until it is stopped."""

import gc
import signal
import socket
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import uvicorn
from fastapi import Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp

from lexsieve import __version__
from lexsieve.core.errors import LexsieveError
from lexsieve.core.progress import log
from lexsieve.data.document import Document
from lexsieve.descriptors.model import DescriptorModel
from lexsieve.rewriting.explanation import explained
from lexsieve.rewriting.rewriter import Rewriter
from lexsieve.server.annif import annif_routes, suggested
from lexsieve.server.batching import Batcher
from lexsieve.server.guard import HEALTH
from lexsieve.server.replies import report_problems
from lexsieve.server.rewriting import rewriting_routes

STATIC = Path(__file__).with_name("static")
OWN_FILES_ONLY = {"Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'"}
SECONDS_TO_FINISH = 30
IDLE_SECONDS = (
    120  # longer than proxies keep a connection, so that none sends on one that is closing
)
FIRST_TEXT = "Steel bridges rust in salty air."


def make_app(
    models: Mapping[str, DescriptorModel], rewriters: Mapping[str, Rewriter], usual: str | None
) -> ASGIApp:
    """Make the app, and do its work once, so that the first request is as quick as any."""
    app, batcher = FastAPIOffline(title="lexsieve", version=__version__, redoc_url=None), Batcher()
    report_problems(app)
    app.include_router(annif_routes(models, batcher))
    app.include_router(rewriting_routes(rewriters, usual, batcher))
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(STATIC / "index.html", headers=OWN_FILES_ONLY)

    @app.get(HEALTH)
    async def health() -> dict[str, str]:
        """Tell that the service is up. This needs no token."""
        return {"status": "ok"}

    for model in models.values():
        suggested(model, 1, None, [Document("", {"text": FIRST_TEXT})])
    if usual:
        explained(rewriters[usual], FIRST_TEXT, None)
    return app


def listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise LexsieveError(
            f"cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or --port."
        ) from None


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until Ctrl-C or SIGTERM, and then finish the requests that have begun."""
    host, port, *_ = listener.getsockname()
    config = uvicorn.Config(
        app,
        log_level="warning",
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=SECONDS_TO_FINISH,
    )
    gc.freeze()  # or each collection would walk the models' vocabularies
    # The command line would end the process two seconds after a signal. Only the main thread may undo that.
    with suppress(ValueError):
        signal.set_wakeup_fd(-1)
    log.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
