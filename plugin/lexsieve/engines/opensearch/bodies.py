"""OpenSearch's JSON bodies, as a team has them in files."""

import json
from typing import Any

from lexsieve.io.source import Source

Body = dict[str, Any]
REMEDY = "Give the body as you would send it to OpenSearch, without the request line."


def parsed_body(source: Source, text: str) -> Body:
    """Parse the text of a file that holds one JSON object."""
    try:
        body = json.loads(text)
    except ValueError as error:
        line, cause = getattr(error, "lineno", None), getattr(error, "msg", error)
        raise source.error(line, f"not valid JSON ({cause}). {REMEDY}") from None
    if not isinstance(body, dict):
        raise source.error(1, f"not a JSON object. {REMEDY}")
    return body
