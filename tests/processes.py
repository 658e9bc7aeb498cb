"""Commands that run beside a test, which waits for what they do and never for a length of time."""

import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

import psutil

import pausing
from support import LEXSIEVE

PATIENCE = 120  # seconds. Only a hang should reach this, however busy the machine is.


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def kill(*processes):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    wait_until(lambda: all(map(is_gone, processes)))


def environment(*folders):
    """This process's environment, in which `pausing` and these folders can be imported."""
    paths = [Path(__file__).parent, *folders, os.environ.get("PYTHONPATH")]
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, filter(None, paths)))}


class Running:
    """A lexsieve process in a workspace, whose `site` folder may hold plug-ins.

    `until` is a point of `pausing`. Whatever is still alive at the end of the block is killed.
    """

    def __init__(self, here, arguments, until=None, **options):
        self.folder = Path(tempfile.mkdtemp(prefix="process-", dir=here.path))
        program = [sys.executable, "-m", "pausing", until] if until else LEXSIEVE
        with (self.folder / "out").open("w") as out, (self.folder / "err").open("w") as err:
            self.process = psutil.Popen(
                [*program, *map(str, arguments)],
                cwd=here.path,
                env=environment(here / "site") | {pausing.FOLDER: str(self.folder)},
                stdout=out,
                stderr=err,
                **options,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            kill(self.process, *self.process.children(recursive=True))
            self.process.wait(PATIENCE)

    @property
    def output(self):
        return (self.folder / "out").read_text()

    @property
    def messages(self):
        return (self.folder / "err").read_text()

    def wait_until(self, condition):
        """Wait for something that must happen while the command is running."""

        def is_met():
            assert self.process.poll() is None, self.messages
            return condition()

        return wait_until(is_met)

    def paused(self, folder=None):
        """Wait for a process to pause, be it this one or a worker, and give that process."""
        mark = self.wait_until(lambda: next((folder or self.folder).glob("*.paused"), None))
        return psutil.Process(int(mark.stem))

    def go_on(self, folder=None):
        ((folder or self.folder) / "go").touch()

    def java(self):
        """The one child that has loaded a JVM."""
        (child,) = (
            child
            for child in self.process.children()
            if any("libjvm" in region.path for region in child.memory_maps())
        )
        return child

    def status(self):
        """Wait for the command to end, and give its exit status."""
        wait_until(lambda: self.process.poll() is not None)
        assert "Traceback" not in self.messages
        return self.process.returncode
