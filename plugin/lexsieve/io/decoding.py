"""Bytes as text, in one of the documented encodings."""

import codecs
import io
import itertools
import re
from collections.abc import Iterable, Iterator

from lexsieve.core.errors import InputError, LexsieveError

# Letters and punctuation that other encodings hardly give by chance, but turn into Ã©, Î± and â€™.
UTF_8 = re.compile(
    rb"(?:[\xc2-\xc5\xce-\xd1]|\xe2[\x80-\x8b])[\x80-\xbf]|(?:[\xe3-\xec][\x80-\xbf]{2}){2}"
)
# Pages often claim these wrongly, so their bytes decide.
DOUBTFUL_CLAIMS = {"ascii", "latin_1", "cp1252", "utf_8", "utf_16"}
# A file of TREC's <DOC> records holds many pages, and no one of them speaks for the file.
PAGE = re.compile(rb"\s*<(?!doc[\s>])", re.IGNORECASE)
CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")


def check_encoding(encoding: str | None) -> None:
    try:
        b" ".decode(encoding or "ascii", "ignore")
    except LookupError:
        raise LexsieveError(f"unknown --encoding {encoding!r}. Try utf-8 or cp1252.") from None


def is_binary(text: str) -> bool:
    """Tell whether the start of a decoded file is something other than text."""
    start = text[:1000]
    has_many_nuls = start.count("\0") > 0.2 * len(start)
    has_many_controls = len(CONTROL.findall(start)) > 3 + 0.03 * len(start)
    return has_many_nuls or has_many_controls or start.startswith(("%PDF-", "‰PNG"))


def decoded(blocks: Iterable[bytes], name: str, given: str | None) -> Iterator[str]:
    """Decode a file's blocks, with \\n for every line end and without byte order marks.

    Unless an encoding is `given`, the first block that is not plain ASCII settles it. A page that
    is not UTF-8 may declare its own.
    """
    encoding, line, start = given, 1, b""
    decoder = codecs.getincrementaldecoder(encoding or "ascii")()
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for data in itertools.chain(blocks, [b""]):
        start = start or data
        if not encoding and not data.isascii():
            encoding = _encoding_of(data, start)
            decoder = codecs.getincrementaldecoder(encoding)()
        is_last = not data
        try:
            text = newlines.decode(decoder.decode(data, is_last), is_last)
        except UnicodeError as error:
            line += data.count(b"\n", 0, getattr(error, "start", 0))
            problem = f"the file is not {encoding.replace('_', '-') if encoding else 'ASCII'} text."
            remedy = "Give a text file, and name its encoding with --encoding."
            raise InputError(name, line, f"{problem} {remedy}") from None
        if encoding == "cp1252" and not given and (found := UTF_8.search(data)):
            raise InputError(
                name,
                line + data.count(b"\n", 0, found.start()),
                f"{found[0].decode()!r} is UTF-8 here, but other bytes of this file are not. "
                "Save the file in one encoding, or give --encoding.",
            )
        line += text.count("\n")
        yield text.replace("\ufeff", "")


def decoded_page(page: bytes) -> str:
    """Decode a crawled page, which nobody can mend, whatever bytes it has."""
    return page.decode(_encoding_of(page, page), "replace")


def _encoding_of(data: bytes, start: bytes) -> str:
    """Name a block's encoding. Where none fits, UTF-8's decoder will point to the faulty line."""
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import any_specified_encoding

    declared = any_specified_encoding(start) if PAGE.match(start) else None
    choices = ["utf_8", "utf_16", "cp1252"]  # of those that can read it, the first is right
    if declared and declared not in DOUBTFUL_CLAIMS:
        choices.insert(2, declared)
    # No threshold: text that looks odd to the library is still the user's text.
    matches = from_bytes(
        data, cp_isolation=choices, threshold=float("inf"), preemptive_behaviour=False
    )
    fitting = {name for match in matches for name in match.could_be_from_charset}
    return next((name for name in choices if name in fitting), "utf_8")
