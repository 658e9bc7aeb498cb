"""Files that invite a wrong guess: each is read rightly, or refused with the option that reads it."""

import json

import polars as pl
import pytest

import lexsieve
from lexsieve import LexsieveError, read_topics
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.data.readers.pairs.qrels import read_qrels
from lexsieve.data.readers.pairs.runs import read_run

BY_RANK = ["topic,-,doc,rank,-,-"]


def queries(path, **options):
    return list(read_topics(path, **options).queries.values())


def texts(path, **layout):
    return [" ".join(each.text.split()) for each in read_documents(path, Layout(**layout))]


def ranking(run, **options):
    return read_run(run, **options).table["doc"].to_list()


@pytest.mark.parametrize(
    "content",
    [
        "query,title,url,clicks\nwho won,Super Bowl,http://a.example,3\n",
        '{"id":"1","title":"Super_Bowl","context":"It was played","question":"who won"}',
        '{"qid":"1","question":"who won","text":"It was played"}',
        "id,title,query\n1,Super Bowl,who won\n",
        '{"_id":"1","title":"","text":"who won"}',
        '{"query":{"text":"who won","lang":"en"}}',
        '{"id":1,"query":{"text":"who won","lang":"en"}}',
        "<top><num>1</num><title>who won</title><question>Say who</question></top>",
    ],
)
def test_the_query_is_found_among_other_text(here, content):
    assert queries(here.write("topics", content)) == ["who won"]


def test_other_columns_can_still_be_chosen(here):
    path = here.write("topics", "id,title,question\n1,Bowl,who won\n")
    assert queries(path, topic_fields=["title", "desc"]) == ["Bowl who won"]
    assert queries(path, topic_columns=["query=title"]) == ["Bowl"]


def test_a_query_object_without_text_is_refused():
    with pytest.raises(LexsieveError, match="object of"):
        read_topics([{"id": 1, "query": {"en": "hat", "de": "Hut"}}])


@pytest.mark.parametrize("end", ["", "</title>"])
@pytest.mark.parametrize(
    ("title", "query"),
    [
        ("Effects of <i>E. coli</i> on cattle", "Effects of E. coli on cattle"),
        ("Effects of <species>yeast</species> on beer", "Effects of yeast on beer"),
        ("sort a List<String> in Java", "sort a List<String> in Java"),
        ("H<sub>2</sub>O <!-- note --> ice", "H2O ice"),
    ],
)
def test_tags_within_a_topics_field(here, title, query, end):
    content = f"<top>\n<num> 1\n<title> {title}{end}\n<other> more\n<desc> Long\n</top>"
    assert queries(here.write("topics", content)) == [query]


def test_only_real_markup_leaves_a_query(here, caplog):
    path = here.write("topics", "1\twhat is <b>heat</b> &amp; light\n2\tList<String> a<b\n")
    assert queries(path) == ["what is heat & light", "List<String> a<b"]
    assert "markup from 1 topic" in caplog.text


def test_topics_known_by_text_with_markup_match_their_judgements():
    rows = [{"query": "salt &amp; oil", "doc": "d1", "grade": 1}]
    assert list(read_topics(rows).queries) == list(read_qrels(rows).topics)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Put the <script> tag last. It is <b>good</b>.", "Put the <script> tag last. It is good."),
        ("A <script> tag: <script>go()</script> ends", "A tag: ends"),
        ("A <style> tag <script>go()</script> ends", "A <style> tag ends"),
        ("<p>Cut short</p><script>go(1, ", "Cut short"),
    ],
)
def test_an_unclosed_script(text, words):
    assert texts({"d1": text}) == [words]


@pytest.mark.parametrize("read", [read_qrels, read_run])
def test_a_list_in_an_id_cell_is_refused(here, read):
    rows = [{"query_id": "1", "doc_id": ["d1", "d3"], "score": 1}]
    exported = "query_id,doc_id,score\n1,\"['d1', 'd3']\",1\n"
    files = here.write("a", json.dumps(rows[0])), here.write("b", exported)
    topics = [{"query_id": [1, 2], "doc_id": "d1", "score": 1}]
    for given in (rows, pl.DataFrame(rows), *files, topics):
        with pytest.raises(LexsieveError, match="several values"):
            read(given)


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("columns", ["topic=query_id,doc=doc_id,grade=-", "grade=-", "topic,doc"])
def test_judgements_without_grades(here, separator, columns):
    path = here.write("qrels", "query_id,doc_id\n1,d1\n".replace(",", separator))
    with pytest.raises(LexsieveError, match="grade=-"):
        read_qrels(path)
    assert read_qrels(path, columns=[columns]).table.rows() == [("1", "d1", 1)]


def test_two_ids_are_no_header(here):
    path = here.write("qrels", "q1,d1\nq2,d2\n")
    with pytest.raises(LexsieveError, match=r"2 column.*topic,doc"):
        read_qrels(path)
    assert len(read_qrels(path, columns=["topic,doc"]).table) == 2


def test_a_score_is_the_grade_only_without_a_rival(here):
    def grade(last, **options):
        path = here.write("qrels", f"query_id,doc_id,score,{last}\n1,d1,7,2\n")
        return read_qrels(path, **options).table["grade"].item()

    assert (grade("label"), grade("title"), grade("human", columns=["grade=human"])) == (2, 7, 2)
    with pytest.raises(LexsieveError, match=r"human.*grade=NAME"):
        grade("human")


@pytest.mark.parametrize(("score", "message"), [(0.9, "rise with"), (0.1, "all equal")])
def test_scores_that_undo_the_ranks(here, caplog, score, message):
    path = here.write("run", f"1 Q0 a 1 0.1 x\n1 Q0 b 2 {score} x\n")
    assert ranking(path, columns=BY_RANK) == ["a", "b"]
    assert not caplog.text
    assert ranking(path) == ["b", "a"]
    assert message in caplog.text


@pytest.mark.parametrize("ranks", [(2, 1), (0, 0)])
def test_scores_that_agree_with_the_ranks(here, caplog, ranks):
    ranking(here.write("run", "1 Q0 a {} 0.1 x\n1 Q0 b {} 0.9 x\n".format(*ranks)))
    assert not caplog.text


def test_a_named_rank_orders_the_run(here):
    path = here.write("run", "qid,docno,rank,score\n1,a,1,0.1\n1,b,2,0.9\n")
    assert ranking(path, columns=["rank=rank"]) == ["a", "b"]


def test_objects_and_pairs_nested_by_topic(here):
    qrels = {"1": [{"doc_id": "d1", "relevance": 2}], "2": []}
    for given in (qrels, here.write("qrels", json.dumps(qrels))):
        assert read_qrels(given).table.rows() == [("1", "d1", 2)]
    run = {"1": [["d2", 2.0], ["d1", 3.0]], "2": []}
    for given in (run, here.write("run", json.dumps(run))):
        assert ranking(given) == ["d1", "d2"]


def test_an_unread_trec_part_is_named(here, caplog):
    record = "<DOC>\n<DOCNO>1</DOCNO>{}</DOC>"
    story = "<BODY><SLUG>one more story</SLUG><TEXT>Hot</TEXT></BODY><BYLINE>By Ann Lee</BYLINE>"
    assert texts(here.write("news", record.format(story))) == ["Hot"]
    assert not caplog.text
    path = here.write("patent", record.format("<TEXT>Hot</TEXT><CLAIMS>the new pan</CLAIMS>"))
    assert texts(path) == ["Hot"]
    assert "--text-fields title,text,claims" in caplog.text
    assert texts(path, text_fields=("text", "claims")) == ["Hot the new pan"]


@pytest.mark.parametrize("encoding", ["iso-8859-2", "utf-8"])
@pytest.mark.parametrize(
    "start", ['<html><meta charset="iso-8859-2">', '<?xml version="1.0" encoding="ISO-8859-2"?>']
)
def test_a_page_declares_its_encoding(here, start, encoding):
    assert texts(here.write("a.html", f"{start}<p>Łódź</p>".encode(encoding))) == ["Łódź"]


def test_a_first_line_of_word_grades_is_no_header(here):
    qrels = here.write("qrels", "q1 a Exact\nq2 b Partial\n")
    assert lexsieve.compare({"q1": {"a": 1.0}}, qrels).topics == ["q1", "q2"]


def test_a_corpus_beside_two_notes(here):
    here.write("docs/corpus.jsonl", '{"id":1,"text":"%s"}' % ("pot " * 50))
    here.write("docs/notes.txt", "to do")
    here.write("docs/more.md", "done")
    assert len(texts(here / "docs")) == 1


def test_markup_can_stay_in_a_query(here):
    topics = here.write("topics", "1\tthe <b>hot</b> pot\n")
    assert lexsieve.read_topics(topics, keep_markup=True).queries == {"1": "the <b>hot</b> pot"}


def test_documents_beside_one_data_file(here):
    for name, content in {
        "a.txt": "pot",
        "b.html": "lamp",
        "meta.json": '{"id":1,"text":"x"}',
    }.items():
        here.write(f"docs/{name}", content)
    with pytest.raises(LexsieveError, match="--leave-out"):
        texts(here / "docs")
    assert texts(here / "docs", leave_out=("meta.json",)) == ["pot", "lamp"]


def test_a_quote_that_swallows_rows(here, caplog):
    texts(here.write("prose", 'id,title,text\n1,Nail,"A nail\nlong, thin, and sharp"\n'))
    assert not caplog.text
    texts(here.write("rows", 'id,title,text\n1,Nail,"A nail\n2,Screw,A screw\n3,Bolt,Of 3"\n'))
    assert "Lines 2 to 4" in caplog.text
