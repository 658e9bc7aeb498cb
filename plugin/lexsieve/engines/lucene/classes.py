"""Inside the JVM process: Lucene's and Anserini's classes, and the names of an index's fields."""

from functools import cache
from typing import Any

from jpype import JClass

LUCENE = "org.apache.lucene."
CONTENTS, ID, RAW_JSON = "contents", "id", "raw"  # Anserini's names
DESCRIPTORS = "descriptors"


@cache
def lucene(name: str) -> Any:
    """Look up a Java class by its name under `org.apache.lucene`."""
    return JClass(LUCENE + name)


@cache
def anserini(name: str) -> Any:
    """Look up a Java class by its name under `io.anserini`."""
    return JClass(f"io.anserini.{name}")
