"""What a killed process leaves is cleared by the next one, and nothing else is."""

import contextlib
import os
import subprocess
import sys
import time

import psutil
import pytest

import lexsieve
from support import LEXSIEVE, SAMPLE, SAMPLE_DOCS

# Trains a model, and stops for good just before the finished draft would take its place.
STUCK_SAVING = """
import os, sys, time, lexsieve
def stop(event, arguments):
    if event == "os.rename" and os.path.basename(arguments[1]) == "stuck":
        open("ready", "w").close()
        time.sleep(600)
sys.addaudithook(stop)
lexsieve.train_descriptors(sys.argv[1], "models/stuck", model="single-term")
"""


@pytest.fixture
def temporary(here, monkeypatch):
    """The temporary folder of the commands that a test starts."""
    (here / "t").mkdir()
    monkeypatch.setenv("TMPDIR", str(here / "t"))
    return here / "t"


@contextlib.contextmanager
def killed_afterwards(here, words, is_ready):
    process = psutil.Popen(list(map(str, words)), cwd=here.path, stderr=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 120
        while not is_ready():
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.005)
        yield
    finally:
        family = [process, *process.children(recursive=True)]
        for member in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


@pytest.mark.parametrize("engine", ["lucene", "terrier"])
def test_a_killed_study_leaves_nothing_after_the_next(here, temporary, engine_options, engine):
    theirs = ["lexsieve-tmp-notes/a", "pymp-12345678/a", "tmp12345678/a"]
    for name in theirs:
        here.write(f"t/{name}", "someone else's")
    before = set(temporary.rglob("*"))
    study = ["run", *SAMPLE, *engine_options(engine)]

    def is_indexing():
        return list(here.path.glob("lexsieve-out/indexes/.lexsieve-draft*/*"))

    with killed_afterwards(here, [*LEXSIEVE, *study], is_indexing):
        assert (here / "lexsieve-out/.lexsieve-lock").exists()
    assert set(temporary.rglob("*")) > before

    here.lexsieve(*study, "--variants", "FT")
    assert set(temporary.rglob("*")) == before
    assert not list(here.path.rglob(".lexsieve-draft*"))
    assert (here / "lexsieve-out/.lexsieve-lock").exists()


def test_a_draft_beside_a_model_stays_only_while_its_writer_lives(here):
    def drafts():
        return set((here / "models").glob(".lexsieve-draft*"))

    def save_another():
        lexsieve.train_descriptors(SAMPLE_DOCS, here / "models/other", model="single-term")

    script = [sys.executable, "-c", STUCK_SAVING, SAMPLE_DOCS]
    with killed_afterwards(here, script, (here / "ready").exists):
        assert (live := drafts())
        save_another()
        assert drafts() == live
    save_another()
    assert os.listdir(here / "models") == ["other"]


def test_a_live_studys_temporary_files_are_left_alone(here, temporary):
    def is_started():
        return list(temporary.glob("lexsieve-tmp-*/jvm"))

    os.mkfifo(here / "documents")  # the study waits here for its text
    words = [*LEXSIEVE, "run", "documents", *SAMPLE[1:]]
    with killed_afterwards(here, words, is_started):
        live = set(temporary.iterdir())
        here.lexsieve("tag", SAMPLE_DOCS, "--out", "store")
        assert set(temporary.iterdir()) >= live
    here.lexsieve("tag", SAMPLE_DOCS, "--out", "store")
    assert not list(temporary.iterdir())
