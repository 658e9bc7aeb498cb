"""The commands for descriptors."""

import sys
from dataclasses import dataclass
from typing import Annotated, Any

import lexsieve
from lexsieve.api.descriptors import (
    AssignArguments,
    AssignTextArguments,
    Model,
    PaperArguments,
    TrainArguments,
)
from lexsieve.cli.command import command
from lexsieve.core.settings import OUTPUT, Settings


@dataclass(frozen=True, kw_only=True)
class OneModel(Settings):
    model: Model


@dataclass(frozen=True, kw_only=True)
class Lines(Settings):
    format: Annotated[str, OUTPUT("The output format: jsonl or csv.", "NAME")] = "jsonl"


@dataclass(frozen=True, kw_only=True)
class Table(Settings):
    format: Annotated[str, OUTPUT("The output format: table, json, csv or markdown.", "NAME")] = (
        "table"
    )


@dataclass(frozen=True, kw_only=True)
class EvaluationTable(Table):
    by_descriptor: Annotated[bool, OUTPUT("Print a row for each descriptor.")] = False


@command(TrainArguments, positional=["documents"], required=["out"])
def train(**given: Any) -> None:
    """Learn a model from documents with descriptors.

    For example:
      lexsieve descriptors train train.jsonl --out model --vocabulary labels.tsv
    """
    manifest = lexsieve.train_descriptors(**given).manifest
    counts = f"{len(manifest.descriptors):,} descriptors, {len(manifest.rules):,} rules"
    print(f"{given['out']}: {manifest.model}, {counts}")


@command(AssignTextArguments, Lines, positional=["model", "documents"])
def assign(format: str = Lines.format, **given: Any) -> None:
    """Suggest descriptors, and show the words that support them.

    For example:
      lexsieve descriptors assign model new.jsonl --top 5 --format csv
      lexsieve descriptors assign model "Lava flowed from the crater." --rules bank.csv
    """
    from lexsieve.reports.descriptors import assignment_lines

    sys.stdout.writelines(assignment_lines(lexsieve.assign_descriptors(**given), format))


@command(OneModel, Table, positional=["model"])
def rules(model: str, format: str = Table.format) -> None:
    """List a model's rules.

    Rules saved as CSV are a term bank, which you can edit and then give as
    --rules or in place of a model.

    For example:
      lexsieve descriptors rules model --format csv > bank.csv
    """
    from lexsieve.reports.descriptors import rules_text

    sys.stdout.write(rules_text(lexsieve.load_descriptor_model(model).rules, format))


@command(AssignArguments, EvaluationTable, positional=["model", "documents"])
def evaluate(format: str = Table.format, by_descriptor: bool = False, **given: Any) -> None:
    """Score a model on documents with descriptors.

    For example:
      lexsieve descriptors evaluate model test.jsonl --precision 80%
    """
    from lexsieve.reports.descriptors import check_format, evaluation_text

    check_format(format)
    sys.stdout.write(evaluation_text(lexsieve.evaluate_descriptors(**given), format, by_descriptor))


@command(PaperArguments, Table, positional=["train", "test"])
def study(format: str = Table.format, **given: Any) -> None:
    """Compare single-term rules with term weighting, as the paper does.

    For example:
      lexsieve descriptors study train.jsonl test.jsonl
    """
    from lexsieve.reports.descriptors import check_format, paper_text

    check_format(format)
    sys.stdout.write(paper_text(lexsieve.study_descriptors(**given), format))
