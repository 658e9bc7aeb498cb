"""The commands that run one stage. Each class lists a command's options, and `main` gets those given."""

import json
import sys
from dataclasses import dataclass
from typing import Annotated, Any

import lexsieve
from lexsieve.arguments import (
    DescriptorFilter,
    HitCount,
    MappedFields,
    MappingArguments,
    RewriteArguments,
    SearchArguments,
    StoreFolder,
    TagArguments,
    Variant,
)
from lexsieve.core.settings import INPUT, Files
from lexsieve.data.layout import TopicLayout
from lexsieve.engines.opensearch.settings import MappingFile


@dataclass(frozen=True, kw_only=True)
class Tag(TagArguments):
    """Tag documents into a store for other commands.

    For example:
      lexsieve tag docs/ --out store
    """

    out: StoreFolder

    @staticmethod
    def main(**given: Any) -> None:
        print(f"{len(lexsieve.tag(**given)):,} documents are tagged in {given['out']}")


@dataclass(frozen=True, kw_only=True)
class Rewrite(RewriteArguments):
    """Print documents under a variant, as JSON Lines.

    For example:
      lexsieve rewrite docs.jsonl --variant NP
      lexsieve rewrite - --study lexsieve-out --variant NP --format bulk
    """

    variant: Variant = None

    @staticmethod
    def main(**given: Any) -> None:
        encode = json.JSONEncoder(default=str).encode
        sys.stdout.writelines(encode(row) + "\n" for row in lexsieve.rewrite(**given))


@dataclass(frozen=True, kw_only=True)
class Mapping(MappingArguments):
    """Print the OpenSearch mapping for rewritten rows.

    It has a place for the text that rewrite --keep-original keeps.

    For example:
      lexsieve mapping --rewrite-fields text --mapping index.json
    """

    rewrite_fields: MappedFields = MappingArguments.rewrite_fields
    mapping: MappingFile = None

    @staticmethod
    def main(**given: Any) -> None:
        print(json.dumps(lexsieve.mapping_for(**given), indent=2))


@dataclass(frozen=True)
class Topics(TopicLayout):
    """Print each topic's id and its query.

    For example:
      lexsieve topics topics.301-350.txt --topic-fields title,desc
    """

    paths: Annotated[Files, INPUT("The topics, or a query log.", "TOPICS")]

    @staticmethod
    def main(**given: Any) -> None:
        for name, query in lexsieve.read_topics(**given).queries.items():
            print(f"{name}\t{query}")


@dataclass(frozen=True, kw_only=True)
class Search(SearchArguments):
    """Search one index of a study.

    Each hit is printed as its rank, id, score and any descriptors.

    For example:
      lexsieve search lexsieve-out/indexes/NP "heat transfer" --hits 3
    """

    hits: HitCount = SearchArguments.hits
    descriptors: DescriptorFilter = ()

    @staticmethod
    def main(**given: Any) -> None:
        for hit in lexsieve.search(**given):
            labels = ["; ".join(hit.descriptors.values())] if hit.descriptors else []
            print(hit.rank, hit.id, f"{hit.score:.4f}", *labels, sep="\t")
