"""The calls for descriptors."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

from lexsieve.api.reading import Documents, Reading, corpus_of
from lexsieve.core.inputs import is_prose
from lexsieve.core.settings import (
    DESCRIPTORS,
    INPUT,
    OUTPUT,
    File,
    Files,
    Given,
    Mark,
    takes,
)
from lexsieve.core.workers import worker_count
from lexsieve.descriptors.settings import Assigning, Recipe, Thesaurus
from lexsieve.experiment.placement import local_folder

if TYPE_CHECKING:
    from lexsieve.corpus.corpus import Corpus
    from lexsieve.descriptors.assignment import Assigned
    from lexsieve.descriptors.evaluation import Evaluation
    from lexsieve.descriptors.model import DescriptorModel
    from lexsieve.descriptors.paper import PaperRow
    from lexsieve.descriptors.policy import Policy


Model = Annotated[
    File,
    INPUT("A descriptor model's folder, or a term bank (a CSV file of rules).", "MODEL"),
    Mark.OBJECT,
]


@dataclass(frozen=True)
class TrainArguments(Reading, Thesaurus, Recipe):
    documents: Documents
    out: Annotated[File, OUTPUT("The folder to save the model in.", "DIR")] = None
    language: Annotated[
        str | None,
        DESCRIPTORS(
            "The documents' language, whose labels are matched and shown. The default is en.",
            "CODE",
        ),
    ] = field(default=None, kw_only=True)


@takes(TrainArguments)
def train_descriptors(arguments: TrainArguments, given: Given) -> "DescriptorModel":
    """Learn a descriptor model from documents that have descriptors."""
    from lexsieve.data.readers.vocabulary import read_vocabulary
    from lexsieve.descriptors.model import check_replaceable
    from lexsieve.descriptors.training import Trainer, check_recipe, tagger_for
    from lexsieve.descriptors.training_set import TrainingSet

    recipe = arguments.part(Recipe)
    check_recipe(recipe)
    if arguments.out:
        check_replaceable(local_folder(arguments.out))
    vocabulary = read_vocabulary(arguments.vocabulary, arguments.encoding, arguments.language)
    corpus = corpus_of(arguments.documents, arguments, tagger_for(recipe, None)).checked(
        throughout=False
    )
    trainer = Trainer(TrainingSet.of(corpus), vocabulary, recipe, worker_count(arguments.workers))
    model = trainer.model(tagger_for(recipe, arguments.tagger))
    if arguments.out:
        model.save(local_folder(arguments.out))
    return model


@dataclass(frozen=True)
class AssignArguments(Reading, Assigning):
    model: Model
    documents: Documents


@dataclass(frozen=True)
class AssignTextArguments(AssignArguments):
    documents: Annotated[
        Files,
        INPUT(
            "Files, folders, a store from `lexsieve tag`, or one text; - is standard input.", "DOCS"
        ),
    ]


@takes(AssignTextArguments)
def assign_descriptors(arguments: AssignTextArguments, given: Given) -> Iterator["Assigned"]:
    """Give each document's descriptors, best first, with the words that caused them."""
    from lexsieve.descriptors.assigning import assign_corpus

    if len(arguments.documents) == 1 and is_prose(text := arguments.documents[0]):
        arguments = replace(arguments, documents=[{"id": "text", "text": text}])
    model, policy, corpus = _model_and_corpus(arguments)
    return assign_corpus(model, policy, corpus.checked())


@takes(AssignArguments)
def evaluate_descriptors(arguments: AssignArguments, given: Given) -> "Evaluation":
    """Score what `assign_descriptors` would give against the documents' own descriptors."""
    from lexsieve.descriptors.evaluation import evaluation_of, predict_shard

    model, policy, corpus = _model_and_corpus(arguments)
    return evaluation_of(
        model, corpus.checked(throughout=False).map(partial(predict_shard, model, policy))
    )


@dataclass(frozen=True)
class PaperArguments(Reading):
    train: Annotated[File, INPUT("The documents to learn from.", "TRAIN"), Mark.OBJECT]
    test: Annotated[File, INPUT("The documents to evaluate on.", "TEST"), Mark.OBJECT]


@takes(PaperArguments)
def study_descriptors(arguments: PaperArguments, given: Given) -> list["PaperRow"]:
    """Repeat the single term paper's experiment: its 14 rows, then three for units learnt without a tagger."""
    from lexsieve.descriptors.paper import paper_table
    from lexsieve.descriptors.training_set import TrainingSet

    train, test = (
        corpus_of(each, arguments).checked() for each in (arguments.train, arguments.test)
    )
    return paper_table(TrainingSet.of(train), TrainingSet.of(test))


def _model_and_corpus(arguments: AssignArguments) -> tuple["DescriptorModel", "Policy", "Corpus"]:
    from lexsieve.descriptors.loading import load_descriptor_model

    model = load_descriptor_model(arguments.model, arguments.rules)
    policy = model.policy(arguments.top, arguments.precision, arguments.exclude, arguments.language)
    return model, policy, corpus_of(arguments.documents, arguments, model.manifest.tagger)
