"""Helpers that drive lexsieve as its users do."""

import base64
import contextlib
import gzip
import importlib.util
import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from harness import LEXSIEVE, STUDIES
from lexsieve.cli.app import execute

ROOT = Path(__file__).parents[1]
SAMPLE_DOCS = ROOT / "indexes/sample.jsonl"
SAMPLE_TOPICS, SAMPLE_QRELS = ROOT / "topics/sample.tsv", ROOT / "qrels/sample.txt"
JUDGED = ["--topics", SAMPLE_TOPICS, "--qrels", SAMPLE_QRELS]
SAMPLE = [SAMPLE_DOCS, *JUDGED]


def collection(name):
    folder = os.environ.get("LEXSIEVE_COLLECTIONS") or pytest.skip("LEXSIEVE_COLLECTIONS is unset")
    return Path(folder).resolve() / name


def real_study(name):
    documents, topics, qrels = map(collection, STUDIES[name])
    return [documents, "--topics", topics, "--qrels", qrels]


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


def package(name):
    return name if importlib.util.find_spec(name) else pytest.skip(f"{name} is not installed")


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def write_runs(here, topics=40, **ranks):
    """Each topic has one relevant document, which a run has at the given rank."""
    others = "".join(f"{t} 0 n{n} 0\n" for t in range(topics) for n in range(1, 11))
    here.write("qrels", "".join(f"{t} 0 good 1\n" for t in range(topics)) + others)
    for name, places in ranks.items():
        filler = "new" if name == "novel" else "n"
        lines = (
            f"{t} Q0 {'good' if rank == place else f'{filler}{rank}'} {rank} {-rank} x\n"
            for t, place in enumerate(np.resize(places, topics))
            for rank in range(1, 11)
        )
        here.write(name, "".join(lines))
    return [here / name for name in ranks], here / "qrels"


class Workspace:
    """A folder in which to write files and run commands."""

    def __init__(self, path):
        self.path = path

    def __truediv__(self, name):
        return self.path / name

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def command(self, words, code=0, stdin=None, **environment):
        result = subprocess.run(
            list(map(str, words)),
            cwd=self.path,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | environment,
            timeout=600,
        )
        assert result.returncode == code, result.stderr
        return result

    def lexsieve(self, *arguments, code=0, stdin=None, **environment):
        """Run a command in this process, unless it needs an environment of its own."""
        if environment:
            result = self.command([*LEXSIEVE, *arguments], code, stdin, **environment)
        else:
            result = self._in_process(arguments, stdin or "")
            assert result.returncode == code, result.stderr
        assert "Traceback" not in result.stderr
        return result

    def _in_process(self, arguments, stdin):
        with (
            contextlib.chdir(self.path),
            mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))),
            contextlib.redirect_stdout(io.StringIO()) as stdout,
            contextlib.redirect_stderr(io.StringIO()) as stderr,
        ):
            status = execute(list(map(str, arguments)))
        return subprocess.CompletedProcess(arguments, status, stdout.getvalue(), stderr.getvalue())

    def python(self, code, **options):
        """Run a script that, like most users', has no `if __name__` guard."""
        return self.command([sys.executable, self.write("script.py", code)], **options).stdout

    def results(self, *arguments, **options):
        return json.loads(self.lexsieve(*arguments, "--format", "json", **options).stdout)["runs"]

    def rows(self, *arguments, **options):
        return [
            json.loads(line) for line in self.lexsieve(*arguments, **options).stdout.splitlines()
        ]

    def refusal(self, *arguments, **options):
        """The one message of a command that must be refused."""
        result = self.lexsieve(*arguments, code=2, **options)
        assert result.stdout == ""
        assert result.stderr.count("lexsieve: ") == 1
        return result.stderr


def page_data(path):
    """The JSON that a report's script reads."""
    packed = re.search(r'id="data">([^<]+)', path.read_text())[1]
    return gzip.decompress(base64.b64decode(packed)).decode()
