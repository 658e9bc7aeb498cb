import re
import shutil

import pytest

from support import ROOT

PAGES = [ROOT / "README.md", *sorted([*ROOT.glob("training/*.md"), *ROOT.glob("docs/*.md")])]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(here, page):
    for folder in ("indexes", "topics", "qrels"):
        shutil.copytree(ROOT / folder, here / folder)
    here.python("\n".join(examples(page)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
