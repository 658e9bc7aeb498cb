"""A real Dask scheduler and two workers on loopback."""

import json
import subprocess
import sys
import time

import pytest
from distributed import Client, get_task_stream

import lexsieve
from servers import free_port
from support import JUDGED, LEXSIEVE, SAMPLE_DOCS, jsonl


@pytest.fixture
def cluster():
    address = f"tcp://127.0.0.1:{free_port()}"
    dask, local = [sys.executable, "-m", "dask"], ["--host", "127.0.0.1", "--no-dashboard"]
    scheduler = [
        *dask,
        "scheduler",
        *local,
        "--port",
        address.rpartition(":")[2],
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    worker = [
        *dask,
        "worker",
        address,
        *local,
        "--no-nanny",
        "--nthreads",
        "1",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    processes = [
        subprocess.Popen(command, stderr=subprocess.DEVNULL)
        for command in (scheduler, worker, worker)
    ]
    try:
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_results_are_those_of_one_machine_though_a_worker_dies(here, cluster):
    address, workers = cluster
    rows = [json.loads(line) for line in SAMPLE_DOCS.read_text().splitlines()]
    here.write(
        "docs",
        jsonl(
            *(
                row | {"id": f"{row['id']}-{n}", "text": row["text"] * 40}
                for n in range(50)
                for row in rows
            )
        ),
    )
    store = (here / "shared").as_uri()
    tagging = subprocess.Popen(
        [*LEXSIEVE, "tag", "docs", "--out", store, "--scheduler", address], cwd=here.path
    )
    while not list(here.path.glob("shared/*.tags.npz")):
        assert tagging.poll() is None
        time.sleep(0.005)
    workers[0].kill()
    assert not (here / "shared/lexsieve.json").exists()
    assert tagging.wait(120) == 0

    local = lexsieve.tag(here / "docs", here / "local")
    assert lexsieve.Store.open(store).manifest == local.manifest
    lexsieve.train_descriptors(SAMPLE_DOCS, here / "model")
    for command in (
        ["rewrite", "--variant", "NP+DESC", "--descriptor-model", "model"],
        ["descriptors", "assign", "model"],
    ):
        assert (
            here.lexsieve(*command, store, "--scheduler", address).stdout
            == here.lexsieve(*command, "local").stdout
        )


def test_a_study_rewrites_on_the_cluster(here, cluster):
    address, _ = cluster
    store = lexsieve.tag(SAMPLE_DOCS, here / "store").folder
    study = ["run", store, *JUDGED, "--engine", "smart", "--variants", "FT+GOLD,NP,PRUNE(NP)"]
    with Client(address) as client, get_task_stream(client) as tasks:
        on_cluster = here.results(*study, "--scheduler", address, "--out", "cluster")
    assert len(tasks.data) == 2  # PRUNE needs the engine, which is here
    assert on_cluster == here.results(*study, "--out", "local")


def test_a_store_on_a_file_system_that_is_not_local():
    lexsieve.tag(SAMPLE_DOCS, "memory://bucket/store")
    lexsieve.tag(SAMPLE_DOCS, "memory://bucket/store")
    assert list(lexsieve.rewrite("memory://bucket/store", "NP")) == list(
        lexsieve.rewrite(SAMPLE_DOCS, "NP")
    )


def test_a_missing_scheduler(monkeypatch):
    monkeypatch.setattr("lexsieve.core.cluster.WAIT_SECONDS", 0.5)
    with pytest.raises(lexsieve.LexsieveError, match="dask scheduler"):
        list(lexsieve.rewrite(SAMPLE_DOCS, "NP", workers=f"tcp://127.0.0.1:{free_port()}"))
