"""PHRASE: each noun group of two or three words as one term."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from lexsieve.core.spelling import LONGEST_TERM, opaque_token
from lexsieve.corpus.words import Words
from lexsieve.rewriting.operator import Operator, Part

if TYPE_CHECKING:
    from lexsieve.rewriting.rewritten import Rewritten

# What every analyser leaves whole: a few plain letters, none of them four times in a row.
READABLE = re.compile(rf"(?!.*(.)\1\1\1)[a-z]{{1,{LONGEST_TERM}}}")


@dataclass(frozen=True)
class Phrase(Operator):
    name = "PHRASE"
    adds_text = suits_queries = joins_queries = True

    @property
    def needs_tags(self) -> bool:
        return True

    def parts(self, text: "Rewritten") -> list[Part]:
        """Give each document the tokens of its phrases in order, such as `chickenqsoupq`."""
        words = Words.of(text.shard).stemmed
        in_scope = text.scope[text.shard.is_word]
        _, pairs, triples = (first[in_scope[first]] for first in words.noun_groups())
        stems = np.array([f"{stem}q" for stem in words.types], object)[words.type]
        pair_texts = stems[pairs] + stems[pairs + 1]
        triple_texts = stems[triples] + stems[triples + 1] + stems[triples + 2]
        phrases, firsts = np.append(pair_texts, triple_texts), np.append(pairs, triples)

        in_order = np.argsort(firsts, kind="stable")
        safe = {
            each: each if READABLE.fullmatch(each) else opaque_token(each) for each in set(phrases)
        }
        tokens = [safe[each] for each in phrases[in_order]]
        documents = words.document[firsts[in_order]]
        bounds = np.searchsorted(documents, np.arange(words.documents + 1)).tolist()
        added = [" ".join(tokens[start:end]) for start, end in pairwise(bounds)]
        return [Part(np.zeros_like(text.scope), added=added)]
