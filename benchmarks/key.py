"""What KEY and `tune` gain. Each collection is weighted by a model that never saw it.

usage: key.py [NAME...]      (default: all; run `make key-models` first)

Set LEXSIEVE_OPENSEARCH_URL to include OpenSearch.
"""

import os
import re
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import lexsieve
from harness import JUDGED, converted, held_out_study, table

PRUNED = "KEY(0.4)"
PLAIN_WORD = re.compile(r"\W*[A-Za-z-]{3,}\W*")
LUCENE_STOPWORDS = (
    "a an and are as at be but by for if in into is it no not of on or such that the their then "
    "there these they this to was will with"
)


def with_means(rows):
    """Write rows of a name and ratios, and add their geometric means."""
    _, *columns = zip(*rows, strict=True)
    rows = [*rows, ["geometric mean", *map(geometric_mean, columns)]]
    return [[name, *(f"{ratio:.3f}" for ratio in ratios)] for name, *ratios in rows]


def quality(folder):
    """KEY, KEY(0.4) and tune on Lucene, against default and tuned BM25."""
    scores, ratios = [], []
    for name, files in JUDGED.items():
        study = held_out_study(name, files) | {"out": folder / name, "measures": ["AP", "nDCG@10"]}
        plain = lexsieve.run(variants=["FT", "KEY", PRUNED], **study)
        tuned = lexsieve.tune(**study)
        default, key, pruned = (plain.mean(run, "AP") for run in plain.runs)
        baseline, adapted = (tuned.mean(run, "AP") for run in ("baseline", "tuned"))
        change = tuned.against_controls("tuned", "AP")["KEY"]
        figures = default, baseline, key, pruned, adapted, plain.mean("KEY", "nDCG@10")
        interval = f"{change.low:+.4f} to {change.high:+.4f}"
        scores.append([name, *(f"{each:.4f}" for each in figures), interval])
        whole, *sizes = (run.size.index_bytes for run in plain.runs.values())
        gains = key / baseline, key / default, pruned / default, adapted / baseline
        ratios.append([name, *gains, *(size / whole for size in sizes)])
    headers = ["FT", "tuned FT", "KEY", PRUNED, "tune", "KEY's nDCG@10", "tune minus KEY"]
    table(["collection", *headers], scores)
    headers = ["KEY ÷ tuned FT", "KEY ÷ FT", f"{PRUNED} ÷ FT", "tune ÷ tuned FT"]
    table(["collection", *headers, "KEY's bytes", f"{PRUNED}'s bytes"], with_means(ratios))


def plain_words(query):
    """Drop the words that the engines' tokenizers split differently, such as I'm and 26.5.2006."""
    return " ".join(word for word in query.split() if PLAIN_WORD.fullmatch(word))


def engines(folder):
    """KEY(0.4)'s AP on each other engine against Lucene's, with Porter stems and one stop list."""
    url = os.environ.get("LEXSIEVE_OPENSEARCH_URL")
    others = ["terrier", "smart", *["opensearch"] * bool(url)]
    options = {"engine": ["lucene", *others], "url": url, "stopwords": LUCENE_STOPWORDS.split()}
    rows = []
    for name, files in JUDGED.items():
        study, ratios = held_out_study(name, files), []
        queries = lexsieve.read_topics(study["topics"]).queries
        plain = {topic: plain_words(query) for topic, query in queries.items()}
        for own in (study, study | {"topics": plain}):
            result = lexsieve.run(variants=PRUNED, out=folder / name, **options, **own)
            lucene, *means = (result.mean(run, "AP") for run in result.runs)
            ratios += [mean / lucene for mean in means]
        rows.append([name, *ratios])
    table(["collection", *others, *(f"{each}, plain words" for each in others)], with_means(rows))


def german(folder):
    """XQuAD in German, by the model that never saw XQuAD in any language."""
    study = held_out_study("XQuAD", converted("xquad-de"))
    study |= {"tagger": "de_core_news_sm", "language": "de", "out": folder}
    plain = lexsieve.run(variants=["FT", "KEY", PRUNED], **study)
    default, key, pruned = (plain.mean(run, "AP") for run in plain.runs)
    tuned = lexsieve.tune(**study)
    figures = default, tuned.mean("baseline", "AP"), key, pruned, tuned.mean("tuned", "AP")
    headers = ["collection", "FT", "tuned FT", "KEY", PRUNED, "tune"]
    table(headers, [["XQuAD in German", *(f"{each:.4f}" for each in figures)]])


BENCHMARKS = {function.__name__: function for function in (quality, engines, german)}

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as scratch:
            BENCHMARKS[name](Path(scratch))
