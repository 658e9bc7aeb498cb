"""A team's index, built and searched without lexsieve."""

import json
import random

import pytest
import requests

JSON = {"Content-Type": "application/json"}
ENGLISH = {"type": "text", "analyzer": "english"}
BODY = {
    "settings": {
        "number_of_shards": 3,
        "number_of_replicas": 0,
        "similarity": {"default": {"type": "BM25", "b": 0.3}},
    },
    "mappings": {
        "dynamic": "strict",
        "properties": {
            "title": ENGLISH | {"fields": {"raw": {"type": "keyword"}}},
            "description": ENGLISH,
            "tags": {"type": "keyword"},
            "popularity": {"type": "integer"},
            "in_stock": {"type": "boolean"},
            "maker": {"properties": {"name": {"type": "keyword"}}},
        },
    },
}


def products(documents):
    """Give real texts the other fields of products, by their ids."""
    chance = random.Random(0)
    return {
        f"sku {document.id}": {
            "title": document.fields["title"],
            "description": document.fields["text"],
            "tags": document.descriptors[:3],
            "popularity": chance.randrange(1000),
            "in_stock": chance.random() < 0.8,
            "maker": {"name": chance.choice("abc")},
        }
        for document in documents
    }


def bulk_of(rows):
    lines = (line for name, row in rows.items() for line in ({"index": {"_id": name}}, row))
    return "".join(json.dumps(line) + "\n" for line in lines)


class Index:
    def __init__(self, url, name):
        self.url = f"{url}/{name}"

    def ask(self, method, path="", **options):
        reply = requests.request(method, self.url + path, **options)
        assert reply.ok, reply.text
        return reply.json()

    def create(self, body, bulk):
        requests.delete(self.url)
        self.ask("PUT", json=body)
        assert not self.ask("POST", "/_bulk?refresh", data=bulk.encode(), headers=JSON)["errors"]
        self.ask("POST", "/_forcemerge?max_num_segments=1")
        self.ask("POST", "/_refresh")
        return self

    def bytes(self):
        """The size of the store is cached for ten seconds, so this adds up the segments."""
        self.ask("POST", "/_refresh")
        cluster, _, name = self.url.rpartition("/")
        segments = requests.get(f"{cluster}/_cat/segments/{name}?format=json&bytes=b").json()
        return sum(int(each["size"]) for each in segments if each["searchable"] == "true")

    def rows(self):
        hits = self.ask("GET", "/_search?size=10000")["hits"]["hits"]
        return {hit["_id"]: hit["_source"] for hit in hits}

    def hits(self, template, query, size=10):
        body = json.dumps(template).replace("{{query}}", json.dumps(query)[1:-1])
        return self.ask("POST", f"/_search?size={size}", data=body, headers=JSON)["hits"]["hits"]

    def assert_ranks_as(self, run_file, template, queries):
        """The scores at each rank are the run's, and so is the score of each of the run's hits."""
        run = {}
        for topic, _, doc, _, score, _ in map(str.split, run_file.read_text().splitlines()):
            run.setdefault(topic, {})[doc.replace("%20", " ")] = float(score)
        assert run
        for topic, query in queries.items():
            theirs = {hit["_id"]: hit["_score"] for hit in self.hits(template, query, 30)}
            ours = dict(list(run.get(topic, {}).items())[:10])
            assert list(ours.values()) == pytest.approx(list(theirs.values())[:10], rel=1e-4)
            assert ours == pytest.approx({doc: theirs[doc] for doc in ours}, rel=1e-4)
