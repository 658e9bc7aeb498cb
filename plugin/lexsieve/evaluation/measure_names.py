"""Turns the names of ir_measures, of trec_eval and of our own measures into measures."""

import re
from collections.abc import Iterable

import ir_measures
from ir_measures import Measure

from lexsieve.core.errors import LexsieveError, excerpt
from lexsieve.evaluation.measures import GEOMETRIC, TrecEvalMeasure

TREC_EVAL_SETS = ("official", "set", "all_trec")
NOT_NUMBERS = {"runid", "relstring"}
# What trec_eval has and ir_measures lacks.
WITHOUT_PARAMETER = (
    *GEOMETRIC,
    *TrecEvalMeasure.GRADED,
    "11pt_avg",
    "binG",
    "utility",
    "num_nonrel_judged_ret",
)
WITH_PARAMETER = {
    "relative_P": ("{:.0f}", "5,10,15,20,30,100,200,500,1000"),
    "Rprec_mult": ("{:.2f}", "0.2,0.4,0.6,0.8,1.0,1.2,1.4,1.6,1.8,2.0"),
}
PARAMETERS = re.compile(r"(relative_P|Rprec_mult)(?:[._]([\d.,]{1,200}))?")


def parse_measures(names: Iterable[str | Measure]) -> list[Measure]:
    """The measures that these names stand for, each once. One name may stand for several."""
    return list(dict.fromkeys(measure for name in names for measure in _parse(name)))


def parse_measure(name: str | Measure) -> Measure:
    """The one measure of this name."""
    first, *others = _parse(name)
    if others:
        raise LexsieveError(
            f"{excerpt(str(name))} stands for several measures. Name one measure, such as {first}."
        )
    return first


def _parse(name: str | Measure) -> list[Measure]:
    try:
        measures = [name] if isinstance(name, Measure) else _named(name)
        for measure in measures:
            _validate(measure)
    except (AssertionError, KeyError, RecursionError, TypeError, ValueError):
        raise LexsieveError(
            f"unknown measure {excerpt(str(name))}. Give -m once for each measure, with names such as "
            "AP, P@10, nDCG@10, map, ndcg_cut.10, DFI, LevelP or LevelR."
        ) from None
    return measures


def _named(name: str) -> list[Measure]:
    if name in TREC_EVAL_SETS:
        from pytrec_eval import supported_nicknames

        members = sorted(supported_nicknames[name] - NOT_NUMBERS)
        return [measure for member in members for measure in _named(member)]
    if name in WITHOUT_PARAMETER:
        return [TrecEvalMeasure(name)]
    if found := PARAMETERS.fullmatch(name):
        spelling, defaults = WITH_PARAMETER[found[1]]
        values = [spelling.format(float(text)) for text in (found[2] or defaults).split(",")]
        if not all(0 < float(value) < 2**31 for value in values):
            raise ValueError(name)
        return [TrecEvalMeasure(f"{found[1]}_{value}") for value in values]
    try:
        _validate(measure := ir_measures.parse_measure(name))
        return [measure]
    except (AssertionError, NameError, ValueError):
        if name in ("prefs", "all_prefs", "qrels_jg"):  # these need other kinds of judgements
            raise ValueError(name) from None
        return ir_measures.parse_trec_measure(name)


def _validate(measure: Measure) -> None:
    if not 1 <= measure.params.get("cutoff", 1) < 2**31 or measure.params.get("rel", 1) <= 0:
        raise ValueError(measure)
    # ir_measures takes only whole levels, but we apply the level ourselves.
    (measure(rel=1) if "rel" in measure.params else measure).validate_params()
