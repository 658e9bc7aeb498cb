"""The command line's entry point, and the one place where errors become messages and exit statuses."""

import atexit
import gc
import logging
import os
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from pkgutil import resolve_name

from cyclopts import App, CycloptsError, Group

from lexsieve import __version__
from lexsieve.cli.results import GateFailure
from lexsieve.core.errors import LexsieveError
from lexsieve.core.progress import log

GRACE_SECONDS = 2
GATE_FAILED, REFUSED, CRASHED, INTERRUPTED, PIPE_CLOSED = 1, 2, 3, 130, 141
SUMMARY = """Find out which words of a collection are worth indexing.

A study indexes several variants of a collection, such as its full text and
only its noun phrases, and compares their size and effectiveness.

For example:
  lexsieve demo
  lexsieve run docs.jsonl --topics topics.tsv --qrels qrels.txt
"""
DESCRIPTORS = "descriptors"
# Each heading of --help, with the module that has its commands, and their names.
COMMANDS = {
    "Measure": ("studies", ["demo", "run", "compare", "tune"]),
    "One stage at a time": ("stages", ["tag", "rewrite", "explain", "topics", "search", "indexes"]),
    "Service": ("serving", ["serve"]),
}
DESCRIPTOR_COMMANDS = ["train", "assign", "rules", "evaluate", "study"]


def make_app(words: Sequence[str]) -> App:
    """Make the app. Where `words` begin with a command's name, only that command is loaded."""
    app = App(name="lexsieve", help=SUMMARY, version=__version__, help_format="plaintext")
    app["--help"].group = app["--version"].group = Group("Options", sort_key=len(COMMANDS) + 1)
    names = [DESCRIPTORS, *(name for _, own in COMMANDS.values() for name in own)]
    wanted = _named_or_all(words[:1], names)
    for place, (heading, (module, own)) in enumerate(COMMANDS.items()):
        group = Group(heading, sort_key=place)
        _add_commands(app, module, [name for name in own if name in wanted], group)
    if DESCRIPTORS in wanted:
        group = Group("Thesaurus", sort_key=len(COMMANDS))
        descriptors = App(
            name=DESCRIPTORS, help="Learn and assign thesaurus descriptors.", group=group
        )
        _add_commands(descriptors, DESCRIPTORS, _named_or_all(words[1:2], DESCRIPTOR_COMMANDS))
        app.command(descriptors)
    return app


def _named_or_all(words: Sequence[str], names: list[str]) -> list[str]:
    return [name for name in names if name in words] or names


def _add_commands(app: App, module: str, names: list[str], group: Group | None = None) -> None:
    for order, name in enumerate(names):
        command = resolve_name(f"lexsieve.cli.{module}:{name}")
        app.command(command.typed_settings(), name=name, group=group, sort_key=order)


def main() -> None:
    """Set up the process, run the command, and exit."""
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    if "-" in sys.argv:  # whoever writes to a pipe may be waiting for each answer
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    _handle_interrupts()
    # Our own threads share out the work, so the libraries' must not spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    # A thread that comes back from numpy waits this long for one that is in Python.
    sys.setswitchinterval(0.0005)
    # Our data is arrays. The collector would mostly walk imported modules, and again at the end.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    status = execute(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again
        status = status or _failed_to(error)
    sys.exit(status)


def execute(words: Sequence[str]) -> int:
    """Run one command, and give its exit status."""
    handler, level = _OncePerMessage(), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        _dispatch(words)
    except GateFailure as failure:
        print(failure, file=sys.stderr)
        return GATE_FAILED
    except (LexsieveError, CycloptsError) as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError:
        return _fail("out of memory. Try fewer --workers, or a smaller collection.")
    except OSError as error:
        return _failed_to(error)
    except SystemExit:  # rich's answer to a closed pipe, whose 1 would pass for a failed gate
        return PIPE_CLOSED
    except BaseException:  # a panic in Polars is no Exception
        traceback.print_exc()
        return CRASHED
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
    return 0


def _dispatch(words: Sequence[str]) -> None:
    command, given, _ = make_app(words).parse_args(
        list(words), exit_on_error=False, print_error=False
    )
    if isinstance(command, type):
        command.main(**given.arguments)  # type: ignore[attr-defined]
    else:  # --help or --version
        command(*given.args, **given.kwargs)


class _OncePerMessage(logging.Handler):
    """Prints each message once, though several runs or files may give the same one."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            print(message, file=sys.stderr)  # looked up now, as a progress bar may have taken it


def _failed_to(error: OSError) -> int:
    if isinstance(error, BrokenPipeError):
        return PIPE_CLOSED
    where = f"{error.filename}: " if error.filename else ""
    return _fail(f"{where}{error.strerror or error}.")


def _handle_interrupts() -> None:
    """Unwind and tidy up, but do not wait for a busy thread: the next run clears what is left.

    The deadline has a thread of its own, because once Polars is loaded, Ctrl-C no longer wakes a
    main thread that is waiting for another.
    """
    kinds = (signal.SIGINT, signal.SIGTERM)
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.detach())  # which is sent the number of each signal
    for kind in kinds:
        signal.signal(kind, signal.default_int_handler)

    def exit_after_grace() -> None:
        while ord(receiver.recv(1)) not in kinds:
            pass
        time.sleep(GRACE_SECONDS)
        os._exit(INTERRUPTED)

    threading.Thread(target=exit_after_grace, daemon=True).start()


def _fail(message: str) -> int:
    print(f"lexsieve: {message}", file=sys.stderr)
    return REFUSED
