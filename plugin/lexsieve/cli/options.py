"""Options that several commands share. Each is named after the setting that it gives."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from lexsieve.core.errors import LexsieveError
from lexsieve.engines import ENGINES
from lexsieve.reports import RENDERERS

Command = Callable[..., None]
Documents = Annotated[
    list[str],
    typer.Argument(metavar="DOCS...", help="Files, folders or a tagged store; - is stdin."),
]
StudyDocuments = Annotated[
    list[str] | None,
    typer.Argument(metavar="DOCS...", help="Files, folders, a tagged store or a study file."),
]


def option(kind: Any, help: str, *names: str, **details: Any) -> Any:
    return Annotated[kind | None, typer.Option(*names, help=help, show_default=False, **details)]


def listed(help: str) -> Any:
    return option(
        list[str],
        help,
        metavar="A,B",
        callback=lambda texts: (
            [item.strip() for text in texts or () for item in text.split(",")] or None
        ),
    )


def share(help: str) -> Any:
    def parse(text: str) -> float:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)

    return option(float, help, parser=parse, metavar="SHARE")


def _stop_list(name: str | None) -> list[str] | None:
    if name in (None, "none"):
        return None if name is None else []
    from lexsieve.core.spelling import one_spelling
    from lexsieve.io.source import Source

    with Source(Path(name)) as source:
        return one_spelling(source.text()).lower().split()


ENCODING = {
    "encoding": option(str, "Text encoding, where UTF-8, UTF-16 or Windows-1252 is not right.")
}
LAYOUT = {
    "doc_format": option(str, "The documents' format, if it is recognised wrongly."),
    "leave_out": listed("Folders and files to pass over, by name or pattern."),
    "id_field": option(str, "The field or column that holds a document's id."),
    "text_fields": listed("The fields or columns that hold its text."),
    "descriptor_field": option(str, "The field or column that holds its descriptors."),
    "descriptor_delimiter": option(str, "What parts descriptors within a cell. Default: ;"),
    "keep_markup": option(bool, "Read HTML and XML tags in a text as words.", "--keep-markup"),
    **ENCODING,
}
TAGGING = {
    "tagger": option(str, "An installed spaCy pipeline to use instead of the built-in tagger."),
    "workers": option(int, "How many cores to use. Default: all, up to 8."),
    "scheduler": option(str, "Tag, rewrite and assign on this Dask cluster.", metavar="ADDRESS"),
}
VOCABULARY = {
    "vocabulary": option(str, "Labels for descriptors: TSV, CSV or SKOS.", metavar="FILE")
}
REWRITING = {
    "rewrite_fields": listed("Rewrite only these fields, and leave the rest untouched."),
    "descriptor_model": option(str, "The model or term bank behind DESC.", metavar="MODEL"),
    **VOCABULARY,
}
TOPIC_FIELDS = {
    "topic_fields": listed("The parts of a topic that make its query. Default: title."),
    "topic_columns": listed("The topics' columns, where they are not recognised: id,query."),
    "clean_topics": option(
        bool, 'Drop "relevant", "query", and sentences on what is not wanted.', "--clean-topics"
    ),
}
QRELS_COLUMNS = {"qrels_columns": listed("The judgements' columns, where they are not recognised.")}
COLLECTION = {
    "topics": option(list[str], "The topics. Repeat it for more files.", metavar="FILE"),
    "qrels": option(list[str], "The judgements. Repeat it for more files.", metavar="FILE"),
    **QRELS_COLUMNS,
    "dataset": option(str, "An ir_datasets id, instead of files."),
    "restrict_qrels": option(
        bool, "Drop judgements of absent documents, and topics left with none.", "--restrict-qrels"
    ),
    "expect_documents": option(int, "Stop unless the collection has this many."),
}
ENGINE = {
    "engine": listed(f"One or more of {', '.join(ENGINES)}. Default: lucene."),
    "model": option(
        str, "The ranking model, or one for each engine, such as bm25, qld, DPH or lnc.ltc."
    ),
    "k1": option(float, "BM25's k1."),
    "b": option(float, "BM25's b.", "--b"),
    "mu": option(float, "Query likelihood's mu."),
    "stemmer": option(str, "porter (default), none, or another that the engine has."),
    "stopwords": option(str, "A file of stop words, or none.", metavar="FILE", callback=_stop_list),
    "language": option(str, "Analyse text as this language, such as de, instead of English."),
    "url": option(str, "The OpenSearch cluster."),
    "mapping": option(str, "A team's own OpenSearch settings and mappings.", metavar="FILE"),
    "query_template": option(str, 'Its own query, with "{{query}}" for the text.', metavar="FILE"),
    "depth": option(int, "Hits for each topic. Default: 1000, or 10 without judgements."),
}
DECISION = {
    "measures": option(list[str], "A measure to report. Repeat it for more.", "-m", "--measure"),
    "baseline": option(str, "What the others are compared with. Default: the first."),
    "test": option(str, "t (default), wilcoxon or randomisation."),
    "correction": option(str, "holm (default), bonferroni or none."),
    "decide_by": option(
        str, "The measure of the verdict and the gate. Default: the first -m, or AP."
    ),
    "min_grade": option(float, "The lowest grade that is relevant. Default: 1."),
    "min_saving": share("The least saving in index bytes that is worth a change. Default: 10%."),
    "tolerance": share("How much worse still counts as good. Default: 5%."),
    "max_drop": share("Exit with 1 if a run's mean is more than this much worse."),
}
RESULTS = {
    "format": option(str, f"One of {', '.join(RENDERERS)}."),
    "by_topic": option(bool, "Print a row for each topic.", "--by-topic"),
    "out": option(str, "The folder for the report and all else that is written.", metavar="DIR"),
    "pdf": option(bool, "Save the charts as PDF as well as SVG.", "--pdf"),
}


class StrictCommand(TyperCommand):
    """Refuses an option that is given twice, unless its uses add up."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, uses = self.make_parser(ctx).parse_args(list(args))
        for option in uses:
            if uses.count(option) > 1 and not option.multiple:
                raise LexsieveError(f"{option.opts[-1]} is given more than once. Give it once.")
        return super().parse_args(ctx, args)


def with_options(*groups: dict[str, Any]) -> Callable[[Command], Command]:
    """Add these options to a command, which gets those that the user gave as `**options`."""
    added = {name: annotation for group in groups for name, annotation in group.items()}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def call(**values: Any) -> None:
            given = {
                name: value
                for name, value in values.items()
                if name not in added or value is not None
            }
            if address := given.pop("scheduler", None):
                if "workers" in given:
                    raise LexsieveError("--scheduler brings its own workers. Leave out --workers.")
                given["workers"] = address  # as in Python
            command(**given)

        *own, _ = inspect.signature(command).parameters.values()
        keyword = inspect.Parameter.KEYWORD_ONLY
        more = [
            inspect.Parameter(name, keyword, default=None, annotation=kind)
            for name, kind in added.items()
        ]
        call.__signature__ = inspect.Signature(own + more)  # type: ignore[attr-defined]
        call.__annotations__ = command.__annotations__ | added
        return call

    return decorate
