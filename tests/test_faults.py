"""Whatever stops a command, it ends promptly, leaves no process, and the next run resumes."""

import json
import resource
import signal
import subprocess
import time

import numpy as np
import psutil
import pytest

import lexsieve
from support import JUDGED, LEXSIEVE, SAMPLE, SAMPLE_DOCS, Workspace, jsonl, package


@pytest.fixture(scope="module")
def big(tmp_path_factory):
    """A study of several shards, and its run files."""
    folder = Workspace(tmp_path_factory.mktemp("big"))
    rows = [json.loads(line) for line in SAMPLE_DOCS.read_text().splitlines()]
    copies = (
        row | {"id": row["id"] + f"-{n}" * bool(n), "text": row["text"] * (n % 7 + 1)}
        for n in range(100)
        for row in rows
    )
    study = ["run", folder.write("docs", jsonl(*copies)), *JUDGED, "--variants", "FT,NP,N"]
    folder.lexsieve(*study, "--workers", "1")
    return study, run_files(folder)


def run_files(here):
    return {path.name: path.read_bytes() for path in (here / "lexsieve-out/runs").iterdir()}


def start(here, arguments, **options):
    return psutil.Popen(
        [*LEXSIEVE, *map(str, arguments)],
        cwd=here.path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("blow", "stage"),
    [
        ("ctrl-c", "store/*.text.npz"),
        ("ctrl-c", "indexes/.*"),
        ("kill", "store/*.tags.npz"),
        ("kill", "runs/*.run"),
        ("java", "indexes/.*/*"),
    ],
)
def test_a_stopped_run_resumes_to_the_same_bytes(here, big, blow, stage):
    study, expected = big
    process = start(here, [*study, "--workers", "3"])
    wait_until(lambda: list((here / "lexsieve-out").glob(stage)))
    children = process.children(recursive=True)
    if blow == "java":
        max(children, key=lambda child: child.memory_info().rss).kill()
    else:
        process.send_signal(signal.SIGINT if blow == "ctrl-c" else signal.SIGKILL)
    output, messages = process.communicate(timeout=15)
    assert (output, process.returncode) == ("", {"ctrl-c": 130, "kill": -9, "java": 2}[blow])
    assert "Traceback" not in messages
    wait_until(lambda: all(map(is_gone, children)))

    here.lexsieve(*study)
    assert run_files(here) == expected
    assert not list(here.path.rglob(".lexsieve-draft*"))


def test_a_tagging_workers_death(here, big):
    process = start(
        here, ["tag", big[0][1], "--out", "store", "--tagger", package("en_core_web_sm")]
    )
    wait_until(lambda: [child for child in process.children() if child.memory_info().rss > 100e6])[
        0
    ].kill()
    assert "a worker process died" in process.communicate(timeout=60)[1]
    assert process.returncode == 2


def test_a_full_disk(here, big):
    study, expected = big
    process = start(
        here,
        study,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000)),
    )
    output, messages = process.communicate(timeout=60)
    assert (output, process.returncode) == ("", 2)
    assert "File too large" in messages and "Traceback" not in messages
    here.lexsieve(*study)
    assert run_files(here) == expected


def test_two_runs_into_one_folder(here, big):
    study, expected = big
    processes = [start(here, study) for _ in range(2)]
    first, second = (process.communicate(timeout=120)[0] for process in processes)
    assert first == second != ""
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
        assert f"{arrays.name}: damaged" in here.refusal(*command)
        np.savez(arrays, **{key: np.array([Boom()], object) for key in whole})
        assert f"{arrays.name}: damaged" in here.refusal(*command)
        manifest = here / name / "lexsieve.json"
        manifest.write_text(manifest.read_text().replace('"format": 1', '"format": 2'))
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
