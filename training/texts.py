"""The openly licensed passages that the tagger learns from. MODEL_CARD.md gives each licence."""

import gzip
import html
import json
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

PASSAGE_WORDS = 70
GERMAN = re.compile(r"\b(?:und|der|für|eine)\b")  # some records have a German abstract too
DETACHED = re.compile(r" (?=[.,;:!?%)\]]|n't\b|'(?:s|re|ve|ll|d|m)\b)|(?<=[(\[$]) ")


def read(path: Path) -> str:
    return path.read_text("utf-8", errors="ignore")


def lines(folder: Path, pattern: str) -> Iterator[str]:
    for path in sorted(folder.glob(pattern)):
        if not path.name.startswith("README"):
            yield from read(path).splitlines()


def matches(pattern: str, texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        yield from map(html.unescape, re.findall(pattern, text))


def masc(corpora: Path) -> Iterator[str]:
    for path in sorted((corpora / "masc_tagged").glob("*/*.txt")):
        if not path.name.startswith("wsj_"):  # Penn Treebank text, which we score on
            for line in read(path).splitlines():
                yield " ".join(token.rpartition("_")[0] for token in line.split())


def framenet(corpora: Path) -> list[str]:
    def sentences(pattern: str) -> set[str]:
        return set(matches("<text>(.*?)</text>", map(read, corpora.glob(pattern))))

    # The full-text part holds Penn Treebank articles, and its sentences recur among the examples.
    examples = sorted(sentences("framenet_v17/lu/*.xml") - sentences("framenet_v17/fulltext/*"))
    random.Random(0).shuffle(examples)
    return examples


def wordnet(corpora: Path) -> list[str]:
    glosses = matches(r"\| (.*)", lines(corpora / "wordnet", "data.*"))
    parts = [part.strip(' "') + "." for gloss in glosses for part in gloss.split(";")]
    random.Random(0).shuffle(parts)
    return parts


def records(path: Path) -> Iterator[str]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for row in map(json.loads, file):
            yield row["title"] + "."
            yield from re.split(r"(?<=[a-z]\.) (?=[A-Z])", row["text"])[:5]


def prose(folder: Path, pattern: str) -> Iterator[str]:
    for path in sorted(folder.glob(pattern)):
        yield from re.split(r"(?<=[a-z][.?!])\s+(?=[A-Z])", read(path))


def passages(sentences: Iterable[str]) -> Iterator[str]:
    """Join sentences into passages that fit one window of the transformer."""
    words: list[str] = []
    for sentence in sentences:
        if not GERMAN.search(sentence):
            words += DETACHED.sub("", sentence).split()[: 2 * PASSAGE_WORDS]
        if len(words) >= PASSAGE_WORDS:
            yield " ".join(words)
            words = []


def mixture(corpora: Path, tib_train: Path) -> list[str]:
    """Every passage, in an order whose start has the genres in the wanted proportions."""
    comparisons = lines(corpora / "comparative_sentences", "labeled*")
    genres = [
        (30, records(tib_train)),
        (24, masc(corpora)),
        (16, framenet(corpora)),
        (7, wordnet(corpora)),
        (6, (line for line in comparisons if not re.match(r"[<*]|\d_", line))),
        (6, matches("##(.*)", lines(corpora, "product_reviews_?/*.txt"))),
        (2, (f"{text}." for text in matches(">(.*?)[.!]*</", lines(corpora, "pros_cons/Int*")))),
        (3, lines(corpora, "movie_reviews/*/*.txt")),
        (2, prose(corpora / "state_union", "*.txt")),
        (1, prose(corpora / "gutenberg", "[ac]*.txt")),
        (3, (re.sub("<.*?>", "", line) for line in lines(corpora, "biocreative_ppi/*ces.xml"))),
    ]
    keyed = []
    for share, sentences in genres:
        pool = list(passages(sentences))
        random.Random(0).shuffle(pool)
        keyed += [(place / share, passage) for place, passage in enumerate(pool)]
    return [passage for _, passage in sorted(keyed)]


def letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())


def without_treebank(texts: Iterable[str], corpora: Path) -> list[str]:
    """Drop passages with a Penn Treebank sentence that FrameNet's examples respace."""
    articles = (
        p for p in corpora.glob("framenet_v17/fulltext/*") if re.search("wsj|PropBank", p.name)
    )
    sentences = [letters(text) for text in matches("<text>(.*?)</text>", map(read, articles))]
    sentences = [sentence for sentence in sentences if len(sentence) > 30]
    spelt = ((text, letters(text)) for text in texts)
    return [text for text, bare in spelt if not any(sentence in bare for sentence in sentences)]
