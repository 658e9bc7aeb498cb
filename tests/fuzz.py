"""Feeds mutated samples to one of our parsers, which may refuse them but not crash or hang.

usage: make fuzz PARSER=topics SECONDS=60
"""

import logging
import random
import sys
import tempfile
import time
from pathlib import Path

from lexsieve import LexsieveError, Study, read_topics
from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.data.readers.pairs.qrels import read_qrels
from lexsieve.data.readers.pairs.runs import read_run
from lexsieve.data.readers.vocabulary import read_vocabulary
from lexsieve.descriptors.term_bank import read_bank
from lexsieve.rewriting.parser import parse_variants
from test_compare import CLEAN
from test_documents import FORMS
from test_topics_and_qrels import QRELS, TOPICS

PARSERS = {
    "documents": (
        lambda path: list(read_documents([path])),
        [*FORMS.values(), "text\t<http://a> <http://b>\n"],
    ),
    "topics": (
        lambda path: read_topics(path, ["title", "desc"], clean_topics=True),
        TOPICS.values(),
    ),
    "qrels": (read_qrels, QRELS.values()),
    "runs": (read_run, [CLEAN, "1\tb\t1\n1\tc\t3\n"]),
    "vocabulary": (read_vocabulary, ["<a>\tLabel\nb\tOther\n", "uri,label,altlabel\na,b,c;d\n"]),
    "bank": (
        read_bank,
        ["descriptor,label,unit,and_unit,score,support\na,A,red melts/NGS,b/STEM,0.9,3\n"],
    ),
    "study": (
        Study.load,
        ['version = 1\ndocuments = ["a"]\ntopics = "b"\nk1 = 1.2\nvariants = ["FT"]\n'],
    ),
    "expression": (
        lambda path: parse_variants([path.read_text(errors="replace")]),
        ["2*(FT+N)-VB, PRUNE(0.5,of=RAND(N,seed=2),idf=1)"],
    ),
}
PIECES = [
    b"\0",
    b"\n",
    b"\t",
    b'"',
    b"<",
    b">",
    b"<!--",
    b"&#",
    b"{",
    b"[",
    b"(",
    b"\xff",
    b"\xc2\xb2",
    b"1e999",
    b"nan",
    b"9" * 30,
    b" ",
    b"#",
]
SLOWEST_SECONDS = 10


def mutated(data, choose):
    for _ in range(choose.randint(1, 4)):
        start = choose.randint(0, len(data))
        end = start + choose.randint(0, 12)
        own = data[start:end]
        piece = choose.choice(
            [b"", choose.randbytes(1), choose.choice(PIECES), own * 2, data[-start:][:20]]
        )
        data = (
            data[:start]
            + piece * (20_000 if choose.random() < 0.01 else 1)
            + data[choose.choice([start, end]) :]
        )
    return data


def main(name, seconds):
    logging.disable()
    parse, samples = PARSERS[name]
    samples = [sample.encode() if isinstance(sample, str) else sample for sample in samples]
    choose, end, cases, faults = random.Random(), time.monotonic() + float(seconds), 0, set()
    with tempfile.TemporaryDirectory() as folder:
        while (start := time.monotonic()) < end:
            (path := Path(folder, "input")).write_bytes(
                data := mutated(choose.choice(samples), choose)
            )
            cases, fault = cases + 1, None
            try:
                parse(path)
            except LexsieveError:
                pass
            except Exception as error:
                fault = repr(error)[:60]
            if (
                fault := "slow" if time.monotonic() - start > SLOWEST_SECONDS else fault
            ) and fault not in faults:
                faults.add(fault)
                print(name, fault, len(data), data[:300], flush=True)
    print(f"{name}: {cases:,} cases, {len(faults)} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
