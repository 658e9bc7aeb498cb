"""`lexsieve serve` as a process, through Annif's own client and a real browser."""

import json
import os
import re
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.metadata import distribution

import jsonschema
import pytest
import requests
import yaml
from annif_client import AnnifClient

import lexsieve
from harness import LEXSIEVE
from support import ROOT, SAMPLE_DOCS, Workspace, jsonl

ROWS = [json.loads(line) for line in SAMPLE_DOCS.read_text().splitlines()]
SKOS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> .
<urn:bees> s:prefLabel "bees"@en, "<b>abeilles</b>"@fr; s:notation "595.7" ."""


@contextmanager
def serving(*options, **environment):
    """Yield the address of a service on a free port, and its process."""
    command = [*LEXSIEVE, "serve", "--port", "0", *map(str, options)]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            line = process.stderr.readline()
            assert line.startswith("Serving on"), line + process.stderr.read()
            yield f"http://127.0.0.1:{line.strip().rpartition(':')[2]}", process
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    here = Workspace(tmp_path_factory.mktemp("served"))
    lexsieve.train_descriptors(
        SAMPLE_DOCS, out=here / "subjects", vocabulary=here.write("v.ttl", SKOS)
    )
    variants = ["FT", "NP", "FT+PHRASE", "KEY(0.4)"]
    lexsieve.run(ROOT / "indexes/sample.toml", variants=variants, out=here / "study")
    here.write("bank.csv", "descriptor,unit\ncpp,C++\n")
    return here


@pytest.fixture(scope="module")
def url(made):
    models = ["--descriptor-model", made / "subjects", "--descriptor-model", made / "bank.csv"]
    with serving(
        "--study", made / "study", "--variant", "NP", *models, "--max-bytes", "200000"
    ) as (url, _):
        yield url


@pytest.fixture(scope="module")
def check_reply():
    """Give the function that checks a reply against the OpenAPI file of Annif's package."""
    text = distribution("annif").locate_file("annif/openapi/annif.yaml").read_text()
    # OpenAPI 3.0's nullable and exclusiveMaximum, in the words of JSON Schema.
    spec = yaml.safe_load(re.sub(r"\n *exclusiveMaximum: true", "", text))

    def allow_null(node):
        if isinstance(node, dict) and node.get("nullable") and "type" in node:
            node["type"] = [node["type"], "null"]
        for child in (
            node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
        ):
            allow_null(child)

    allow_null(spec)

    def check(reply, path, status=200):
        assert reply.status_code == status, reply.text
        replies = spec["paths"][path][reply.request.method.lower()]["responses"]
        described = replies.get(str(status)) or replies[status]
        described = spec["components"]["responses"].get(
            described.get("$ref", "").split("/")[-1], described
        )
        kind = reply.headers["content-type"].partition(";")[0]
        content = reply.text if kind == "text/plain" else reply.json()
        jsonschema.validate(
            content, described["content"][kind]["schema"] | {"components": spec["components"]}
        )
        return content

    return check


def as_annif_names_them(row):
    return [
        {("uri" if key == "descriptor" else key): value for key, value in each.items()}
        for each in row["descriptors"]
    ]


def test_annifs_client_gets_what_the_command_line_gives(url, made):
    client = AnnifClient(api_base=f"{url}/v1/")
    assert client.api_info["version"] == lexsieve.__version__
    assert [project["project_id"] for project in client.projects] == ["subjects", "bank"]
    assert client.get_project("subjects")["vocab"]["languages"] == ["en", "fr"]
    with pytest.raises(ValueError, match="Project 'other' not found"):
        client.suggest("other", "text")

    texts = [row["text"] for row in ROWS[20:52]]
    made.write("texts", jsonl(*({"id": str(n), "text": text} for n, text in enumerate(texts))))
    expected = list(
        map(
            as_annif_names_them,
            made.rows("descriptors", "assign", "subjects", "texts", "--top", "10"),
        )
    )
    with ThreadPoolExecutor(16) as clients:
        assert list(clients.map(lambda text: client.suggest("subjects", text), texts)) == expected
    documents = [{"text": text, "document_id": str(n)} for n, text in enumerate(texts)]
    batch = client.suggest_batch("subjects", documents, limit=3, threshold=0.2)
    assert [each["document_id"] for each in batch] == [str(n) for n in range(32)]
    assert [each["results"] for each in batch] == [
        [r for r in own[:3] if r["score"] >= 0.2] for own in expected
    ]
    many = client.suggest("subjects", texts[0], limit=25)
    assert len(many) == 25 and many[:10] == expected[0] and many[-1]["score"] < 0.05
    assert client.suggest("subjects", texts[0], limit=0) == client.suggest("subjects", "") == []
    assert client.suggest("bank", "Written in C++.")[0]["evidence"] == ["C++"]


def test_replies_and_faults_fit_annifs_openapi_file(url, check_reply):
    for path in ("/", "/vocabs", "/projects"):
        check_reply(requests.get(f"{url}/v1{path}"), path)
    project = "/projects/{project_id}"
    check_reply(requests.get(f"{url}/v1/projects/subjects"), project)
    check_reply(requests.get(f"{url}/v1/projects/other"), project, 404)

    def post(action, status, name="subjects", **request):
        reply = requests.post(f"{url}/v1/projects/{name}/{action}", **request)
        return check_reply(reply, f"{project}/{action}", status)

    first, *_ = post("suggest", 200, data={"text": "Bees in a hive", "language": "fr"})["results"]
    assert (first["uri"], first["label"], first["notation"]) == (
        "urn:bees",
        "<b>abeilles</b>",
        "595.7",
    )
    titled = post("suggest", 200, data={"text": "They dance.", "metadata_title": "Bees"})
    assert titled["results"][0]["evidence"][0] == "Bees"
    for bad in ({"limit": "1"}, {"text": "a", "limit": "-1"}, {"text": "a", "threshold": "2"}):
        post("suggest", 400, data=bad)
    assert (
        "not supported by vocabulary"
        in post("suggest", 400, data={"text": "a", "language": "fi"})["detail"]
    )
    post("suggest", 404, "other", data={"text": "a"})
    post("suggest", 413, data={"text": "a" * 200_001})
    post("suggest", 413, data=iter([b"text=", b"a" * 200_001]))
    assert (
        post("suggest-batch", 200, json={"documents": [{"text": "Bees"}]})[0]["document_id"] is None
    )
    post("suggest-batch", 400, json={"documents": [{"text": "a"}] * 33})
    post("suggest-batch", 400, data="{", headers={"Content-Type": "application/json"})
    assert "Learning not supported" in post("learn", 503, json=[])["detail"]
    check_reply(requests.post(f"{url}/v1/detect-language", json={}), "/detect-language", 400)


@pytest.mark.parametrize(
    ("variant", "format"),
    [("NP", "jsonl"), ("FT+PHRASE", "contents"), ("KEY(0.4)", "jsonl"), ("KEY(0.4)", "vector")],
)
def test_rows_are_rewritten_as_by_the_command_line(url, made, variant, format):
    rows = [
        *ROWS[:20],
        {"id": 7, "title": None, "text": "<p>Caf&eacute; owners cook.</p>", "year": 2020},
    ]
    options = ["--study", "study", "--variant", variant, "--format", format]
    expected = made.rows("rewrite", made.write("rows", jsonl(*rows)), *options)

    def rewritten(content):
        return requests.post(
            f"{url}/rewrite?variant={variant}&format={format}", json=content
        ).json()

    assert rewritten(rows) == expected
    with ThreadPoolExecutor(16) as clients:
        answers = list(clients.map(rewritten, [*rows, {"text": "No id."}]))
    assert answers[:-1] == expected
    assert ("status" in answers[-1]) == (format != "jsonl")  # which fails none of its batch
    if format == "jsonl":
        assert rewritten([{"id": "x", "price": 3}, {}]) == [{"id": "x", "price": 3}, {}]


def test_queries_the_usual_variant_and_no_paths(url, made):
    assert requests.post(f"{url}/rewrite", json={"text": "The dogs barked."}).json() == {
        "text": "The dogs"
    }
    reply = requests.post(
        f"{url}/rewrite-queries", params={"variant": "FT+PHRASE"}, json=["steel bridges"]
    )
    assert reply.json() == ["steel bridges steelqbridgq"]
    for options, content in (
        ({"variant": "VB"}, {}),
        ({"format": "csv"}, {}),
        ({}, str(SAMPLE_DOCS)),
        ({}, [str(SAMPLE_DOCS)]),
    ):
        assert requests.post(f"{url}/rewrite", params=options, json=content).status_code == 400
    assert requests.get(f"{url}/health", headers={"Host": "example.invalid"}).json() == {
        "status": "ok"
    }
    assert (
        requests.get(f"{url}/v1/projects", headers={"Host": "example.invalid"}).status_code == 403
    )


def test_the_page_and_the_openapi_page_work_offline(url, browser):
    page, trouble = browser.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on(
        "request",
        lambda request: request.url.startswith((url, "data:")) or trouble.append(request.url),
    )
    page.goto(url)
    page.get_by_label("Text", exact=True).fill("Honey bees dance slowly if 1 < 2 & <unknown.")
    page.get_by_role("button", name="Show").click()
    phrases = page.locator('[data-variant="NP"]')
    phrases.wait_for()
    assert "slowly" in phrases.locator("del").all_inner_texts()
    assert phrases.locator("p").inner_text() == "Honey bees dance slowly if 1 < 2 & <unknown."
    assert (
        float(
            page.locator('[data-variant="KEY(0.4)"] [data-weight]', has_text="bees").get_attribute(
                "data-weight"
            )
        )
        > 0
    )
    first = page.locator("#descriptors tbody tr").first
    assert "595.7 bees" in first.inner_text() and "bees" in first.locator("mark").first.inner_text()
    page.goto(f"{url}/docs")
    page.get_by_text("/rewrite-queries").first.wait_for()
    page.close()
    assert trouble == []


def test_beyond_loopback_it_needs_a_token(made):
    assert "LEXSIEVE_TOKEN" in made.refusal("serve", "--host", "0.0.0.0")
    with serving(
        "--host", "0.0.0.0", "--descriptor-model", made / "subjects", LEXSIEVE_TOKEN="s3cret"
    ) as (url, _):
        for path in ("/", "/docs", "/v1/projects"):
            assert requests.get(url + path).status_code == 401
            assert (
                requests.get(url + path, headers={"Authorization": "Bearer other"}).status_code
                == 401
            )
            assert requests.get(url + path, headers={"Authorization": "Bearer s3cret"}).ok
        assert requests.get(f"{url}/health").ok
        assert AnnifClient(api_base=url.replace("//", "//any:s3cret@") + "/v1/").projects


def test_it_finishes_its_requests_when_stopped():
    body = json.dumps({"text": "The dogs barked."}).encode()
    head = "POST /rewrite HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    head += f"Content-Length: {len(body)}\r\n\r\n"
    with serving("--variant", "N") as (url, process):
        assert requests.get(f"{url}/health").ok
        with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2]))) as client:
            client.sendall(head.encode() + body[:5])
            assert requests.get(f"{url}/health").ok
            process.send_signal(signal.SIGTERM)
            time.sleep(2.5)  # any other command has ended by now
            client.sendall(body[5:])
            assert client.makefile("rb").read().endswith(b'{"text":"dogs"}')
        assert process.wait(10) == 0


@pytest.mark.parametrize(
    "options",
    [["--variant", "N"], ["--variant", "KEY(0.4)", "--study", "study", "--format", "jsonl"]],
)
def test_rewrite_answers_row_by_row_on_an_open_pipe(made, options):
    rows = [{"id": "0", "price": 3}, *ROWS[:3], ROWS[0]]
    command = [*LEXSIEVE, "rewrite", "-", *options]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=made.path
    ) as process:
        answers = []
        with ThreadPoolExecutor(1) as reader:
            try:
                for row in rows:
                    print(json.dumps(row), file=process.stdin, flush=True)
                    answers.append(json.loads(reader.submit(process.stdout.readline).result(60)))
            finally:
                process.stdin.close()
        assert process.wait(30) == 0
    expected = made.rows("rewrite", made.write("three", jsonl(*ROWS[:3])), *options)
    assert answers[1:] == [*expected, expected[0]]
    assert answers[0] == (rows[0] if "jsonl" in options else {"id": "0", "contents": ""})
