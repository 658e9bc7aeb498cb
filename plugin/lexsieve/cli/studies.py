"""The commands that compare runs. Each class lists a command's options, and `main` gets those given."""

from dataclasses import dataclass
from functools import partial

from lexsieve import api
from lexsieve.arguments import CompareArguments, Reporting, RunArguments, TuneArguments
from lexsieve.cli.results import Printing, print_results
from lexsieve.experiment.study import QrelsFiles


@dataclass(frozen=True, kw_only=True)
class Demo(Printing, Reporting):
    """Run the study on a small sample collection.

    For example:
      lexsieve demo --out demo
    """

    main = partial(print_results, api.demo)


@dataclass(frozen=True, kw_only=True)
class Run(Printing, RunArguments):
    """Index each variant, run the topics, and compare.

    For example:
      lexsieve run docs.jsonl --topics topics.tsv --qrels qrels.txt
      lexsieve run --dataset beir/scifact/test --variants FT,NP -m nDCG@10
      lexsieve run lexsieve-out/study.toml --engine lucene,terrier
    """

    main = partial(print_results, api.run)


@dataclass(frozen=True, kw_only=True)
class Compare(Printing, CompareArguments):
    """Score runs from any system, and test them.

    For example:
      lexsieve compare base.run new.run --qrels qrels.txt -m AP -m P@10
      lexsieve compare main.run branch.run --qrels qrels.txt --max-drop 2%
    """

    qrels: QrelsFiles
    main = partial(print_results, api.compare)


@dataclass(frozen=True, kw_only=True)
class Tune(Printing, TuneArguments):
    """Learn category weights and BM25's parameters.

    They are chosen by cross-validation over the topics.

    For example:
      lexsieve tune docs.jsonl --topics topics.tsv --qrels qrels.txt
      lexsieve tune lexsieve-out/study.toml --max-size 50% --out tuned
    """

    main = partial(print_results, api.tune)
