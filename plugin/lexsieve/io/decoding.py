"""Bytes as text, in one of the documented encodings."""

import codecs
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from lexsieve.core.errors import InputError, LexsieveError, excerpt

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # of those that can read a file, the first is right
# Letters and punctuation that other encodings hardly give by chance, but turn into Ã©, Î± and â€™.
UTF_8 = re.compile(
    rb"(?:[\xc2-\xc5\xce-\xd1]|\xe2[\x80-\x8b])[\x80-\xbf]|(?:[\xe3-\xec][\x80-\xbf]{2}){2}"
)
PAGE_START = 4096  # the bytes in which a page may declare its encoding
# A file of TREC's <DOC> records holds many pages, and no one of them speaks for the file.
DECLARATION = re.compile(
    rb"""\s*+(?!<doc[\s>])(?=<).*?
    <(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*+=\s*+["']?([\w-]++)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
# Pages often claim these wrongly, so their bytes decide.
DOUBTFUL_CLAIMS = {"ascii", "iso8859-1", "cp1252", "utf-8", "utf-16"}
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
        start = start or data[:PAGE_START]
        if not encoding and not data.isascii():
            encoding = _encoding_of(data, start, name)
            decoder = codecs.getincrementaldecoder(encoding)()
        is_last = not data
        try:
            text = newlines.decode(decoder.decode(data, is_last), is_last)
        except UnicodeError as error:
            line += data.count(b"\n", 0, getattr(error, "start", 0))
            problem = f"not {encoding.replace('_', '-') if encoding else 'ASCII'} text."
            remedy = "Give a text file, and name its encoding with --encoding."
            raise InputError(name, line, f"{problem} {remedy}") from None
        if encoding == "cp1252" and not given and (found := UTF_8.search(data)):
            raise InputError(
                name,
                line + data.count(b"\n", 0, found.start()),
                f"{found[0].decode()!r} is UTF-8 here, but other bytes of this file are not. "
                "Save it in one encoding, or give --encoding.",
            )
        line += text.count("\n")
        yield text.replace("\ufeff", "")


def decoded_page(page: bytes) -> str:
    """Decode a crawled page, which nobody can mend: as UTF-8, as it declares, or as Windows-1252."""
    with suppress(UnicodeError):
        return page.decode()
    with suppress(LookupError, UnicodeError):
        return page.decode(_declared(page[:PAGE_START]) or "cp1252", "replace")
    return page.decode("cp1252", "replace")


def _declared(start: bytes) -> str | None:
    """Name the encoding that a page declares. It raises LookupError if that is unknown."""
    declaration = DECLARATION.match(start)
    if not declaration:
        return None
    label = declaration[1].decode()
    try:
        b" ".decode(label, "ignore")
    except (LookupError, UnicodeError):
        raise LookupError(label) from None
    return None if codecs.lookup(label).name in DOUBTFUL_CLAIMS else label


def _encoding_of(data: bytes, start: bytes, name: str) -> str:
    """Name a block's encoding. Where none fits, UTF-8's decoder will point to the faulty line."""
    from charset_normalizer import from_bytes

    # No threshold: text that looks odd to the library is still the user's text.
    matches = from_bytes(
        data, cp_isolation=ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    )
    found = min((match.encoding for match in matches), key=ENCODINGS.index, default=None)
    if found in ("utf_8", "utf_16"):
        return found
    try:
        return _declared(start) or found or "utf_8"
    except LookupError as error:
        problem = f"it declares the unknown encoding {excerpt(str(error))}."
        raise InputError(name, None, f"{problem} Name its encoding with --encoding.") from None
