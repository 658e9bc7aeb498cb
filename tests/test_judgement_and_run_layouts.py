"""Judgements and runs as tracks, tools and search teams write them."""

import io
import json
import zipfile

import pytest

import lexsieve
from lexsieve import LexsieveError
from support import jsonl
from test_topic_layouts import parquet

# Topic 1 has its relevant document second, and topic 2 has it first: AP is .75.
HITS = [("1", "d3", 1, 2.5), ("1", "d1", 2, 1.5), ("2", "d2", 1, 3.5)]
GRADES = [("1", "d1", 1), ("1", "d3", 0), ("2", "d2", 2)]
DOCUMENTS = {"d1": "An old stone bridge.", "d2": "Fresh rye bread.", "d3": "An apple orchard."}


def lines(template, rows, header=""):
    return header + "".join(template.format(*row) + "\n" for row in rows)


def xlsx(*rows):
    cells = ("".join(f'<c t="str"><v>{cell}</v></c>' for cell in row) for row in rows)
    sheet = "".join(f"<row>{row}</row>" for row in cells)
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = '<Relationships><Relationship Id="a" Type="{}/{}" Target="{}"/></Relationships>'
    parts = {
        "_rels/.rels": links.format(kind, "officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": '<workbook><sheets><sheet name="A" r:id="a"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": links.format(kind, "worksheet", "worksheets/a.xml"),
        "xl/worksheets/a.xml": f"<worksheet><sheetData>{sheet}</sheetData></worksheet>",
        "[Content_Types].xml": "<Types/>",
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


RUN, QRELS = lines("{0} Q0 {1} {2} {3} r", HITS), lines("{0} 0 {1} {2}", GRADES)
RUNS = {
    "no name": lines("{0} Q0 {1} {2} {3}", HITS),
    "scores": lines("{0}\t{1}\t{3}", HITS),
    "unsorted scores": lines("{0}\t{1}\t{3}", HITS[::-1]),
    "whole scores": "1 d3 25\n1 d1 15\n2 d2 35\n",
    "round scores": "1 d3 2.0\n1 d1 1.0\n2 d2 1.0\n",
    "negative scores": "1 d1 -2\n1 d3 -1\n2 d2 -1\n",
    "ranks": lines("{0} {1} {2}", HITS),
    "ranks from 0": "1 d3 0\n1 d1 1\n2 d2 0\n",
    "ranks with gaps": "1 d3 1\n1 d1 5\n2 d2 2\n",
    "named scores": "qid docid score\n1 d3 2\n1 d1 1\n2 d2 1\n",
    "colbert": lines("{0}\t{1}\t{2}\t{3}", HITS),
    "commas": lines("{0},{1},{3}", HITS),
    "quoted": lines('"{0}"\t"{1}"\t"{3}"', HITS),
    "decimal commas": lines("{0};{1};{3}", HITS, "topic;doc;score\n").replace(".", ","),
    "pyterrier": lines("{0},9,{1},{2},{3},a b", HITS, "qid,docid,docno,rank,score,query\n"),
    "named ranks": lines("{2},{1},{0}", HITS, "Position,Doc ID,Query ID\n"),
    "jsonl": jsonl(*({"qid": int(t), "pid": d, "score": s} for t, d, _, s in HITS)),
    "nested": json.dumps({"1": {"d1": 1.5, "d3": 2.5}, "2": {"d2": 3.5}}, indent=1),
    "nested lists": json.dumps({"1": ["d3", "d1"], "2": ["d2"]}),
    "parquet": parquet(q_id=["1", "1", "2"], doc_id=["d3", "d1", "d2"], score=[2.5, 1.5, 3.5]),
    "xlsx": xlsx(["topic", "doc", "rank", "score"], *HITS),
}
JUDGEMENTS = {
    "cisi": "     1     d1\t0\t0.000000\n     2     d2\t0\t0.000000\n",
    "tabs first": lines("{0}\t0\t{1} {2}", GRADES),
    "tabs last": lines("{0} 0\t{1}\t{2}", GRADES),
    "commas": lines("{0},{1},{2}", GRADES),
    "decimal commas": lines("{0} 0 {1} {2},00", GRADES),
    "header in another order": lines("{1} {0} {2}", GRADES, "docid qid rel\n"),
    "prels": lines("{0} {1} {2} 1 0.25", GRADES),
    "subtopics": "1 1 d1 0\n1 2 d1 1\n1 1 d3 0\n2 1 d2 1\n",
    "named subtopics": "topic,subtopic,doc,grade\n1,a,d1,0\n1,b,d1,1\n2,a,d2,1\n",
    "ntcir": lines("{0} {1} L{2}", GRADES),
    "wands": "id\tquery_id\tproduct_id\tlabel\n0\t1\td1\tExact\n1\t1\td3\tIrrelevant\n2\t2\td2\tExact\n",
    "esci": "query,query_id,product_id,esci_label\na,1,d1,S\na,1,d3,I\nb,2,d2,E\n",
    "nested": json.dumps({"1": {"d1": 1, "d3": 0}, "2": {"d2": 1}}),
    "nested lists": json.dumps({"1": ["d1"], "2": ["d2"]}),
    "parquet": parquet(**{"query-id": [1, 2], "corpus-id": ["d1", "d2"], "score": [1, 1]}),
    "xlsx": xlsx(["Ratings of May"], ["Topic", "Doc", "Rating"], *GRADES),
}


def mean(comparison, measure="AP"):
    return comparison.mean(next(iter(comparison.runs)), measure)


@pytest.fixture
def score(here):
    def score(run=RUN, qrels=QRELS, measure="AP", **options):
        contents = qrels if isinstance(qrels, list) else [qrels]
        paths = [here.write(f"qrels{place}", content) for place, content in enumerate(contents)]
        result = lexsieve.compare(here.write("run", run), paths, measures=[measure], **options)
        return pytest.approx(mean(result, measure), abs=1e-4)

    return score


@pytest.fixture
def study(here):
    def study(topics, qrels):
        rows = ({"id": name, "text": text} for name, text in DOCUMENTS.items())
        return lexsieve.run(
            documents=here.write("docs.jsonl", jsonl(*rows)),
            topics=here.write("topics", topics),
            qrels=[here.write(f"qrels{place}", content) for place, content in enumerate(qrels)],
            variants=["FT"],
            engine="smart",
            workers=1,
            out=here / "out",
        )

    return study


@pytest.mark.parametrize("layout", RUNS)
def test_every_run_gives_the_same_score(score, layout):
    assert score(run=RUNS[layout]) == 0.75


@pytest.mark.parametrize("layout", JUDGEMENTS)
def test_all_judgements_give_the_same_score(score, layout):
    assert score(qrels=JUDGEMENTS[layout]) == 0.75


def test_ids_may_hold_spaces_between_tabs(score):
    assert score("1 Q0 my%20doc 1 1 r\n", "1\tmy doc\t1\n") == 1


def test_a_document_has_its_highest_grade_over_subtopics(score, caplog):
    qrels = "1 1 a 1\n1 2 a 0\n1 1 b 0\n1 2 b 1\n1 1 c 0\n1 2 c 0\n"
    assert score("1 a 3.5\n1 c 2.5\n1 b 1.5\n", qrels) == 0.8333
    assert "highest grade" in caplog.text


@pytest.mark.parametrize("half", ["1.5", "1,5"])
def test_fractional_grades_are_not_truncated(score, half):
    ideal, found = 1.5 + 1 / 1.58496, 1 + 1.5 / 1.58496
    qrels = f"1 0 a 1\n1 0 b {half}\n"
    assert score("1 a 2.5\n1 b 1.5\n", qrels, "nDCG@10") == found / ideal


@pytest.mark.parametrize(
    "options",
    [
        {"run": "1 d3 2\n1 d1 1\n2 d2 1\n", "run_columns": "topic,doc,score"},
        {"run": "1 d1 2\n1 d3 1\n2 d2 1\n", "run_columns": "topic,doc,rank"},
        {"run": lines("{1} {3} x {0}", HITS), "run_columns": "doc,score,-,topic"},
        {"run": lines("{0},{1},{3}", HITS, "qid,hit,bm25\n"), "run_columns": "doc=hit,score=bm25"},
        {
            "qrels": lines("{0} 0 {1} {2} 0 1 1 1", GRADES),
            "qrels_columns": "topic,-,doc,grade,-,-,-,-",
        },
        {"run": lines("{0} {1}", HITS), "run_columns": "topic,doc"},
        {"qrels": "1,d1\n2,d2\n", "qrels_columns": "topic,doc"},
        {
            "qrels": lines("{0},{1},1,{2}", GRADES, "qid,doc,score,Avg Rating\n"),
            "qrels_columns": "grade=avg_rating",
        },
    ],
)
def test_columns_can_be_named(score, options):
    assert score(**options) == 0.75


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"run": "1 d3 2\n1 d1 1\n"}, "ranks or scores.*--run-columns"),
        ({"run": "1 d3 20\n1 d1 40\n1 d2 30\n"}, "ranks or scores"),
        ({"run": "1 d3 1\n1 d1 1\n"}, "swapped"),
        ({"run": QRELS}, "swapped"),
        ({"run": "1 d3 1 0.1\n1 d1 2 0.9\n"}, "--run-columns"),
        ({"run": "qid,hit,bm25\n1,d1,2\n1,d3,1\n"}, "--run-columns"),
        ({"run": 'qid,doc,score\n1,d1,"1,200"\n1,d3,900\n'}, "'1,200' is not a number"),
        ({"run_columns": "topic,doc,score"}, "does not have the 3 columns"),
        ({"run_columns": "topic,score"}, "incomplete"),
        ({"run_columns": "score=bm25"}, "no header has 'bm25'"),
        ({"run": RUNS["nested"], "run_columns": "topic,doc,score"}, "Leave out --run-columns"),
        ({"run": lines("{0} {1}#0 {3}", HITS)}, "--passage-separator"),
        ({"passage_separator": "#"}, "separates no id"),
        ({"qrels": RUNS["colbert"]}, "swapped"),
        ({"qrels": RUNS["pyterrier"]}, "swapped"),
        ({"qrels": "1 0 d1 2 1\n1 0 d3 2 0\n"}, "--qrels-columns"),
        ({"qrels": "1 0 d1 1 0 1\n"}, "--qrels-columns"),
        ({"qrels": "1 d1 1 7\n1 d3 0 7\n"}, "second column.*--qrels-columns"),
        ({"qrels": "qid,doc,stars\n1,d1,1\n"}, "--qrels-columns"),
        ({"qrels": jsonl({"qid": 1, "doc": "d1", "stars": 1})}, "grade=NAME"),
        ({"qrels": "1 1 d1 1\n1 2 d1 0\n1 2 d1 1\n"}, "line 3: line 2 gives"),
        ({"qrels": [QRELS, "1 0 d1 2\n"]}, "two grades"),
        ({"qrels": JUDGEMENTS["parquet"], "qrels_columns": "topic,doc,grade"}, "role=name"),
        ({"qrels": JUDGEMENTS["parquet"], "qrels_columns": "grade=stars"}, "no column is called"),
    ],
)
def test_what_would_be_a_guess_is_refused(score, options, message):
    with pytest.raises(LexsieveError, match=message):
        score(**options)


@pytest.mark.parametrize("mark", ["#", "-", "::"])
def test_a_document_has_the_score_of_its_best_passage(score, mark):
    run = f"1 d-1{mark}0 1.5\n1 d-2{mark}0 2.5\n1 d-2{mark}1 2.4\n1 d-1{mark}7 3.5\n"
    assert score(run, "1 0 d-1 1\n", passage_separator=mark) == 1


def test_a_partly_graded_unjudged_file_adds_to_the_judgements(score, caplog):
    own = "qid,doc,stars\n01,d1,1\n"
    unjudged = "topic,query,doc,grade,best rank,runs\n1,'-x,'=d,1,1,a b\n1,'-x,d9,,3,a\n"
    run = "1 =d 3.5\n1 d1 2.5\n1 d9 1.5\n"
    assert score(run, [own, unjudged], qrels_columns="grade=stars") == 1
    assert "Skipped 1 row(s)" in caplog.text


def test_judgements_by_text_and_by_id_add_up(study):
    by_text = "query,docid,rating\nStone Bridge,d1,1\n"
    result = study("7\tstone bridge\n8\trye bread\n", [by_text, "8 0 d2 1\n"])
    assert (result.topics, mean(result)) == (["7", "8"], 1)


def test_one_table_holds_topics_and_judgements(study):
    table = "query,id,title,rating\nbridge,d1,Arch,2\nbridge,d3,Tree,0\nbread,d2,Loaf,1\n"
    result = study(table, [table])
    assert (list(result.queries.values()), mean(result)) == (["bridge", "bread"], 1)


def test_microblog_topics_match_their_numbers(study, caplog):
    topics = "<top><num>MB001<title>bridge</top><top><num>MB002<query>bread</top>"
    assert mean(study(topics, [QRELS])) == 1
    assert "'MB001' to '1'" in caplog.text


@pytest.mark.parametrize(
    ("ours", "theirs", "do_match"),
    [
        ("WT04-1 WT04-2", "1 2", True),
        ("10.2452/401-AH 10.2452/402-AH", "401 402", True),
        ("1 2", "AILA_Q1 AILA_Q2", True),
        ("qa qb", "QA QB", True),
        ("A.1 A.2", "B.1 B.2", False),
        ("A1 B1", "1 2", False),
        ("7_1 7_2", "1 2", False),
    ],
)
def test_a_prefix_or_case_is_overlooked_only_one_to_one(score, here, ours, theirs, do_match):
    topics = here.write("topics", lines("{}\tbridge", zip(ours.split())))
    run, qrels = (lines(form, zip(theirs.split())) for form in ("{} d1 0.5", "{} 0 d1 1"))
    if do_match:
        assert score(run, qrels, topics=topics) == 1
    else:
        with pytest.raises(LexsieveError, match="share no topic id"):
            score(run, qrels, topics=topics)


def test_document_ids_keep_their_case(score):
    assert score("1 D1 2.5\n1 d2 1.5\n", "1 0 d1 1\n1 0 d2 1\n") == 0.25
