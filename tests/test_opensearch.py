import json
import ssl

import pytest
import requests

from servers import free_port, proxy
from support import SAMPLE, program


def study(url, *options):
    return ["run", *SAMPLE, "--variants", "FT", "--engine", "opensearch", "--url", url, *options]


def indexes(url):
    return set(requests.get(f"{url}/_mapping").json())


def test_scifact_agrees_with_lucene(here, opensearch_url, kept_study):
    options = [
        "--engine",
        "lucene,opensearch",
        "--url",
        opensearch_url,
        "--k1",
        "0.9",
        "--b",
        "0.4",
        "--depth",
        "100",
    ]
    lucene, ours = here.results(
        "run", *kept_study("SciFact"), "--variants", "FT", *options
    ).values()
    assert ours["mean"]["nDCG@10"] == pytest.approx(lucene["mean"]["nDCG@10"], abs=0.01)
    assert ours["size"]["postings"] == lucene["size"]["postings"]


def test_a_query_stays_text_in_query_string(here, opensearch_url):
    here.write("query.json", json.dumps({"query_string": {"query": "title:({{query}})"}}))
    here.lexsieve(*study(opensearch_url, "--query-template", "query.json"))
    found = here.lexsieve(
        "search", "lexsieve-out/indexes/FT", '") NOT icebreakers OR text:* /'
    ).stdout
    assert [line.split()[1] for line in found.splitlines()] == ["d14"]


def test_only_our_own_indexes_are_ever_deleted(here, opensearch_url):
    before = indexes(opensearch_url)
    here.lexsieve(*study(opensearch_url))
    (first,) = indexes(opensearch_url) - before
    here.lexsieve(*study(opensearch_url, "--stemmer", "none"))
    (second,) = indexes(opensearch_url) - before
    assert first != second and second.startswith("lexsieve-")

    requests.delete(f"{opensearch_url}/{second}")
    requests.put(f"{opensearch_url}/{second}").raise_for_status()  # now somebody else's
    assert here.results(*study(opensearch_url, "--stemmer", "none"))["FT"]["hits"] > 0
    assert second in indexes(opensearch_url)


def test_back_off_and_credentials(here, opensearch_url, monkeypatch):
    seen = {"logins": set(), "bulks": 0}

    def busy(request, body, forward):
        seen["logins"].add(request.headers.get("Authorization"))
        seen["bulks"] += "_bulk" in request.path
        if "_bulk" in request.path and seen["bulks"] == 1:
            return 429, b"{}"
        if "_bulk" in request.path and seen["bulks"] == 2:  # the first item alone is rejected
            reply = json.loads(forward(body.split(b"\n", 2)[2])[1])
            reply["items"].insert(0, {"index": {"status": 429, "error": {}}})
            return 200, json.dumps(reply).encode()
        return forward(body)

    with proxy(opensearch_url, busy) as url:
        with monkeypatch.context() as patch:
            patch.setenv("OPENSEARCH_USERNAME", "me")
            patch.setenv("OPENSEARCH_PASSWORD", "s3cret")
            result = here.lexsieve(*study(url, "--format", "json"))
        assert "s3cret" not in here.refusal(*study(url.replace("//", "//me:s3cret@")))
    assert seen == {"logins": {"Basic bWU6czNjcmV0"}, "bulks": 3}
    direct = here.results(*study(opensearch_url, "--out", "direct"))
    assert json.loads(result.stdout)["runs"]["FT"]["by_topic"] == direct["FT"]["by_topic"]
    written = b"".join(
        path.read_bytes() for path in (here / "lexsieve-out").rglob("*") if path.is_file()
    )
    assert b"s3cret" not in written + result.stderr.encode()


@pytest.mark.parametrize("step", ["_bulk", "_forcemerge", "_msearch"])
def test_a_server_that_dies_gives_an_error_and_no_table(here, opensearch_url, step):
    with proxy(
        opensearch_url,
        lambda request, body, forward: None if step in request.path else forward(body),
    ) as url:
        assert "no answer from OpenSearch" in here.refusal(*study(url))
    assert not (here / "lexsieve-out/report.html").exists()


def test_a_rejected_document_is_an_error(here, opensearch_url):
    before = indexes(opensearch_url)
    here.write("mapping.json", json.dumps({"properties": {"title": {"type": "integer"}}}))
    assert "document 'd1'" in here.refusal(*study(opensearch_url, "--mapping", "mapping.json"))
    assert indexes(opensearch_url) == before


def test_tls_is_verified(here, opensearch_url, monkeypatch):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test"
    request += " -addext subjectAltName=IP:127.0.0.1"
    here.command([program("openssl"), *request.split()])
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(here / "cert", here / "key")
    with proxy(opensearch_url, lambda _, body, forward: forward(body), tls) as url:
        assert "could not be verified" in here.refusal(*study(url))
        monkeypatch.setenv("OPENSEARCH_CA_CERTS", "cert")
        here.lexsieve(*study(url))


def test_a_missing_server(here):
    assert "Start the server" in here.refusal(*study(f"http://127.0.0.1:{free_port()}"))
    assert "Give --url" in here.refusal("run", *SAMPLE, "--engine", "opensearch")
    assert not (here / "lexsieve-out").exists()
