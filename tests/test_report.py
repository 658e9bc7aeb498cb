"""report.html in a real browser."""

import csv
import json

import pytest

import lexsieve
from support import SAMPLE, SAMPLE_DOCS, jsonl

HOSTILE = "</script><img src=x onerror=alert(1)> $a_b$ <!--"


@pytest.fixture
def show(browser, charts):
    page, trouble = browser.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: trouble.append(dialog.message))
    page.on(
        "request",
        lambda request: request.url.endswith("report.html") or trouble.append(request.url),
    )
    yield lambda path: page.goto(path.as_uri()) and page
    page.close()
    assert trouble == []


def changes(page):
    return [float(text) for text in page.locator("#topics tbody td:last-child").all_inner_texts()]


def test_the_page_of_a_study(here, show):
    here.lexsieve("run", *SAMPLE, "--pdf")
    page = show(here / "lexsieve-out/report.html")
    assert page.locator(".verdict").first.inner_text().startswith("Verdict: ")
    assert page.locator("#summary tbody tr").count() == 9
    assert "frontier" in page.locator("#charts svg").first.text_content()
    assert "interpolated precision" in page.locator("#charts svg").last.text_content()
    assert "leaves with no hits" in page.locator("#coverage").inner_text()
    assert 'variants = [\n    "FT",' in page.locator("#settings").inner_text()
    assert "anserini-" in page.locator("#settings").inner_text()

    page.select_option("#run", "N")
    assert changes(page) == sorted(changes(page))
    assert changes(page)[0] < 0
    page.get_by_role("button", name="change").click()
    assert changes(page) == sorted(changes(page), reverse=True)
    page.select_option("#measure", "DFI")
    page.get_by_role("button", name="change").click()
    assert changes(page)[0] == max(changes(page)) > 0
    page.locator("#topics tbody tr", has_text="useful bacteria").click()
    assert page.locator("#detail h2").inner_text() == "Topic 15: useful bacteria"
    assert page.locator("#detail .ranking h3").all_inner_texts() == ["FT", "N"]
    assert (here / "lexsieve-out/charts/size.pdf").read_bytes().startswith(b"%PDF")
    assert b"<svg" in (here / "lexsieve-out/charts/precision-recall.svg").read_bytes()


def test_why_a_query_got_worse_with_markup_as_text(here, show):
    body = f"The naïve 😀 dogs barked loudly. {HOSTILE}"
    here.write(
        "docs",
        jsonl(
            {"id": "<b>1</b>", "title": "A café", "text": body},
            {"id": "=2", "text": "Barking is a noise."},
        ),
    )
    here.write("topics", "1\t=barking <u>\n")
    here.write("qrels", "1 0 <b>1</b> 1\n")
    here.lexsieve(
        "run",
        "docs",
        "--topics",
        "topics",
        "--qrels",
        "qrels",
        "--variants",
        "FT,FT-VB-RB",
        "--keep-markup",
    )
    page = show(here / "lexsieve-out/report.html")
    assert page.locator("#detail h2").inner_text() == "Topic 1: =barking <u>"
    assert (
        "<b>1</b>: rank 2 in FT, not retrieved in FT-VB-RB" in page.locator("#detail").inner_text()
    )
    assert page.locator(".document").inner_text() == f"A café {body}"
    assert page.locator(".document del").first.inner_text() == "barked loudly"
    assert page.locator(".document del mark").all_inner_texts() == ["barked"]
    assert page.locator("img, u").count() == 0
    with (here / "lexsieve-out/unjudged.csv").open() as file:
        assert list(csv.reader(file))[1][:4] == ["1", "'=barking <u>", "'=2", ""]


def test_the_evidence_shows_keys_weights(here, show):
    here.lexsieve("run", *SAMPLE, "--variants", "FT,KEY(0.4)")
    page = show(here / "lexsieve-out/report.html")
    shown = [
        (
            word.inner_text(),
            float(word.get_attribute("data-weight")),
            word.evaluate("w => w.tagName"),
        )
        for word in page.locator(".document .weighted").all()
    ]
    rows = map(json.loads, SAMPLE_DOCS.read_text().splitlines())
    text = page.locator(".document").inner_text()
    (row,) = (row for row in rows if f"{row['title']} {row['text']}" == text)
    words = lexsieve.explain(row["text"], title=row["title"], study=here / "lexsieve-out")
    assert shown == [
        (word.text, pytest.approx(word.weight, abs=0.051), "SPAN" if word.kept else "DEL")
        for word in words
    ]


def test_the_page_of_compare(here, show):
    name = "_<img src=x>$a_b^$.run"
    here.write("base.run", "1 Q0 a 1 2 x\n1 Q0 b 2 1 x\n")
    here.write(name, "1 Q0 b 1 2 x\n1 Q0 a 2 1 x\n")
    here.write("qrels", "1 0 a 1\n1 0 b 0\n")
    here.write("docs", "a\tSteel bridges\nb\tWind\n")
    here.write("topics", "1\tbridge\n")
    here.lexsieve(
        "compare",
        "base.run",
        name,
        "--qrels",
        "qrels",
        "--topics",
        "topics",
        "--docs",
        "docs",
        "--out",
        "out",
    )
    page = show(here / "out/report.html")
    assert name in page.locator("#charts svg").text_content()
    assert page.locator(".ranking").last.locator("td:last-child").all_inner_texts() == [
        "not relevant",
        "relevant (1)",
    ]
    assert page.locator("mark").all_inner_texts() == ["bridges"]
    assert page.locator("img").count() == 0


def test_scifacts_page_is_under_5_mb(here, show, kept_study):
    *study, out = kept_study("SciFact")
    here.lexsieve("run", *study, out)
    assert (out / "report.html").stat().st_size < 5_000_000
    assert len(changes(show(out / "report.html"))) == 300
