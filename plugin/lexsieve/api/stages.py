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
    INPUT,
    OUTPUT,
    VARIANTS,
    Between,
    File,
    Given,
    Settings,
    takes,
)
from lexsieve.core.unused import refuse_unused
from lexsieve.corpus.settings import Parallel
from lexsieve.engines.opensearch.settings import MappingFile
from lexsieve.experiment.placement import check_store_folder
from lexsieve.rewriting.settings import RewriterSettings

if TYPE_CHECKING:
    from lexsieve.corpus.store import Store
    from lexsieve.experiment.search import Hit


@dataclass(frozen=True)
class TagArguments(Reading):
    documents: Documents
    out: Annotated[File, OUTPUT("The store's folder, or an fsspec URL.", "DIR")]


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
    variant: Annotated[str | None, VARIANTS("An expression such as NP or FT-VB.", "EXPRESSION")] = (
        None
    )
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
        ),
    ] = "contents"
    keep_original: Annotated[
        bool, OUTPUT("Keep each rewritten field of a whole row as FIELD_original.")
    ] = False


@takes(RewriteArguments)
def rewrite(arguments: RewriteArguments, given: Given) -> Iterator[dict[str, Any]]:
    """Rewrite documents under one variant, and give them as rows to index.

    Rows gain `descriptors` where the variant or a model gives some. Without `study`, a variant that
    learns from a collection is fitted on these same documents.
    """
    from lexsieve.corpus.corpus import unused_for_stores
    from lexsieve.rewriting.rewriter import Rewriter
    from lexsieve.rewriting.rows import Shape, rewritten_rows
    from lexsieve.rewriting.unused import unused_without

    shape = Shape(arguments.format, arguments.keep_original)
    refuse_unused(given, unused_for_stores(arguments.documents))
    if arguments.study:
        from lexsieve.experiment.rewriters import saved_rewriter

        rewriter = saved_rewriter(Path(arguments.study), arguments.among(given, Rewriter))
    elif arguments.variant:
        rewriter = arguments.part(Rewriter)
        refuse_unused(given, unused_without(rewriter.needs))
    else:
        raise LexsieveError("name one variant with --variant, such as NP.")
    return rewritten_rows(
        rewriter, arguments.documents, shape, arguments.workers, fits=not arguments.study
    )


@dataclass(frozen=True)
class MappingArguments(Settings):
    rewrite_fields: Annotated[
        Sequence[str], VARIANTS.names("The fields that are rewritten. The default is title,text.")
    ] = ("title", "text")
    mapping: MappingFile = None


@takes(MappingArguments)
def mapping_for(arguments: MappingArguments, given: Given) -> dict[str, Any]:
    """Give the OpenSearch index body for rows that are rewritten with `keep_original`."""
    from lexsieve.engines.opensearch import bodies

    path = arguments.mapping
    body = bodies.read_mapping(path) if path else bodies.default_mapping("porter", None, None)
    return bodies.shipping_mapping(body, arguments.rewrite_fields)


@dataclass(frozen=True)
class SearchArguments(Settings):
    index: Annotated[File, INPUT("An index's folder, such as lexsieve-out/indexes/NP.", "INDEX")]
    query: Annotated[str, INPUT("The query, as plain text.", "QUERY")]
    hits: Annotated[int, OUTPUT.whole("How many hits to give."), Between(1, 2**31 - 1)] = 10
    descriptors: Annotated[
        Sequence[str],
        DESCRIPTORS(
            "Only hits with this descriptor or label. Repeat it for more.",
            "NAME",
            flags=("--descriptor",),
        ),
    ] = ()


@takes(SearchArguments)
def search(arguments: SearchArguments, given: Given) -> list["Hit"]:
    """Search an index that a study built, with that study's engine, model and analysis."""
    from lexsieve.experiment.search import search_index

    return search_index(arguments.index, arguments.query, arguments.hits, arguments.descriptors)
