"""The connection to an OpenSearch cluster: credentials, back-off, and errors that name the remedy."""

import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from lexsieve.core.errors import LexsieveError
from lexsieve.engines.added_fields import ID, ROUTING
from lexsieve.engines.opensearch.bodies import Body

USER, PASSWORD, CERTIFICATES = "OPENSEARCH_USERNAME", "OPENSEARCH_PASSWORD", "OPENSEARCH_CA_CERTS"
TIMEOUT = 300
TOO_BUSY, FROM_A_GATEWAY = 429, (502, 504)
# The pause after a 429 doubles with each one in a row. In all, this waits for about a minute.
RETRIES, FIRST_PAUSE, LONGEST_PAUSE = 8, 0.25, 30
BULK_DOCUMENTS, BULK_BYTES = 20_000, 10 * 2**20  # the most in one request


class NoAnswerError(LexsieveError):
    """The cluster may or may not have got the request."""


class GatewayError(NoAnswerError):
    """A gateway gave up waiting for the cluster."""


@contextmanager
def resting() -> Iterator[None]:
    """After the block, wait for as long as it took, so that a live index is left half of its time."""
    start = time.perf_counter()
    yield
    time.sleep(time.perf_counter() - start)


class Cluster:
    """A client for the cluster at `url`, whose failures become `LexsieveError`s."""

    def __init__(self, url: str | None) -> None:
        try:
            import opensearchpy
        except ImportError:
            raise LexsieveError(
                "the OpenSearch engine needs its client: pip install opensearch-py"
            ) from None
        if url and ("@" in url or "?" in url):
            raise LexsieveError(
                f"--url is saved with the study, so the URL must not contain credentials. Set {USER} and {PASSWORD}."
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
        """Turn the client's exceptions into errors that name the remedy."""
        errors = self._errors
        try:
            yield
        except (errors.AuthenticationException, errors.AuthorizationException):
            raise LexsieveError(
                f"{self.url} denied access. Set {USER} and {PASSWORD} to a user who may create indexes."
            ) from None
        except (errors.SSLError, errors.ImproperlyConfigured):
            raise LexsieveError(
                f"the certificate of {self.url} could not be verified. "
                f"Set {CERTIFICATES} to the file of the CA certificate."
            ) from None
        except errors.ConnectionError:
            raise NoAnswerError(
                f"no answer from OpenSearch at {self.url}. Start the server with `opensearch`, or check --url."
            ) from None
        except errors.TransportError as error:
            if error.status_code == TOO_BUSY:
                raise self._too_busy() from None
            if error.status_code in FROM_A_GATEWAY:
                raise GatewayError(
                    f"no answer from OpenSearch: a gateway at {self.url} gave {error.status_code}. Try again."
                ) from None
            cause = error.info.get("error") if isinstance(error.info, dict) else error.status_code
            raise self.refusal(cause) from None
        except errors.SerializationError:
            raise LexsieveError(
                f"{self.url} does not answer as OpenSearch does. Give --url the address of its REST API."
            ) from None

    def refusal(self, error: Any) -> LexsieveError:
        """Build the error for a failure that the cluster reported, as text or as its JSON."""
        if isinstance(error, dict):
            cause = (error.get("root_cause") or [error])[0]
            error = f"{cause.get('type')}: {cause.get('reason')}"
        return LexsieveError(
            f"OpenSearch at {self.url} failed: {str(error)[:500]}. Check the cluster, --mapping and --query-template."
        )

    def bulk_index(self, index: str, rows: Sequence[Body], ids: Sequence[str]) -> None:
        """Add `rows` to `index`, each under its `_id` and any `_routing`.

        `ids` are the user's ids of the rows, to name one that the cluster rejects.
        """
        from opensearchpy.helpers import streaming_bulk

        failures = streaming_bulk(
            self.client,
            map(_action, rows),
            index=index,
            chunk_size=BULK_DOCUMENTS,
            max_chunk_bytes=BULK_BYTES,
            max_retries=RETRIES,
            initial_backoff=FIRST_PAUSE,  # type: ignore[arg-type]
            max_backoff=LONGEST_PAUSE,
            raise_on_error=False,  # or else a single item's 429 is not retried
            yield_ok=False,
        )
        with self.explained():
            for _, item in failures:
                reply = item["index"]
                if reply["status"] == TOO_BUSY:
                    raise self._too_busy()
                name = ids[[row[ID] for row in rows].index(reply[ID])]
                raise self.refusal(f"document {name!r}: {reply['error'].get('reason')}")

    def ask(self, request: Callable[..., Any], **arguments: Any) -> Any:
        """Call a method of the client, and repeat it while the cluster is too busy.

        A reply of 200 can report shards that failed, and is then refused.
        """
        attempts = self._attempts()
        while True:
            next(attempts)
            with self.explained(), self._unless_busy():
                return self._whole(request(**arguments))

    def _whole(self, reply: Any) -> Any:
        shards = reply.get("_shards", {})
        if shards.get("failed") or reply.get("timed_out"):
            reasons = [each.get("reason") for each in shards.get("failures", ())]
            raise self.refusal(f"some shards failed or timed out: {reasons}")
        return reply

    def ask_for_each(
        self, items: Sequence[Any], send: Callable[[list[Any]], list[Body]]
    ) -> list[Body]:
        """Get a reply for each item from `send`, and resend only the items that get a 429."""
        replies: dict[int, Body] = {}
        waiting = list(range(len(items)))
        attempts = self._attempts()
        while waiting:
            next(attempts)
            with self.explained(), self._unless_busy():
                replies.update(zip(waiting, send([items[n] for n in waiting]), strict=True))
                waiting = [n for n in waiting if replies[n].get("status") == TOO_BUSY]
        return [replies[n] for n in range(len(items))]

    def _attempts(self) -> Iterator[None]:
        """Yield once for each attempt, after a growing pause, and raise when none is left."""
        yield
        for retry in range(RETRIES):
            time.sleep(min(FIRST_PAUSE * 2**retry, LONGEST_PAUSE))
            yield
        raise self._too_busy()

    @contextmanager
    def _unless_busy(self) -> Iterator[None]:
        """Leave the block quietly if its whole request gets a 429."""
        try:
            yield
        except self._errors.TransportError as error:
            if error.status_code != TOO_BUSY:
                raise

    def _too_busy(self) -> LexsieveError:
        return LexsieveError(
            f"OpenSearch at {self.url} stays too busy (429). Try later, or with --workers 1."
        )


def _action(row: Body) -> Body:
    source = dict(row)
    return {key: source.pop(key) for key in (ID, ROUTING) if key in row} | {"_source": source}
