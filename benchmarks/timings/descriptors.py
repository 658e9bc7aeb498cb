"""The descriptor commands, against Omikuji Bonsai."""

import sys

from harness import (
    HERE,
    LABELLED,
    LEXSIEVE,
    labelled,
    measure,
    python_call,
    typical,
    write_contents,
)
from timings.tagging import spacy_time

COMMAND, BONSAI = [*LEXSIEVE, "descriptors"], [sys.executable, HERE / "peers/bonsai.py"]


def descriptors(folder):
    for name in LABELLED:
        train, test, vocabulary = labelled(name)
        model, trees = folder / name, folder / f"{name}-peer"
        options = ["--vocabulary", vocabulary] if vocabulary else []
        ours = typical(*COMMAND, "train", train, *options, "--out", model)
        yield f"train, {name}", ours, measure(*BONSAI, "train", train, trees)

        theirs = typical(*BONSAI, "assign", test, trees)
        rows = write_contents([test], folder / "test.jsonl")
        commands = {
            "assign": [*COMMAND, "assign", model, test],
            "assign in Python": python_call("assign_descriptors", model, test),
            "DescriptorAssigner": [sys.executable, HERE / "interfaces.py", "assigner", rows, model],
            "evaluate, against assigning alone": [*COMMAND, "evaluate", model, test],
        }
        for label, command in commands.items():
            yield f"{label}, {name}", typical(*command), theirs

        # Any script of the paper's experiment must at least find the noun groups.
        theirs = spacy_time(write_contents([train, test], folder / "all.jsonl"), folder, 0.04)
        ours = typical(*COMMAND, "study", train, test)
        yield f"study, against spaCy's tagging alone, {name}", ours, theirs
