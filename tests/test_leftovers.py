"""What a killed process leaves is cleared by the next one, and nothing else is."""

import os
import tempfile
from pathlib import Path

import pytest

import lexsieve
from processes import Running
from support import SAMPLE, SAMPLE_DOCS, Workspace


@pytest.fixture
def temporary(monkeypatch):
    """The temporary folder of a test's commands, in this process or another."""
    with tempfile.TemporaryDirectory() as name:
        monkeypatch.setenv("TMPDIR", name)
        monkeypatch.setattr("tempfile.tempdir", name)
        yield Path(name)


@pytest.mark.parametrize(("engine", "point"), [("lucene", "java:add"), ("terrier", "java:build")])
def test_a_killed_study_leaves_nothing_after_the_next(
    here, temporary, engine_options, engine, point
):
    for name in ["lexsieve-tmp-notes/a", "pymp-12345678/a", "tmp12345678/a"]:
        Workspace(temporary).write(name, "someone else's")
    before = set(temporary.rglob("*"))
    study = ["run", *SAMPLE, *engine_options(engine)]

    with Running(here, study, until=point) as killed:
        killed.paused()
        assert (here / "lexsieve-out/.lexsieve-lock").exists()
    assert set(temporary.rglob("*")) > before
    assert list(here.path.glob("lexsieve-out/indexes/.lexsieve-draft*/*"))

    with Running(here, [*study, "--variants", "FT"]) as following:
        assert following.status() == 0
    assert set(temporary.rglob("*")) == before
    assert not list(here.path.rglob(".lexsieve-draft*"))
    assert (here / "lexsieve-out/.lexsieve-lock").exists()


def test_a_draft_beside_a_model_stays_only_while_its_writer_lives(here):
    def drafts():
        return set((here / "models").glob(".lexsieve-draft*"))

    def save_another():
        lexsieve.train_descriptors(SAMPLE_DOCS, here / "models/other", model="single-term")

    train = ["descriptors", "train", SAMPLE_DOCS, "--model", "single-term", "--out", "models/stuck"]
    with Running(here, train, until="1:models/stuck") as writer:
        writer.paused()
        assert (live := drafts())
        save_another()
        assert drafts() == live
    save_another()
    assert os.listdir(here / "models") == ["other"]


def test_a_live_studys_temporary_files_are_left_alone(here, temporary):
    with Running(here, ["run", *SAMPLE], until="1:store/*.text.npz") as study:
        study.paused()
        assert list(temporary.glob("lexsieve-tmp-*/jvm"))
        live = set(temporary.iterdir())
        here.lexsieve("tag", SAMPLE_DOCS, "--out", "store")
        assert set(temporary.iterdir()) >= live
    here.lexsieve("tag", SAMPLE_DOCS, "--out", "store")
    assert not list(temporary.iterdir())
