"""The commands that run one stage."""

import json
import sys
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

import msgspec

import lexsieve
from lexsieve.api.cluster import IndexesArguments
from lexsieve.api.stages import (
    ExplainArguments,
    RewriteArguments,
    SearchArguments,
    TagArguments,
)
from lexsieve.cli.command import command
from lexsieve.core.settings import INPUT, Files
from lexsieve.data.layout import TopicLayout


@dataclass(frozen=True, kw_only=True)
class TopicFiles(TopicLayout):
    paths: Annotated[Files, INPUT("The topics, or a query log.", "TOPICS")]


@command(TagArguments, positional=["documents"])
def tag(**given: Any) -> None:
    """Tag parts of speech, and save a store for other commands.

    For example:
      lexsieve tag docs/ --out store
    """
    print(f"{len(lexsieve.tag(**given)):,} documents are tagged in {given['out']}")


def _as_text(value: object) -> str:
    return value.isoformat() if isinstance(value, datetime) else str(value)


_encode = json.JSONEncoder(default=_as_text).encode


def _as_json(row: dict[str, Any]) -> str:
    """Escape text, so that any reader of lines can take it. Terms need none, and come far faster."""
    is_terms = row.keys() in ({"id", "vector"}, {"docno", "toks"})
    return msgspec.json.encode(row).decode() if is_terms else _encode(row)


@command(RewriteArguments, positional=["documents"])
def rewrite(**given: Any) -> None:
    """Rewrite documents as a variant, and print JSON Lines.

    For example:
      lexsieve rewrite docs.jsonl --variant NP
      lexsieve rewrite - --study lexsieve-out --variant NP --format bulk
    """
    sys.stdout.writelines(_as_json(row) + "\n" for row in lexsieve.rewrite(**given))


@command(ExplainArguments, positional=["text"])
def explain(**given: Any) -> None:
    """Show each word's weight, and whether a variant keeps it.

    For example:
      lexsieve explain "Steel bridges rust in salty air." --study lexsieve-out
      lexsieve explain "Bees dance." --title Bees --docs docs.jsonl --variant "KEY(0.2)"
    """
    for word in lexsieve.explain(**given):
        print(f"{word.weight:.2f}", "kept" if word.kept else "dropped", word.text, sep="\t")


@command(TopicFiles, positional=["paths"])
def topics(**given: Any) -> None:
    """Print each topic's id and its query.

    For example:
      lexsieve topics topics.301-350.txt --topic-fields title,desc
    """
    for name, query in lexsieve.read_topics(**given).queries.items():
        print(f"{name}\t{query}")


@command(SearchArguments, positional=["index", "query"])
def search(**given: Any) -> None:
    """Search one index of a study.

    Each hit is printed as its rank, id, score and any descriptors. With --facets, a blank line
    follows, and then each descriptor's count, id and label.

    For example:
      lexsieve search lexsieve-out/indexes/NP "heat transfer" --hits 3
      lexsieve search lexsieve-out/indexes/FT+GOLD --descriptor Insects --facets
    """
    result = lexsieve.search(**given)
    for hit in result:
        labels = ["; ".join(hit.descriptors.values())] if hit.descriptors else []
        print(hit.rank, hit.id, f"{hit.score:.4f}", *labels, sep="\t")
    if result.facets:
        print()
    for facet in result.facets:
        print(facet.documents, facet.descriptor, facet.label, sep="\t")


@command(IndexesArguments, required=["url"])
def indexes(**given: Any) -> None:
    """List or delete lexsieve's indexes in OpenSearch.

    Each index is printed as its name, documents, bytes and time of creation.

    For example:
      lexsieve indexes --url https://localhost:9200
      lexsieve indexes --url https://localhost:9200 --delete "lexsieve-ci-*"
    """
    for name, documents, size, created in lexsieve.indexes(**given):
        print(name, documents, size, created.isoformat(), sep="\t")
