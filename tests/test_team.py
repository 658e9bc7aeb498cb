"""Studies under a team's own mapping and template."""

import copy
import json

import pytest
import requests

import lexsieve
import shop
from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.weighting.model import BUILT_IN
from servers import proxy
from support import SAMPLE, SAMPLE_DOCS, SAMPLE_QRELS, SAMPLE_TOPICS, jsonl

ROWS = shop.products(read_documents([SAMPLE_DOCS]))
QUERIES = dict(list(lexsieve.read_topics(SAMPLE_TOPICS).queries.items())[:25])
MATCH = {"multi_match": {"query": "{{query}}", "fields": ["title^2", "description"]}}


@pytest.fixture(scope="module")
def live(opensearch_url):
    return shop.Index(opensearch_url, "shop").create(shop.BODY, shop.bulk_of(ROWS))


@pytest.fixture
def study(here, opensearch_url, live):
    """The arguments of a study of the live index, or with `body` of a file of its rows."""
    here.write("topics", "".join(f"{topic}\t{query}\n" for topic, query in QUERIES.items()))
    here.write("rows.jsonl", jsonl(*({"_id": name} | row for name, row in ROWS.items())))

    def arguments(template=MATCH, variants="FT", body=None, url=opensearch_url):
        source = ["--from-index", "shop"]
        if body:
            source = ["rows.jsonl", "--mapping", here.write("mapping.json", json.dumps(body))]
        query = ["--query-template", here.write("query.json", json.dumps(template))]
        cluster = ["--engine", "opensearch", "--url", url]
        return ["run", *source, *query, *cluster, "--topics", "topics", "--variants", variants]

    return arguments


def shipped(here, url, variant, place=None):
    """Build a variant's index from what its study wrote, and give it with its template."""
    folder = here / "lexsieve-out/ship" / (place or variant)
    body, template = (json.loads((folder / f"{n}.json").read_text()) for n in ("mapping", "query"))
    ship = ["rewrite", "rows.jsonl", "--study", "lexsieve-out", "--variant", variant]
    bulk = here.lexsieve(*ship, "--format", "bulk").stdout
    return shop.Index(url, "shipped").create(body, bulk), template


def our_indexes(url):
    return {each.name for each in lexsieve.indexes(url)}


def test_sorting_and_pinned_ids_rank_as_they_do_live(here, study, live):
    pinned = {"constant_score": {"filter": {"ids": {"values": ["sku d7"]}}, "boost": 99}}
    template, run = (
        {"query": {"bool": {"should": [MATCH, pinned]}}},
        here / "lexsieve-out/runs/FT.run",
    )
    assert "for 25 of 25 queries" in here.lexsieve(*study(template, "LIVE,FT")).stdout
    live.assert_ranks_as(run, template, QUERIES)

    template = {"query": MATCH, "sort": [{"maker.name": "desc"}, "popularity", "title.raw"]}
    assert "for 25 of 25 queries" in here.lexsieve(*study(template, "LIVE,FT")).stdout
    lines = map(str.split, run.read_text().splitlines())
    ours = [doc.replace("%20", " ") for topic, _, doc, *_ in lines if topic == "8"]
    assert ours == [hit["_id"] for hit in live.hits(template, QUERIES["8"])]


def test_a_copy_that_differs_is_reported(here, study):
    result = json.loads(here.lexsieve(*study(MATCH, "LIVE,FT"), "--b=1", "--format=json").stdout)
    (agreement,) = result["agreements"]
    assert (agreement["live"], agreement["copy"]) == ("LIVE", "FT")
    assert 0 < len(agreement["differing"]) < 25


def test_k1_keeps_the_mappings_b_and_a_copy_has_no_side_effects(here, study, opensearch_url):
    failing = {"processors": [{"set": {"field": "popularity", "value": "twice"}}]}
    requests.put(f"{opensearch_url}/_ingest/pipeline/ingest", json=failing)
    settings = {"default_pipeline": "ingest", "auto_expand_replicas": "0-all", "uuid": "theirs"}
    body = shop.BODY | {"aliases": {"live": {}}}
    body["settings"] = body["settings"] | settings | {"number_of_replicas": 2}
    before = our_indexes(opensearch_url)
    assert "default_pipeline" in here.lexsieve(*study(body=body), "--k1", "2").stderr
    (name,) = our_indexes(opensearch_url) - before
    own = shop.Index(opensearch_url, name).ask("GET")[name]
    index = own["settings"]["index"]
    assert index["similarity"]["default"] == {"type": "BM25", "k1": "2.0", "b": "0.3"}
    assert (index["number_of_replicas"], index["default_pipeline"]) == ("0", "_none")
    assert own["aliases"] == {} and "auto_expand_replicas" not in index
    assert "-lexsieve-out-ft-" in name


def test_replicas_are_added_where_the_cluster_insists(here, study, opensearch_url):
    zones = {"attributes": "zone", "force.zone.values": "a,b", "balance": True}
    settings = {f"cluster.routing.allocation.awareness.{key}": x for key, x in zones.items()}

    def insisting(request, body, forward):
        """The real cluster refuses, but its one node is in no zone, and could hold no shard."""
        if request.command != "PUT" or b'"number_of_replicas":0' not in body:
            return forward(body)
        requests.put(f"{opensearch_url}/_cluster/settings", json={"transient": settings})
        try:
            return forward(body)
        finally:
            cleared = dict.fromkeys(settings)
            requests.put(f"{opensearch_url}/_cluster/settings", json={"transient": cleared})

    before = our_indexes(opensearch_url)
    with proxy(opensearch_url, insisting) as url:
        here.lexsieve(*study(url=url))
    (name,) = our_indexes(opensearch_url) - before
    own = shop.Index(opensearch_url, name).ask("GET")[name]
    assert own["settings"]["index"]["number_of_replicas"] == "1"
    lexsieve.indexes(opensearch_url, delete=name)


def filtered(clause):
    return {"query": {"bool": {"must": MATCH, "filter": clause}}}


@pytest.mark.parametrize(
    ("template", "message"),
    [
        (filtered({"term": {"instock": True}}), "the field 'instock'"),
        (filtered({"term": {"maker.city": "x"}}), "the field 'maker.city'"),
        (filtered({"script": {"script": "doc['rating'].value > 1"}}), "the field 'rating'"),
        ({"query": MATCH, "sort": [{"price": "asc"}]}, "the field 'price'"),
        (filtered({"term": {"tags": "{{category}}"}}), "'{{category}}' has no value"),
        ({"query": MATCH, "search_pipeline": "rerank"}, "'search_pipeline'"),
        ({"multi_match": {"query": "{{query}}", "fields": ["title^x"]}}, "not a search body"),
        ({"query": MATCH, "sort": 5}, "not a search body"),
        ({"hybrid": {"queries": [MATCH]}}, "'hybrid'"),
        ({"match_phrase": {"title": "{{query}}"}}, "NP would change nothing"),
    ],
)
def test_a_template_is_refused_before_any_indexing(here, study, opensearch_url, template, message):
    def only_reading(request, body, forward):
        assert request.command != "PUT"
        return forward(body)

    with proxy(opensearch_url, only_reading) as url:
        assert message in here.refusal(*study(template, "FT,NP", url=url))
    assert not (here / "lexsieve-out").exists()


def test_a_mapped_field_that_no_row_of_a_file_has_is_refused(here, study):
    body = copy.deepcopy(shop.BODY)
    body["mappings"]["properties"]["sale"] = {"type": "boolean"}
    refusal = here.refusal(*study(filtered({"term": {"sale": True}}), body=body))
    assert "'sale', which no document has" in refusal


def test_what_needs_a_live_index(here, study):
    assert "Name the index with --from-index" in here.refusal(
        *study(variants="LIVE", body=shop.BODY)
    )
    assert "cannot be part of an expression" in here.refusal(*study(variants="LIVE+NP"))
    assert "has no index 'shops'" in here.refusal(*[a + "s" if a == "shop" else a for a in study()])


def test_every_variant_ships_as_measured_under_patterns_and_dynamic_fields(
    here, study, opensearch_url
):
    everywhere = {"simple_query_string": {"query": "{{query}}", "default_operator": "and"}}
    template = {"query": {"bool": {"should": [everywhere, {"match": {"title": "{{query}}"}}]}}}
    variants = {"N": "N", "PRUNE(N)": "PRUNE_N_", "KEY(0.5)": "KEY_0.5_", "FT+GOLD": "FT+GOLD"}
    arguments = study(template, "FT,N,KEY(0.5),FT+GOLD", body={"settings": {"number_of_shards": 2}})
    text = here.lexsieve(*arguments, "--controls", "--descriptor-field", "tags").stdout
    assert "Under N, KEY(0.5), the template has operator: and" in " ".join(text.split())
    for variant, place in variants.items():
        index, own = shipped(here, opensearch_url, variant, place)
        index.assert_ranks_as(here / f"lexsieve-out/runs/{place}.run", own, QUERIES)
    hits = lexsieve.search(here / "lexsieve-out/indexes/FT+GOLD", QUERIES["8"])
    assert hits[0].id == index.hits(own, QUERIES["8"])[0]["_id"]


def test_rewriting_a_row_again_changes_only_what_its_text_changed(here, study):
    here.lexsieve(*study(variants="NP"))

    def rewritten(row):
        return next(lexsieve.rewrite([row], study=here / "lexsieve-out", format="jsonl"))

    row = {
        "_id": "1",
        "title": "Charger Not Included",
        "description": "It boils the water.",
        "n": 1,
    }
    once = rewritten(row)
    assert once == row | {"lexsieve_title": "Charger", "lexsieve_description": "It the water"}
    assert rewritten(once) == once
    assert "lexsieve_description" not in rewritten(once | {"description": None})
    assert rewritten({"_id": "2", "n": 2}) == {"_id": "2", "n": 2}


def test_routing_is_copied_and_shipped(here, study, opensearch_url):
    lines = [
        line
        for name, row in ROWS.items()
        for line in ({"index": {"_id": name, "routing": row["maker"]["name"]}}, row)
    ]
    required = shop.BODY | {"mappings": shop.BODY["mappings"] | {"_routing": {"required": True}}}
    shop.Index(opensearch_url, "routed").create(required, jsonl(*lines))
    arguments = ["routed" if each == "shop" else each for each in study(variants="LIVE,FT")]
    runs = here.results(*arguments)
    assert runs["FT"]["mean"]["Kept@10"] == 1
    unrouted = here.results(*study(), "--out", "unrouted")
    assert runs["FT"]["size"]["postings"] == unrouted["FT"]["size"]["postings"]
    ship = ["rewrite", "lexsieve-out/inputs/documents.jsonl", "--study", "lexsieve-out"]
    assert sorted(map(str, here.rows(*ship, "--format", "bulk"))) == sorted(map(str, lines))


def test_templates_and_mappings_are_dimensions_of_the_grid(here, opensearch_url):
    def mapping(analyser):
        return {
            "properties": {key: {"type": "text", "analyzer": analyser} for key in ["title", "text"]}
        }

    files = {
        "--mapping": {"english": mapping("english"), "plain": mapping("whitespace")},
        "--query-template": {
            "both": {"multi_match": {"query": "{{query}}", "fields": ["title", "text"]}},
            "title": {"match": {"title": "{{query}}"}},
        },
    }
    options = [
        f"{option}={here.write(f'{name}.json', json.dumps(body))}"
        for option, bodies in files.items()
        for name, body in bodies.items()
    ]
    before = our_indexes(opensearch_url)
    cluster = ["--engine", "opensearch", "--url", opensearch_url]
    runs = here.results("run", *SAMPLE, *cluster, *options, "--variants", "FT,N")
    groups = ["english/both", "english/title", "plain/both", "plain/title"]
    assert {name: run["baseline"] for name, run in runs.items()} == {
        f"{group}/{variant}": "english/both/FT" if variant == "FT" else f"{group}/FT"
        for group in groups
        for variant in ("FT", "N")
    }
    assert runs["plain/both/FT"]["change"]["AP"]["difference"] < 0
    assert len(our_indexes(opensearch_url) - before) == 2 + 4
    ship = ["rewrite", SAMPLE_DOCS, "--study", "lexsieve-out", "--format", "jsonl", "--variant"]
    assert "lexsieve_text" in here.rows(*ship, "N")[0]
    assert "lexsieve_text" not in here.rows(*ship, "plain/title/N")[0]


def test_what_tune_saved_runs_under_a_template_whose_phrase_gets_the_plain_query(
    here, opensearch_url
):
    tuned = {"key_model": BUILT_IN, "query_variant": "2*FT+PHRASE"}
    phrase = {"match_phrase": {"text": {"query": "{{query}}", "boost": 1000}}}
    template = {"bool": {"should": [{"match": {"text": "{{query}}"}}, phrase]}}
    result = lexsieve.run(
        lexsieve.Study(SAMPLE_DOCS, topics=SAMPLE_TOPICS, qrels=SAMPLE_QRELS, fitted=True, **tuned),
        variants="FT,KEY+PHRASE",
        engine="opensearch",
        url=opensearch_url,
        query_template=here.write("query.json", json.dumps(template)),
        out=here / "out",
    )
    assert result.mean("KEY+PHRASE", "AP") > 0.8
    pointed, kept = json.loads((here / "out/ship/KEY+PHRASE/query.json").read_text())["query"][
        "bool"
    ]["should"]
    assert (pointed["match"]["lexsieve_weights"]["query"], kept) == ("{{lexsieve_query}}", phrase)
    words = " ".join(ROWS["sku d1"]["description"].split()[1:4])
    assert lexsieve.search(here / "out/indexes/KEY+PHRASE", words)[0].score > 1000


def test_sizes_with_a_completion_field(here, study, opensearch_url):
    body = copy.deepcopy(shop.BODY)
    body["mappings"]["properties"]["title"]["fields"]["suggest"] = {"type": "completion"}
    plain, size = (here.results(*study(body=each))["FT"]["size"] for each in (shop.BODY, body))
    theirs = shop.Index(opensearch_url, "completing").create(body, shop.bulk_of(ROWS))
    assert size["index_bytes"] == pytest.approx(theirs.bytes(), rel=0.03)
    grown = size["index_bytes"] - plain["index_bytes"]
    assert size["postings_bytes"] - plain["postings_bytes"] == pytest.approx(grown, rel=0.2)


@pytest.mark.parametrize("step", ["_forcemerge", "_stats", "_segments", "scroll"])
def test_a_failed_shard_in_a_reply_of_200_ends_the_study(here, study, opensearch_url, step):
    def failing(request, body, forward):
        status, reply = forward(body)
        if step in request.path and request.command != "DELETE":
            reply = json.dumps(json.loads(reply) | {"_shards": {"failed": 1}}).encode()
        return status, reply

    before = our_indexes(opensearch_url)
    with proxy(opensearch_url, failing) as url:
        assert "some shards failed" in here.refusal(*study(url=url))
    assert our_indexes(opensearch_url) == before


def test_a_merge_outlives_a_gateways_time_out(here, study, opensearch_url):
    def impatient(request, body, forward):
        reply = forward(body)
        return (504, b"Gateway Time-out") if "_forcemerge" in request.path else reply

    with proxy(opensearch_url, impatient) as url:
        assert here.results(*study(url=url))["FT"]["hits"] > 0


def test_only_our_indexes_are_listed_and_deleted(here, study, opensearch_url):
    before = our_indexes(opensearch_url)
    here.lexsieve(*study(), "--out", "mine")
    (name,) = our_indexes(opensearch_url) - before
    stolen_mark = shop.Index(opensearch_url, name).ask("GET")[name]["mappings"]
    other = shop.Index(opensearch_url, "lexsieve-x-mine-copy")
    other.ask("PUT", json={"mappings": stolen_mark, "settings": {"number_of_replicas": 0}})
    command = ["indexes", "--url", opensearch_url]
    assert f"{name}\t60\t" in here.lexsieve(*command).stdout
    assert "made no index" in here.refusal(*command, "--delete", "lexsieve-x-mine-copy")
    (line,) = here.lexsieve(*command, "--delete", "*-mine-*").stdout.splitlines()
    assert line.startswith(name)
    assert our_indexes(opensearch_url) == before
    other.ask("DELETE")


def test_key_is_highlighted_in_the_teams_analysis_and_survives_a_quoted_phrase(
    here, study, opensearch_url
):
    fields = {"query": "{{query}}", "fields": ["title", "description"]}
    template = {"query": {"query_string": fields}, "highlight": {"fields": {"title": {}}}}
    text = here.lexsieve(*study(template, "FT,KEY", body={"settings": {}})).stdout
    assert "a phrase that a user quotes" in " ".join(text.split())
    index, own = shipped(here, opensearch_url, "KEY")
    assert "<em>bridges</em>" in str(index.hits(own, "bridges")).lower()
    assert index.hits(own, '"suspension bridges" wind')


def test_key_has_only_the_fields_that_its_template_matches(here, study, opensearch_url):
    arguments = study({"match": {"description": "{{query}}"}}, "KEY")
    alone = here.results(*arguments, "--out", "alone")["KEY"]
    both = ["--query-template", here.write("both.json", json.dumps(MATCH))]
    runs = here.results(*arguments, *both)
    assert alone["size"]["postings"] == runs["query/KEY"]["size"]["postings"]
    assert alone["size"]["words"] < runs["both/KEY"]["size"]["words"]
    index, own = shipped(here, opensearch_url, "query/KEY")
    index.assert_ranks_as(here / "lexsieve-out/runs/query/KEY.run", own, QUERIES)


def test_a_strict_mapping_takes_a_file_with_an_id_column_and_a_catch_all_field(here, study):
    body = copy.deepcopy(shop.BODY)
    body["mappings"]["properties"] |= {
        "title": {"type": "text", "copy_to": "all"},
        "all": shop.ENGLISH,
    }
    arguments = study({"match": {"all": "{{query}}"}}, body=body)
    here.write("rows.jsonl", jsonl(*({"sku": name} | row for name, row in ROWS.items())))
    assert here.results(*arguments)["FT"]["hits"] > 0
    assert "query.json uses the field 'text'" in here.refusal(
        *study({"match": {"text": "{{query}}"}})
    )


def test_rows_without_any_text_field(here, study):
    arguments = study(
        {"match": {"code": "{{query}}"}}, body={"properties": {"code": {"type": "keyword"}}}
    )
    here.write("rows.jsonl", jsonl({"id": 1, "code": QUERIES["8"]}, {"id": 2, "code": "x"}))
    assert here.results(*arguments)["FT"]["no_hits"] == 24 / 25


def test_a_clause_that_is_not_pointed_keeps_its_field_and_a_copy_to_its_words(here, study):
    similar = {"more_like_this": {"fields": ["description"], "like": "{{query}}"}}
    template = {"bool": {"should": [MATCH, similar]}}
    text = here.lexsieve(*study(template, "FT,NP")).stdout
    assert "'description' stays indexed too" in " ".join(text.split())

    body = copy.deepcopy(shop.BODY)
    body["mappings"]["properties"]["tags"]["copy_to"] = "description"
    here.lexsieve(*study(MATCH, "NP", body), "--text-fields", "title,description")
    shipped_template = json.loads((here / "lexsieve-out/ship/NP/query.json").read_text())
    assert shipped_template["query"]["multi_match"]["fields"] == ["lexsieve_title^2", "description"]


def test_a_shipped_index_can_be_the_next_live_one(here, study, opensearch_url):
    here.lexsieve(*study(variants="KEY(0.4)"))
    _, template = shipped(here, opensearch_url, "KEY(0.4)", "KEY_0.4_")
    assert "no mapping for N" in here.refusal(
        "rewrite", "rows.jsonl", "--variant=N", "--study", "lexsieve-out"
    )
    arguments = ["shipped" if each == "shop" else each for each in study(template, "LIVE,FT")]
    assert "for 25 of 25 queries" in here.lexsieve(*arguments, "--out", "next").stdout


def test_a_live_id_is_kept_whatever_the_rows_look_like(here, study, opensearch_url):
    rows = {f"q{n}": {"question": "Is it waste?", "rating": n, "sku": "one"} for n in range(3)}
    shop.Index(opensearch_url, "faq").create(
        {"settings": {"number_of_replicas": 0}}, shop.bulk_of(rows)
    )
    arguments = study({"match": {"question": "{{query}}"}}, "LIVE,FT")
    result = here.results(*["faq" if each == "shop" else each for each in arguments])
    assert result["FT"]["mean"]["Kept@10"] == 1
