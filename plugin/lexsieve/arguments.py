"""The arguments of each public call, put together from the settings of the stages that it runs."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from lexsieve.core.settings import (
    DESCRIPTORS,
    INPUT,
    OUTPUT,
    VARIANTS,
    Between,
    File,
    Files,
    Mark,
    Settings,
)
from lexsieve.corpus.settings import Parallel, Tagging
from lexsieve.data.layout import Layout
from lexsieve.descriptors.settings import Assigning, Recipe, Thesaurus
from lexsieve.engines.opensearch.settings import MappingFile
from lexsieve.engines.settings import Analysis
from lexsieve.evaluation.decision import Decision
from lexsieve.experiment.study import RunSet, Study, TestCollection
from lexsieve.rewriting.settings import RewriterSettings, Rewriting
from lexsieve.tuning.settings import Tuning

Documents = Annotated[
    Files, INPUT("Files, folders or a tagged store; - is standard input.", "DOCS")
]
Model = Annotated[File, INPUT("A descriptor model's folder, or a term bank.", "MODEL"), Mark.OBJECT]
ReportFolder = Annotated[
    File,
    OUTPUT("The folder for the report and all else that is written.", "DIR", show_default=True),
]
ModelFolder = Annotated[File, OUTPUT("The folder to save the model in.", "DIR")]
StoreFolder = Annotated[File, OUTPUT("The store's folder, or an fsspec URL.", "DIR")]
Variant = Annotated[str | None, VARIANTS("An expression such as NP or FT-VB.", "EXPRESSION")]


@dataclass(frozen=True, kw_only=True)
class Reporting(Settings):
    out: ReportFolder = "lexsieve-out"
    pdf: Annotated[bool, OUTPUT("Save the charts as PDF as well as SVG.")] = False


@dataclass(frozen=True, kw_only=True)
class Reading(Parallel, Tagging, Layout):
    """How documents become a corpus."""


@dataclass(frozen=True, kw_only=True)
class RunArguments(Parallel, Reporting, Study):
    pass


@dataclass(frozen=True, kw_only=True)
class TuneArguments(Parallel, Reporting, Analysis, Decision, Rewriting, Tuning, TestCollection):
    pass


@dataclass(frozen=True, kw_only=True)
class CompareArguments(Reporting, RunSet):
    out: Annotated[File, OUTPUT("Write a report into this folder.", "DIR")] = None
    documents: Annotated[
        Files, INPUT("Documents for the report to show.", "PATH", name="--docs")
    ] = ()


@dataclass(frozen=True)
class TagArguments(Reading):
    documents: Documents
    out: StoreFolder


@dataclass(frozen=True)
class RewriteArguments(Parallel, RewriterSettings):
    documents: Documents
    variant: Variant = None
    _: KW_ONLY
    study: Annotated[
        File,
        VARIANTS(
            "The --out of a run or tune, or a saved Rewriter: rewrite exactly as that does.", "OUT"
        ),
    ] = None
    format: Annotated[
        str,
        OUTPUT(
            "contents (an id and a text), jsonl (whole rows) or bulk (for OpenSearch).",
            "NAME",
            show_default=True,
        ),
    ] = "contents"
    keep_original: Annotated[
        bool, OUTPUT("Keep each rewritten field of a whole row as FIELD_original.")
    ] = False


MappedFields = Annotated[
    Sequence[str], VARIANTS.names("The fields that are rewritten. The default is title,text.")
]


@dataclass(frozen=True)
class MappingArguments(Settings):
    rewrite_fields: MappedFields = ("title", "text")
    mapping: MappingFile = None


HitCount = Annotated[
    int, OUTPUT.count("How many hits to give.", show_default=True), Between(1, 2**31 - 1)
]
DescriptorFilter = Annotated[
    Sequence[str],
    DESCRIPTORS(
        "Only hits with this descriptor or label. Repeat it for more.", "NAME", name="--descriptor"
    ),
]


@dataclass(frozen=True)
class SearchArguments(Settings):
    index: Annotated[File, INPUT("An index's folder, such as lexsieve-out/indexes/NP.", "INDEX")]
    query: Annotated[str, INPUT("The query, as plain text.", "QUERY")]
    hits: HitCount = 10
    descriptors: DescriptorFilter = ()


@dataclass(frozen=True)
class TrainArguments(Reading, Thesaurus, Recipe):
    documents: Documents
    out: ModelFolder = None


@dataclass(frozen=True)
class AssignArguments(Reading, Assigning):
    model: Model
    documents: Documents


@dataclass(frozen=True)
class PaperArguments(Reading):
    train: Annotated[File, INPUT("The documents to learn from.", "TRAIN"), Mark.OBJECT]
    test: Annotated[File, INPUT("The documents to score on.", "TEST"), Mark.OBJECT]
