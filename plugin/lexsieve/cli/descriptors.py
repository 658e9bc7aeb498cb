"""The commands for descriptors. Each class lists a command's options, and `main` gets those given."""

import sys
from dataclasses import dataclass, field
from typing import Annotated, Any

import lexsieve
from lexsieve.arguments import AssignArguments, Model, ModelFolder, PaperArguments, TrainArguments
from lexsieve.core.settings import OUTPUT, Settings


@dataclass(frozen=True, kw_only=True)
class Table(Settings):
    format: Annotated[
        str, OUTPUT("One of table, json, csv and markdown.", "NAME", show_default=True)
    ] = "table"


@dataclass(frozen=True, kw_only=True)
class Train(TrainArguments):
    """Learn a model from documents with descriptors.

    For example:
      lexsieve descriptors train train.jsonl --out model --vocabulary labels.tsv
    """

    out: ModelFolder = field()

    @staticmethod
    def main(**given: Any) -> None:
        manifest = lexsieve.train_descriptors(**given).manifest
        counts = f"{len(manifest.descriptors):,} descriptors, {len(manifest.rules):,} rules"
        print(f"{given['out']}: {manifest.model}, {counts}")


@dataclass(frozen=True, kw_only=True)
class Assign(AssignArguments):
    """Suggest descriptors, with the words behind each.

    For example:
      lexsieve descriptors assign model new.jsonl --top 5 --format csv
    """

    format: Annotated[str, OUTPUT("jsonl or csv.", "NAME", show_default=True)] = "jsonl"

    @staticmethod
    def main(format: str = format, **given: Any) -> None:
        from lexsieve.reports.descriptors import assignment_lines

        sys.stdout.writelines(assignment_lines(lexsieve.assign_descriptors(**given), format))


@dataclass(frozen=True)
class Rules(Table):
    """List a model's rules.

    As CSV they can be edited, and then used as a model.

    For example:
      lexsieve descriptors rules model --format csv > bank.csv
    """

    model: Model

    @staticmethod
    def main(model: str, format: str = Table.format) -> None:
        from lexsieve.reports.descriptors import rules_text

        sys.stdout.write(rules_text(lexsieve.load_descriptor_model(model).rules, format))


@dataclass(frozen=True, kw_only=True)
class Evaluate(Table, AssignArguments):
    """Score a model on documents with descriptors.

    For example:
      lexsieve descriptors evaluate model test.jsonl --precision 80%
    """

    by_descriptor: Annotated[bool, OUTPUT("Print a row for each descriptor.")] = False

    @staticmethod
    def main(format: str = Table.format, by_descriptor: bool = False, **given: Any) -> None:
        from lexsieve.reports.descriptors import check_format, evaluation_text

        check_format(format)
        sys.stdout.write(
            evaluation_text(lexsieve.evaluate_descriptors(**given), format, by_descriptor)
        )


@dataclass(frozen=True, kw_only=True)
class Study(Table, PaperArguments):
    """Repeat the single term paper's experiment.

    For example:
      lexsieve descriptors study train.jsonl test.jsonl
    """

    @staticmethod
    def main(format: str = Table.format, **given: Any) -> None:
        from lexsieve.reports.descriptors import check_format, paper_text

        check_format(format)
        sys.stdout.write(paper_text(lexsieve.study_descriptors(**given), format))
