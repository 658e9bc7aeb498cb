"""The base of the engines that run in a JVM process of ours."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Self

from lexsieve.core.settings import Mark
from lexsieve.data.size import IndexSize
from lexsieve.engines.base import Engine, Hits
from lexsieve.engines.jvm.process import Jvm
from lexsieve.engines.models import POSITIONS, RAW, STRUCTURE_FOR, VECTORS
from lexsieve.engines.toolkit_settings import ToolkitSettings


class JvmEngine(Engine):
    """Forwards its work to a host, which is an object in the JVM's process."""

    # For a structure that has files of its own, the regular expression of their names.
    files_of: ClassVar[dict[str, str]]
    settings: ToolkitSettings

    def _host_in(self, host: str, *arguments: Any) -> None:
        """Name the host's class and its arguments. Its process starts on first use."""
        self._host = host, *arguments
        self._jvm, self._is_borrowed = Jvm(host, *arguments), False
        self._turn: AbstractContextManager[Any] = nullcontext()
        self.structures = self.needs

    @property
    def needs(self) -> frozenset[str]:
        """The structures that its own model reads, and those that the user has asked for."""
        settings = self.settings
        asked = {
            POSITIONS: settings.store_positions and not self.is_weighted,
            VECTORS: settings.store_docvectors,
            RAW: settings.store_raw,
        }
        of_model = STRUCTURE_FOR.get(self.extension)
        return frozenset(name for name in asked if asked[name] or name == of_model)

    def share_indexes(self, rivals: Sequence[Self]) -> None:
        """Store what any model needs, unless the bytes of that could not be told from the rest."""
        sharing = [other for other in rivals if other._inseparable == self._inseparable]
        self.structures = frozenset().union(*(other.needs for other in sharing))
        if POSITIONS in self._inseparable and len(sharing) < len(rivals):
            self.index_label = POSITIONS

    @property
    def _inseparable(self) -> frozenset[str]:
        return self.needs.difference(self.files_of)

    def index_settings(self) -> Any:
        """Leave out the settings for structures, which an index's key has already."""
        return self.settings.values(Mark.SEARCH_ONLY, Mark.NOT_ANALYSIS) | {"stemmer": self.stemmer}

    def borrow_from(self, other: Engine) -> None:
        if isinstance(other, JvmEngine) and other._host == self._host:
            self._jvm, self._turn, self._is_borrowed = other._jvm, other._turn, True

    def start(self) -> None:
        self._jvm.start()

    def close(self) -> None:
        if not self._is_borrowed:
            self._jvm.close()

    def counted(self, size: IndexSize, folder: Path) -> IndexSize:
        spare = "|".join(self.files_of[name] for name in self.structures - self.needs)
        files = (path for path in folder.iterdir() if re.fullmatch(spare, path.name))
        return replace(
            size,
            index_bytes=size.index_bytes - sum(path.stat().st_size for path in files),
            includes=" and ".join(sorted(self.needs)) or None,
        )

    def search(self, folder: Path, queries: Sequence[str], depth: int) -> list[Hits]:
        return [Hits(*hits) for hits in self._ask("search", folder, queries, depth)]

    def query_seconds(self, folder: Path, queries: Sequence[str], depth: int) -> list[float]:
        return self._ask("query_seconds", folder, ["", *queries], depth)

    def terms(self, text: str) -> list[str]:
        return self._call("terms", self.prepared(text))

    def prepared(self, text: str) -> str:
        """Change a document or a query as it must be changed before the toolkit analyses it."""
        return text

    def _ask(self, method: str, folder: Path, queries: Sequence[str], depth: int) -> list[Any]:
        texts = list(map(self.prepared, queries))
        return self._call(method, str(folder.resolve()), texts, depth, self.model, self.parameters)

    def _call(self, method: str, *arguments: Any) -> Any:
        with self._turn:
            return self._jvm.call(method, *arguments)
