"""The built-in tagger's network: token embeddings, then two convolutions.

Weights and activations are whole numbers, small enough that float32 sums them exactly. So a token
gets the same tag in any batch, on any number of threads, with any BLAS.
"""

import math
from pathlib import Path

import numpy as np

from lexsieve.core.arrays import Array, owners
from lexsieve.tagging.features import Spellings, word_rows
from lexsieve.tagging.tagset import TAGS

WEIGHTS = Path(__file__).with_name("weights.npz")
WINDOW, SECOND_WINDOW = 5, 3  # tokens that each convolution reads
REACH = WINDOW // 2 + SECOND_WINDOW // 2  # tokens seen on either side, and padding between texts
CEILING = 1023  # of an activation
WEIGHT_SCALE = 128
BLOCK = SECOND_WINDOW * 1024  # tokens whose activations fit in a core's cache


class Network:
    """Predicts a Penn tag and a chunk label for each token, with the weights in `path`."""

    def __init__(self, path: Path = WEIGHTS) -> None:
        with np.load(path) as arrays:
            self.vocabulary, self.words = arrays["vocabulary"], arrays["words"]
            self.affixes, self.padding = arrays["affixes"], arrays["padding"]
            self.first_bias = arrays["first_bias"]
            self.first, self.second, self.second_bias, self.output, self.output_bias = (
                arrays[name].astype(np.float32) / WEIGHT_SCALE
                for name in ("first", "second", "second_bias", "output", "output_bias")
            )

        # Biases are repeated down a whole block: numpy adds that four times as fast as it broadcasts.
        self._second_bias = np.tile(self.second_bias, (BLOCK, 1))
        tag_columns, chunk_columns = slice(len(TAGS)), slice(len(TAGS), None)
        self._outputs = [
            (self.output[:, columns].copy(), np.tile(self.output_bias[columns], (BLOCK, 1)))
            for columns in (tag_columns, chunk_columns)
        ]

    def predict(self, types: Spellings, tokens: Array, bounds: Array) -> tuple[Array, Array]:
        """Predict each token's tag and chunk label.

        `tokens` are places in `types`, and `bounds` divides them into texts.
        """
        # All texts go into one stream, with enough padding that none sees another.
        places = np.arange(len(tokens)) + REACH * owners(bounds)
        padded_length = len(tokens) + REACH * len(bounds)
        length = math.ceil(padded_length / SECOND_WINDOW) * SECOND_WINDOW
        padding_type = len(types.length)
        stream = np.full(REACH + length + REACH, padding_type)
        stream[places + REACH] = tokens

        by_offset = self._first_layer_by_type(types)
        tags, chunks = np.empty((2, length), np.uint8)
        for start in range(0, length, BLOCK):
            block = stream[start : start + BLOCK + 2 * REACH]
            hidden = self._second_layer(self._first_layer(by_offset, block))
            for labels, (weights, bias) in zip((tags, chunks), self._outputs, strict=True):
                scores = hidden @ weights
                scores += bias[: len(scores)]
                labels[start : start + BLOCK] = scores.argmax(axis=1)
        return tags[places], chunks[places]

    def _first_layer_by_type(self, types: Spellings) -> Array:
        """Compute what each type adds to the first layer at each offset of its window."""
        words = word_rows(self.vocabulary, types.words())
        embeddings = self.words[words].astype(np.int16)
        for rows in types.affixes():
            embeddings += self.affixes.take(rows, axis=0)
        embeddings = np.vstack([embeddings, self.padding])
        by_offset = np.empty((WINDOW, len(embeddings), self.first.shape[2]), np.int16)
        for start in range(0, len(embeddings), BLOCK):
            block = embeddings[start : start + BLOCK].astype(np.float32)
            by_offset[:, start : start + BLOCK] = np.rint(block @ self.first)
        by_offset[0] += self.first_bias
        return by_offset

    def _first_layer(self, by_offset: Array, stream: Array) -> Array:
        """Compute the first convolution by look-ups and sums, wherever its whole window fits."""
        count = len(stream) - (WINDOW - 1)
        sums = by_offset[0].take(stream[:count], axis=0)
        for offset in range(1, WINDOW):
            sums += by_offset[offset].take(stream[offset : offset + count], axis=0)
        sums.clip(np.int16(0), np.int16(CEILING), out=sums)
        return sums.astype(np.float32)

    def _second_layer(self, first: Array) -> Array:
        """Compute the second convolution, and add the first layer to it as a residual."""
        count = len(first) - (SECOND_WINDOW - 1)
        second = np.empty_like(first[:count])
        # Windows that start a window apart lie side by side, so reshaping them copies nothing.
        for phase in range(SECOND_WINDOW):
            windows = first[phase : phase + count].reshape(count // SECOND_WINDOW, -1)
            np.matmul(windows, self.second, out=second[phase::SECOND_WINDOW])
        second += self._second_bias[:count]
        second.clip(0, CEILING, out=second)
        np.rint(second, out=second)
        margin = SECOND_WINDOW // 2
        second += first[margin:-margin]
        return second
