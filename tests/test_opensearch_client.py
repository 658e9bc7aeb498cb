"""Back-off and rejections, against a stand-in for a cluster."""

import json

import pytest

from lexsieve import LexsieveError
from lexsieve.engines.opensearch import client
from servers import proxy

ROWS = [{"_id": position, "contents": "text"} for position in "789"]
IDS = ["a", "b", "c"]


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(client, "FIRST_PAUSE", 0)


def bulk_server(status_of):
    """A server that gives each item of a bulk request the status `status_of(its _id)`."""

    def answer(request, body, forward):
        ids = [json.loads(line)["index"]["_id"] for line in body.splitlines()[::2]]
        items = [{"_id": n, "status": status_of(n), "error": {"reason": "bad"}} for n in ids]
        return 200, json.dumps({"items": [{"index": item} for item in items]}).encode()

    return proxy(None, answer)


def test_a_document_rejected_on_its_second_attempt_is_named():
    statuses = {"7": [201], "8": [429, 400], "9": [201]}
    with (
        bulk_server(lambda n: statuses[n].pop(0)) as url,
        pytest.raises(LexsieveError, match="document 'b': bad"),
    ):
        client.Cluster(url).bulk_index("index", ROWS, IDS)


def test_an_item_that_always_gets_429():
    with (
        bulk_server(lambda n: 429 if n == "9" else 201) as url,
        pytest.raises(LexsieveError, match="stays too busy"),
    ):
        client.Cluster(url).bulk_index("index", ROWS, IDS)


def test_a_request_that_always_gets_429():
    with proxy(None, lambda *_: (429, b"{}")) as url:
        cluster = client.Cluster(url)
        with pytest.raises(LexsieveError, match="stays too busy"):
            cluster.bulk_index("index", ROWS, IDS)
        with pytest.raises(LexsieveError, match="stays too busy"):
            cluster.ask(cluster.client.info)


def test_only_the_busy_searches_are_sent_again():
    sent = []

    def send(queries):
        sent.append(queries)
        return [{"status": 429 if (q, len(sent)) == ("b", 1) else 200, "query": q} for q in queries]

    with proxy(None, lambda *_: None) as url:
        replies = client.Cluster(url).ask_for_each(IDS, send)
    assert sent == [IDS, ["b"]]
    assert [reply["query"] for reply in replies] == IDS
