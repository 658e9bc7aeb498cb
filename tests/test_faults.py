"""Whatever stops a command, it ends promptly, leaves no process, and the next run resumes."""

import json
import resource
import signal

import numpy as np
import pytest

import lexsieve
from processes import Running, is_gone, kill, wait_until
from support import JUDGED, SAMPLE, SAMPLE_DOCS, Workspace, jsonl, package

PAUSING_TAGGER = """
import lexsieve, pausing

class Pausing(lexsieve.Tagger):
    identity = "pausing"

    def annotate(self, text):
        pausing.pause()
"""


@pytest.fixture(scope="module")
def big(tmp_path_factory):
    """A study of more than one shard, and its run files."""
    folder = Workspace(tmp_path_factory.mktemp("big"))
    rows = [json.loads(line) for line in SAMPLE_DOCS.read_text().splitlines()]
    copies = (
        row | {"id": row["id"] + f"-{n}" * bool(n), "text": row["text"] * (n + 1) * 12}
        for n in range(5)
        for row in rows
    )
    study = ["run", folder.write("docs", jsonl(*copies)), *JUDGED, "--variants", "FT,NP,N"]
    folder.lexsieve(*study, "--workers", "1")
    assert len(lexsieve.Store.open(folder / "lexsieve-out/store").manifest.shards) > 1
    return study, run_files(folder)


def run_files(here):
    return {path.name: path.read_bytes() for path in (here / "lexsieve-out/runs").iterdir()}


@pytest.mark.parametrize(
    ("blow", "point"),
    [
        ("ctrl-c", "2:store/*.text.npz"),
        ("ctrl-c", "java:add"),
        ("kill", "2:store/*.tags.npz"),
        ("kill", "2:runs/*.run"),
        ("java", "java:add"),
    ],
)
def test_a_stopped_run_resumes_to_the_same_bytes(here, big, blow, point):
    study, expected = big
    with Running(here, [*study, "--workers", "3"], until=point) as run:
        run.paused()
        children = run.process.children(recursive=True)
        assert children
        if blow == "java":
            kill(run.java())
            run.go_on()
        else:  # it is never let go on, so it cannot end by finishing its work
            run.process.send_signal(signal.SIGINT if blow == "ctrl-c" else signal.SIGKILL)
        assert (run.status(), run.output) == ({"ctrl-c": 130, "kill": -9, "java": 2}[blow], "")
    wait_until(lambda: all(map(is_gone, children)))
    assert "Traceback" not in run.messages

    here.lexsieve(*study)
    assert run_files(here) == expected
    assert not list(here.path.rglob(".lexsieve-draft*"))


def test_a_tagging_workers_death(here):
    here.write("site/pausing_tagger.py", PAUSING_TAGGER)
    here.write("site/pausing-1.dist-info/METADATA", "Name: pausing\nVersion: 1\n")
    here.write(
        "site/pausing-1.dist-info/entry_points.txt",
        "[lexsieve.taggers]\npausing = pausing_tagger:Pausing\n",
    )
    with Running(here, ["tag", SAMPLE_DOCS, "--out", "store", "--tagger", "pausing"]) as run:
        worker = run.paused()
        assert worker.ppid() == run.process.pid
        kill(worker)
        assert run.status() == 2
    assert "a worker process died" in run.messages


def test_a_full_disk(here, big):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))

    study, expected = big
    with Running(here, study, preexec_fn=limit_files) as run:
        assert (run.status(), run.output) == (2, "")
    assert "File too large" in run.messages
    here.lexsieve(*study)
    assert run_files(here) == expected


def test_two_runs_into_one_folder(here, big):
    study, expected = big
    with Running(here, study, until="1:store/*.text.npz") as first:
        first.paused()
        with Running(here, study) as second:
            second.wait_until(lambda: "Waiting for another lexsieve" in second.messages)
            first.go_on()
            assert (first.status(), second.status()) == (0, 0)
    assert first.output == second.output != ""
    assert run_files(here) == expected


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def test_damaged_or_newer_stores_and_models_are_refused_by_name(here):
    lexsieve.tag(SAMPLE_DOCS, here / "store")
    lexsieve.train_descriptors(SAMPLE_DOCS, here / "model", model="single-term")
    commands = {
        "store": ["rewrite", "store", "--variant", "N"],
        "model": ["descriptors", "assign", "model", SAMPLE_DOCS],
    }
    for name, command in commands.items():
        arrays = max((here / name).glob("*.npz"), key=lambda path: path.stat().st_size)
        whole = dict(np.load(arrays))
        arrays.write_bytes(arrays.read_bytes()[:-100])
        assert f"{arrays.name}: the file is damaged" in here.refusal(*command)
        np.savez(arrays, **{key: np.array([Boom()], object) for key in whole})
        assert f"{arrays.name}: the file is damaged" in here.refusal(*command)
        manifest = here / name / "lexsieve.json"
        manifest.write_text(manifest.read_text().replace('"format": ', '"format": 9'))
        assert f"{name}: a newer lexsieve" in here.refusal(*command)
    assert not (here / "boom").exists()


class Boom:
    def __reduce__(self):
        return open, ("boom", "w")


def test_a_damaged_index_is_refused_by_search_and_rebuilt_by_run(here):
    first = here.results("run", *SAMPLE, "--variants", "FT")
    flip_a_byte(next((here / "lexsieve-out/indexes/FT").glob("*.doc")))
    assert "damaged" in here.refusal("search", "lexsieve-out/indexes/FT", "wind")
    assert here.results("run", *SAMPLE, "--variants", "FT") == first


def test_another_tagger_or_model_is_never_served_stale(here):
    def words(*options):
        runs = here.results(
            "run",
            *SAMPLE,
            "--variants",
            "NP,DESC",
            "--engine",
            "smart",
            "--descriptor-model",
            "bank.csv",
            *options,
        )
        return [run["size"]["words"] for run in runs.values()]

    here.write("bank.csv", "descriptor,unit\nbee,bees\n")
    before = words()
    here.write("bank.csv", "descriptor,unit\nbee,bees\nwind,wind\n")
    assert words()[1] > before[1]
    assert words("--tagger", package("en_core_web_sm"))[0] != before[0]
