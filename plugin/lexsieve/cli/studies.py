"""The commands that compare runs."""

from typing import Any

import lexsieve
from lexsieve.api.studies import CompareArguments, Reporting, RunArguments, TuneArguments
from lexsieve.cli.command import command
from lexsieve.cli.results import Printing, print_results


@command(Reporting, Printing)
def demo(**given: Any) -> None:
    """Run a study on a small sample collection.

    For example:
      lexsieve demo --out demo
    """
    print_results(lexsieve.demo, **given)


@command(RunArguments, Printing, positional=["documents"])
def run(**given: Any) -> None:
    """Index variants of a collection, search them, and compare them.

    A variant says which words of each document are indexed:
      FT        the full text
      NP        noun phrases
      N         nouns
      JJ        adjectives
      RB        adverbs
      VB        verbs
      KEY       all terms, with learnt weights
      KEY(0.4)  the terms with the highest weights, up to 40% of FT's postings
    FT+NP adds the noun phrases to the full text, and FT-VB removes the verbs.

    For example:
      lexsieve run docs.jsonl --topics topics.tsv --qrels qrels.txt
      lexsieve run --dataset beir/scifact/test --variants FT,NP -m nDCG@10
      lexsieve run lexsieve-out/study.toml --engine lucene,terrier
      lexsieve run cacm.toml cranfield.toml --model bm25,qld,bm25+rm3 --format latex
    """
    print_results(lexsieve.run, **given)


@command(CompareArguments, Printing, positional=["runs"])
def compare(**given: Any) -> None:
    """Evaluate run files from any system, with significance tests.

    For example:
      lexsieve compare base.run new.run --qrels qrels.txt -m AP -m P@10
      lexsieve compare main.run branch.run --qrels qrels.txt --max-drop 2%
    """
    print_results(lexsieve.compare, **given)


@command(TuneArguments, Printing, positional=["documents"])
def tune(**given: Any) -> None:
    """Fit term weights (the variant KEY) to your judgements.

    The result is scored by cross-validation over the topics, or on --test-qrels.

    For example:
      lexsieve tune docs.jsonl --topics topics.tsv --qrels qrels.txt
      lexsieve tune docs.jsonl --topics topics.tsv --qrels dev.txt --test-qrels test.txt
      lexsieve tune lexsieve-out/study.toml --max-size 50% --out tuned
    """
    print_results(lexsieve.tune, **given)
