import pytest

from lexsieve import LexsieveError, read_topics
from lexsieve.data.ids import match_ids
from lexsieve.data.readers.pairs.qrels import read_qrels
from lexsieve.evaluation.matching import judged_queries
from support import collection, jsonl

QUERIES = {"051": "Steel: rust & cracks", "52": "wind"}
TOPICS = {
    "tipster": "<top>\n<head> Tipster\n<num> Number: 051\n<title> Topic: Steel: rust\n& cracks\n"
    "<desc> Description:\nMore.\n</top>\n<top>\n<num> Number: 52 <title> wind\n</top>",
    "closed tags": "<TOP><NUM>051</NUM><TITLE>Steel: rust &amp; cracks</TITLE></TOP>"
    "<TOP><NUM>52</NUM><TITLE>wind</TITLE></TOP>",
    "web": '<?xml version="1.0"?><webtrack><topic number="051" type="faceted"><query>Steel: rust &amp; cracks'
    '</query><subtopic number="1">no</subtopic></topic><topic number="52"><query>wind</query></topic></webtrack>',
    "tsv": "051\tSteel: rust & cracks\r\n\r\n52\twind",
    "no header": "051;Steel: rust & cracks\n52;wind\n",
    "csv": "Query,Query ID\nSteel: rust & cracks,051\nwind,52\n",
    "jsonl": jsonl({"_id": "051", "text": "Steel: rust & cracks"}, {"_id": 52, "text": "wind"}),
    "smart": ".I 051\n.W\nSteel: rust &\ncracks\n.N\nnote\n.I 52\n.W\nwind\n.I 0\n",
}
JUDGEMENTS = [("1", "007", 2), ("1", "7", 0), ("2", "a#b", -1)]
QRELS = {
    "trec": "1 0 007 2\n1 0 7 0\n2 0 a#b -1\n",
    "untidy": "\ufeff# made in May\nqid iter docno rel\r\n1\t0  007 2.0\r\n\r\n 1 Q0 7 0 \n2 0 a#b -1\n1 0 007 2",
    "cranfield": "1 007 2 \n1 7 0\n2 a#b -1\n",
    "beir": "query-id\tcorpus-id\tscore\r\n1\t007\t2\r\n1\t7\t0\r\n2\ta#b\t-1\r\n",
    "spreadsheet": "Judgements;;\nGrade;Doc;Topic\n2;007;1\n0;7;1\n;;\n-1;a#b;2\n",
    "jsonl": jsonl(*({"query_id": t, "doc_id": d, "relevance": g} for t, d, g in JUDGEMENTS)),
}


@pytest.mark.parametrize("form", TOPICS)
def test_every_form_gives_the_same_topics(here, form):
    assert read_topics(here.write("topics", TOPICS[form])).queries == QUERIES


def test_topic_fields(here):
    path = here.write("topics", TOPICS["tipster"])
    assert (
        here.lexsieve("topics", path, "--topic-fields", "title,desc").stdout
        == "051\tSteel: rust & cracks More.\n52\twind\n"
    )
    assert "line 9: topic '52' has no desc" in here.refusal(
        "topics", path, "--topic-fields", "desc"
    )


@pytest.mark.parametrize(
    ("file", "name", "query"),
    [
        ("topics.1-50.txt", "001", "Antitrust Cases Pending"),
        ("topics.adhoc.51-100.txt", "051", "Airbus Subsidies"),
        (
            "topics.adhoc.101-150.txt",
            "101",
            'Design of the "Star Wars" Anti-missile Defense System',
        ),
        ("topics.adhoc.301-350.txt", "301", "International Organized Crime"),
    ],
)
def test_real_trec_topics(file, name, query):
    queries = read_topics(collection("trec") / file).queries
    assert (len(queries), queries[name]) == (50, query)


@pytest.mark.parametrize("form", QRELS)
def test_every_form_gives_the_same_judgements(here, form):
    assert read_qrels(here.write("qrels", QRELS[form])).table.rows() == JUDGEMENTS


def test_cacm_rows_are_all_relevant(here):
    assert read_qrels(here.write("qrels", "01 1410  0 0\n01 0756 0 0\n")).table.rows() == [
        ("01", "1410", 1),
        ("01", "0756", 1),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 0 a 1\n1 0 b\n", "line 2: this line does not have 4 columns"),
        ("1 0 a 1\n\n1 0 b high\n", "line 3: the grade 'high'"),
        ("1 0 a 1\n1 0 a 0\n", "line 2: line 1 gives document 'a' another grade"),
        ("1 Q0 a 1 2.5 run\n", "swapped"),
        ("\n", "empty"),
    ],
)
def test_bad_judgements(here, content, message):
    with pytest.raises(LexsieveError, match=message):
        read_qrels(here.write("qrels", content))


def test_zeros_are_ignored_only_where_that_leaves_no_choice():
    assert match_ids(["051", "7", "007", "09"], ["51", "7", "9", "009"]) == {"051": "51", "7": "7"}


def test_smart_topics_are_numbered_by_position_only_when_the_judgements_are(here, caplog):
    topics = read_topics(here.write("topics", ".I 001\n.W\na\n.I 004\n.W\nb\n"))
    assert judged_queries(topics, read_qrels(here.write("a", "1 x 1\n4 y 1\n")))[0].queries == {
        "1": "a",
        "4": "b",
    }
    assert not caplog.text
    assert judged_queries(topics, read_qrels(here.write("b", "1 x 1\n2 y 1\n")))[0].queries == {
        "1": "a",
        "2": "b",
    }
    assert "by position" in caplog.text


def test_judgements_keyed_by_query_text(here):
    path = here.write(
        "quepid.csv", 'query,docid,rating\n"Steel: rust & cracks",a,3\nWind ,b,1\nwind,c,\n'
    )
    queries, qrels = judged_queries(
        read_topics(here.write("topics", TOPICS["tsv"])), read_qrels(path)
    )
    assert (queries.queries, qrels.table.rows()) == (QUERIES, [("051", "a", 3), ("52", "b", 1)])
    assert list(judged_queries(read_topics(path), read_qrels(path))[0].queries.values()) == [
        "Steel: rust & cracks",
        "Wind",
    ]
