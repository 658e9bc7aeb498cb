"""Topics in the tagged markup or XML of any track."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from lexsieve.core.progress import log
from lexsieve.data.readers.roles import Roles
from lexsieve.data.readers.topics.fields import FIELDS, ID_NAMES, shortest_text
from lexsieve.io.json_rows import is_json
from lexsieve.io.markup import INLINE, NEEDS_NO_END, without_markup
from lexsieve.io.sgml import CDATA, MARKUP, elements, unescape
from lexsieve.io.source import Source
from lexsieve.io.values import Row, Rows, find_column, plain

LABELS = {"num": "Number", "title": "Topic", "desc": "Description", "narr": "Narrative"}
LABELS |= {
    "smry": "Summary",
    "con": r"Concepts?(?:\(s\))?",
    "def": r"Definitions?(?:\(s\))?",
    "dom": "Domain",
}
KNOWN_NAMES = {*ID_NAMES, *chain.from_iterable(FIELDS.values())}
FORMATTING = INLINE | NEEDS_NO_END
ID_TAGS = (*ID_NAMES, "docno", "no", "nr")
OTHER_ID = re.compile(r".*(id|no|nr|num|number)|q|n")
TREC_TOPIC = re.compile(r"<(top|topic)[\s>]", re.IGNORECASE)
ATTRIBUTE = re.compile(r"""(?<![\w:-])([\w:-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
LANGUAGE = re.compile(r"^[a-z]{1,3}-")  # as in CLEF's <EN-title>
MOST_INDENT = 200
OWN_TEXT = "text"  # the name of what is in the topic but in none of its elements


def is_markup(source: Source, roles: Roles) -> bool:
    """Tell whether the topics are tagged. Roles in order say that a first tag is part of a query."""
    start = source.head[:10_000].lstrip()
    if start.startswith(("<?", "<!")) or (TREC_TOPIC.search(start) and not is_json(source)):
        return True
    return bool(MARKUP.match(start)) and not roles.in_order


def markup_rows(source: Source, roles: Roles, fields: Sequence[str]) -> Rows:
    """Yield a row for each topic, with its attributes and the text of its elements by name."""
    id_names = [roles.by_name["id"]] if "id" in roles.by_name else ID_TAGS
    record = _record_name(source, id_names)
    topics = [
        (line, _attributes(attributes), _parts(markup))
        for line, attributes, markup in elements(source, record, must_close=False)
    ]
    columns = list(dict.fromkeys(name for _, own, parts in topics for name in (*own, *parts)))
    roles.check_named(source, columns)
    if "count" in roles.by_name:
        raise source.error(None, f"tagged topics have no counts. Take count out of {roles.option}.")
    title = roles.find(columns, {}).get("query")
    if not title and not find_column(columns, FIELDS["title"]):
        title = _stand_in_for_title(source, [parts for _, _, parts in topics], fields)
    for line, attributes, parts in topics:
        row = attributes | parts
        id_column = _id_column(row, id_names)
        row["_id"] = row[id_column] if id_column else ""
        yield line, row | ({"title": row.get(title, "")} if title else {})


def _stand_in_for_title(source: Source, topics: list[Row], fields: Sequence[str]) -> str | None:
    """Choose the shortest text as the title. A description may be the default query, but never a title asked for."""
    name = shortest_text(topics)
    if not name or (fields and ("title" not in fields or plain(name) in KNOWN_NAMES)):
        return None
    log.warning(
        "%s has no title, so <%s>, its shortest text, is used as the title. --topic-fields chooses other fields.",
        *(source.name, name),
    )
    return name


def _id_column(columns: Row, id_names: Sequence[str]) -> str | None:
    others = (name for name, text in columns.items() if _may_be_id(name) and len(text.split()) == 1)
    return find_column(columns, id_names) or next(others, None)


def _may_be_id(name: str) -> bool:
    return bool(OTHER_ID.fullmatch(plain(name)))


def _is_id_element(name: str, id_names: Sequence[str]) -> bool:
    return name != "topic" and bool(_may_be_id(name) or find_column([name], id_names))


def _record_name(source: Source, id_names: Sequence[str]) -> str:
    """Make a pattern for the element that holds one topic: the outermost that repeats and has an id."""
    head = source.head[:200_000]
    if re.search(r"<html[\s>]", head[:1000], re.IGNORECASE):
        raise source.error(
            None, "the file is a web page, not topics. Download the raw topics file."
        )
    opened, with_id, still_open = Counter[str](), dict[str, None](), list[str]()
    for tag in MARKUP.finditer(head):
        name = (tag[2] or "").lower()
        if tag[1] and name in still_open[-1:]:
            still_open.pop()
        elif name and not tag[1]:
            opened[name] += 1
            if _id_column(_attributes(tag[3]), id_names):
                with_id[name] = None
            elif still_open and _is_id_element(name, id_names):
                with_id[still_open[-1]] = None
            still_open.append(name)
    has_topic_inside = "topic" not in with_id and any(opened[name] > 1 for name in with_id)
    if opened["top"]:
        return "top"
    if opened["topic"] and not has_topic_inside:
        return "topic"
    if not with_id:
        raise source.error(
            None,
            "no element of this markup has a topic's id. "
            "Name the attribute or element that holds the id with --topic-columns id=NAME.",
        )
    repeated = [name for name in with_id if opened[name] > 1]
    return re.escape((repeated or list(with_id))[0])


def _attributes(text: str) -> Row:
    return {name.lower(): unescape("".join(value)) for name, *value in ATTRIBUTE.findall(text)}


def _parts(markup: str) -> Row:
    """Collect the text of each element. One that is never closed ends at the next, as in TREC."""
    markup = CDATA.sub(lambda section: html.escape(section[1]), markup)
    closed = {tag[2].lower() for tag in MARKUP.finditer(markup) if tag[1]}
    texts, enclosing, unclosed = defaultdict[str, list[str]](list), dict[str, None](), ""
    for tag, text in _pieces(markup, closed):
        if tag.startswith("/"):
            enclosing.pop(tag[1:], None)
            unclosed = ""
        elif tag in closed:
            enclosing[tag], unclosed = None, ""
        elif tag:  # a comment does not end an element
            unclosed = tag
        owners = [*enclosing, unclosed] if unclosed else list(enclosing)
        for name in owners or [""]:
            texts[name].append(text)
    own_text = " ".join(texts.pop("", [])).strip()
    parts = {_usual_name(name, texts): " ".join(text) for name, text in texts.items()}
    if own_text and not find_column(parts, FIELDS["title"]):
        parts[OWN_TEXT] = own_text
    return {name: _plain_text(name, text) for name, text in parts.items()}


def _pieces(markup: str, closed: set[str]) -> Iterator[tuple[str, str]]:
    """Yield each tag that starts or ends a field, as `name` or `/name`, with the text after it."""
    field, position, inner = "", 0, set[str]()
    for tag in MARKUP.finditer(markup):
        name = (tag[2] or "").lower()
        if name in inner if tag[1] else _is_within(field, tag, closed):
            inner.add(name)
            continue
        yield field, markup[position : tag.start()]
        field, position, inner = (tag[1] or "") + name, tag.end(), set()
    yield field, markup[position:]


def _is_within(field: str, tag: re.Match[str], closed: set[str]) -> bool:
    """Tell whether an opening tag or a comment belongs to a field's text, and starts no other."""
    name = (tag[2] or "").lower()
    if not field or field.startswith("/") or _is_id_element(field, ID_TAGS):
        return False
    if not name or name in FORMATTING:
        return True
    is_child = field in closed and name in closed
    if is_child or _is_known(name) or not _is_known(field):
        return False
    text_before = tag.string[max(tag.start() - MOST_INDENT, 0) : tag.start()]
    starts_line = text_before.rstrip(" \t").endswith("\n")
    return not starts_line


def _is_known(name: str) -> bool:
    return plain(LANGUAGE.sub("", name)) in KNOWN_NAMES or name in ID_TAGS


def _usual_name(name: str, siblings: Row) -> str:
    """Strip the language from an element's name, unless the topic has it in several."""
    bare = LANGUAGE.sub("", name)
    if bare == name or bare not in KNOWN_NAMES:
        return name
    is_alone = sum(LANGUAGE.sub("", sibling) == bare for sibling in siblings) == 1
    return bare if is_alone else name


def _plain_text(name: str, text: str) -> str:
    if name in LABELS:
        text = re.sub(rf"^\s*{LABELS[name]}\s*:", "", text, flags=re.IGNORECASE)
    text = without_markup(text)
    if re.search(r"</[a-zA-Z]\w*>", text):  # ARQMath's questions are escaped HTML
        text = without_markup(text)
    return text.strip()
