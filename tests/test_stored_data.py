"""What release 0.1.0 stored still opens, and gives the results that it gave then."""

import json
import tarfile
from pathlib import Path

import pytest
import requests

from stored import calls


@pytest.fixture
def expected(tmp_path, monkeypatch):
    """Unpack the stored data into a new working directory, and give the release's results."""
    with tarfile.open(calls.ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("expected.json").read_text(), parse_float=nearly)


def nearly(number):
    """Scores are single-precision sums, whose last digits may differ between processors."""
    return pytest.approx(float(number), rel=1e-5)


def replay_index(url):
    """Build the release's OpenSearch index on this node, and point its folder there."""
    headers = {"Content-Type": "application/json"}
    for method, path, body in json.loads(Path("opensearch-requests.json").read_text()):
        requests.request(method, url + path, data=body.encode(), headers=headers).raise_for_status()
    index = path.split("/")[1]
    requests.post(f"{url}/{index}/_refresh").raise_for_status()
    manifest = Path("indexes/opensearch/lexsieve.json")
    manifest.write_text(manifest.read_text().replace(calls.NODE, url))


def test_a_store_is_rewritten(expected):
    assert calls.rewritten_store() == expected["store rewritten"]


def test_a_store_is_studied(expected):
    assert calls.study_of_store() == expected["store studied"]


@pytest.mark.parametrize("engine", ["lucene", "terrier", "smart"])
def test_an_index_is_searched(expected, engine, engine_options):
    engine_options(engine)  # skips an engine that is not installed
    assert calls.hits(f"indexes/{engine}") == expected["indexes"][engine]


def test_an_opensearch_index_is_searched(expected, opensearch_url):
    replay_index(opensearch_url)
    assert calls.hits("indexes/opensearch") == expected["indexes"]["opensearch"]


@pytest.mark.parametrize("out", ["again", "study"])
def test_a_study_is_run_again(expected, out):
    assert calls.study("study/study.toml", out) == expected["study"]
    assert not list(Path(out).rglob("*.edited-*"))


@pytest.mark.parametrize("variant", calls.VARIANTS)
def test_a_study_rewrites_a_batch(expected, variant):
    assert calls.rewritten_by_study(variant) == expected["study rewrites"][variant]


def test_a_tuned_study_is_run_again(expected):
    assert calls.study("tuned/study.toml", "again") == expected["tuned rerun"]


def test_a_tuned_study_rewrites_a_batch(expected):
    assert calls.rewritten_by_tuning() == expected["tuned rewrites"]


def test_a_tuned_index_is_searched(expected):
    (index,) = Path("tuned/indexes").iterdir()
    assert calls.hits(index) == expected["tuned hits"]


@pytest.mark.parametrize("kind", calls.MODELS)
def test_a_descriptor_model_assigns(expected, kind):
    """Its descriptors and scores are the same. Its evidence is chosen by today's rules."""
    found, before = calls.assigned(f"models/{kind}"), expected["models"][kind]
    assert found.keys() == before.keys()
    for name, own in found.items():
        assert [each[:3] for each in own] == [each[:3] for each in before[name]]
    assert any(evidence for own in found.values() for *_, evidence in own)
