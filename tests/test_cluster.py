"""A real Dask scheduler and two workers on loopback."""

import json
import subprocess
import sys

import psutil
import pytest
from distributed import Client, get_task_stream

import lexsieve
from pausing import pause_before_placing
from processes import PATIENCE, Running, environment, kill, wait_until
from servers import free_port
from support import JUDGED, SAMPLE_DOCS, jsonl


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A client of the cluster. One test kills a worker, and the others need only one."""
    file = tmp_path_factory.mktemp("cluster") / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler, worker = ["scheduler", "--port", "0"], ["worker", "--no-nanny", "--nthreads", "1"]
    processes = [
        psutil.Popen(
            [sys.executable, "-m", "dask", *role, *local, "--scheduler-file", file],
            env=environment(),
            stderr=subprocess.DEVNULL,
        )
        for role in (scheduler, worker, worker)
    ]
    try:
        wait_until(file.exists)
        with Client(scheduler_file=str(file), timeout=PATIENCE, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=PATIENCE)
            yield client
    finally:
        kill(*processes)
        for process in processes:
            process.wait()


def test_a_study_rewrites_on_the_cluster(here, cluster):
    store = lexsieve.tag(SAMPLE_DOCS, here / "store").folder
    study = ["run", store, *JUDGED, "--engine", "smart", "--variants", "FT+GOLD,NP,PRUNE(NP)"]
    with get_task_stream(cluster) as tasks:
        on_cluster = here.results(
            *study, "--scheduler", cluster.scheduler.address, "--out", "cluster"
        )
    assert len(tasks.data) == 2  # PRUNE needs the engine, which is here
    assert on_cluster == here.results(*study, "--out", "local")


def test_results_are_those_of_one_machine_though_a_worker_dies(here, cluster):
    address, store = cluster.scheduler.address, (here / "shared").as_uri()
    rows = [json.loads(line) for line in SAMPLE_DOCS.read_text().splitlines()]
    copies = (
        row | {"id": f"{row['id']}-{n}", "text": row["text"] * 40} for n in range(6) for row in rows
    )
    here.write("docs", jsonl(*copies))
    cluster.run(pause_before_placing, "shared/*.tags.npz", folder=here.path)
    with Running(here, ["tag", "docs", "--out", store, "--scheduler", address]) as tagging:
        kill(tagging.paused(here.path))
        assert not (here / "shared/lexsieve.json").exists()
        tagging.go_on(here.path)
        assert tagging.status() == 0

    local = lexsieve.tag(here / "docs", here / "local")
    assert len(local.manifest.shards) > 1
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
