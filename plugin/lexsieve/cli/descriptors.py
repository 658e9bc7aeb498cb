import sys
from typing import Annotated, Any

import typer

import lexsieve
from lexsieve.cli import options as o

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Learn and assign thesaurus descriptors."
)
Model = Annotated[str, typer.Argument(help="A model's folder, or a term bank.")]
Format = Annotated[str, typer.Option(help="table, json, csv or markdown.")]
RECIPE = {
    "model": o.option(str, "best (default), single-term or term-weighting."),
    "units": o.option(str, "word, seq-all, seq-spec, ng-all, ng-spec, learnt or stem-pairs."),
    "min_support": o.option(
        int, "The fewest documents behind a rule. Default: chosen on held-out data."
    ),
    "conjunctions": o.option(bool, "Whether single-term also learns rules of two units."),
    **o.VOCABULARY,
}
POLICY = {
    "top": o.option(int, "At most this many for each document."),
    "precision": o.share("Assign as many as can be while this share is right."),
    "exclude": o.option(list[str], "Descriptors or labels to leave out.", metavar="A,B"),
}


@app.command(cls=o.StrictCommand)
@o.with_options(RECIPE, o.TAGGING, o.LAYOUT)
def train(
    documents: o.Documents,
    out: Annotated[str, typer.Option(help="The model's folder.")],
    **options: Any,
) -> None:
    """Learn a model from documents that have descriptors."""
    manifest = lexsieve.train_descriptors(documents, out, **options).manifest
    print(
        f"{out}: {manifest.model}, {len(manifest.descriptors):,} descriptors, {len(manifest.rules):,} rules"
    )


@app.command(cls=o.StrictCommand)
@o.with_options(POLICY, o.TAGGING, o.LAYOUT)
def assign(
    model: Model,
    documents: o.Documents,
    format: Annotated[str, typer.Option(help="jsonl or csv.")] = "jsonl",
    **options: Any,
) -> None:
    """Suggest descriptors, with the words that caused each."""
    from lexsieve.reports.descriptors import assignment_lines

    sys.stdout.writelines(
        assignment_lines(lexsieve.assign_descriptors(model, documents, **options), format)
    )


@app.command(cls=o.StrictCommand)
def rules(model: Model, format: Format = "table") -> None:
    """List a model's rules. As CSV they can be edited, and used as a model."""
    from lexsieve.reports.descriptors import rules_text

    sys.stdout.write(rules_text(lexsieve.load_descriptor_model(model).rules, format))


@app.command(cls=o.StrictCommand)
@o.with_options(POLICY, o.TAGGING, o.LAYOUT)
def evaluate(
    model: Model,
    documents: o.Documents,
    format: Format = "table",
    by_descriptor: Annotated[
        bool, typer.Option("--by-descriptor", help="Print a row for each descriptor.")
    ] = False,
    **options: Any,
) -> None:
    """Score a model on documents that have descriptors."""
    from lexsieve.reports.descriptors import check_format, evaluation_text

    check_format(format)
    sys.stdout.write(
        evaluation_text(
            lexsieve.evaluate_descriptors(model, documents, **options), format, by_descriptor
        )
    )


@app.command(cls=o.StrictCommand)
@o.with_options(o.TAGGING, o.LAYOUT)
def study(train: str, test: str, format: Format = "table", **options: Any) -> None:
    """Repeat the single term paper's experiment."""
    from lexsieve.reports.descriptors import check_format, paper_text

    check_format(format)
    sys.stdout.write(paper_text(lexsieve.study_descriptors(train, test, **options), format))
