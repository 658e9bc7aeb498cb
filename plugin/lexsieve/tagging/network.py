"""The built-in tagger's network: token embeddings, then two convolutions.

Weights and activations are whole numbers, small enough that float32 sums them exactly. So a token
gets the same tag in any batch, on any number of threads, with any BLAS.
"""

from pathlib import Path

import numpy as np

from lexsieve.core.arrays import Array, owners
from lexsieve.tagging.features import Spellings, word_rows
from lexsieve.tagging.tagset import TAGS

WEIGHTS = Path(__file__).with_name("weights.npz")
WINDOW = 5
REACH = 3  # tokens seen on either side, and so the padding between two texts
CEILING = 1023  # of an activation
WEIGHT_SCALE = 128
BLOCK = 3 * 1024  # tokens whose activations fit in a core's cache


class Network:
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
        heads = (slice(len(TAGS)), slice(len(TAGS), None))
        self._outputs = [
            (self.output[:, head].copy(), np.tile(self.output_bias[head], (BLOCK, 1)))
            for head in heads
        ]

    def predict(self, types: Spellings, tokens: Array, bounds: Array) -> tuple[Array, Array]:
        """The tag and chunk label of each token. `bounds` divides the tokens into texts."""
        places = np.arange(len(tokens)) + REACH * owners(bounds)
        length = -(-(len(tokens) + REACH * len(bounds)) // 3) * 3
        stream = np.full(length + 2 * REACH, len(types.length))
        stream[places + REACH] = tokens
        by_offset = self._first_layer_by_type(types)
        tags, chunks = np.empty((2, length), np.uint8)
        for start in range(0, length, BLOCK):
            hidden = self._hidden(by_offset, stream[start : start + BLOCK + 2 * REACH])
            for labels, (weights, bias) in zip((tags, chunks), self._outputs, strict=True):
                scores = hidden @ weights
                scores += bias[: len(scores)]
                labels[start : start + BLOCK] = scores.argmax(axis=1)
        return tags[places], chunks[places]

    def _first_layer_by_type(self, types: Spellings) -> Array:
        """What each type adds at each offset: the first layer is then only look-ups and sums."""
        embeddings = self.words[word_rows(self.vocabulary, types.words())].astype(np.int16)
        for rows in types.affixes():
            embeddings += self.affixes.take(rows, axis=0)
        embeddings = np.vstack([embeddings, self.padding])
        by_offset = np.empty((WINDOW, len(embeddings), self.first.shape[2]), np.int16)
        for start in range(0, len(embeddings), BLOCK):
            block = embeddings[start : start + BLOCK].astype(np.float32)
            by_offset[:, start : start + BLOCK] = np.rint(block @ self.first)
        by_offset[0] += self.first_bias
        return by_offset

    def _hidden(self, by_offset: Array, stream: Array) -> Array:
        count = len(stream) - 2 * REACH
        sums = by_offset[0].take(stream[: count + 2], axis=0)
        for offset in range(1, WINDOW):
            sums += by_offset[offset].take(stream[offset : offset + count + 2], axis=0)
        first = sums.clip(np.int16(0), np.int16(CEILING), out=sums).astype(np.float32)
        second = np.empty_like(first[:count])
        for phase in range(3):  # windows that start three apart lie side by side: no copy
            windows = first[phase : phase + count].reshape(count // 3, -1)
            np.matmul(windows, self.second, out=second[phase::3])
        second += self._second_bias[:count]
        np.rint(second.clip(0, CEILING, out=second), out=second)
        second += first[1:-1]
        return second
