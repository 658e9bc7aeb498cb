"""Holds a process at a known point, so that a test can strike it there.

    python -m pausing POINT ARGUMENTS...

runs lexsieve's command line up to POINT. That is `java:METHOD` for just after such a call to a JVM,
or `N:PATTERN` for just before the Nth finished draft takes a path that matches PATTERN. A process
that has paused leaves its id in a folder, and stays until that folder has a file named `go`.
"""

import itertools
import os
import sys
import time
from pathlib import Path

from lexsieve.cli.app import main
from lexsieve.engines.jvm.process import Jvm

FOLDER = "PAUSE_FOLDER"  # the environment variable that names it


def pause(folder=None):
    folder = Path(folder or os.environ[FOLDER])
    (folder / f"{os.getpid()}.paused").touch()
    while not (folder / "go").exists():
        time.sleep(0.01)


def pause_before_placing(pattern, first=1, folder=None):
    numbers = itertools.count(1)

    def audit(event, arguments):
        if event == "os.rename" and Path(arguments[1]).match(pattern) and next(numbers) >= first:
            pause(folder)

    sys.addaudithook(audit)


def pause_after_java(wanted):
    call = Jvm.call

    def call_and_pause(jvm, method, *arguments):
        result = call(jvm, method, *arguments)
        if method == wanted:
            pause()
        return result

    Jvm.call = call_and_pause


if __name__ == "__main__":
    kind, _, detail = sys.argv.pop(1).partition(":")
    if kind == "java":
        pause_after_java(detail)
    else:
        pause_before_placing(detail, int(kind))
    main()
