"""The manual's examples run, its other commands use real options, and its links lead somewhere."""

import functools
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from lexsieve.cli.app import make_app
from support import ROOT

PAGES = [ROOT / "README.md", *sorted([*ROOT.glob("training/*.md"), *ROOT.glob("docs/*.md")])]
# These examples need a server, so test_serve.py and test_walkthrough.py run them.
RUN_ELSEWHERE = {("serve.md", "python"), ("search-teams.md", "sh")}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"(?:^|\| ) *lexsieve ((?:descriptors )?\S+)([^|#\n]*)", re.MULTILINE)
OPTION = re.compile(r"(?<=[ \[])--?[a-z][a-z0-9-]*")


def blocks(page, language):
    return [code for kind, code in FENCED.findall(page.read_text()) if kind == language]


def prose(page):
    return FENCED.sub("", page.read_text())


def pages_with(language):
    return [p for p in PAGES if blocks(p, language) and (p.name, language) not in RUN_ELSEWHERE]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@functools.cache
def options_of(command):
    words = command.split()
    app = functools.reduce(lambda parent, name: parent[name], words, make_app(words))
    arguments = app.assemble_argument_collection()
    return {"--help", *(name for argument in arguments for name in argument.names)}


@pytest.fixture
def checkout(here):
    for folder in ("indexes", "topics", "qrels"):
        shutil.copytree(ROOT / folder, here / folder)
    return here


@each(pages_with("python"))
def test_the_python_examples_run(checkout, page):
    checkout.python("\n".join(blocks(page, "python")))


@each(pages_with("sh"))
def test_the_shell_examples_run(checkout, page):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    checkout.command(["bash", "-exo", "pipefail", "-c", "".join(blocks(page, "sh"))], PATH=path)


@each(PAGES)
def test_commands_and_their_options_exist(page):
    indented = re.findall(r"^    (.*\n)", prose(page), re.MULTILINE)
    code = "".join([*indented, *blocks(page, "sh")]).replace("\\\n", " ")
    for command, arguments in COMMAND.findall(code):
        assert set(OPTION.findall(arguments)) - options_of(command) == set(), command


@each(PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
