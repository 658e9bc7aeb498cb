"""SMART's vector space model on sparse matrices. It needs no Java, and holds an index in memory."""

import threading
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
import Stemmer
from scipy import sparse

from lexsieve.core.archive import read_archive, write_arrays
from lexsieve.core.arrays import Array
from lexsieve.data.size import IndexSize
from lexsieve.engines.base import Batch, Engine, Hits, best_hits, bytes_in
from lexsieve.engines.settings import EngineSettings, language_name
from lexsieve.engines.smart.weights import MODEL, Vectors, weigh

FILE = "postings.npz"
BETWEEN_WORDS = r"['’]s\b|[^\p{L}\p{N}\p{M}]+"


class Smart(Engine):
    name = "smart"
    models = {"lnc.ltc": {}}  # noqa: RUF012
    stemmers = ("porter", "english", "none")
    weights_model = "nnn.ntn", {}
    memory_per_byte = 4

    def __init__(self, settings: EngineSettings | None = None) -> None:
        super().__init__(settings)
        self._algorithm = (
            language_name(self.settings.language) if self.settings.language else self.stemmer
        )
        self._latest = threading.local()  # each thread searches one index at a time

    @classmethod
    def find_model(cls, name: str) -> str | None:
        """Case matters in a triple: L is not l."""
        return next((model for model in (name, name.lower()) if MODEL.fullmatch(model)), None)

    def version(self) -> str:
        return f"pystemmer-{Stemmer.version()}"

    def idf(self, frequencies: Array, documents: int) -> Array:
        return np.log(documents / frequencies)

    @cached_property
    def _stopwords(self) -> list[str]:
        if self.settings.stopwords is not None or self.settings.language:
            return list(self.settings.stopwords or ())
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return sorted(ENGLISH_STOP_WORDS)

    def terms(self, text: str) -> list[str]:
        return self._analysed([text])["term"].to_list()

    def _analysed(self, texts: Sequence[str]) -> pl.DataFrame:
        """A row of text and term for each occurrence, in order."""
        pieces = (
            pl.DataFrame({"piece": texts}, {"piece": pl.String})
            .with_row_index("text")
            .with_columns(pl.col("piece").str.split(" "))
            .explode("piece")
        )
        terms = self._terms_of(pieces["piece"].unique())
        return pieces.join(terms, "piece", maintain_order="left_right").drop("piece")

    def _terms_of(self, pieces: pl.Series) -> pl.DataFrame:
        """A row of piece and term. The slow steps see each piece of text between spaces only once."""
        words = pieces.str.to_lowercase().str.replace_all(BETWEEN_WORDS, " ").str.split(" ")
        rows = pl.DataFrame({"piece": pieces, "term": words}).explode("term")
        rows = rows.filter(~pl.col("term").is_in([*self._stopwords, ""]))
        if self._algorithm != "none":
            stems = Stemmer.Stemmer(self._algorithm, 0).stemWords(rows["term"].to_list())
            rows = rows.with_columns(term=pl.Series(stems, dtype=pl.String))
        return rows.filter(pl.col("term") != "")

    def _counts(self, texts: Sequence[str]) -> pl.DataFrame:
        return self._analysed(texts).group_by("text", "term").len("tf")

    def build(self, batches: Iterable[Batch], folder: Path) -> IndexSize:
        parts, characters = [], list[int]()
        for batch in batches:
            if batch.weighted:
                counted = batch.weighted.table.rename({"document": "text", "weight": "tf"})
            else:
                counted = self._counts(batch.contents)
            parts.append(counted.with_columns(pl.col("text") + len(characters)))
            characters += map(len, batch.contents)
        postings = pl.concat(parts)
        terms = postings["term"].unique().sort()
        where = postings["text"].to_numpy(), _numbers(postings["term"], terms)
        counts = sparse.csc_matrix(
            (postings["tf"].to_numpy(), where), (len(characters), len(terms))
        )
        numbers = {
            "tf": counts.data,
            "documents": counts.indices,
            "bounds": counts.indptr,
            "characters": np.array(characters),
        }
        arrays = {
            name: each.astype(np.min_scalar_type(each.max(initial=0)))
            for name, each in numbers.items()
        }
        write_arrays(
            folder / FILE, arrays | {"terms": np.frombuffer(" ".join(terms).encode(), np.uint8)}
        )
        return IndexSize(counts.nnz, bytes_in(folder))

    def search(self, folder: Path, queries: Sequence[str], depth: int) -> list[Hits]:
        terms, shares, weights, pivot = self._opened(folder)
        asked = (
            self._counts(queries).filter(pl.col("term").is_in(terms.implode())).sort("text", "term")
        )
        text = asked["text"].to_numpy()
        term = _numbers(asked["term"], terms)
        vectors = Vectors(
            text,
            asked["tf"].to_numpy().astype(float),
            shares[term],
            np.array([len(q) for q in queries]),
        )
        scores = (
            sparse.csr_matrix(
                (weigh(self.model[4:], vectors, pivot), (text, term)), (len(queries), len(terms))
            )
            @ weights
        )
        scores.eliminate_zeros()
        return [best_hits(row.indices, row.data, depth) for row in scores]

    def _opened(self, folder: Path) -> tuple[pl.Series, Array, sparse.csr_matrix, float]:
        key = folder, (folder / FILE).stat().st_mtime_ns
        if getattr(self._latest, "key", None) != key:
            arrays = read_archive(folder / FILE)
            documents, bounds, characters = (
                arrays[name].astype(np.int64) for name in ("documents", "bounds", "characters")
            )
            frequencies = np.diff(bounds)
            shares = frequencies / len(characters)
            vectors = Vectors(
                documents, arrays["tf"].astype(float), np.repeat(shares, frequencies), characters
            )
            weights = sparse.csr_matrix(
                (weigh(self.model, vectors, vectors.pivot()), documents, bounds),
                (len(shares), len(characters)),
            )
            terms = pl.Series(arrays["terms"].tobytes().decode().split(), dtype=pl.String)
            self._latest.key = key
            self._latest.index = (terms, shares, weights, vectors.pivot())
        return self._latest.index


def _numbers(column: pl.Series, terms: pl.Series) -> Array:
    return column.cast(pl.Enum(terms)).to_physical().to_numpy()
