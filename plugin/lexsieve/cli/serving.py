"""The command that runs the HTTP service."""

from typing import Any

import lexsieve
from lexsieve.api.serving import ServeArguments
from lexsieve.cli.command import command


@command(ServeArguments)
def serve(**given: Any) -> None:
    """Serve descriptors (Annif's API) and rewriting over HTTP.

    For example:
      lexsieve serve --descriptor-model model
      lexsieve serve --study lexsieve-out --variant NP --port 8080
    """
    lexsieve.serve(**given)
