"""The commands that compare runs."""

from typing import Any

import lexsieve
from lexsieve.api.studies import CompareArguments, Reporting, RunArguments, TuneArguments
from lexsieve.cli.command import command
from lexsieve.cli.results import Printing, print_results


@command(Reporting, Printing)
def demo(**given: Any) -> None:
    """Run the study on a small sample collection.

    For example:
      lexsieve demo --out demo
    """
    print_results(lexsieve.demo, **given)


@command(RunArguments, Printing, positional=["documents"])
def run(**given: Any) -> None:
    """Index each variant, run the topics, and compare.

    For example:
      lexsieve run docs.jsonl --topics topics.tsv --qrels qrels.txt
      lexsieve run --dataset beir/scifact/test --variants FT,NP -m nDCG@10
      lexsieve run lexsieve-out/study.toml --engine lucene,terrier
      lexsieve run cacm.toml cranfield.toml --model bm25,qld,bm25+rm3 --format latex
    """
    print_results(lexsieve.run, **given)


@command(CompareArguments, Printing, positional=["runs"])
def compare(**given: Any) -> None:
    """Score runs from any system, and test them.

    For example:
      lexsieve compare base.run new.run --qrels qrels.txt -m AP -m P@10
      lexsieve compare main.run branch.run --qrels qrels.txt --max-drop 2%
    """
    print_results(lexsieve.compare, **given)


@command(TuneArguments, Printing, positional=["documents"])
def tune(**given: Any) -> None:
    """Adapt KEY's weights to your judgements.

    The result is scored by cross-validation over the topics, or on --test-qrels.

    For example:
      lexsieve tune docs.jsonl --topics topics.tsv --qrels qrels.txt
      lexsieve tune docs.jsonl --topics topics.tsv --qrels dev.txt --test-qrels test.txt
      lexsieve tune lexsieve-out/study.toml --max-size 50% --out tuned
    """
    print_results(lexsieve.tune, **given)
