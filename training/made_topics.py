"""Three test collections made from TIB-SID's records, so that KEY learns from more kinds of query.

Each function gives documents, topics and judgements, as `lexsieve.run` takes them.
"""

import random
import re
from collections import defaultdict

TOPICS, DOCUMENTS = 600, 8000
SHORTEST_TEXT = 500  # characters
SENTENCE_END = re.compile(r"(?<=[a-z]\.) (?=[A-Z])")


def distinct(records):
    """Shuffle the records, and drop other editions of the same book."""
    seen, kept = set(), []
    for record in random.Random(0).sample(records, len(records)):
        marks = {record["title"].lower(), record["text"][:80]}
        if not marks & seen:
            kept.append(record)
        seen |= marks
    return kept


def same_subjects(records):
    """A book's title asks for the other books that share at least half of its subjects."""
    documents, others = records[:DOCUMENTS], records[DOCUMENTS:]
    by_subject = defaultdict(list)
    for document in documents:
        for subject in document["descriptors"]:
            by_subject[subject].append(document)
    topics, qrels = {}, {}
    for record in others:
        own = set(record["descriptors"])
        relevant = {
            each["id"]: 1
            for subject in sorted(own)
            for each in by_subject[subject]
            if 2 * len(own.intersection(each["descriptors"])) >= len(own.union(each["descriptors"]))
        }
        if 2 <= len(relevant) <= 40 and len(topics) < TOPICS:
            topics[record["id"]], qrels[record["id"]] = record["title"], relevant
    return {each["id"]: _fields(each) for each in documents}, topics, qrels


def own_title(records):
    """A book's title asks for its abstract, which is indexed without it."""
    documents = _long(records)[-DOCUMENTS:]
    topics = {each["id"]: each["title"] for each in documents[:TOPICS]}
    return {each["id"]: each["text"] for each in documents}, topics, _own_ids(topics)


def own_sentence(records):
    """A sentence is taken out of an abstract, and asks for the rest."""
    documents = {each["id"]: _fields(each) for each in _long(records)[-2 * DOCUMENTS : -DOCUMENTS]}
    topics, chance = {}, random.Random(0)
    for name, fields in documents.items():
        sentences = SENTENCE_END.split(fields["text"])
        usable = [each for each in sentences if 8 <= len(each.split()) <= 35]
        if len(sentences) >= 5 and usable and len(topics) < TOPICS:
            topics[name] = chance.choice(usable)
            fields["text"] = " ".join(each for each in sentences if each != topics[name])
    return documents, topics, _own_ids(topics)


def _long(records):
    return [each for each in records if len(each["text"]) > SHORTEST_TEXT]


def _fields(record):
    return {"title": record["title"], "text": record["text"]}


def _own_ids(topics):
    return {name: {name: 1} for name in topics}
