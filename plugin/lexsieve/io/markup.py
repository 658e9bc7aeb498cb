"""HTML and XML inside a text, told apart from text that only has angle brackets.

An HTML parser would take `a<b and c>d` and `List<String>` for tags, so each tag must prove itself.
"""

import re

from lexsieve.io.sgml import CDATA, unescape

# These may stand inside a word: HTML's, then those of JATS and other article formats.
INLINE_NAMES = """
    a abbr acronym b bdi bdo big cite code del dfn em font i ins kbd mark nobr s samp small span
    strike strong sub sup tt u var wbr
    bold italic underline sc it inf emph emphasis hi"""
BLOCK_NAMES = """
    area article aside base blockquote body br button caption center col colgroup dd div dl dt
    embed footer form frame h1 h2 h3 h4 h5 h6 head header hr html iframe img input label li link
    main meta nav ol option p param pre section select source table tbody td tfoot th thead title
    tr track ul"""
INLINE = set(INLINE_NAMES.split())
HTML = INLINE | set(BLOCK_NAMES.split())
NEEDS_NO_END = {"br", "hr", "li", "p", "wbr"}

NAME = r"[a-z][\w.:-]*+"
TAG = re.compile(
    rf"""<(?P<end>/?)(?P<name>{NAME})
    (?P<attributes>\s(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>=]++|=){{0,200}}+|/)?>""",
    re.IGNORECASE | re.VERBOSE,
)
END_TAG = re.compile(rf"</({NAME})\s*+>", re.IGNORECASE)
QUOTED_VALUE = re.compile(r"""\w\s*+=\s*+["']""")
ONLY_VALUES = re.compile(r"(\s++[\w:-]++\s*+=\s*+\S++)*+\s*+")
COMMENT_OR_DECLARATION = re.compile(
    r"""<!--(?:(?!<!--|-->).)*+-->
    |<!(?:doctype|entity|element|attlist)\s[^<>\[]*+(?:\[[^\[\]]*+\]\s*+)?>
    |<!\[(?:end)?if[^<>]*+>
    |<\?[a-z][^<>]*+(?<=\?)>""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
SCRIPT_OR_STYLE = re.compile(
    r"""(?P<opening><(?P<name>script|style)(?:\s[^<>]*+)?(?<!/)>)
    (?P<content>(?:[^<]++|<(?!/?(?P=name)[\s>]))*+)
    (?P<end></(?P=name)\s*+>)?""",
    re.IGNORECASE | re.VERBOSE,
)
OPENS_CODE = re.compile(r"\s*+(<!|/[/*]|(var|let|const|function)\b)|[^<]{0,200}?([{=]|\w\()")
IN_SENTENCE = re.compile(r"(?<=\w )<\w+>[ .,]")
TITLE = re.compile(r"<title(?:\s[^<>]*+)?>((?:(?!</?title\b).)*+)</title\s*+>", re.I | re.DOTALL)
BREAK = "\0"  # where a block's tag was. Elsewhere too, a NUL is white space


def without_markup(text: str) -> str:
    """Remove tags, comments, scripts and styles, and turn entities into their characters."""
    if "<" in text:
        text = _without_tags(text)
    return unescape(text) if "&" in text else text


def page_fields(page: str) -> dict[str, str]:
    """Split a page into its title and the rest. Both keep their markup."""
    title = TITLE.search(page)
    if not title:
        return {"title": "", "text": page.strip()}
    rest = page[: title.start()] + " " + page[title.end() :]
    return {"title": title[1].strip(), "text": rest.strip()}


def _without_tags(original: str) -> str:
    end_tags = set(END_TAG.findall(original))
    closed = end_tags | set(map(str.lower, end_tags))
    text = CDATA.sub(r"\1", original)
    text = _without_code(text, may_be_page=bool(closed))
    text = COMMENT_OR_DECLARATION.sub("", text)
    is_markup = text != original or any(
        _is_tag(tag, closed, among_markup=False) for tag in TAG.finditer(text)
    )
    if not is_markup:
        return original

    def replacement(tag: re.Match[str]) -> str:
        if not _is_tag(tag, closed, among_markup=True):
            return tag[0]
        local_name = tag["name"].lower().rpartition(":")[2]
        return "" if local_name in INLINE else BREAK

    blocks = TAG.sub(replacement, text).split(BREAK)
    return "\n\n".join(filter(None, map(str.strip, blocks)))


def _without_code(text: str, may_be_page: bool) -> str:
    """Remove scripts and styles. A page may be cut short in one, but prose may just mention one."""

    def replacement(element: re.Match[str]) -> str:
        if element["end"]:
            return BREAK
        is_mentioned = IN_SENTENCE.match(text, element.start())
        if may_be_page and not is_mentioned and OPENS_CODE.match(element["content"]):
            return BREAK
        return element["opening"] + _without_code(element["content"], may_be_page)

    return SCRIPT_OR_STYLE.sub(replacement, text)


def _is_tag(tag: re.Match[str], closed: set[str], among_markup: bool) -> bool:
    """Tell whether this is a real tag. `closed` has the names of the text's end tags."""
    name, attributes = tag["name"].lower(), (tag["attributes"] or "").strip()
    if tag["end"]:
        return not attributes
    if attributes == "/" or QUOTED_VALUE.search(attributes):
        return True
    if not ONLY_VALUES.fullmatch(tag["attributes"] or ""):
        # <td nowrap> is a tag, but <b and c> is none, even in a text that has a </b>.
        return len(name) > 1 and name in closed
    if tag["name"] not in closed and _is_symbol(tag):
        return False
    return name in closed or name in (HTML if attributes or among_markup else NEEDS_NO_END)


def _is_symbol(tag: re.Match[str]) -> bool:
    """Tell a type's argument, as in `List<P>`, or a stock's ticker, `Phillips <P>`, from a tag."""
    before = tag.string[tag.start() - 1 : tag.start()]
    after = tag.string[tag.end() : tag.end() + 1]
    is_type_argument = before.isalnum() and not after.isalnum()
    is_ticker = before == " " and len(tag["name"]) == 1 and not after.isalnum()
    return tag["name"].istitle() and not tag["attributes"] and (is_type_argument or is_ticker)
