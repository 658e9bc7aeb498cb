"""An object that lives in a JVM process of its own, and is called like a local one.

A process can hold only one JVM, and cannot fork once it has, so the user's process never gets one.
"""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.managers import BaseManager
from pkgutil import resolve_name
from typing import Any

from lexsieve.core.errors import LexsieveError
from lexsieve.core.workers import follow_parent


class Jvm:
    """Runs `host(*arguments)` in the child. Calls from different threads run side by side."""

    def __init__(self, host: str, *arguments: Any) -> None:
        self._host, self._arguments = host, arguments
        self._lock = threading.Lock()
        self._proxy: Future[Any] | None = None
        self._manager: Any = None

    def start(self) -> Future[Any]:
        from loky.backend import get_context

        with self._lock:
            if self._proxy is None:
                # loky's processes, unlike multiprocessing's, never rerun the user's script.
                self._manager = _Manager(ctx=get_context("loky"))
                starter = ThreadPoolExecutor(1)
                self._proxy = starter.submit(self._connect)
                starter.shutdown(wait=False)
            return self._proxy

    def _connect(self) -> Any:
        self._manager.start(_prepare_child, (os.getpid(),))
        return self._manager.Host(self._host, self._arguments)

    def call(self, method: str, *arguments: Any) -> Any:
        try:
            return self.start().result().call(method, arguments)
        except (EOFError, ConnectionError, FileNotFoundError):
            raise LexsieveError(
                "the engine's Java process died, perhaps for lack of memory. Run the command again to resume."
            ) from None

    def close(self) -> None:
        with self._lock:
            if self._proxy and not self._proxy.exception():
                self._manager.shutdown()


class _Host:
    def __init__(self, host: str, arguments: Sequence[Any]) -> None:
        self._target = resolve_name(host)(*arguments)

    def call(self, method: str, arguments: Sequence[Any]) -> Any:
        try:
            return getattr(self._target, method)(*arguments)
        except Exception as error:
            if type(error).__module__.startswith(("builtins", "lexsieve")):
                raise
            # A Java exception cannot leave its process.
            raise LexsieveError(f"the engine failed: {str(error).splitlines()[0]}") from None


class _Manager(BaseManager):
    pass


_Manager.register("Host", _Host)


def _prepare_child(parent: int) -> None:
    follow_parent(parent)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for stream in (1, 2):  # Java's logs are not the user's business
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
