"""Topics and query logs as tracks and search teams publish them."""

import io
import json

import polars as pl
import pytest

from lexsieve import LexsieveError, read_topics
from support import jsonl

A, B = "stone bridge", "rye bread"
BOTH = {"1": A, "2": B}


def each(template, before="", after=""):
    """A file with the template filled in for both topics."""
    return before + "".join(template.format(*topic) + "\n" for topic in BOTH.items()) + after


def parquet(**columns):
    pl.DataFrame(columns).write_parquet(file := io.BytesIO())
    return file.getvalue()


LAYOUTS = {
    "clef": each("<top>\n<num> {0} </num>\n<EN-title> {1} </EN-title><EN-desc>x</EN-desc></top>"),
    "clef xml": each('<topic lang="en"><identifier>{0}</identifier><title>{1}</title></topic>'),
    "clinical trials": each(
        '<topic number="{0}">\n{1}\n</topic>', '<topics task="t">', "</topics>"
    ),
    "doc": each("<DOC>\n<DOCNO> {0} </DOCNO>\n {1}\n</DOC>"),
    "microblog": each(
        "<top><num> Number: {0} </num><query>{1}</query><querytime>Mon</querytime></top>"
    ),
    "covid": each('<topic number="{0}"><query>{1}</query><question>Why?</question></topic>'),
    "ntcir 1": each("<TOPIC q={0}>\n<TITLE>{1}</TITLE><DESCRIPTION>More</DESCRIPTION></TOPIC>"),
    "ntcir www": each(
        "<query><qid>{0}</qid><content>{1}</content><description>All there is to know of {1}"
        "</description></query>",
        "<queries>",
    ),
    "inex": each(
        '<inex_topic topic_id="{0}" ct_no="7"><title>{1}</title></inex_topic>', "<?xml ?>"
    ),
    "legal": each(
        "<ProductionRequest><RequestNumber>{0}</RequestNumber><RequestText>{1}</RequestText>"
        "<BooleanQuery><FinalQuery>a OR b</FinalQuery></BooleanQuery></ProductionRequest>",
        "<TrecLegalProductionRequest>",
    ),
    "precision medicine": each(
        '<topic number="{0}"><disease>{1}</disease><gene>ABC{0} amplification</gene>'
        "<other>Gout {0}</other></topic>"
    ),
    "topic as text": each("<item><id>{0}</id><topic>{1}</topic></item>"),
    "indri": each("<query><number>{0}</number><text>{1}</text></query>", "<parameters>"),
    "attributes": each('<need id="{0}" query="{1}"/>', "<needs>"),
    "cdata": each("<topic><id>{0}</id><title><![CDATA[{1}]]></title></topic>"),
    "inner tags": each('<topic id="{0}"><title><b>{1}</b></title></topic>'),
    "escaped html": each('<Topic number="{0}"><Title>&lt;p&gt;{1}&lt;/p&gt;</Title></Topic>'),
    "colon": each("{0}:{1}"),
    "million query": each("{0}:4:{1}"),
    "aila": each("{0}||{1}"),
    "bar": each("{0}|{1}"),
    "genomics": each("<{0}>{1}"),
    "lisa": each("{0}\n{1} #"),
    "npl": each("{0}\n{1}\n/"),
    "time": each("*FIND      {0}\n\n {1}\n", after="*STOP\n"),
    "question id": each("{0},{1}", "QuestionID,Question\n"),
    "wands": each("{0}\t{1}\tFood", "query_id\tquery\tquery_class\n"),
    "question json": json.dumps(
        [{"question_id": n, "question": "Why?", "query": q} for n, q in BOTH.items()]
    ),
    "tags in json": jsonl(*({"id": n, "text": q, "raw": "<top>"} for n, q in BOTH.items())),
    "id to query": json.dumps(BOTH, indent=1),
    "id to fields": json.dumps({n: {"title": q, "narrative": "x"} for n, q in BOTH.items()}),
    "wrapped": json.dumps({"corpus": {"d": "x"}, "queries": BOTH}),
    "wrapped list": json.dumps({"data": [{"id": n, "text": q} for n, q in BOTH.items()]}),
    "by columns": json.dumps({"qid": {"0": 1, "1": 2}, "query": {"0": A, "1": B}}),
    "parquet": parquet(_id=[1, 2], text=[A, B]),
    "esci": each("7{0},{1},{0},p,E\n8{0},{1},{0},r,I", "id,query,query_id,product_id,esci_label\n"),
}
LOGS = {
    "tab": f"{A}\t30\n{B}\t4\n{A.upper()}\t2\n",
    "comma": f"{A},32\n{B},4\n",
    "header": f"search_term,searches\n{A},32\n{B},4\n,9\n",
    "total": f"query,count\n{A},32\n{B},4\nTotal,36\n",
    "count first": f"Frequency\tKeyword\n32\t{A}\n4\t{B}\n",
    "console": f"Top queries,Clicks,Impressions,CTR\n{A},1,32,3%\n{B},0,4,0%\n",
    "uniq": f"     32 {A}\n      4 {B}\n      3 \n",
    "falling counts": f"32\t{A}\n2\t{B}\n2\t{B.upper()}\n",
    "repeats": f"{A}\n" * 32 + f"{B}\n" * 4,
    "one column": "Search term\n" + f"{A}\n" * 32 + f"{B}\n" * 4,
    "json": json.dumps({A: 32, B: 4}),
    "jsonl": jsonl({"query": A, "count": 32}, {"query": B, "count": 4}),
}


@pytest.fixture
def read(here):
    return lambda content, **options: read_topics(here.write("topics", content), **options)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_topics(read, layout):
    topics = read(LAYOUTS[layout])
    assert (topics.queries, topics.counts) == (BOTH, {"1": 1, "2": 1})


@pytest.mark.parametrize("layout", LOGS)
def test_every_log_gives_the_same_counts(read, caplog, layout):
    topics = read(LOGS[layout])
    assert {query: topics.counts[name] for name, query in topics.queries.items()} == {A: 32, B: 4}
    assert "weighted by its frequency" in caplog.text


def test_counts_may_have_thousands(read):
    assert list(read(f'query,count\n{A},"1,200"\n{B},0.5\n').counts.values()) == [1200, 0.5]


@pytest.mark.parametrize(
    "queries",
    [
        ["paris, france", "rome, italy"],
        ["10:30 train", "keyword", "4 seasons", "iphone 12"],
        ["1984", "stone bridge", "2001"],
        ["[solved] no sound", "a<b"],
    ],
)
def test_a_list_of_queries_stays_whole(read, queries):
    assert list(read("\n".join(queries)).queries.values()) == queries


@pytest.mark.parametrize(
    "content",
    [
        f"{A}\t['masons']\n{B}\t[\"a baker\", 'mills']\n",
        f"question,answer\n{A},masons\n{B},a baker\n",
        json.dumps([A, B]),
        f"id,query,title,text,rating\nd1,{A},Arch,Old,1\nd2,{A},Pier,New,0\nd1,{B},Arch,Old,0\n",
    ],
    ids=["dpr", "answers", "json list", "with documents"],
)
def test_topics_without_ids(read, content):
    topics = read(content)
    assert (list(topics.queries.values()), set(topics.counts.values())) == ([A, B], {1})


def test_each_turn_of_a_conversation_is_a_topic(read):
    turns = [{"number": int(n), "raw_utterance": q, "rewritten": "x"} for n, q in BOTH.items()]
    content = json.dumps([{"number": 7, "title": "a town", "turn": turns}])
    assert read(content).queries == {"7_1": A, "7_2": B}
    assert read(content, topic_fields="rewritten").queries == {"7_1": "x", "7_2": "x"}


def test_the_shortest_unknown_text_is_the_title(read, caplog):
    content = each(
        "<case><caseno>{0}</caseno><lang>en</lang><url>http://a/{0}</url><kind>easy</kind>"
        "<story>A long tale of {1}</story><gist>{1}</gist></case>"
    )
    assert read(content).queries == BOTH
    assert "<gist>, its shortest text" in caplog.text
    assert read(content, topic_fields=["title", "kind"]).queries["1"] == f"{A} easy"
    assert read(content, topic_columns="query=story").queries["1"] == f"A long tale of {A}"


def test_a_summary_is_the_default_query_but_no_title(read):
    content = each(
        '<topic number="{0}"><description>Of {1}</description><summary>{1}</summary></topic>'
    )
    assert read(content).queries == BOTH
    with pytest.raises(LexsieveError, match="--topic-fields from desc,smry"):
        read(content, topic_fields="title")


def test_one_of_several_files_may_lack_a_field(here):
    paths = here.write("a", f"1\t{A}\n"), here.write("b", "<top><num>2<title>rye<smry>bread</top>")
    assert read_topics(paths, ["title", "smry"]).queries == BOTH


def test_falling_numbers_that_never_repeat_are_ids(read, caplog):
    assert read(f"2\t{B}\n1\t{A}\n").queries == BOTH
    assert "count,query" in caplog.text


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (each("{0} {1}"), "id,query"),
        (each("{1}\t{0}"), "query,id"),
        (each("{0}\t2020\t{1}"), "id,-,query"),
        (each("{1},{0},9"), "query,id,-"),
        (each("{0}\t{1}", "ref\tneed\n"), "id,query"),
        (each("{0};{1}", "ref;need\n"), "id=ref,query=need"),
        (each("{0};x;{1}", "id;title;need\n"), "query=need"),
        (each("<a><key>{0}</key><b>{1}</b></a>"), "id=key"),
    ],
)
def test_columns_can_be_named(read, content, columns):
    assert read(content, topic_columns=columns.split(",")).queries == BOTH


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (each("{0} {1}"), "id,query or count,query"),
        (f"3\t{A}\n9\t{B}\n3\toak\n", "--topic-columns"),
        (each("{0}\t{1}\t30"), "id,query,count"),
        (each("{0},{1},30"), "id,query,count"),
        (each("{1}\t30\t2"), "--topic-columns"),
        (each("{1}\tan answer"), "query,-"),
        (each("{0}\t{1}", "ref\tneed\n"), "looks like a header"),
        (each("{1},{0}", "wording,total\n"), "looks like a header"),
        (each("{1},food", "wording,kind\n"), "--topic-columns"),
        (each("{0}\t0\td\t1"), "--topic-columns"),
        (each("{0}:{1}", after="oak table\n"), "line 3: no ':'"),
        (f"query,count\n{A},many\n", "line 2: the count 'many'"),
        (jsonl({"ref": 1, "need": A}, {"ref": 2, "need": B}), "query=NAME"),
        (each("<top><num>{0}</num><docid>9f{0}</docid><url>https://a.b/c</url></top>"), "no title"),
        (each("<a><b>{1}</b></a>"), "id=NAME"),
        ("<!DOCTYPE html><html><p id=1>Not found</p></html>", "web page"),
        ('["stone bridge", "rye', "not valid JSON"),
        (json.dumps({"data": [{"title": "Bridges", "paragraphs": [{"qas": []}]}]}), "nests"),
        (f"query;count\n{A};1.200\n", "the count '1.200'"),
        ("// exported\n" + json.dumps(BOTH), "other text around its JSON"),
        ("query_id\n1\n2\n", "a number where a query"),
        (b"%PDF-1.4\n1 0 obj\n", "not a text file"),
    ],
)
def test_what_would_be_a_guess_is_refused(read, content, message):
    with pytest.raises(LexsieveError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("layout", "options", "message"),
    [
        ("colon", {"topic_fields": ["title", "desc"]}, "no topic has a desc"),
        ("colon", {"topic_fields": ["titel"]}, "Did you mean title"),
        ("colon", {"topic_columns": ["query=text"]}, "no header has 'text'"),
        ("colon", {"topic_columns": ["id", "query", "count"]}, "do not have the columns"),
        ("colon", {"topic_columns": ["id", "query=text"]}, "one of the two forms"),
        ("colon", {"topic_columns": ["id", "qeury"]}, "Did you mean query"),
        ("parquet", {"topic_columns": ["id", "query"]}, "role=name"),
        ("parquet", {"topic_columns": ["query=need"]}, "no column is called 'need'"),
        ("covid", {"topic_columns": ["id", "query"]}, "role=name"),
        ("id to query", {"topic_columns": ["id", "query"]}, "Leave out --topic-columns"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(read, layout, options, message):
    with pytest.raises(LexsieveError, match=message):
        read(LAYOUTS[layout], **options)
