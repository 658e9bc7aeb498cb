"""The calls that run one stage."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from lexsieve.api.reading import Documents, Reading, corpus_of
from lexsieve.core.errors import LexsieveError
from lexsieve.core.inputs import paths_in
from lexsieve.core.paths import as_path
from lexsieve.core.settings import (
    DESCRIPTORS,
    ENGINE,
    INPUT,
    OUTPUT,
    VARIANTS,
    Between,
    File,
    Files,
    Given,
    Settings,
    declared,
    takes,
)
from lexsieve.core.unused import refuse_unused, unless
from lexsieve.corpus.settings import Parallel
from lexsieve.data.layout import Layout
from lexsieve.experiment.placement import check_store_folder
from lexsieve.experiment.study import DEFAULT_VARIANTS
from lexsieve.rewriting.settings import RewriterSettings

if TYPE_CHECKING:
    from lexsieve.corpus.store import Store
    from lexsieve.experiment.search import SearchResult
    from lexsieve.rewriting.explanation import Word

EXPLAINED = DEFAULT_VARIANTS[-1]
StudyFolder = Annotated[
    File,
    VARIANTS(
        "Use the settings and statistics in this folder: the --out of run or tune, or a saved Rewriter.",
        "OUT",
    ),
]


@dataclass(frozen=True)
class TagArguments(Reading):
    documents: Documents
    out: Annotated[File, OUTPUT("The folder or fsspec URL to save the tagged documents in.", "DIR")]


@takes(TagArguments)
def tag(arguments: TagArguments, given: Given) -> "Store":
    """Tag documents into a store, which the other calls read. A build that was stopped resumes."""
    check_store_folder(arguments.out, paths_in(arguments.documents))
    corpus = corpus_of(arguments.documents, arguments)
    with replace(corpus, store=None).storing(as_path(arguments.out)) as stored:  # a store is copied
        pass
    return stored.stored()


@dataclass(frozen=True)
class RewriteArguments(Parallel, RewriterSettings):
    documents: Documents
    variant: Annotated[
        str | None,
        VARIANTS(
            "The words to keep, such as NP (noun phrases) or FT-VB (full text without verbs).",
            "EXPRESSION",
        ),
    ] = None
    _: KW_ONLY
    study: StudyFolder = None
    format: Annotated[
        str | None,
        OUTPUT(
            "contents (an id and a text; the default), jsonl (whole rows) or bulk (for OpenSearch). "
            "For weighted variants such as KEY: vector (for pyserini; the default), toks (for "
            "PyTerrier), jsonl or bulk.",
            "NAME",
        ),
    ] = None


@takes(RewriteArguments)
def rewrite(arguments: RewriteArguments, given: Given) -> Iterator[dict[str, Any]]:
    """Rewrite documents under one variant, and give them as rows to index.

    Rows gain `descriptors` where the variant or a model gives some. Without `study`, a variant that
    learns from a collection is fitted on these same documents.
    """
    from lexsieve.corpus.corpus import unused_for_stores
    from lexsieve.rewriting.rewriter import Rewriter
    from lexsieve.rewriting.rows import TERRIER, Shape, rewritten_rows
    from lexsieve.rewriting.unused import unused_without

    refuse_unused(given, unused_for_stores(arguments.documents))
    if arguments.study:
        from lexsieve.experiment.rewriters import saved_rewriter

        rewriter = saved_rewriter(Path(arguments.study), arguments.among(given, Rewriter))
    elif arguments.variant:
        usual_engine = TERRIER if arguments.format == "toks" else None
        rewriter = arguments.part(Rewriter, engine=arguments.engine or usual_engine)
        refuse_unused(given, unused_without(rewriter.needs))
    else:
        raise LexsieveError("name one variant with --variant, such as NP.")
    shape = Shape.of(rewriter, arguments.format)
    return rewritten_rows(
        rewriter, arguments.documents, shape, arguments.workers, fits=not arguments.study
    )


@dataclass(frozen=True)
class ExplainArguments(Parallel, RewriterSettings):
    text: Annotated[str, INPUT("The text of one document.", "TEXT")]
    variant: Annotated[
        str | None,
        VARIANTS(f"The variant to explain, such as NP. The default is {EXPLAINED}.", "EXPRESSION"),
    ] = None
    _: KW_ONLY
    title: Annotated[str | None, INPUT("The document's title.", "TEXT")] = None
    study: StudyFolder = None
    documents: Annotated[
        Files,
        INPUT(
            "The collection to take term statistics from, instead of --study.",
            "PATH",
            flags=("--docs",),
        ),
    ] = ()


@takes(ExplainArguments)
def explain(arguments: ExplainArguments, given: Given) -> list["Word"]:
    """Give each word of one text its weight under a variant, and say whether it is kept.

    KEY weighs a word against a collection, so it needs a `study` or `documents`.
    """
    from lexsieve.experiment.rewriters import saved_rewriter
    from lexsieve.rewriting.explanation import explained
    from lexsieve.rewriting.rewriter import Rewriter
    from lexsieve.rewriting.unused import unused_without

    unused = unless(arguments.documents, "without --docs", "workers", *declared(Layout))
    refuse_unused(
        given, unused | unless(not arguments.study, "with --study", "documents"), ExplainArguments
    )
    if arguments.study:
        rewriter = saved_rewriter(
            Path(arguments.study), arguments.among(given, Rewriter), EXPLAINED
        )
    else:
        rewriter = arguments.part(Rewriter, variant=arguments.variant or EXPLAINED)
        refuse_unused(given, unused_without(rewriter.needs))
        if rewriter.learns and not arguments.documents:
            raise LexsieveError(
                f"{rewriter.expression} needs the term statistics of a collection. Give --study or --docs."
            )
    with rewriter:
        if arguments.documents:
            rewriter.fit(arguments.documents, workers=arguments.workers)
        return explained(rewriter, arguments.text, arguments.title)


@dataclass(frozen=True)
class SearchArguments(Settings):
    index: Annotated[File, INPUT("An index's folder, such as lexsieve-out/indexes/NP.", "INDEX")]
    query: Annotated[
        str, INPUT("The query, as plain text. Optional with --descriptor.", "QUERY")
    ] = ""
    hits: Annotated[int, OUTPUT.whole("The number of hits to print."), Between(1, 2**31 - 1)] = 10
    descriptors: Annotated[
        Sequence[str],
        DESCRIPTORS(
            "Keep only hits with this descriptor (an id or label) or a narrower descriptor. Repeatable.",
            "NAME",
            flags=("--descriptor",),
        ),
    ] = ()
    facets: Annotated[bool, DESCRIPTORS("Count the matching documents for each descriptor.")] = (
        False
    )
    model: Annotated[
        str | None, ENGINE("The ranking model. The default is the study's first model.", "NAME")
    ] = None


@takes(SearchArguments)
def search(arguments: SearchArguments, given: Given) -> "SearchResult":
    """Search an index that a study built, with that study's engine, model and analysis."""
    from lexsieve.experiment.search import SearchResult, search_index

    query, descriptors, facets = arguments.query.strip(), arguments.descriptors, arguments.facets
    if not (descriptors or facets or "query" in given):
        raise LexsieveError("there is nothing to search for. Give a query, or --descriptor.")
    refuse_unused(given, unless(query, "without a query", "model"))
    if not (query or descriptors or facets):
        return SearchResult()
    return search_index(
        arguments.index, query, arguments.hits, descriptors, facets, arguments.model
    )
