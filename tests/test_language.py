import gzip
import json
from itertools import islice

import pytest

from lexsieve import Document, LexsieveError
from lexsieve.corpus.language import require_english
from lexsieve.corpus.shard import sharded
from support import collection

ENGLISH = "The old bridges rust because salt from the road gets into the concrete of the deck."
GERMAN = "Die alten Brücken rosten, weil das Salz von der Straße in den Beton der Fahrbahn dringt."


def check(texts):
    require_english(sharded(Document(str(n), {"text": text}) for n, text in enumerate(texts)))


@pytest.mark.parametrize(
    "texts",
    [
        [],
        [""] * 400,
        ["Zinc"],
        ["Die Hard", "La La Land"],
        ["1024 768 3.5"] * 50,
        [f"w{n} word{n} x" for n in range(100)],
        ["Quercus robur", "Escherichia coli", "Apis mellifera", "Drosophila melanogaster"] * 9,
        ["ELECTRON DENSITY PROFILES IONOSPHERE F2 LAYER", "TRANSISTOR PULSE AMPLIFIER"] * 9,
        [ENGLISH + "\x01\x7f\x85\ufdd0\uffff"] * 9,
        [ENGLISH * 4] * 6 + [GERMAN * 4] * 5,
    ],
)
def test_what_is_english_or_in_doubt_passes(texts):
    check(texts)


@pytest.mark.parametrize(
    ("texts", "code"),
    [
        ([GERMAN.upper()], "de"),
        ([GERMAN + "\x01\n"], "de"),
        ([ENGLISH * 4] * 5 + [GERMAN * 4] * 6, "de"),
        (["老桥生锈，因为盐渗入混凝土。"] * 9, "zh"),
    ],
)
def test_a_refusal_names_the_language(texts, code):
    with pytest.raises(LexsieveError, match=f"looks like '{code}'"):
        check(texts)


def test_the_same_articles_in_two_languages():
    def texts(name):
        with gzip.open(collection(f"{name}/docs.jsonl.gz")) as lines:
            return [json.loads(line)["text"] for line in islice(lines, 100)]

    check(texts("xquad"))
    with pytest.raises(LexsieveError, match="looks like 'de'"):
        check(texts("xquad-de"))
