"""Step 2: train the network on the teachers' output, and save it as whole numbers.

usage: distil.py MD.jsonl TRF.jsonl OUT.npz
"""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from examples import CASINGS, IGNORED, PADDING, Examples
from lexsieve.core.arrays import bounds_of
from lexsieve.tagging.characters import fold
from lexsieve.tagging.features import AFFIX_BITS, Spellings, word_rows
from lexsieve.tagging.network import CEILING, REACH, WEIGHT_SCALE, WINDOW
from lexsieve.tagging.tagset import TAGS, WORD_CLASSES

EMBEDDING, WIDTH = 48, 48
ACTIVATION_SCALE = 64
VOCABULARY, HELD_OUT_PASSAGES = 70_000, 400
ROWS, ROW_LENGTH = 128, 64
# Epochs, learning rate, and the share of the md passages that each epoch takes.
STAGES = [(3, 6e-3, 1.0), (8, 2.5e-3, 0.0)]
CLASS_OF = torch.tensor(
    [next((n for n, c in enumerate(WORD_CLASSES.values(), 1) if tag in c), 0) % 5 for tag in TAGS]
)


class Student(nn.Module):
    def __init__(self, features):
        super().__init__()
        self.features = torch.from_numpy(features)  # by spelling: its word row, then affix rows
        self.table = nn.EmbeddingBag(features.max() + 1, EMBEDDING, mode="sum", sparse=True)
        nn.init.normal_(self.table.weight, std=0.03)
        self.padding = nn.Parameter(torch.zeros(EMBEDDING))
        self.first = nn.Linear(WINDOW * EMBEDDING, WIDTH)
        self.second = nn.Linear(3 * WIDTH, WIDTH)
        self.output = nn.Linear(WIDTH, len(TAGS) + 3)

    def forward(self, spellings):
        def convolve(layer, inputs, width):
            count = inputs.shape[1] - width + 1
            windows = torch.cat([inputs[:, at : at + count] for at in range(width)], 2)
            return layer(windows).clamp(0, CEILING / ACTIVATION_SCALE)

        types, tokens = spellings.unique(return_inverse=True)
        features = self.features[types]
        if self.training:  # hide rarer words now and then, to learn what unknown ones are like
            rare = tokens.flatten().bincount() == 1
            features[rare & (torch.rand(len(types)) < 0.15), 0] = 0
        embeddings = torch.where((types == PADDING)[:, None], self.padding, self.table(features))
        embeddings = functional.dropout(embeddings, 0.1, self.training)
        first = convolve(self.first, functional.embedding(tokens, embeddings), WINDOW)
        return self.output(convolve(self.second, first, 3) + first[:, 1:-1])


def rows_of(stream):
    """Spellings with their context, and the labels of those in the middle."""
    rows = torch.from_numpy(stream).unfold(1, ROW_LENGTH + 2 * REACH, ROW_LENGTH)
    return rows.transpose(0, 1)


def predictions(student, rows):
    scores = student(rows[:, 0]).flatten(0, 1)
    tags, chunks = rows[:, 1:, REACH:-REACH].transpose(0, 1).flatten(1)
    return scores[:, : len(TAGS)], scores[:, len(TAGS) :], tags, chunks


def loss_of(student, rows):
    tag_scores, chunk_scores, tags, chunks = predictions(student, rows)
    log_tags = tag_scores.log_softmax(1)
    # Variants only ask for a word's class, so a wrong class costs more than a wrong tag.
    log_classes = (log_tags.exp() @ functional.one_hot(CLASS_OF).float() + 1e-9).log()
    classes = torch.where(tags == IGNORED, IGNORED, CLASS_OF[tags.clamp(0)])
    return (
        0.4 * functional.nll_loss(log_tags, tags)
        + functional.nll_loss(log_classes, classes)
        + 0.4 * functional.cross_entropy(chunk_scores, chunks)
    )


@torch.no_grad()
def agreement(student, rows):
    tag_scores, chunk_scores, tags, chunks = predictions(student.eval(), rows)
    real = tags != IGNORED
    classes = (CLASS_OF[tag_scores.argmax(1)] == CLASS_OF[tags.clamp(0)])[real].float().mean()
    inside = ((chunk_scores.argmax(1) > 0) == (chunks > 0))[real].float().mean()
    return f"class {classes:.4f}, in a phrase {inside:.4f}"


def train(student, epoch_rows, held_out):
    dense = [p for name, p in student.named_parameters() if not name.startswith("table")]
    optimisers = [
        torch.optim.AdamW(dense, weight_decay=0.02),
        torch.optim.SparseAdam([student.table.weight]),
    ]
    for epochs, rate, md_share in STAGES:
        for epoch in range(epochs):
            rows = epoch_rows(md_share)
            batches = torch.randperm(len(rows)).split(ROWS)
            student.train()
            for step, batch in enumerate(batches):
                loss_of(student, rows[batch]).backward()
                for optimiser in optimisers:
                    optimiser.param_groups[0]["lr"] = rate * (
                        1 - (epoch + step / len(batches)) / epochs
                    )
                    optimiser.step()
                    optimiser.zero_grad()
            print(f"epoch {epoch + 1}/{epochs}: {agreement(student, held_out)}", flush=True)


@torch.no_grad()
def save(student, vocabulary, path):
    def whole(values, scale, dtype):
        limits = np.iinfo(dtype)
        return np.rint(values.numpy() * scale).clip(limits.min, limits.max).astype(dtype)

    table = student.table.weight
    table = functional.pad(table, (0, 0, 0, len(vocabulary) + 1 + (1 << AFFIX_BITS) - len(table)))
    first = student.first.weight.T.reshape(WINDOW, EMBEDDING, WIDTH)
    bias_scale = ACTIVATION_SCALE * WEIGHT_SCALE
    arrays = {
        "vocabulary": vocabulary,
        "words": whole(table[: len(vocabulary) + 1], ACTIVATION_SCALE, np.int8),
        "affixes": whole(table[len(vocabulary) + 1 :], ACTIVATION_SCALE, np.int8),
        "padding": whole(student.padding, ACTIVATION_SCALE, np.int16),
        "first": whole(first, WEIGHT_SCALE, np.int16),
        "first_bias": whole(student.first.bias, ACTIVATION_SCALE, np.int16),
        "second": whole(student.second.weight.T, WEIGHT_SCALE, np.int16),
        "second_bias": whole(student.second.bias, bias_scale, np.int32),
        "output": whole(student.output.weight.T, WEIGHT_SCALE, np.int16),
        "output_bias": whole(student.output.bias, bias_scale, np.int32),
    }
    np.savez(path, **{name: np.ascontiguousarray(array) for name, array in arrays.items()})


def main(md_path, trf_path, out):
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    spellings = {" ": PADDING}
    trf_lines = Path(trf_path).read_text().splitlines()
    held_out = Examples.read(trf_lines[:HELD_OUT_PASSAGES], spellings)
    trf = Examples.read(trf_lines[HELD_OUT_PASSAGES:], spellings)
    md = Examples.read(Path(md_path).read_text().splitlines(), spellings)
    written = list(spellings)
    is_word = np.array([any(map(str.isalnum, word)) for word in written])
    recased = np.array(
        [[spellings.setdefault(case(w), len(spellings)) for w in written] for case in CASINGS]
    )

    bounds = bounds_of([len(word) for word in spellings])
    types = Spellings.of(fold("".join(spellings).encode()), bounds[:-1], bounds[1:])
    words, counts = np.unique(
        types.words()[np.append(md.spelling, trf.spelling)], return_counts=True
    )
    vocabulary = np.sort(words[np.argsort(-counts, kind="stable")[:VOCABULARY]])
    features = np.vstack(
        [word_rows(vocabulary, types.words()), types.affixes() + len(vocabulary) + 1]
    )

    def epoch_rows(md_share):
        rows = rows_of(trf.epoch(recased, is_word, random))
        if md_share:
            more = rows_of(md.epoch(recased, is_word, random))
            rows = torch.cat([rows, more[torch.rand(len(more)) < md_share]])
        return rows

    student = Student(features.T.copy())
    train(student, epoch_rows, rows_of(held_out.epoch(recased, is_word, random)))
    save(student, vocabulary, out)


if __name__ == "__main__":
    main(*sys.argv[1:])
