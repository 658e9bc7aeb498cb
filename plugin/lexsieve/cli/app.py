"""The command line's entry point, and the one place where errors become messages."""

import atexit
import gc
import logging
import os
import signal
import sys
import threading
import traceback

import typer

from lexsieve import __version__
from lexsieve.cli import compare, demo, descriptors, rewrite, run, search, tag, topics, tune
from lexsieve.cli.options import StrictCommand
from lexsieve.cli.results import GateFailure
from lexsieve.core.errors import LexsieveError
from lexsieve.core.progress import log

GRACE_SECONDS = 2
GATE_FAILED, REFUSED, CRASHED, INTERRUPTED, PIPE_CLOSED = 1, 2, 3, 130, 141

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    demo.demo,
    run.run,
    compare.compare,
    tune.tune,
    tag.tag,
    rewrite.rewrite,
    rewrite.mapping,
    topics.topics,
    search.search,
):
    app.command(cls=StrictCommand)(command)
app.add_typer(descriptors.app, name="descriptors")


@app.callback(invoke_without_command=True)
def lexsieve(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """Find out which words of a collection are worth indexing."""
    if version:
        print(__version__)
        raise typer.Exit


class _OncePerMessage(logging.StreamHandler):  # type: ignore[type-arg]
    """Input that is read twice, to check it and to use it, gives its messages once."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            print(message, file=sys.stderr)  # looked up now, as a progress bar may have taken it


def main() -> None:
    log.addHandler(_OncePerMessage())
    log.setLevel(logging.INFO)
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    for kind in (signal.SIGINT, signal.SIGTERM):
        signal.signal(kind, _interrupt)
    # Our own threads share out the work, so the libraries' must not spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    # Our data is arrays. The collector would mostly walk imported modules, and again at the end.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    status = _status_of_command()
    try:
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again
        status = status or _failed_to(error)
    sys.exit(status)


def _status_of_command() -> int:
    try:
        app(prog_name="lexsieve")
    except GateFailure as failure:
        print(failure, file=sys.stderr)
        return GATE_FAILED
    except SystemExit as end:  # typer's own 1 would pass for a failed gate
        if isinstance(end.__context__, BrokenPipeError):
            return PIPE_CLOSED
        return CRASHED if end.code == GATE_FAILED else int(end.code or 0)
    except LexsieveError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError:
        return _fail("out of memory. Try fewer --workers, or a smaller collection.")
    except OSError as error:
        return _failed_to(error)
    except BaseException:  # a panic in Polars is no Exception
        traceback.print_exc()
        return CRASHED
    return 0


def _failed_to(error: OSError) -> int:
    if isinstance(error, BrokenPipeError):
        return PIPE_CLOSED
    where = f"{error.filename}: " if error.filename else ""
    return _fail(f"{where}{error.strerror or error}. Put that right and run the command again.")


def _interrupt(*_: object) -> None:
    """Unwind and tidy up, but do not wait for a busy thread: the next run clears what is left."""
    deadline = threading.Timer(GRACE_SECONDS, os._exit, [INTERRUPTED])
    deadline.daemon = True
    deadline.start()
    raise KeyboardInterrupt


def _fail(message: str) -> int:
    print(f"lexsieve: {message}", file=sys.stderr)
    return REFUSED
