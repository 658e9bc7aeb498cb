"""Sets up each variant on OpenSearch as it would ship, and writes that down."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from lexsieve.core.errors import some
from lexsieve.engines.opensearch.engine import OpenSearch
from lexsieve.engines.opensearch.setups import Setup
from lexsieve.engines.opensearch.shipping import Changes, matched_fields
from lexsieve.experiment.grid import Cell
from lexsieve.experiment.output import Output
from lexsieve.io.values import Row
from lexsieve.rewriting.cutoff import weight_unit
from lexsieve.rewriting.descriptors import Descriptors
from lexsieve.rewriting.expression import ALL_TEXT
from lexsieve.rewriting.rows import AS_CONTENTS, BY_FIELD

SHIP = "ship"


def with_setups(
    cells: Sequence[Cell], text_fields: Sequence[str], examples: Mapping[str, Row]
) -> list[Cell]:
    """Check each team's set-up against the rows, and keep a variant to the fields that it matches."""
    engines = {cell.group: cell.engine for cell in cells}

    @cache
    def completed(group: str) -> Setup:
        engine = engines[group]
        assert isinstance(engine, OpenSearch) and engine.setup
        has_live_rows = bool(engine.live and engine.live.keeps_whole_rows)
        return engine.setup.completed(engine.cluster, examples, text_fields, has_live_rows)

    def set_up(cell: Cell) -> Cell:
        if not isinstance(cell.engine, OpenSearch):
            return cell
        if not cell.engine.setup:
            return cell.with_rewriter(adds_fields=AS_CONTENTS)
        setup = completed(cell.group)
        engine = cell.engine.with_setup(setup)
        cell = replace(cell, engine=engine)
        fields = _fields(cell, setup, text_fields)
        engine.for_variant(_changes(cell, fields, weight_unit=1), "", "")  # refuses early
        if engine.is_weighted:
            ignored = [name for name in text_fields if name not in fields]
            return cell.with_rewriter(adds_fields=BY_FIELD, ignored_fields=ignored)
        narrowed = {"rewrite_fields": fields} if 0 < len(fields) < len(text_fields) else {}
        return cell.with_rewriter(adds_fields=BY_FIELD, **narrowed)

    return list(map(set_up, cells))


def as_shipped(cell: Cell, text_fields: Sequence[str], output: Output, rows_key: str) -> Cell:
    """Give a fitted cell the engine that has its variant's own mapping and template."""
    if not isinstance(engine := cell.engine, OpenSearch):
        return cell
    fields = _fields(cell, engine.setup, text_fields) if engine.setup else []
    changes = _changes(cell, fields, weight_unit(cell.rewriter))
    engine = engine.for_variant(changes, f"{output.folder.resolve().name} {cell.name}", rows_key)
    return replace(cell, engine=engine.for_live() if cell.is_live else engine)


def _fields(cell: Cell, setup: Setup, text_fields: Sequence[str]) -> list[str]:
    """Weighted terms stand for all the text, and rewritten text for the fields that are rewritten."""
    assert setup.template
    own = [name for name in text_fields if cell.engine.is_weighted or cell.rewriter.rewrites(name)]
    return matched_fields(setup.mapping, setup.template, own)


def _changes(cell: Cell, fields: Sequence[str], weight_unit: float) -> Changes:
    rewriter, is_weighted = cell.rewriter, cell.engine.is_weighted
    return Changes(
        str(rewriter.expression),
        fields,
        rewrites_text=not (rewriter.expression == ALL_TEXT or cell.is_live or is_weighted),
        weight_unit=weight_unit if is_weighted else None,
        adds_descriptors=Descriptors in rewriter.needs,
        rewrites_queries=rewriter.query_expression != ALL_TEXT,
    )


def write_shipments(cells: Sequence[Cell], output: Output) -> None:
    """Write the body that creates each measured index, and the template that was run on it."""
    for cell in cells:
        if isinstance(cell.engine, OpenSearch) and not cell.is_live:
            bodies = cell.engine.shipment.mapping, cell.engine.shipment.template
            for name, body in zip(ship_files(cell), bodies, strict=True):
                output.write(name, json.dumps(body, indent=2, ensure_ascii=False) + "\n")


def ship_files(cell: Cell) -> list[str]:
    if not isinstance(cell.engine, OpenSearch):
        return []
    return [f"{SHIP}/{cell.place}/{name}.json" for name in ("mapping", "query")]


def causes(cells: Sequence[Cell]) -> list[str]:
    """Say what in a team's template makes variants cost bytes, or lose hits."""
    sentences: dict[str, list[str]] = {}
    for cell in cells:
        if not isinstance(cell.engine, OpenSearch) or cell.is_control:
            continue
        shipment, own = cell.engine.shipment, []
        if needs := shipment.still_indexed:
            own.append(
                f"the original text of {some(needs)} stays indexed too, for the template's "
                f"{' and '.join(dict.fromkeys(needs.values()))}, and its bytes count."
            )
        if shipment.demands and cell.drops_words:
            own.append(
                f"the template has {' and '.join(shipment.demands)}, so a query can lose a document "
                "when one of its words is dropped there."
            )
        if shipment.takes_syntax and (cell.drops_words or cell.engine.is_weighted):
            own.append(
                "a phrase that a user quotes in the template's query string may no longer match. "
                "That is not measured, as a study's queries are plain text."
            )
        for sentence in own:
            sentences.setdefault(sentence, []).append(cell.name)
    return [f"Under {', '.join(names)}, {sentence}" for sentence, names in sentences.items()]
