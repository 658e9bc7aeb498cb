"""Runs a study on each of several collections, and joins their results."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexsieve.core.errors import IncompleteGrid, LexsieveError, WorkerError, excerpt
from lexsieve.core.inputs import InMemory
from lexsieve.core.progress import log
from lexsieve.core.settings import Given, option_name
from lexsieve.core.unused import refuse_unused
from lexsieve.engines.registry import engines_of, models_of, started
from lexsieve.evaluation.decision import USUAL_DEPTH, Decision
from lexsieve.experiment.study import Study, TestCollection
from lexsieve.experiment.study_file import is_study_file, overridden, read_study

if TYPE_CHECKING:
    from lexsieve.engines.base import Engine
    from lexsieve.evaluation.comparison import Comparison

RunOne = Callable[[str, Study, list["Engine"]], "Comparison"]  # gets the collection's name too
OF_ONE_COLLECTION = ("topics", "qrels", "expect_documents", "from_index")
OF_RANKING = ["topic_fields", "clean_topics", "query_variant", "tagger", "language", "stemmer"]
OF_RANKING += ["stopwords", "k1", "b", "mu", "fb_docs", "fb_terms", "fb_weight"]


def studies_of(
    arguments: TestCollection, datasets: Sequence[str], given: Given
) -> dict[str, Study]:
    """Give the study of each collection that a call names, if it names several, or a dict of them."""
    inputs = arguments.documents
    if by_name := _dict_of_studies(inputs):
        bases = by_name
    elif inputs and all(map(is_study_file, inputs)):
        bases = dict(zip(_names_of(inputs), map(read_study, inputs), strict=True))
    elif any(map(is_study_file, inputs)) or (inputs and datasets[1:]):
        raise LexsieveError(
            "document files cannot be mixed with study files or several datasets. "
            "Give the documents a study file of their own."
        )
    else:
        bases = {}
    # One --dataset overrides that of a single study file, as any other option does.
    overrides = len(bases) == len(datasets) == 1 and any(base.dataset for base in bases.values())
    if not by_name and (overrides or len(bases) + len(datasets) < 2):
        return {}
    for dataset in datasets:
        _add(bases, dataset.replace("/", "-"), Study(dataset=dataset))
    if len(bases) > 1:
        refuse_unused(
            given,
            dict.fromkeys(OF_ONE_COLLECTION, "on several collections, which each have their own"),
        )
    shared = {name: value for name, value in given.items() if name != "dataset"}
    return {name: overridden(base, arguments, shared) for name, base in bases.items()}


def _dict_of_studies(inputs: Sequence[Any]) -> dict[str, Study]:
    data = inputs[0].data if inputs and isinstance(inputs[0], InMemory) else None
    if isinstance(data, list | tuple) and any(isinstance(each, Study) for each in data[:1]):
        raise LexsieveError('each Study needs a name. Give a dict, such as {"cacm": study}.')
    studies: dict[str, Study] = {}
    if isinstance(data, Mapping) and all(map(_is_study, data.values())):
        for name, study in data.items():
            _add(studies, str(name), study if isinstance(study, Study) else read_study(study))
    return studies


def _is_study(item: Any) -> bool:
    return isinstance(item, Study) or (is_study_file(item) and Path(item).is_file())


def _names_of(files: Sequence[str]) -> list[str]:
    """Name collections after their files' stems or, where those repeat, after their folders."""
    paths = [Path(file).absolute() for file in files]
    if len(set(paths)) < len(paths):
        raise LexsieveError("a study file is named twice. Name each file once.")
    stems = [path.stem for path in paths]
    names: dict[str, None] = {}
    for path in paths:
        _add(names, path.stem if stems.count(path.stem) == 1 else path.parent.name, None)
    return list(names)


def _add(collections: dict[str, Any], name: str, item: Any) -> None:
    """Add a collection under a name that can be its folder's, on any system."""
    if name.casefold() in map(str.casefold, collections):
        raise LexsieveError(
            f"two collections are called {excerpt(name)}. Rename or remove one collection."
        )
    if not name.strip(". ") or not name.isprintable() or {"/", "\\"} & set(name):
        raise LexsieveError(f"{excerpt(name)} cannot be a folder's name. Rename that collection.")
    collections[name] = item


def check_comparable(studies: Mapping[str, Study]) -> None:
    """Refuse collections whose rows would not mean the same in one table."""
    for name, study in studies.items():
        engines_of(study)
        if not (study.qrels or study.dataset):
            raise LexsieveError(
                f"{name} has no judgements, so it cannot be compared with other collections."
            )
    (first, wanted), *others = ((name, dict(_shared(study))) for name, study in studies.items())
    for name, own in others:
        if setting := next((each for each in wanted if own[each] != wanted[each]), None):
            raise LexsieveError(
                f"{first} and {name} differ in their {setting}, so one table cannot hold both. "
                f"Give {option_name(setting, Study)} for all collections."
            )


def _shared(study: Study) -> Iterator[tuple[str, Any]]:
    """Yield the settings that all collections must share, in forms that can be compared."""
    from lexsieve.experiment.grid import variants_of

    decision = study.part(Decision, depth=study.depth or USUAL_DEPTH, min_grade=1)
    yield "engine", list(dict.fromkeys(kind.name for kind, _ in models_of(study)))
    yield "model", [(kind.name, name) for (kind, _), name in models_of(study).items()]
    yield "compare_topic_fields", study.compare_topic_fields
    yield "latency", study.latency
    yield from (decision.values() | {"measures": decision.shown}).items()
    yield "baseline", variants_of(study)[0]


def differing_settings(studies: Mapping[str, Study]) -> list[str]:
    """Name the settings of analysis and ranking that are not the same for all collections."""
    return [
        name for name in OF_RANKING if len({getattr(study, name) for study in studies.values()}) > 1
    ]


def run_each(
    studies: Mapping[str, Study], run_one: RunOne
) -> tuple[dict[str, "Comparison"], dict[str, str]]:
    """Give the results by collection, and the cause of each one's failure."""
    results, failures = {}, {}
    with started(next(iter(studies.values()))) as running:  # so that Java starts only once
        check_comparable(studies)
        for name, study in studies.items():
            log.info("Collection: %s", name)
            try:
                with started(study, running) as engines:
                    results[name] = run_one(name, study, engines)
            except (LexsieveError, OSError) as error:
                failures[name] = str(error)
                log.warning("%s failed. Continuing with the other collections.", name)
                running = [] if isinstance(error, WorkerError) else running
    return results, failures


def incomplete(failures: Mapping[str, str], comparison: "Comparison | None") -> IncompleteGrid:
    causes = "".join(f"\n  {name}: {cause}" for name, cause in failures.items())
    return IncompleteGrid(
        f"these collections failed. Finished work is kept, so the same command resumes.{causes}",
        comparison,
    )
