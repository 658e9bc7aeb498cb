"""The study file in the `--out` folder, which repeats the study."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from lexsieve.core.errors import InputError, LexsieveError
from lexsieve.core.inputs import InMemory
from lexsieve.corpus.corpus import Corpus
from lexsieve.data.layout import QrelsLayout, TopicLayout
from lexsieve.data.topics import Topics
from lexsieve.evaluation.decision import Decision
from lexsieve.experiment.output import Output
from lexsieve.experiment.study import Study
from lexsieve.experiment.study_file import STUDY_FILE, read_study, study_text
from lexsieve.experiment.team import ROWS
from lexsieve.experiment.topic_set import TopicSet

TOPICS, QRELS, MODEL = "inputs/topics.jsonl", "inputs/qrels.txt", "inputs/descriptor-model"


def save_study(study: Study, corpus: Corpus, topics: TopicSet, output: Output) -> Study:
    """Write the study file, with a copy of any input that was in memory, and give what it says."""
    study = replace(study, **_copies_of_inputs(study, corpus, topics, output))
    text = study_text(study, output.folder)
    saved = _saved_in(output.folder)
    if not saved or study_text(saved, output.folder) != text:  # or else the user's comments stay
        output.write(STUDY_FILE, text)
    return study


def check_keeps_fitted(study: Study, out: Path) -> None:
    """Refuse to replace what `tune` wrote, which may be shipping, by any other study."""
    saved = _saved_in(out)
    if saved and saved.fitted:
        judged_alike = replace(study, **saved.part(Decision).values())
        if _has_data_in_memory(study) or study_text(judged_alike, out) != study_text(saved, out):
            raise InputError(
                out,
                None,
                "this folder holds a study that tune fitted, which the new study would replace. "
                "Choose another --out, or delete the folder.",
            )


def _saved_in(folder: Path) -> Study | None:
    try:
        return read_study(folder / STUDY_FILE)
    except LexsieveError:
        return None


def _has_data_in_memory(study: Study) -> bool:
    return _is_object(study.descriptor_model) or any(
        map(_in_memory, (study.documents, study.topics, study.qrels))
    )


def _in_memory(inputs: tuple[Any, ...]) -> bool:
    return any(isinstance(item, InMemory) for item in inputs)


def _is_object(model: Any) -> bool:
    return not isinstance(model, str | None)


def _copies_of_inputs(
    study: Study, corpus: Corpus, topics: TopicSet, output: Output
) -> dict[str, Any]:
    """Give the settings that read each copy."""
    changes: dict[str, Any] = {}
    if _in_memory(study.documents):
        has_rows = study.mapping or study.query_template
        changes["documents"] = output.folder / ROWS if has_rows else corpus.stored().folder
    if _in_memory(study.topics):
        columns = {label.replace("+", "_"): each for label, each in topics.forms.items() if label}
        rows = Topics(topics.queries, counts=topics.counts).rows()
        with_forms = (row | {name: columns[name][row["id"]] for name in columns} for row in rows)
        output.write(TOPICS, msgspec.json.Encoder().encode_lines(with_forms))
        changes |= TopicLayout().values()
        changes |= {"topics": output.folder / TOPICS, "compare_topic_fields": list(columns)}
    if _in_memory(study.qrels) and topics.qrels:
        output.write(QRELS, topics.qrels.to_trec())
        changes |= QrelsLayout().values() | {"qrels": output.folder / QRELS}
    if _is_object(study.descriptor_model):
        study.descriptor_model.save(output.folder / MODEL)
        changes["descriptor_model"] = output.folder / MODEL
    return changes | {"encoding": study.encoding, "keep_markup": study.keep_markup}
