from typing import Annotated

import typer

import lexsieve


def search(
    index: Annotated[str, typer.Argument(help="A folder such as lexsieve-out/indexes/NP.")],
    query: str,
    hits: Annotated[int, typer.Option(help="How many to print.")] = 10,
) -> None:
    """Search one index, and print rank, id and score."""
    for hit in lexsieve.search(index, query, hits):
        print(f"{hit.rank}\t{hit.id}\t{hit.score:.4f}")
