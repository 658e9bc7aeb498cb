"""report.html in a real browser."""

import csv
import json

import pytest

import lexsieve
from support import ROOT, SAMPLE, SAMPLE_DOCS, SAMPLE_QRELS, SAMPLE_TOPICS, Workspace, jsonl

READY = "body[aria-busy=false]"
AXE = ROOT / ".tools/node_modules/axe-core/axe.min.js"
HOSTILE = "</script><img src=x onerror=alert(1)> $a_b$ <!--"


@pytest.fixture
def show(browser):
    page, trouble = browser.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: trouble.append(dialog.message))
    page.on(
        "request",
        lambda request: request.url.startswith("file:") or trouble.append(request.url),
    )

    def shown(path, view=""):
        page.goto(path.as_uri() + view)
        page.wait_for_selector(READY)
        return page

    yield shown
    page.close()
    assert trouble == []


def changes(page):
    return [float(text) for text in page.locator("#topics tbody td:last-child").all_inner_texts()]


def texts(page, selector):
    return page.locator(selector).all_text_contents()


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The page of the sample, with controls."""
    here = Workspace(tmp_path_factory.mktemp("report"))
    here.lexsieve("run", *SAMPLE, "--variants", "FT,FT+NP,NP,N,KEY,KEY(0.4)", "--controls")
    return here / "lexsieve-out/report.html"


def test_the_page_explains_itself(show, report):
    page = show(report)
    headline = page.locator(".card h2").inner_text()
    assert headline == "Switch from FT (the full text) to NP, which indexes the noun phrases."
    size, quality, sureness = texts(page, ".card dd")
    assert "shrinks by 23%" in size and "AP (average precision) goes from 0.9234" in quality
    assert "The loss is real" in sureness
    assert "The full text, plus the noun phrases." in page.locator("#variants").inner_text()
    (sentence,) = set(texts(page, ".example"))
    assert sentence in SAMPLE_DOCS.read_text()
    assert texts(page, '[data-variant="N"] del') and not texts(page, '[data-variant="FT"] del')
    for table in ("#summary", "#changes"):
        headings = texts(page, f"{table} th:not(.name)")
        assert len(set(headings)) == len(headings) and texts(page, f"{table} .key dt") == headings
    assert "anserini-" in page.locator("#settings").inner_text()


def test_a_control_comes_with_its_bytes(show, report):
    page = show(report)
    rows = [row.split("\t") for row in page.locator("#summary tbody tr").all_inner_texts()]
    size = {row[0]: int(row[3].replace(",", "")) for row in rows}
    (sentence,) = (each for each in texts(page, ".verdict") if each.startswith("NP has AP"))
    assert "as many postings" in sentence
    assert f"in {size['PRUNE(NP)'] / size['NP']:.0%} of NP's bytes" in sentence


def test_keys_work_on_a_topic(show, report):
    page = show(report)
    page.evaluate("addEventListener('keydown', e => window.cancelled ||= e.defaultPrevented)")
    buttons = page.locator("#topics tbody button")
    buttons.first.click()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert (
        page.locator("#detail h2").inner_text().startswith(f"Topic {buttons.nth(1).inner_text()}:")
    )
    page.keyboard.press("PageDown")
    page.wait_for_function("() => document.querySelector('.scroll').scrollTop > 100")
    for key in ("Control+f", "F5"):
        page.keyboard.press(key)
    assert page.evaluate("window.cancelled") is False


def test_topics_are_sorted_searched_and_filtered(show, report):
    page = show(report, "#run=N")
    assert changes(page) == sorted(changes(page)) and changes(page)[0] < 0
    page.get_by_role("button", name="change in AP").click()
    assert changes(page) == sorted(changes(page), reverse=True)
    page.select_option("#show", "worse")
    assert len(changes(page)) == 34 and max(changes(page)) < 0
    page.select_option("#show", "all")
    page.locator("#find").press_sequentially("Bacteria use")
    assert "useful bacteria" in texts(page, "#topics td.text") and len(changes(page)) < 5


def test_the_view_is_in_the_address(show, report):
    page = show(report)
    page.locator("#topics tbody tr", has_text="useful bacteria").click()
    page.select_option("#run", "N")
    page.select_option("#measure", "DFI")
    values = changes(page)
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector(READY)
    assert [page.input_value(menu) for menu in ("#run", "#measure")] == ["N", "DFI"]
    assert changes(page) == values and values[0] == max(values) > 1
    assert page.locator("#detail h2").inner_text() == "Topic 15: useful bacteria"
    assert texts(page, "#all-variants td.name") == ["FT", "FT+NP", "NP", "N", "KEY", "KEY(0.4)"]
    assert texts(page, ".ranking h3") == ["Top ten of FT", "Top ten of N"]
    page.go_back()
    page.wait_for_function("() => document.getElementById('measure').value === 'AP'")
    assert page.input_value("#run") == "N" and -1 <= changes(page)[0] < 0


def test_charts_follow_the_measure_and_give_values(show, report):
    page = show(report)
    page.select_option("#measure", "nDCG@10")
    assert texts(page, "#size .ytitle") == ["nDCG@10"]
    assert texts(page, "#forest .xtitle") == ["change in nDCG@10"]
    assert "KEY at each size" in texts(page, "#size .legendtext")
    page.locator("#size .scatterlayer .trace:last-child .point").first.hover(force=True)
    assert "nDCG@10 0.9123" in page.locator("#size .hovertext").text_content()


def test_the_page_of_tune(here, show):
    here.lexsieve("tune", *SAMPLE, "--out", "tuned")
    page = show(here / "tuned/report.html")
    assert "Cross-validated" in page.locator("#variants").inner_text()
    assert page.input_value("#run") == "tuned" and len(changes(page)) == 250


def test_charts_for_papers(here, charts):
    here.lexsieve("run", *SAMPLE, "--variants", "FT,N", "--pdf")
    assert (here / "lexsieve-out/charts/size.pdf").read_bytes().startswith(b"%PDF")
    assert b"<svg" in (here / "lexsieve-out/charts/precision-recall.svg").read_bytes()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_it_suits_any_reader(show, report, scheme, width):
    page = show(report, "#run=KEY(0.4)")
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.wait_for_function(f"() => document.documentElement.scrollWidth <= {width}")
    assert page.locator("#topics td.text").first.bounding_box()["width"] > 150
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (background == "rgb(255, 255, 255)") == (scheme == "light")
    if not AXE.exists():
        pytest.skip("axe-core is not installed")
    page.evaluate(AXE.read_text())
    faults = page.evaluate("axe.run()")["violations"]
    assert [each["id"] for each in faults if each["impact"] in ("serious", "critical")] == []


def test_a_large_log_keeps_every_lost_query(here, show):
    here.write("docs", "a\tThe dogs barked loudly.\nb\tA cat slept on the mat.\n")
    queries = [f"{'barked' if n % 5 else 'dogs'} x{n}" for n in range(1500)]
    here.write("log.csv", "query,count\n" + "".join(f"{query},{len(query)}\n" for query in queries))
    here.lexsieve("run", "docs", "--topics", "log.csv", "--variants", "FT,N,JJ,NP,H", "--controls")
    page = show(here / "lexsieve-out/report.html", "#run=N&show=no-hits")
    assert "N leaves with no hits: the first 1,000 of 1,200" in texts(page, ".no-hits summary")[0]
    assert "1,200 of the 1,500 queries match, and the first 500" in texts(page, "#count")[0]
    assert "times asked" in texts(page, "#topics th")
    page.click("#more")
    assert len(changes(page)) == 1200
    page.locator("#topics tbody tr").last.click()
    assert "N drops “barked” from it" in page.locator(".why").inner_text()
    assert texts(page, ".ranking td.name") == ["a"]


def run_of(ranks):
    """A run of one topic, with these documents at these ranks among others."""
    at = {rank: name for name, rank in ranks.items()}
    return {"1": {at.get(rank, f"x{rank}"): 1000.0 - rank for rank in range(1, 600)}}


@pytest.mark.parametrize(("measure", "fell"), [("DFI", "far"), ("nDCG@10", "good")])
def test_the_document_that_fell_is_that_of_the_measure(here, show, measure, fell):
    old, new = {"fair": 4, "good": 2, "far": 20}, {"fair": 1, "good": 11, "far": 500}
    old, new = old | {"also": 9}, new | {"also": 2}
    qrels = {"1": {"fair": 1, "also": 1, "good": 9, "far": 1}}
    lexsieve.compare({"old": run_of(old), "new": run_of(new)}, qrels, out=here / "out")
    page = show(here / "out/report.html")
    assert "fair rose" in page.locator(".why").inner_text()
    page.select_option("#measure", measure)
    assert f"document {fell} fell" in page.locator(".why").inner_text()


@pytest.mark.parametrize(("rank", "outcome"), [(2, "The gate failed"), (1, "The gate passed")])
def test_the_page_has_the_gate(here, show, rank, outcome):
    runs = {"old": run_of({"a": 1}), "new": run_of({"a": rank})}
    lexsieve.compare(runs, {"1": {"a": 1}}, max_drop=0.02, out=here / "out")
    gate = show(here / "out/report.html").locator(".card").first.inner_text()
    assert gate.startswith(outcome) and ("new is 50.0% worse than old" in gate) == (rank == 2)


def test_a_grid_has_a_forest_plot_and_a_panel_for_each_model(here, show):
    study = lexsieve.Study(documents=SAMPLE_DOCS, topics=SAMPLE_TOPICS, qrels=SAMPLE_QRELS)
    options = {"variants": "FT,NP,N", "model": "bm25,qld", "latency": True}
    lexsieve.run({"a": study, "b": study}, out=here / "out", **options)
    page = show(here / "out/report.html")
    assert texts(page, "#forest figcaption") == ["NP", "N"]
    assert texts(page, "#forest .ytick")[:3] == ["a", "b", "all"]
    page.get_by_role("link", name="b").click()
    page.wait_for_selector(f"{READY} #latency")
    assert "one decision for each" in texts(page, ".card h2")[0]
    assert texts(page, "#size figcaption") == texts(page, "#latency figcaption") == ["bm25", "qld"]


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
        "<b>1</b> fell: rank 2 in FT, not retrieved in FT-VB-RB"
        in page.locator("#detail").inner_text()
    )
    assert page.locator(".document").inner_text() == f"A café {body}"
    assert page.locator(".document del").first.inner_text() == "barked loudly"
    assert page.locator(".document del mark").all_inner_texts() == ["barked"]
    assert texts(page, "#all-variants td.text") == ["", "barked"]
    assert page.locator("img, u").count() == 0
    with (here / "lexsieve-out/unjudged.csv").open() as file:
        assert list(csv.reader(file))[1][:4] == ["1", "'=barking <u>", "'=2", ""]


def test_the_evidence_shows_keys_weights(here, show):
    here.lexsieve(
        "run", *SAMPLE, "--variants", "FT,KEY(0.4)", "--engine", "lucene,smart", "--out", "both"
    )
    here.lexsieve("run", *SAMPLE, "--variants", "FT,KEY(0.4)")
    page = show(here / "both/report.html", "#run=lucene/KEY(0.4)")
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
    assert name in texts(page, "#recall .legendtext")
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
