"""The commands of docs/search-teams.md, on an index that lexsieve did not build."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

import lexsieve
import shop
from lexsieve.data.readers.documents.reader import read_documents
from servers import proxy
from support import ROOT, collection, program

PAGE = (ROOT / "docs/search-teams.md").read_text()
(TEMPLATE,) = map(json.loads, re.findall(r"^```json\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
MEASURE, SHIP, GATE, CLEAN_UP = re.findall(r"^```sh\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
READS = re.compile(r"GET /products(/_segments)?$|POST /products/_(search|msearch|count)\b")


def test_from_a_live_index_to_a_shipped_variant_and_a_gate(here, opensearch_url):
    program("curl")
    rows = shop.products(read_documents([collection("cystic-fibrosis/docs.jsonl.gz")]))
    live = shop.Index(opensearch_url, "products").create(shop.BODY, shop.bulk_of(rows))
    before = live.ask("GET"), live.rows(), live.ask("GET", "/_stats/indexing")
    asked = [" ".join(row["title"].lower().split()[:3]) for row in list(rows.values())[::24]]
    log = "".join(f"{query}\t{300 // rank}\n" for rank, query in enumerate(asked, 1))
    queries = lexsieve.read_topics(here.write("log.tsv", log)).queries
    here.write("query.json", json.dumps(TEMPLATE))
    requests = []

    def watch(request, body, forward):
        requests.append(f"{request.command} {request.path}")
        return forward(body)

    def shell(script, url, code=0):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        return here.command(["bash", "-eo", "pipefail", "-c", script], code, URL=url, PATH=path)

    with proxy(opensearch_url, watch) as url:
        measured = shell(f"{MEASURE.strip()} --format json", url)
        text, runs = measured.stderr, json.loads(measured.stdout)["runs"]
        assert f"FT has the top ten of LIVE for {len(queries)} of {len(queries)} queries" in text
        assert "'title' stays indexed too, for the template's match_phrase" in text
        assert runs["FT"]["size"]["index_bytes"] == pytest.approx(live.bytes(), rel=0.03)
        assert 0 < runs["NP"]["cost"]["p50_ms"] <= runs["NP"]["cost"]["p95_ms"]
        live.assert_ranks_as(here / "study/runs/FT.run", TEMPLATE, queries)

        for variant, name in (("KEY(0.4)", "KEY_0.4_"), ("NP", "NP")):
            script = SHIP.replace("KEY(0.4)", variant).replace("KEY_0.4_", name)
            shell(script, opensearch_url)
            shipped = shop.Index(opensearch_url, "products-2")
            template = json.loads((here / f"study/ship/{name}/query.json").read_text())
            assert shipped.bytes() == pytest.approx(runs[variant]["size"]["index_bytes"], rel=0.03)
            shipped.assert_ranks_as(here / f"study/runs/{name}.run", template, queries)
            assert all(row.items() > rows[sku].items() for sku, row in shipped.rows().items())
            assert len(shipped.rows()) == len(rows)
            (hit, *_) = shipped.hits(template, "sweat")
            assert "<em>sweat</em>" in hit["highlight"]["description"][0].lower()
            assert shipped.hits(
                {"query": {"term": {"title.raw": "{{query}}"}}}, hit["_source"]["title"]
            )
            shipped.ask("DELETE")

        here.write("branch.json", json.dumps(TEMPLATE).replace('"boost": 2', '"boost": 2.1'))
        shell(GATE, url)
        here.write("branch.json", json.dumps(TEMPLATE).replace("true", "false"))
        assert "Gate failed: branch/LIVE is 100.0% worse" in shell(GATE, url, code=1).stderr

        listed = shell(CLEAN_UP, url).stdout
        assert len(re.findall(r"lexsieve-\S+-study-(ft|np|key-0-4)-", listed)) == 2 * 3
        assert not [each for each in lexsieve.indexes(url) if "-study-" in each.name]

    assert all(READS.match(request) for request in requests if "/products" in request)
    assert (live.ask("GET"), live.rows(), live.ask("GET", "/_stats/indexing")) == before
