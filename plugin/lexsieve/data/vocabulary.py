"""A thesaurus: its concepts, their labels in any languages, and their hierarchy."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Self

import msgspec

UNSTATED = ""  # the language of a label that names none


class Concept(msgspec.Struct, omit_defaults=True):
    """One entry of a thesaurus.

    Attributes:
        labels: By language: the preferred label, and then any others.
        notation: Its code in a classification.
        broader: The ids of the concepts just above it.
        replaced_by: If it is deprecated, the ids of its successors. There may be none.
    """

    labels: dict[str, list[str]] = {}
    notation: str | None = None
    broader: list[str] = []
    replaced_by: list[str] | None = None

    def add_label(self, language: str, text: str) -> None:
        if (text := " ".join(text.split())) and text not in self.labels.get(language, ()):
            self.labels.setdefault(language, []).append(text)


class Vocabulary(msgspec.Struct, dict=True, tag_field="kind", tag="vocabulary"):
    """Concepts by id. Labels in `language` are looked for in text, and shown by default."""

    concepts: dict[str, Concept] = {}
    language: str = "en"

    @classmethod
    def of_labels(cls, labels: Iterable[tuple[str, str]]) -> Self:
        """Make a flat vocabulary from pairs of id and label."""
        return cls({name: Concept({UNSTATED: [label]}) for name, label in labels})

    def __bool__(self) -> bool:
        return bool(self.concepts)

    @cached_property
    def live(self) -> list[str]:
        """The ids of the concepts that are not deprecated."""
        return [name for name, concept in self.concepts.items() if concept.replaced_by is None]

    @cached_property
    def languages(self) -> list[str]:
        """Its own language, and then the others in which it has labels."""
        others = {language for concept in self.concepts.values() for language in concept.labels}
        return [self.language, *sorted(others - {self.language, UNSTATED})]

    def label(self, name: str, language: str | None = None) -> str:
        """Give a descriptor's preferred label: in this language if it has one, and at worst its id."""
        labels = self.concepts[name].labels if name in self.concepts else {}
        choices = (language, self.language, UNSTATED, "en", *sorted(labels))
        return next((labels[each][0] for each in choices if each in labels), name)

    def texts(self, name: str) -> list[str]:
        """List the labels by which a document may name a descriptor, also those that it replaced."""
        if name not in self.concepts:
            return [name]
        concepts = (self.concepts[each] for each in (name, *self._replaced.get(name, ())))
        languages = self.language, UNSTATED
        return [text for each in concepts for own in languages for text in each.labels.get(own, ())]

    def current(self, names: Iterable[str]) -> list[str]:
        """Turn a document's descriptors into today's ids. One that is unknown stays as it is.

        A label becomes its concept, and a deprecated concept its successors.
        """
        found = []
        for name in names:
            named = [name] if name in self.concepts else self.named(name)
            found += self._successors(named[0]) if len(named) == 1 else [name]
        return list(dict.fromkeys(found))

    def named(self, text: str) -> list[str]:
        """Find the concepts that have this id or label, in any case. A preferred label comes first."""
        return self._by_name.get(" ".join(text.split()).casefold(), [])

    def with_broader(self, names: Iterable[str]) -> set[str]:
        """Give these descriptors, and all the concepts above them."""
        return _reachable(names, lambda name: self.concepts.get(name, Concept()).broader)

    def to_json(self) -> bytes:
        return msgspec.json.encode(self)

    def _successors(self, name: str) -> list[str]:
        def replacements(each: str) -> list[str] | None:
            return self.concepts.get(each, Concept()).replaced_by

        reached = _reachable([name], lambda each: replacements(each) or ())
        return sorted(each for each in reached if replacements(each) is None)

    @cached_property
    def _replaced(self) -> dict[str, list[str]]:
        """Each concept that has taken the place of others, with those."""
        replaced = defaultdict(list)
        for name in (name for name, concept in self.concepts.items() if concept.replaced_by):
            for successor in self._successors(name):
                replaced[successor].append(name)
        return replaced

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """The concepts of each spelling: those that have the best claim to it."""
        claims: dict[str, dict[str, tuple[bool, ...]]] = defaultdict(dict)
        for name, concept in self.concepts.items():
            claims[name.casefold()][name] = ()
            for language, labels in concept.labels.items():
                is_foreign = language not in (self.language, UNSTATED)
                for place, label in enumerate(labels):
                    weakness = concept.replaced_by is not None, place > 0, is_foreign
                    own = claims[label.casefold()]
                    own[name] = min(own.get(name, weakness), weakness)
        return {
            text: [name for name in own if own[name] == best]
            for text, own in claims.items()
            for best in [min(own.values())]
        }


def _reachable(starts: Iterable[str], following: Callable[[str], Iterable[str]]) -> set[str]:
    """Follow links from some concepts to their ends. A circle does no harm."""
    reached, waiting = set(), list(starts)
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += following(name)
    return reached
