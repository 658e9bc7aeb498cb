"""The built-in tagger's accuracy beside en_core_web_sm's, on text that neither was trained on."""

import gzip
import sys

import numpy as np
import spacy
from spacy.tokens import Doc

from harness import collection, table
from lexsieve.tagging.tagset import WORD_CLASSES

CLASS_OF = {tag: name for name, tags in WORD_CLASSES.items() if name != "CD" for tag in tags}


def sentences(name, separator):
    text = gzip.decompress(collection(f"tagged/{name}").read_bytes()).decode()
    blocks = [block.split("\n") for block in text.strip().split("\n\n")]
    return [
        [line.split(separator) for line in block if not line.startswith("# ") or separator == " "]
        for block in blocks
    ]


def is_word(token):
    return any(map(str.isalnum, token))


def tagged(nlp, texts):
    return nlp.pipe(Doc(nlp.vocab, words) for words in texts)


def tag_accuracy(nlp, recase):
    """Over the classes N, JJ, RB, VB and other, on the English Web Treebank's own tokens."""
    gold = [
        [row for row in rows if row[0].isdigit()]
        for rows in sentences("en_ewt-ud-dev.conllu.gz", "\t")
    ]
    docs = tagged(nlp, ([recase(row[1]) for row in rows] for rows in gold))
    pairs = [
        pair for rows, doc in zip(gold, docs, strict=True) for pair in zip(rows, doc, strict=True)
    ]
    return np.mean(
        [
            CLASS_OF.get(row[4]) == CLASS_OF.get(token.tag_)
            for row, token in pairs
            if is_word(row[1])
        ]
    )


def phrase_f1(nlp):
    """Of the question whether a word is inside a noun phrase, on CoNLL-2000's chunks."""
    gold = sentences("conll2000-train.txt.gz", " ")
    answers = []
    for rows, doc in zip(
        gold, tagged(nlp, ([row[0] for row in rows] for rows in gold)), strict=True
    ):
        phrases = doc.spans.get("noun_phrases", doc.noun_chunks)
        inside = {token.i for phrase in phrases for token in phrase}
        answers += [
            (row[2].endswith("-NP"), i in inside) for i, row in enumerate(rows) if is_word(row[0])
        ]
    truth, found = np.array(answers).T
    return 2 * (truth & found).sum() / (truth.sum() + found.sum())


def built_in():
    nlp = spacy.blank("en")
    nlp.add_pipe("lexsieve_tagger")
    return nlp


if __name__ == "__main__":
    taggers = {"built-in": built_in()}
    taggers |= {name: spacy.load(name, exclude=["ner", "lemmatizer"]) for name in sys.argv[1:]}
    table(
        ["tagger", "as written", "lower case", "upper case", "noun phrases, F1"],
        [
            [
                name,
                *(f"{tag_accuracy(nlp, case):.4f}" for case in (str, str.lower, str.upper)),
                f"{phrase_f1(nlp):.4f}",
            ]
            for name, nlp in taggers.items()
        ],
    )
