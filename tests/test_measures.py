import random

import ir_measures
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexsieve
from lexsieve import DFI, LevelP, LevelR, LexsieveError
from lexsieve.evaluation.measure_names import parse_measures
from support import collection, program

ROBUST = ["AP", "P@10", "nDCG@10", "DFI", "DFI(missed='ignore')", "LevelP", "LevelR"]
ROBUST_VALUES = {
    "aplrob03a": [0.2998, 0.4510, 0.4409, 14.9144, 7.8536, 0.2822, 0.5131, 9.0691],
    "uwmtCR0": [0.2763, 0.4530, 0.4475, 17.5313, 7.2941, 0.2609, 0.4917, 10.8625],
    "humR03dc": [0.1248, 0.2200, 0.2529, 33.6050, 1.6614, 0.1985, 0.3092, 25.0371],
}


def test_the_robust_2003_runs():
    runs = [collection(f"trec/input.{name}.gz") for name in ROBUST_VALUES]
    result = lexsieve.compare(
        runs, collection("trec/robust03_qrels.txt.gz"), measures=ROBUST, correction="none"
    )
    for run, expected in zip(result.runs, ROBUST_VALUES.values(), strict=True):
        values = [*(result.mean(run, measure) for measure in ROBUST), result.median(run, "DFI")]
        assert [round(value, 4) for value in values] == expected
    assert [f"{change.p_corrected:.3g}" for change in result.changes("AP").values()] == [
        "0.0829",
        "1.3e-16",
    ]


def shared_values(trec_eval_output):
    """Its lines for the measures that have a name here too."""
    values = {}
    for name, topic, value in map(str.split, trec_eval_output.splitlines()):
        try:
            (measure,) = parse_measures([name])
        except LexsieveError:
            continue
        values[measure, topic] = float(value)
    return values


def assert_agrees(run, qrels, expected):
    measures = list({measure for measure, _ in expected})
    assert len(measures) >= 80
    result = lexsieve.compare([run], qrels, measures=measures)
    for (measure, topic), value in expected.items():
        ours = (
            result.mean(run.name, measure)
            if topic == "all"
            else result.by_topic(run.name, measure)[topic]
        )
        assert ours == pytest.approx(value, abs=0.0000501), (measure, topic)


@pytest.mark.parametrize(
    ("run", "output"), [("results.test", "out.test.aq"), ("results.trunc", "out.test.aqc")]
)
def test_trec_evals_own_test_files(run, output):
    folder = collection("trec_eval")
    expected = shared_values((folder / output).read_text())
    # Interpolated precision changed in version 10, which wrote these files.
    assert_agrees(
        folder / run,
        folder / "qrels.test",
        {key: v for key, v in expected.items() if key[0].NAME not in ("IPrec", "11pt_avg")},
    )


@pytest.mark.parametrize("seed", range(12))
def test_against_the_trec_eval_program(here, seed):
    choose = random.Random(seed)
    docs = [f"{prefix}{number}" for prefix in ("d", "D", "é") for number in range(30)]
    qrels = [
        f"{topic} 0 {doc} {choose.choice([[-2, -1, 0, 0, 1, 2, 3], [0], [0, 1], [1]][topic % 4])}\n"
        for topic in range(12)
        for doc in choose.sample(docs, choose.randint(1, 60))
    ]
    scores = [1, 1 + 1e-9, 2, 2.5, -1, 0, -0.0, 1e-50, 3e8, 3e8 + 1]  # some differ only as doubles
    run = [
        f"{topic} Q0 {doc} 0 {choose.choice(scores)} x\n"
        for topic in choose.sample(range(14), 11)
        for doc in choose.sample(docs, choose.randint(1, 90))
    ]
    choose.shuffle(run)
    files = here.write("qrels", "".join(qrels)), here.write("run", "".join(run))
    output = here.command([program("trec_eval"), "-q", "-c", "-m", "all_trec", *files]).stdout
    assert_agrees(files[1], files[0], shared_values(output))


def scores(measure, relevant, ranking):
    qrels = {"1": dict.fromkeys(relevant, 1)}
    return ir_measures.calc_aggregate(
        [measure], qrels, {"1": {doc: -rank for rank, doc in enumerate(ranking)}}
    )[measure]


def test_values_worked_out_by_hand():
    relevant, ranking = "abc", "xayb"
    assert scores(DFI, relevant, ranking) == pytest.approx((2 + 4 + 1001) / 6)
    assert scores(DFI @ 3, relevant, ranking) == pytest.approx((2 + 4 + 5) / 6)
    assert scores(DFI(missed="ignore"), relevant, ranking) == pytest.approx(1)
    assert scores(LevelP, "abc", "axyb") == pytest.approx((3 * 1 + 7 * 0.5) / 10)
    assert scores(LevelR, relevant, ranking) == pytest.approx((3 / 3 + 7 * 2 / 3) / 10)


def test_ir_measures_gives_a_missing_topic_the_worst_dfi():
    qrels = pd.DataFrame({"query_id": ["1", "2", "3"], "doc_id": "a", "relevance": [1, 1, 0]})
    measures = [ir_measures.parse_measure(name) for name in ("DFI", "LevelR", "AP")]
    values = ir_measures.calc_aggregate(measures, qrels, [ir_measures.ScoredDoc("1", "a", 1.0)])
    assert values == pytest.approx({DFI: (1 + 1001) / 2, LevelR: 1 / 3, ir_measures.AP: 1 / 3})


@given(
    st.permutations("abcdefgh"),
    st.sets(st.sampled_from("abcdefghij"), min_size=1),
    st.integers(1, 7),
    st.integers(1, 9),
)
def test_dfi_is_at_least_one_and_moving_a_relevant_document_up_never_raises_it(
    ranking, relevant, place, cutoff
):
    before = scores(DFI @ cutoff, relevant, ranking)
    assert before >= 1
    if ranking[place] in relevant:
        moved = [*ranking[: place - 1], ranking[place], ranking[place - 1], *ranking[place + 1 :]]
        assert scores(DFI @ cutoff, relevant, moved) <= before


def test_names():
    assert list(
        map(str, parse_measures(["map", "ndcg_cut.5,10", "recip_rank", "MAP", "P(rel=2)@5"]))
    ) == [
        "AP",
        "nDCG@5",
        "nDCG@10",
        "RR",
        "P(rel=2)@5",
    ]
    for name in ("P@0", "DFI(missed='no')", "AP(rel='x')", "f(x)"):
        with pytest.raises(LexsieveError, match="unknown measure"):
            parse_measures([name])
