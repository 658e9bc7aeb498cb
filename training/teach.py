"""Step 1: let a spaCy pipeline tag and parse a slice of the passages.

usage: teach.py PIPELINE NLTK_CORPORA TIB_TRAIN FIRST LAST OUT.jsonl
"""

import contextlib
import json
import sys
from pathlib import Path

import spacy
import torch

from texts import mixture, without_treebank

# A passage fits one window, so none of it is computed twice.
ONE_WINDOW = {f"components.transformer.model.with_spans.{key}": 256 for key in ("window", "stride")}


def main(pipeline: str, corpora: str, tib_train: str, first: str, last: str, out: str) -> None:
    transformer = pipeline.endswith("_trf")
    config = ONE_WINDOW if transformer else {}
    nlp = spacy.load(pipeline, exclude=["ner", "lemmatizer"], config=config)
    passages = mixture(Path(corpora), Path(tib_train))[int(first) : int(last)]
    passages = without_treebank(passages, Path(corpora))
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(open(out, "w", encoding="utf-8"))
        if transformer:
            stack.enter_context(torch.autocast("cpu", torch.bfloat16))
        for start in range(0, len(passages), 256):
            # Passages of one length need the least padding.
            for doc in nlp.pipe(sorted(passages[start : start + 256], key=len), batch_size=8):
                tokens = [(t.text, t.tag_, t.dep_, t.head.i, bool(t.is_sent_start)) for t in doc]
                print(json.dumps(tokens), file=file, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
