"""The peer for tagging: en_core_web_sm giving tags and noun chunks on two cores.

usage: spacy_tags.py CORPUS.jsonl
"""

import json
import sys

import spacy

if __name__ == "__main__":
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    with open(sys.argv[1]) as file:
        texts = (json.loads(line)["contents"] for line in file)
        for doc in nlp.pipe(texts, batch_size=16, n_process=2):
            print(len([token.tag_ for token in doc]), len(list(doc.noun_chunks)))
