"""The run files that lexsieve writes. They need no checks, and are never held whole."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from lexsieve.data.run import Run

BLOCK_BYTES = 1 << 23
SCHEMA = {
    "topic": pl.String(),
    "q0": pl.String(),
    "doc": pl.String(),
    "rank": pl.Int32(),
    "score": pl.Float32(),
    "name": pl.String(),
}


def trec_blocks(parts: Iterable[Run], name: str) -> Iterator[bytes]:
    """Yield the text of a TREC run of this name, a block for each part."""
    for part in parts:
        table = part.table.with_columns(q0=pl.lit("Q0"), name=pl.lit(name)).select(*SCHEMA)
        yield table.write_csv(separator=" ", include_header=False, quote_style="never").encode()


def run_parts(path: Path) -> Iterator[Run]:
    """Read a file of `trec_blocks` in one or more parts, each of whole topics."""
    with path.open("rb") as file:
        table = _table(file.read(BLOCK_BYTES) + file.readline())
        while block := file.read(BLOCK_BYTES) + file.readline():
            whole = len(table) - table["rank"][-1]  # the last topic may go on in this block
            yield Run(table[:whole])
            table = pl.concat([table[whole:], _table(block)])
        yield Run(table)


def _table(block: bytes) -> pl.DataFrame:
    table = pl.read_csv(
        block, has_header=False, separator=" ", quote_char=None, schema=SCHEMA, raise_if_empty=False
    )
    return table.select("topic", "doc", "score", "rank")
