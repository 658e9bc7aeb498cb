"""The call that runs the HTTP service."""

import os
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from lexsieve.api.stages import StudyFolder
from lexsieve.core.errors import LexsieveError, excerpt
from lexsieve.core.inputs import paths_in
from lexsieve.core.paths import as_path
from lexsieve.core.settings import (
    DESCRIPTORS,
    VARIANTS,
    Between,
    File,
    Files,
    Given,
    Purpose,
    Settings,
    takes,
)
from lexsieve.experiment.study import PAPERS_VARIANTS

if TYPE_CHECKING:
    from lexsieve.descriptors.model import DescriptorModel
    from lexsieve.rewriting.rewriter import Rewriter

SERVICE = Purpose("Service", 5)
TOKEN = "LEXSIEVE_TOKEN"


@dataclass(frozen=True, kw_only=True)
class ServeArguments(Settings):
    study: StudyFolder = None
    variant: Annotated[
        str | None, VARIANTS("The variant to use when a request names no variant.", "EXPRESSION")
    ] = None
    descriptor_model: Annotated[
        Files, DESCRIPTORS("A descriptor model to serve as an Annif project. Repeatable.", "MODEL")
    ] = ()
    rules: Annotated[
        File,
        DESCRIPTORS(
            "A term bank (a CSV file of rules) to apply on top of a single --descriptor-model.",
            "FILE",
        ),
    ] = None
    host: Annotated[
        str,
        SERVICE(
            f"The address to listen on. A non-loopback address needs a token in {TOKEN}.", "ADDRESS"
        ),
    ] = "127.0.0.1"
    port: Annotated[
        int, SERVICE.whole("The port to listen on; 0 picks a free port."), Between(0, 65535)
    ] = 8000
    max_bytes: Annotated[
        int, SERVICE.whole("Refuse requests of more than this many bytes."), Between(1)
    ] = 10_000_000


@takes(ServeArguments)
def serve(arguments: ServeArguments, given: Given) -> None:
    """Serve descriptor models by Annif's API, and rewrite rows and queries, until the process is stopped."""
    if not all(map(find_spec, ("fastapi_offline", "uvicorn"))):
        raise LexsieveError(
            'serve needs more packages. In lexsieve\'s checkout: pip install ".[serve]"'
        )
    from lexsieve.server.app import listening, make_app, run
    from lexsieve.server.guard import Guard, is_loopback

    token = os.environ.get(TOKEN, "").strip() or None
    if not (token or is_loopback(arguments.host)):
        raise LexsieveError(
            f"other machines could reach --host {arguments.host}, so the server needs a token. "
            f"Put a long secret in {TOKEN}."
        )
    models = _models(arguments)
    rewriters, usual = _rewriters(arguments)
    with ExitStack() as stack:
        for rewriter in rewriters.values():
            stack.enter_context(rewriter)
        app = Guard(make_app(models, rewriters, usual), token, arguments.max_bytes)
        run(app, stack.enter_context(listening(arguments.host, arguments.port)))


def _models(arguments: ServeArguments) -> dict[str, "DescriptorModel"]:
    """Open the models under the names of their folders."""
    from lexsieve.descriptors.loading import load_descriptor_model

    paths = paths_in(arguments.descriptor_model)
    if len(paths) < len(arguments.descriptor_model):
        raise LexsieveError(
            "a project is named after its model's folder. Save the model, and give its path."
        )
    if arguments.rules and len(paths) != 1:
        raise LexsieveError(
            "--rules needs exactly one model. For several models, put a rules.csv in each model's folder."
        )
    models = {}
    for path in paths:
        absolute = Path(os.path.abspath(path))
        name = absolute.name if as_path(path).is_dir() else absolute.stem
        if name in models:
            raise LexsieveError(
                f"two models are called {excerpt(name)}. Rename one model's folder."
            )
        models[name] = load_descriptor_model(path, arguments.rules)
    return models


def _rewriters(arguments: ServeArguments) -> tuple[dict[str, "Rewriter"], str | None]:
    """Give the Rewriters by their variants, and the variant for requests that name none."""
    from lexsieve.experiment.rewriters import saved_rewriters
    from lexsieve.rewriting.rewriter import Rewriter

    if arguments.study:
        found = saved_rewriters(Path(arguments.study), arguments.variant)
    else:
        found = list(map(Rewriter, filter(None, [arguments.variant, *PAPERS_VARIANTS])))
        found[0].check_fitted()
    rewriters = {str(each.expression): each for each in found}
    has_usual = arguments.variant or len(rewriters) == 1
    return rewriters, str(found[0].expression) if has_usual else None
