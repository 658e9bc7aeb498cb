"""A teacher's parses as training examples: tags and chunk labels, in every casing."""

import json
from dataclasses import dataclass

import numpy as np

from lexsieve.tagging.chunks import BEGINS, CONTINUES, OUTSIDE
from lexsieve.tagging.network import REACH
from lexsieve.tagging.tagset import TAG_IDS

PADDING, IGNORED = 0, -100
CASINGS = {str: 0.5, str.lower: 0.27, str.upper: 0.17, str.capitalize: 0.06}
WITHOUT_PUNCTUATION = 0.15
SENTENCE_ALONE = 0.3
PREMODIFIERS = {"det", "predet", "amod", "compound", "nmod", "nummod", "poss", "quantmod"}
ARGUMENTS = {"nsubj", "nsubjpass", "dobj", "pobj", "attr", "dative", "appos", "conj", "oprd"}


def chunk_labels(tags, relations, heads):
    """Base noun phrases: a noun, a pronoun or a stand-in for one, with its premodifiers."""
    labels = [OUTSIDE] * len(tags)
    left_edge = list(range(len(tags)))
    for token, head in enumerate(heads):
        if token < head:
            left_edge[head] = min(left_edge[head], left_edge[token])
    starts = list(range(len(tags)))
    for token, head in enumerate(heads):
        if token < head and relations[token] in PREMODIFIERS:
            starts[head] = min(starts[head], left_edge[token])
    token = len(tags) - 1
    while token >= 0:
        nominal = tags[token].startswith(("NN", "PRP", "WP", "EX"))
        stands_in = tags[token] in ("DT", "WDT", "CD", "JJ", "JJS", "JJR") and (
            relations[token] in ARGUMENTS - {"conj", "oprd"} or tags[token] == "CD"
        )
        if nominal or stands_in:
            start = starts[token]
            labels[start : token + 1] = [BEGINS] + [CONTINUES] * (token - start)
            token = start
        token -= 1
    return labels


@dataclass
class Examples:
    """One row a token. `spelling` numbers the keys of the shared `spellings` dict."""

    spelling: np.ndarray
    tag: np.ndarray
    chunk: np.ndarray
    passage: np.ndarray
    starts_sentence: np.ndarray

    @classmethod
    def read(cls, lines, spellings):
        rows = []
        for passage, line in enumerate(lines):
            words, tags, relations, heads, starts = zip(*json.loads(line), strict=True)
            labels = chunk_labels(tags, relations, heads)
            tokens = []
            for word, tag, chunk, start in zip(words, tags, labels, starts, strict=True):
                pieces = [(word, tag, chunk, start)]
                if passage % 2 and word.endswith(".") and word[:-1].isalpha():
                    # Our tokenizer has no list of abbreviations, so it sees "Mr" and ".".
                    pieces = [
                        (word[:-1], tag, chunk, start),
                        (".", ".", chunk and CONTINUES, False),
                    ]
                tokens += [
                    (
                        spellings.setdefault(w, len(spellings)),
                        TAG_IDS.get(t, IGNORED),
                        c,
                        passage,
                        s,
                    )
                    for w, t, c, s in pieces
                ]
            rows.append(np.array(tokens, np.int32))
        return cls(*np.concatenate(rows).T.copy())

    def epoch(self, recased, is_word, random):
        """Spellings, tags and chunk labels as one padded stream, each passage in a fresh guise."""
        passages = self.passage[-1] + 1
        casing = random.choice(len(CASINGS), passages, p=list(CASINGS.values()))
        bare = random.random(passages) < WITHOUT_PUNCTUATION
        alone = random.random(passages) < SENTENCE_ALONE
        # Titles and posts often end without a full stop.
        last_of_sentence = np.append(self.starts_sentence[1:], 1) == 1
        unfinished = last_of_sentence & (
            random.random(len(self.tag)) < 0.25 * alone[self.passage] + 0.03
        )
        kept = is_word[self.spelling] | ~(bare[self.passage] | unfinished)
        opens = np.diff(self.passage, prepend=-1) | (self.starts_sentence & alone[self.passage])
        places = np.arange(kept.sum()) + REACH * np.cumsum(opens)[kept]
        stream = np.full((3, places[-1] + 1 + REACH), IGNORED)
        stream[0] = PADDING
        spelling = recased[casing[self.passage], self.spelling]
        stream[:, places] = np.stack([spelling, self.tag, self.chunk])[:, kept]
        return stream
