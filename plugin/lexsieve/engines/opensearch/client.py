"""The connection to an OpenSearch cluster: credentials, back-off, and errors that name the remedy."""

import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from lexsieve.core.errors import LexsieveError

USER, PASSWORD, CERTIFICATES = "OPENSEARCH_USERNAME", "OPENSEARCH_PASSWORD", "OPENSEARCH_CA_CERTS"
PAUSES = (0.2, 0.5, 1, 2, 4, 8, 15, 30)  # seconds, after each 429 in a row
TIMEOUT = 300


class Cluster:
    def __init__(self, url: str | None) -> None:
        try:
            import opensearchpy
        except ImportError:
            raise LexsieveError(
                "the OpenSearch engine needs its client: pip install opensearch-py"
            ) from None
        if url and ("@" in url or "?" in url):
            raise LexsieveError(
                f"--url is saved with the study, so it may hold no credentials. Set {USER} and {PASSWORD}."
            )
        if not url or urlsplit(url).scheme not in ("http", "https"):
            raise LexsieveError(
                "the OpenSearch engine needs the cluster's address. Give --url https://HOST:9200."
            )
        logging.getLogger("opensearch").addHandler(logging.NullHandler())
        self.url, self._errors = url, opensearchpy.exceptions
        login = (os.environ[USER], os.environ.get(PASSWORD, "")) if os.environ.get(USER) else None
        with self.explained():
            self.client: Any = opensearchpy.OpenSearch(
                url,
                http_auth=login,
                verify_certs=True,
                ca_certs=os.environ.get(CERTIFICATES),
                timeout=TIMEOUT,
                max_retries=0,
            )

    @contextmanager
    def explained(self) -> Iterator[None]:
        errors = self._errors
        try:
            yield
        except (errors.AuthenticationException, errors.AuthorizationException):
            raise LexsieveError(
                f"{self.url} refused us. Set {USER} and {PASSWORD} to a user who may create indexes."
            ) from None
        except (errors.SSLError, errors.ImproperlyConfigured):
            raise LexsieveError(
                f"the certificate of {self.url} could not be verified. Set {CERTIFICATES} to its authority's file."
            ) from None
        except errors.ConnectionError:
            raise LexsieveError(
                f"no answer from OpenSearch at {self.url}. Start it with `opensearch`, or correct --url."
            ) from None
        except errors.TransportError as error:
            raise self.refusal(
                error.info.get("error") if isinstance(error.info, dict) else error.status_code
            ) from None
        except errors.SerializationError:
            raise LexsieveError(
                f"{self.url} does not answer as OpenSearch does. Correct --url."
            ) from None

    def refusal(self, error: Any) -> LexsieveError:
        if isinstance(error, dict):
            cause = (error.get("root_cause") or [error])[0]
            error = f"{cause.get('type')}: {cause.get('reason')}"
        return LexsieveError(
            f"OpenSearch at {self.url} failed: {str(error)[:500]}. Check the cluster, --mapping and --query-template."
        )

    def ask(self, request: Callable[..., Any], **arguments: Any) -> Any:
        """One request, repeated while the cluster is too busy for it."""
        return self.ask_for_each([None], lambda _: [{"reply": request(**arguments)}])[0]["reply"]

    def ask_for_each(
        self, items: Sequence[Any], send: Callable[[list[Any]], list[dict[str, Any]]]
    ) -> list[dict[str, Any]]:
        """`send` gives a reply for each item. Only those that get a 429 are sent again."""
        replies: list[dict[str, Any]] = [{"status": 429}] * len(items)
        waiting = list(range(len(items)))
        with self.explained():
            for pause in (0, *PAUSES):
                time.sleep(pause)
                try:
                    for place, reply in zip(
                        waiting, send([items[each] for each in waiting]), strict=True
                    ):
                        replies[place] = reply
                except self._errors.TransportError as error:
                    if error.status_code != 429:
                        raise
                if not (
                    waiting := [place for place in waiting if replies[place].get("status") == 429]
                ):
                    return replies
        raise LexsieveError(
            f"OpenSearch at {self.url} stays too busy (429). Try later, or with --workers 1."
        )
