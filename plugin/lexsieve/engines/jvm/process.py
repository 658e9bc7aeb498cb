"""An object that lives in a JVM process of its own, and is called like a local one.

A process can hold only one JVM, and cannot fork once it has, so the user's process never gets one.
"""

import os
import sys
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from multiprocessing.managers import BaseManager
from multiprocessing.util import Finalize
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from loky.backend import get_context

from lexsieve.core.errors import LexsieveError, WorkerError
from lexsieve.core.scratch import scratch_folder
from lexsieve.core.workers import follow_parent

LONGEST_SOCKET_PATH = 103  # bytes, on macOS. Linux allows four more.
JAVA_OPTIONS = [
    "-XX:+UseSerialGC",
    "-Xmn96m",
    "-Xss16m",
    "-XX:-UsePerfData",
    "-XX:+SuppressFatalErrorMessage",  # a crash log would put the environment in the user's folder
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",  # the only classes are the engine's own
    "-XX:+ExitOnOutOfMemoryError",
    # By default the optimising compiler costs a small study more time than it saves,
    # so it starts later, and inlines and unrolls less.
    "-XX:Tier4InvocationThreshold=50000",
    "-XX:Tier4MinInvocationThreshold=10000",
    "-XX:Tier4CompileThreshold=150000",
    "-XX:Tier4BackEdgeThreshold=400000",
    "-XX:FreqInlineSize=70",
    "-XX:InlineSmallCode=700",
    "-XX:LoopOptsCount=5",
]


def java_options() -> list[str]:
    """List the options for the JVM of this process."""
    return [*JAVA_OPTIONS, f"-Djava.io.tmpdir={tempfile.gettempdir()}"]


class Jvm:
    """Runs `host(*arguments)` in the child. Calls from different threads run side by side."""

    def __init__(self, host: str, *arguments: Any) -> None:
        self._host, self._arguments = host, arguments
        self._lock = threading.Lock()
        self._manager: Any = None
        self._proxy: Any = None
        self._resources = ExitStack()
        # This also runs if nobody calls `close`: at exit, ahead of the manager's own clean-up.
        Finalize(self, self._resources.close, exitpriority=1)

    def start(self) -> None:
        """Start the child process, without waiting for its Java to be ready."""
        with self._lock:
            if self._manager is None:
                scratch = self._resources.enter_context(scratch_folder())
                # loky's processes, unlike multiprocessing's, never rerun the user's script.
                manager: Any = _Manager(_address_in(scratch), ctx=get_context("loky"))
                manager.start(_prepare_child, (os.getpid(), str(scratch)))
                self._resources.callback(manager.shutdown)
                self._manager = manager
                self._proxy = manager.Host(self._host, self._arguments)

    def call(self, method: str, *arguments: Any) -> Any:
        """Call a method of the host, starting the child first if need be."""
        try:
            self.start()
            return self._proxy.call(method, arguments)
        except (EOFError, ConnectionError, FileNotFoundError):
            raise WorkerError(
                "the engine's Java process died, perhaps for lack of memory. "
                "Run the command again to resume."
            ) from None

    def close(self) -> None:
        """End the child, and remove its temporary files."""
        self._resources.close()


class _Host:
    """In the child: builds the host in the background, and forwards calls once it is ready."""

    def __init__(self, host: str, arguments: Sequence[Any]) -> None:
        self._target = ThreadPoolExecutor(1).submit(lambda: resolve_name(host)(*arguments))

    def call(self, method: str, arguments: Sequence[Any]) -> Any:
        try:
            return getattr(self._target.result(), method)(*arguments)
        except Exception as error:
            if isinstance(error, LexsieveError | OSError):
                raise
            # A Java exception cannot leave its process.
            raise LexsieveError(f"the engine failed: {error!r:.500}") from None


class _Manager(BaseManager):
    pass


_Manager.register("Host", _Host)


def _address_in(scratch: Path) -> str | tuple[str, int] | None:
    """Choose where the child listens. Wherever that is, a caller must know this process's key."""
    if sys.platform == "win32":
        return None  # a named pipe
    socket = scratch / "jvm"
    return str(socket) if len(bytes(socket)) <= LONGEST_SOCKET_PATH else ("127.0.0.1", 0)


def _prepare_child(parent: int, scratch: str) -> None:
    """Make the child silent, and tie its life and its temporary files to its parent."""
    follow_parent(parent)
    # The child never ends in order, so its temporary files, and its libraries', are the parent's.
    tempfile.tempdir = scratch
    if sys.platform == "linux" and sys.getfilesystemencoding() == "utf-8":
        # Java spells file names by the locale alone, while Python uses UTF-8 in the C locale too.
        os.environ["LC_ALL"] = "C.UTF-8"
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for stream in (1, 2):  # Java's logs are not the user's business
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    # Nothing here needs an orderly end, and Java's takes a second. This runs after the
    # manager's own clean-up, which has priority -100.
    Finalize(None, os._exit, (0,), exitpriority=-1000)
