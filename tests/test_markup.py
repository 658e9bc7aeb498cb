import pytest

import lexsieve
from lexsieve import Document
from reading import read
from support import collection, jsonl

CLEANED = {
    "<p>Steel body</p><ul><li>Long cord<li>Lid</ul>": "Steel body Long cord Lid",
    "un<b>break</b>able H<sub>2</sub>O": "unbreakable H2O",
    "one<br>two<BR/>three<P>four": "one two three four",
    "<td nowrap>a</td><td>b</td>": "a b",
    "<a href=\"x?a>b\" title='c'>link</a> <img src=x.png>": "link",
    "a<script>if (a<b) go('<p>')</script>b<style>p {top: 0}</style>": "a b",
    "<p>Cut short</p><script>var a": "Cut short",
    "<!DOCTYPE html><!-- note --><div><span>Cut short": "Cut short",
    "<?xml version='1.0'?><sec><h>One</h><w:p>t<italic>w</italic>o</w:p></sec>": "One two",
    "<d><![CDATA[Use <b>this</b>]]></d>": "Use this",
    "Caf&eacute;&nbsp;&amp; b&#97;r &#x41;": "Café & bar A",
    "<p>Write &lt;b&gt;x&lt;/b&gt;</p>": "Write <b>x</b>",
    "<b>If</b> a<b and c>d, <a>use</a> List<String> or Set<A>": (
        "If a<b and c>d, use List<String> or Set<A>"
    ),
}
UNCHANGED = [
    "p<0.05 in all, and odds >2",
    "a<b and c>d",
    "List<String>, List<P> and Map<K, V>",
    "levels <or=3 mg/l and elevated >3",
    "Write to <ann@example.org> or see <https://example.org/>",
    "Phillips <P> and USX <X> rose",
    "The <script> and <div> elements",
    "R&D at AT&T; x?a=1&copy=2 &notable; &bgr;",
]


def stored(here, documents, **options):
    store = lexsieve.tag(documents, here / "store", tagger="builtin", workers=1, **options)
    return [" ".join(document.text.split()) for document in store.documents()]


@pytest.mark.parametrize("form", ["field", "trec", "pages", "objects"])
def test_only_real_markup_goes(here, caplog, form):
    texts = {f"d{number:02}": text for number, text in enumerate([*CLEANED, *UNCHANGED])}
    documents = here / "docs"
    if form == "field":
        here.write("docs", jsonl(*({"id": name, "text": text} for name, text in texts.items())))
    elif form == "trec":
        record = "<DOC><DOCNO>{}</DOCNO><TEXT>{}</TEXT></DOC>\n"
        here.write("docs", "".join(record.format(*item) for item in texts.items()))
    elif form == "pages":
        for name, text in texts.items():
            here.write(f"docs/{name}.html", text)
    else:
        documents = [Document(name, {"text": text}) for name, text in texts.items()]
    assert stored(here, documents) == [*CLEANED.values(), *UNCHANGED]
    assert caplog.text.count(f"from {len(CLEANED)} document(s). --keep-markup") == 1


def test_the_switch_keeps_markup(here, caplog):
    documents = [Document("a", {"text": "<p>Salt &amp; oil</p>"})]
    assert stored(here, documents, keep_markup=True) == ["<p>Salt &amp; oil</p>"]
    assert not caplog.text


def test_no_tag_is_among_the_nouns(here):
    text = "<p>This kettle is a gift for the home.</p><ul><li>It has a lid&nbsp;&amp; a cord.</li></ul>"
    path = here.write("shop", jsonl(*({"id": number, "text": text} for number in range(30))))
    rows = lexsieve.rewrite(path, "N", workers=1)
    assert {row["contents"] for row in rows} == {"kettle gift home lid cord"}


def test_what_is_not_rewritten_passes_through_as_it_was(here):
    row = {"id": "a", "title": "<b>Oak</b>", "text": "<p>Oak table</p>", "note": "<i>new</i>"}
    options = {"format": "jsonl", "rewrite_fields": ["text"], "workers": 1}
    (result,) = lexsieve.rewrite(here.write("shop", jsonl(row)), "FT", **options)
    assert result == row | {"text": "Oak table"}


def test_a_web_page_in_a_trec_document(here):
    page = "<html><head><title>Oak</title><style>p {}</style></head><section>Elm</section></html>"
    record = f"<DOC><DOCNO>w</DOCNO><DOCHDR>HTTP 200</DOCHDR><!DOCTYPE html>{page}</DOC>"
    assert read(here.write("web", record)) == [("w", "Oak Elm")]


def test_a_trec_document_with_its_id_in_an_attribute(here):
    records = '<doc id="1" url="x">\nOak\n</doc>\n<doc id="2">\nElm\n</doc>\n'
    assert read(here.write("wiki_00", records)) == [("1", "Oak"), ("2", "Elm")]


def test_a_folder_of_pages(here):
    here.write("pages/d1.html", "<html><title>Bridges</title><p>They cross a river.</p></html>")
    here.write("pages/d2.HTM", "<p>A baker\tsells <b>bread</b> in the market.")
    here.write("pages/d3.xml", "<doc><p>The farmer grows apples.</p></doc>")
    here.write("pages/site.css", "p {color: red}")
    here.write("pages/logo.png", b"\x89PNG" + bytes(50))
    assert [name for name, _ in read(here / "pages")] == ["d1", "d2", "d3"]
    result = lexsieve.run(
        here / "pages",
        topics=here.write("topics", "1\tbridges\n2\tbread\n"),
        qrels=here.write("qrels", "1 0 d1 1\n2 0 d2 1\n"),
        variants=["FT", "N"],
        engine="smart",
        workers=1,
        out=here / "out",
    )
    assert result.mean("FT", "AP") == 1


def test_scientific_abstracts_have_no_markup(caplog):
    assert len(read(collection("scifact/corpus.jsonl.gz"))) == 5183
    assert "markup" not in caplog.text
