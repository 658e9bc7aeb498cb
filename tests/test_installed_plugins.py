"""An engine, a category and a tagger from a package that pip has installed."""

import json
import os
import sys

import pytest

from support import SAMPLE, SAMPLE_DOCS, Workspace

PROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "sieve-extras"
version = "1"

[project.entry-points."lexsieve.engines"]
overlap = "sieve_extras:Overlap"

[project.entry-points."lexsieve.categories"]
NAMES = "sieve_extras:names"

[project.entry-points."lexsieve.taggers"]
capitals = "sieve_extras:Capitals"
"""
MODULE = """
import json, os, re
from dataclasses import dataclass

import lexsieve


def names(shard):
    open(f"selected-in-{os.getpid()}", "w").close()
    return shard.tagged("NNP")


class Capitals(lexsieve.Tagger):
    identity = "capitals 1"

    def annotate(self, text):
        for word in re.finditer("[A-Za-z]+", text):
            yield lexsieve.Token(word.start(), word.end(), "NNP" if word[0].istitle() else "XX")


class Overlap(lexsieve.Engine):
    name = "overlap"

    @dataclass(frozen=True, kw_only=True)
    class Settings(lexsieve.EngineSettings):
        shortest: int = 1

    def version(self):
        return "1"

    def build(self, batches, folder):
        texts = [text.lower().split() for batch in batches for text in batch.contents]
        words = [sorted({word for word in text if len(word) >= self.settings.shortest}) for text in texts]
        return lexsieve.IndexSize(sum(map(len, words)), (folder / "words").write_text(json.dumps(words)))

    def search(self, folder, queries, depth):
        documents = json.loads((folder / "words").read_text())
        for query in queries:
            scores = {n: len(set(query.split()) & set(words)) for n, words in enumerate(documents)}
            best = sorted(filter(scores.get, scores), key=scores.get, reverse=True)[:depth]
            yield lexsieve.Hits(best, [scores[n] for n in best])
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = Workspace(tmp_path_factory.mktemp("package"))
    folder.write("pyproject.toml", PROJECT)
    folder.write("sieve_extras/__init__.py", MODULE)
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    folder.command([sys.executable, "-m", "pip", "install", *offline, "--target", "site", "."])
    return {
        "PYTHONPATH": os.pathsep.join(
            filter(None, [str(folder / "site"), os.environ.get("PYTHONPATH")])
        )
    }


def test_a_category_and_a_tagger_reach_worker_processes(here, site):
    script = "import os, runpy\nprint(os.getpid())\nrunpy.run_module('lexsieve')"
    command = [
        "rewrite",
        SAMPLE_DOCS,
        "--variant",
        "NAMES",
        "--tagger",
        "capitals",
        "--workers",
        "1",
    ]
    parent, first, *_ = here.command(
        [sys.executable, "-c", script, *command], **site
    ).stdout.splitlines()
    assert json.loads(first)["contents"] == "Cracks Fatigue Inspectors"
    (worker,) = here.path.glob("selected-in-*")
    assert worker.name != f"selected-in-{parent}"


def test_an_engine_reaches_the_command_line_with_its_own_settings(here, site):
    study = ["run", *SAMPLE, "--engine", "overlap", "--variants", "FT"]
    every = here.results(*study, **site)["FT"]["size"]["postings"]
    long = here.results(*study, "--engine-options.shortest", "9", **site)["FT"]["size"]["postings"]
    assert 0 < long < every / 2
    assert "shortest" in (here / "lexsieve-out/study.toml").read_text()
    assert (
        here.lexsieve("search", "lexsieve-out/indexes/FT", "icebreakers", **site).stdout.split()[1]
        == "d14"
    )
    assert "has no longest" in here.refusal(*study, "--engine-options.longest", "9", **site)
