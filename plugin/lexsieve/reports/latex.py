"""A booktabs table for a paper."""

from lexsieve.evaluation.comparison import Comparison
from lexsieve.reports.sentences import method, scope
from lexsieve.reports.tables import Cell, summary_table, topics_table

ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--"}
    # At the start of a row these would become arguments of the \\ before them.
    | {"[": "{[}", "*": "{*}"}
)


def to_latex(comparison: Comparison, by_topic: bool = False) -> str:
    table = topics_table(comparison) if by_topic else summary_table(comparison)
    lines = ["% Needs \\usepackage{booktabs}."]
    if not by_topic:
        lines.append(
            f"% {scope(comparison)} A dagger marks p < 0.05. {_escape(method(comparison))}"
        )
    lines += [
        f"\\begin{{tabular}}{{{'l' * table.labels}{'r' * (len(table.headers) - table.labels)}}}",
        r"\toprule",
        " & ".join(map(_escape, table.headers)) + r" \\",
        r"\midrule",
        *(" & ".join(map(_cell, row)) + r" \\" for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _cell(cell: Cell) -> str:
    text = _escape(cell.text)
    return (f"\\textbf{{{text}}}" if cell.best else text) + r"\rlap{$^\dagger$}" * cell.significant


def _escape(text: str) -> str:
    return " ".join(text.split()).translate(ESCAPES)
