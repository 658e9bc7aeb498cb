"""The Rewriter: a variant with all that it needs, and the one way to rewritten text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar
from uuid import uuid4

from lexsieve import __version__
from lexsieve.core.arrays import Array
from lexsieve.core.errors import LexsieveError
from lexsieve.core.inputs import FilePath, Inputs, listed
from lexsieve.core.manifest import fingerprint
from lexsieve.core.settings import VARIANTS, arguments_section
from lexsieve.core.spelling import one_spelling
from lexsieve.core.workers import Workers
from lexsieve.corpus.corpus import Corpus
from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.words import tag_texts
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.duplicates import Repeats
from lexsieve.engines.lexicon import Analysed, Spell
from lexsieve.io.markup import without_markup
from lexsieve.io.values import Row
from lexsieve.rewriting.descriptors import Descriptors
from lexsieve.rewriting.expression import ALL_TEXT, Variant
from lexsieve.rewriting.parser import parse_variant
from lexsieve.rewriting.resource import Cache, Learnt, Provided, Resource
from lexsieve.rewriting.rewritten import Rewritten
from lexsieve.rewriting.rows import Shape, rewritten_rows
from lexsieve.rewriting.settings import QueryVariant, RewriterSettings
from lexsieve.rewriting.terms import Analyser
from lexsieve.tagging.tagger import BUILT_IN, TOKENS_ONLY, load_tagger

Kind = TypeVar("Kind", bound=Resource)
# These choose among the files of one collection, and say nothing of the documents to come.
NOT_SAVED = ("doc_format", "leave_out")


@dataclass
class Fitted:
    """All that a Rewriter holds beside its settings."""

    tagger: str | None = None  # that of the corpus
    fields: list[str] = field(
        default_factory=list
    )  # its text fields in order, where they are known
    resources: dict[type[Resource], Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False)
class Rewriter(RewriterSettings):
    """Rewrites documents and queries under one variant, the same alone or in any batch.

    A variant that learns from a collection must be fitted first. Any other is ready at once.
    """

    variant: Annotated[
        str,
        VARIANTS(
            "The words to keep, such as NP (noun phrases) or FT-VB (full text without verbs)."
        ),
    ]
    query_variant: QueryVariant = field(default=None, kw_only=True)
    adds_fields: Annotated[
        str | None,
        VARIANTS("How the variant's text is added to whole rows. Set by a study on OpenSearch."),
    ] = field(default=None, kw_only=True)
    ignored_fields: Annotated[
        Sequence[str],
        VARIANTS("The text fields that weighted terms leave out. Set by a study on OpenSearch."),
    ] = field(default=(), kw_only=True)
    fitted: Fitted = field(default_factory=Fitted, init=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        for operator in self.query_expression.operators():
            if not operator.suits_queries:
                raise LexsieveError(
                    f"{operator} applies only to documents. Remove {operator} from --query-variant."
                )
        for kind in self.needs:
            if issubclass(kind, Provided):
                self.fitted.resources[kind] = kind.of(self)

    def __repr__(self) -> str:
        return f"Rewriter({str(self.expression)!r})"

    def fit(
        self, documents: Inputs | Corpus, *, workers: Workers = None, cache: Cache | None = None
    ) -> Self:
        """Learn what the variant needs from a collection, and return this Rewriter.

        Args:
            documents: Anything that `lexsieve.rewrite` takes as documents.
            workers: How many cores to use.
            cache: What other Rewriters have learnt, to be reused where it is the same.
        """
        corpus = documents if isinstance(documents, Corpus) else self.corpus_of(documents, workers)
        with corpus.stored_for_now() if self.learns else nullcontext(corpus) as corpus:
            corpus.checked(self.rewrite_fields, self.fits_on_descriptors)
            self.fitted.tagger, self.fitted.fields = corpus.tagger, corpus.known_fields()
            for kind in self.learns:
                key = fingerprint(__version__, kind.name, corpus.stored().key, kind.inputs(self))
                self.fitted.resources[kind] = (cache or Cache()).get(kind, key, corpus, self)
        return self

    def transform(
        self,
        documents: Inputs,
        format: str | None = None,
        *,
        workers: Workers = None,
    ) -> Iterator[Row]:
        """Rewrite documents, and give them as rows to index.

        Args:
            documents: Anything that `lexsieve.rewrite` takes as documents.
            format: As for `lexsieve.rewrite`. The default is `contents`, or for weights `vector`.
            workers: How many cores to use, or the address of a Dask scheduler.
        """
        self.check_fitted()
        return rewritten_rows(self, documents, Shape.of(self, format), workers)

    def transform_queries(self, queries: str | Iterable[str], are_clean: bool = False) -> list[str]:
        """Turn queries into what an index of this variant expects.

        Args:
            queries: Their texts.
            are_clean: Whether their markup has been removed already, as `read_topics` does.
        """
        is_table = isinstance(queries, Mapping) or hasattr(queries, "columns")
        texts: list[Any] = (
            listed(queries) if isinstance(queries, Iterable) and not is_table else [queries]
        )
        if not all(isinstance(text, str) for text in texts):
            raise LexsieveError(
                "queries must be texts. For topics, give read_topics(topics).queries.values()."
            )
        if not (are_clean or self.keep_markup):
            texts = list(map(without_markup, texts))
        if self.query_expression == ALL_TEXT or not texts:
            return list(map(self._spelling, texts))
        shard = tag_texts(texts, self.tagger_name)
        return Rewritten(
            shard, self.query_expression, lambda _: True, self._spelling, {}
        ).contents()

    def transform_shard(self, shard: TaggedShard) -> Rewritten:
        """Rewrite one shard of tagged documents."""
        self.check_fitted()
        return self._under(self.expression, shard)

    def whole(self, shard: TaggedShard) -> Rewritten:
        """Give a shard's full text with the resources that are ready, for one that is being learnt."""
        return self._under(ALL_TEXT, shard)

    def _under(self, variant: Variant, shard: TaggedShard) -> Rewritten:
        resources = self.fitted.resources
        return Rewritten(
            shard, variant, self.rewrites, self._spelling, resources, self.ignored_fields
        )

    def look_up(self, hashes: Array, spell: Spell) -> Analysed:
        """Analyse words as the engine would, under a variant that needs its analysis."""
        return self.resource(Analyser).look_up(hashes, spell, self._spelling)

    def save(self, folder: FilePath) -> None:
        """Write the Rewriter, with a copy of all that it has read or learnt.

        Args:
            folder: A new folder, or one that holds a saved Rewriter.
        """
        from lexsieve.rewriting.storage import save_rewriter

        self.check_fitted()
        save_rewriter(self, Path(folder))

    @staticmethod
    def load(folder: FilePath) -> "Rewriter":
        """Open a saved Rewriter.

        Args:
            folder: Where `save` wrote it. A study saves each of its own in `rewriters/`.
        """
        from lexsieve.rewriting.storage import load_rewriter

        return load_rewriter(Path(folder))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> None:
        """Start any engine that will analyse words, without waiting for it."""
        for resource in self._provided():
            resource.start()

    def close(self) -> None:
        """Stop any engine that was started to analyse words."""
        for resource in self._provided():
            resource.close()

    def _provided(self) -> list[Provided]:
        return [each for each in self.fitted.resources.values() if isinstance(each, Provided)]

    @property
    def key(self) -> str:
        """A text that changes whenever a rewritten document or query could."""
        layout = self.part(Layout, **dict.fromkeys(NOT_SAVED)).values()
        return fingerprint(self.text_key, str(self.query_expression), layout, self.adds_fields)

    @property
    def text_key(self) -> str:
        """The part of `key` on which the text of a tagged document depends."""
        self.check_fitted()
        resources = [self.resource(kind).key for kind in self.needs]
        settings = str(self.expression), self.rewrite_fields, self.keep_spelling
        tagger = load_tagger(self.tagger_name).identity
        return fingerprint(self.code_version, settings, tagger, resources)

    @cached_property
    def code_version(self) -> str:
        """A user's own category can change without our knowing, so it never counts as the same twice."""
        is_ours = all(operator.is_ours for operator in self.expression.operators())
        return __version__ if is_ours else uuid4().hex

    @property
    def is_fitted(self) -> bool:
        return self.fitted.tagger is not None

    @cached_property
    def expression(self) -> Variant:
        return parse_variant(self.variant)

    @cached_property
    def query_expression(self) -> Variant:
        """The query variant: by default the whole query, and whatever it must gain to match."""
        joining = (each for each in self.expression.operators() if each.joins_queries)
        return parse_variant(
            self.query_variant or "+".join(map(str, dict.fromkeys([ALL_TEXT, *joining])))
        )

    @cached_property
    def needs(self) -> list[type[Resource]]:
        """The kinds of resource that it uses. A descriptor model adds to rows under any variant."""
        kinds = [kind for operator in self.expression.operators() for kind in operator.needs]
        if self.descriptor_model:
            kinds.append(Descriptors)
        return [
            kind
            for kind in dict.fromkeys(kinds)
            if not issubclass(kind, Learnt) or kind.is_needed(self)
        ]

    @property
    def learns(self) -> list[type[Learnt]]:
        """The kinds of resource that `fit` gives it."""
        return [kind for kind in self.needs if issubclass(kind, Learnt)]

    @property
    def reads_descriptors(self) -> bool:
        """Whether it writes the documents' own descriptors."""
        return any(operator.reads_descriptors for operator in self.expression.operators())

    @property
    def fits_on_descriptors(self) -> bool:
        """Whether the corpus that it is fitted on must have descriptors."""
        return self.reads_descriptors or any(kind.reads_descriptors for kind in self.learns)

    @property
    def needs_tags(self) -> bool:
        operators = [*self.expression.operators(), *self.query_expression.operators()]
        return any(each.needs_tags for each in operators) or any(
            each.needs_tags for each in self._provided()
        )

    @property
    def tagger_name(self) -> str:
        return self.fitted.tagger or self.tagger or (BUILT_IN if self.needs_tags else TOKENS_ONLY)

    @property
    def is_portable(self) -> bool:
        """Whether another process can apply it, having neither our engine nor the user's code."""
        operators = self.expression.operators()
        return all(each.is_portable for each in operators) and all(
            kind.is_portable for kind in self.needs
        )

    def resource(self, kind: type[Kind]) -> Kind:
        return self.fitted.resources[kind]

    def share(self, resources: Iterable[Resource]) -> Self:
        """Use any of these resources that it needs, in place of its own."""
        self.fitted.resources.update(
            {type(each): each for each in resources if type(each) in self.needs}
        )
        return self

    def rewrites(self, field: str) -> bool:
        """Tell whether a field of this name is rewritten."""
        return not self.rewrite_fields or field.casefold() in map(str.casefold, self.rewrite_fields)

    def corpus_of(
        self,
        documents: Inputs,
        workers: Workers,
        repeats: Repeats = "refuse",
        may_lack_text: bool = False,
        **layout: Any,
    ) -> Corpus:
        """Open documents as this Rewriter reads and tags them, but for any changes to the layout."""
        return Corpus.of(
            documents,
            self.part(Layout, **layout),
            tagger=self.fitted.tagger or self.tagger,
            default_tagger=self.tagger_name,
            workers=workers,
            repeats=repeats,
            may_lack_text=may_lack_text,
        )

    def check_fitted(self) -> None:
        for kind in self.learns:
            if kind not in self.fitted.resources:
                raise LexsieveError(
                    f"{self.expression} learns {kind.meaning} from a collection, and has not been "
                    "fitted. Fit the Rewriter on the whole collection, or load it from a study that has this variant."
                )

    def _spelling(self, text: str) -> str:
        return text if self.keep_spelling else one_spelling(text)


Rewriter.__doc__ = f"{Rewriter.__doc__}\n{arguments_section(Rewriter)}"
