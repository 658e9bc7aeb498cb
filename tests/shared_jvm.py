"""One real JVM for each engine, which serves all the tests of a process.

Starting Java costs more than all else in a small study. So the engines' own hosts, one for each
analysis, live side by side in a JVM that stays up.
"""

import contextlib
import threading
from pkgutil import resolve_name
from unittest import mock

from lexsieve.engines.jvm.process import Jvm

LUCENE = "lexsieve.engines.lucene.host:LuceneHost"
TERRIER = "lexsieve.engines.terrier.host:TerrierHost"
# What each host calls to start Java, which a process can do only once.
START_UP = {
    LUCENE: ["lexsieve.engines.lucene.host.start_java"],
    TERRIER: [
        "pyterrier.terrier.set_version",
        "pyterrier.terrier.set_helper_version",
        "pyterrier.java.set_redirect_io",
        "pyterrier.java.add_option",
        "pyterrier.java.init",
    ],
}
JVMS = {host: Jvm("shared_jvm:Hosts", host) for host in START_UP}  # none starts until it is used


class SharedJvm:
    """Takes the place of an engine's `Jvm`, and leaves the process running when it is closed."""

    def __init__(self, host, *arguments):
        self._jvm, self._arguments = JVMS[host], arguments

    def start(self):
        self._jvm.start()

    def call(self, method, *arguments):
        return self._jvm.call("forward", self._arguments, method, arguments)

    def close(self):
        pass


class Hosts:
    """In the JVM's process: makes each host when it is first called."""

    def __init__(self, host):
        self._host, self._made = host, {}
        self._making = threading.Lock()
        # Terrier takes one call at a time, and an engine's own lock does not hold back another.
        self._turn = threading.Lock() if host == TERRIER else contextlib.nullcontext()

    def forward(self, host_arguments, method, arguments):
        with self._turn:
            return getattr(self._host_for(host_arguments), method)(*arguments)

    def _host_for(self, arguments):
        key = repr(arguments)
        with self._making, contextlib.ExitStack() as patches:
            if key not in self._made:
                for name in START_UP[self._host] if _is_java_running(self._host) else ():
                    patches.enter_context(mock.patch(name))
                self._made[key] = resolve_name(self._host)(*arguments)
            return self._made[key]


def _is_java_running(host):
    return resolve_name("jpype:isJVMStarted" if host == LUCENE else "pyterrier:java.started")()
