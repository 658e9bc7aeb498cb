from typing import Annotated

import typer

import lexsieve


def search(
    index: Annotated[str, typer.Argument(help="A folder such as lexsieve-out/indexes/NP.")],
    query: str,
    hits: Annotated[int, typer.Option(help="How many to print.")] = 10,
    descriptor: Annotated[
        list[str] | None, typer.Option(help="Only hits with this descriptor or label.")
    ] = None,
) -> None:
    """Search one index, and print rank, id, score and any descriptors."""
    for hit in lexsieve.search(index, query, hits, descriptor or ()):
        labels = ["; ".join(hit.descriptors.values())] if hit.descriptors else []
        print(hit.rank, hit.id, f"{hit.score:.4f}", *labels, sep="\t")
