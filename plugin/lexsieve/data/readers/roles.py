"""What each column of topics, judgements or a run holds: by its usual name, or as the user says."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from lexsieve.core.errors import InputError, LexsieveError, excerpt, some, unknown
from lexsieve.core.inputs import listed
from lexsieve.io.origin import Origin
from lexsieve.io.source import Source
from lexsieve.io.values import find_column

SKIP = "-"


def names(text: str) -> tuple[str, ...]:
    """Split a list of names that are separated by spaces."""
    return tuple(text.split())


# Each list is in order of preference, and is matched without case or punctuation.
TOPIC_NAMES = names("queryid qid topicid topic questionid")
# Beside a document's text, `topic` may be its subject.
QUERY_ID_NAMES = tuple(name for name in TOPIC_NAMES if name != "topic")
QUERY_NAMES = names(
    "query querytext searchterm searchterms searchquery searchphrase searchkeyword querystring "
    "userquery topqueries queries question"
)
DOC_NAMES = names(
    "docid docno documentid pid corpusid productid sku doc document passageid itemid articleid "
    "productuid did"
)
GRADE_NAMES = names("relevance rel rating grade label judgement judgment escilabel score")


@dataclass(frozen=True)
class Roles:
    """The value of an option such as --qrels-columns: roles in order, or `role=name` pairs."""

    option: str
    in_order: tuple[str, ...]
    by_name: Mapping[str, str]

    @classmethod
    def parse(cls, option: str, given: Sequence[str], choices: Collection[str]) -> Self:
        """Read an option's value, whose roles must be among `choices`."""
        items = [part.partition("=") for item in listed(given) for part in item.split(",")]
        roles = [role.strip().lower() for role, _, _ in items]
        for role in roles:
            if role not in (*choices, SKIP):
                raise unknown(f"{option} role", role, [*choices, SKIP])
            if role != SKIP and roles.count(role) > 1:
                raise LexsieveError(f"{option} has {role} twice. Give each role to one column.")
        if not any(equals for _, equals, _ in items):
            return cls(option, tuple(roles), {})
        columns = [name.strip() for _, _, name in items]
        if not all(columns) or SKIP in roles:
            raise LexsieveError(
                f"{option} takes either a role for each column in order, or role=name pairs. "
                "Use only one of the two forms."
            )
        return cls(option, (), dict(zip(roles, columns, strict=True)))

    def __bool__(self) -> bool:
        return bool(self.in_order or self.by_name)

    def find(self, columns: Iterable[str], usual: Mapping[str, Sequence[str]]) -> dict[str, str]:
        """Find the column of each role that has one. The user's names come before the usual ones."""
        columns = list(columns)
        chosen = {role: find_column(columns, [name]) for role, name in self.by_name.items()}
        chosen |= {role: None for role, name in self.by_name.items() if name == SKIP}
        free = [column for column in columns if column not in chosen.values()]
        found = {role: find_column(free, known) for role, known in usual.items()} | chosen
        return {role: column for role, column in found.items() if column}

    def absent_from(self, columns: Collection[str]) -> list[str]:
        """List the user's names that none of these columns has."""
        wanted = (name for name in self.by_name.values() if name != SKIP)
        return [name for name in wanted if not find_column(columns, [name])]

    def check_named(self, source: Origin, columns: Collection[str]) -> None:
        """Refuse the option unless it fits a table whose columns have these names."""
        listing = some(columns, 20)
        if self.in_order:
            raise source.error(
                None, f"the columns have names ({listing}). Write {self.option} as role=name pairs."
            )
        for name in self.absent_from(columns):
            problem = f"no column is called {excerpt(name)}."
            raise source.error(None, f"{problem} Choose {self.option} from {listing}.")

    def no_header(self, source: Source) -> InputError:
        """Make the error for a file in which no line has the names that were given."""
        first_line = source.head.strip().partition("\n")[0]
        return source.error(
            None,
            f"no header has {some(self.by_name.values(), 9)} and the other columns that are "
            f"needed. The file starts with {excerpt(first_line, 200)}. Name every needed column in "
            f"{self.option}, or, if there is no header, list each column's role in order.",
        )

    def check_unused(self, source: Origin, layout: str) -> None:
        """Refuse the option for a layout without columns."""
        if self:
            raise source.error(None, f"{layout} has no columns. Leave out {self.option}.")
