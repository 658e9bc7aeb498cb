"""The settings of a study, which are also the keys of a study file, and of a comparison of runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from lexsieve.core.settings import INPUT, MEASURES, VARIANTS, Files, Mark, arguments_section
from lexsieve.corpus.settings import Tagging
from lexsieve.data.layout import Layout, QrelsLayout, RunLayout, TopicLayout
from lexsieve.engines.registry import EngineChoice
from lexsieve.evaluation.decision import Decision
from lexsieve.rewriting.settings import QueryVariant, Rewriting

PAPERS_VARIANTS = ("FT", "FT+NP", "NP", "N", "JJ", "RB", "VB")
DEFAULT_VARIANTS = (*PAPERS_VARIANTS, "KEY", "KEY(0.4)")
QrelsFiles = Annotated[Files, INPUT("The relevance judgements. Repeatable.", "FILE")]


@dataclass(frozen=True, kw_only=True)
class TestCollection(Tagging, QrelsLayout, TopicLayout, Layout):
    """Documents, topics and judgements."""

    documents: Annotated[
        Files, INPUT("Files, folders, a store from `lexsieve tag`, or study.toml files.", "DOCS")
    ] = field(default=(), kw_only=False)
    topics: Annotated[Files, INPUT("The topics, or a query log. Repeatable.", "FILE")] = ()
    qrels: QrelsFiles = ()
    dataset: Annotated[str | None, INPUT("An ir_datasets id, instead of files.", "ID")] = None
    restrict_qrels: Annotated[
        bool,
        INPUT(
            "Ignore judgements of documents outside the collection, and topics left without judgements."
        ),
    ] = False
    expect_documents: Annotated[
        int | None, INPUT.whole("Stop unless the collection has this many documents.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Study(EngineChoice, Decision, Rewriting, TestCollection):
    """All that decides a study's results. `run` takes one in place of documents."""

    variants: Annotated[
        Sequence[str],
        VARIANTS(
            f"The variants to compare, baseline first. The default is {','.join(DEFAULT_VARIANTS)}.",
            "A,B",
        ),
    ] = DEFAULT_VARIANTS
    compare_topic_fields: Annotated[
        Sequence[str],
        INPUT.names(
            "Run the topics once for each of these fields or combinations, as in title,title+desc."
        ),
    ] = ()
    controls: Annotated[
        bool,
        VARIANTS(
            "Compare each reduced variant with tf-idf pruning and random selection of as many postings."
        ),
    ] = False
    latency: Annotated[bool, MEASURES("Time the indexing and the queries of each variant.")] = False
    query_variant: QueryVariant = None
    fitted: Annotated[bool, VARIANTS("Whether tune chose these settings."), Mark.NOT_TYPED] = False

    @property
    def topic_forms(self) -> dict[str, Sequence[str]]:
        """Each set of topic fields that is run, under its label. A lone one needs no label."""
        forms: dict[str, Sequence[str]] = {
            "+".join(fields): fields
            for each in self.compare_topic_fields
            for form in each.split(",")
            if (fields := form.replace("+", " ").split())
        }
        return forms if len(forms) > 1 else {"": next(iter(forms.values()), self.topic_fields)}

    def query_variant_for(self, is_weighted: bool) -> str | None:
        """Give a variant's query variant. The one that tune chose goes only with its weights."""
        goes_with_weights = self.fitted and self.key_model
        return None if goes_with_weights and not is_weighted else self.query_variant


@dataclass(frozen=True)
class RunSet(Decision, RunLayout, QrelsLayout, TopicLayout):
    """Runs from any system, and how they are to be compared."""

    runs: Annotated[
        Files,
        INPUT("The run files, baseline first. In Python, also a dict of runs by name.", "RUN"),
    ]
    qrels: QrelsFiles = ()
    topics: Annotated[
        Files, INPUT("Evaluate only the topics in this topics file or query log.", "FILE")
    ] = field(default=(), kw_only=True)


Study.__doc__ = f"{Study.__doc__}\n\n{arguments_section(Study)}"
