"""The weights that need no download: word vectors, and a linear model of wording."""

from itertools import accumulate, chain
from pathlib import Path

import numpy as np
import torch
from encoder import Encoder
from labels import Labelled, allowed_intents, partial_label_loss
from torch import Tensor, nn
from weight_file import Array, quantise, write_arrays

from examples import INTENTS

DIMENSIONS = 64
HASHED_ROWS = 1 << 17  # As in src/screen/wording.cc.


@torch.no_grad()
def distil_lexicon(encoder: Encoder, path: Path) -> tuple[list[str], Array]:
    """Each whole word of the encoder's vocabulary, which is in order of frequency, read alone."""
    vocabulary = encoder.tokenizer.get_vocab()
    words = [w for w in sorted(vocabulary, key=vocabulary.get) if w.isascii() and w.isalpha()]
    words = ["a", "i"] + [word for word in words if len(word) > 1]
    vectors = torch.cat([encoder.embed(words[i : i + 256]) for i in range(0, len(words), 256)])
    vectors -= vectors.mean(0)
    axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -DIMENSIONS:]
    reduced = nn.functional.normalize(vectors @ axes).numpy()
    rank = np.arange(len(words))[:, None] + 1
    weighted, _ = quantise(reduced * rank / (rank + 300))
    write_arrays(path, ["".join(word + "\n" for word in words).encode(), weighted])
    return words, reduced


class Wording(nn.Module):
    """A known word's row is its own plus one made from its vector, so synonyms share evidence."""

    def __init__(self, vectors: Array) -> None:
        super().__init__()
        self.vectors = torch.from_numpy(vectors)
        self.rows = nn.Parameter(torch.zeros(HASHED_ROWS + 2 * len(vectors), len(INTENTS)))
        self.from_vector = nn.Parameter(torch.zeros(2, DIMENSIONS, len(INTENTS)))
        self.bias = nn.Parameter(torch.zeros(len(INTENTS)))

    def table(self) -> Tensor:
        shared = (self.vectors @ self.from_vector).flatten(0, 1)
        return self.rows + torch.cat([torch.zeros(HASHED_ROWS, len(INTENTS)), shared])

    def forward(self, examples: list[Labelled], dropout: float = 0.0) -> Tensor:
        rows = [example.rows for example in examples]
        indices = np.fromiter(chain.from_iterable(r.opening + r.body for r in rows), np.int64)
        offsets = [0, *accumulate(len(r.opening) + len(r.body) for r in rows[:-1])]
        each = ([1.0] * len(r.opening) + [(len(r.body) + 1) ** -0.5] * len(r.body) for r in rows)
        weights = torch.from_numpy(np.fromiter(chain.from_iterable(each), np.float32))
        return self.bias + nn.functional.embedding_bag(
            torch.from_numpy(indices),
            self.table(),
            torch.tensor(offsets),
            mode="sum",
            per_sample_weights=nn.functional.dropout(weights, dropout),
        )

    def fit(self, examples: list[Labelled], steps: int = 450) -> None:
        allowed = allowed_intents(examples)
        optimiser = torch.optim.Adam(self.parameters(), 0.05, eps=2e-4)
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.05, steps)
        for _ in range(steps):
            batch = torch.randint(len(examples), (1024,))
            logits = self([examples[i] for i in batch.tolist()], dropout=0.35)
            optimiser.zero_grad()
            torch.autograd.backward(partial_label_loss(logits, allowed[batch]))
            optimiser.step()
            schedule.step()

    @torch.no_grad()
    def directive(self, examples: list[Labelled]) -> Array:
        shares: Array = self(examples).softmax(1)[:, 2:].sum(1).numpy()
        return shares

    def export(self, path: Path) -> None:
        table, scale = quantise(self.table().detach().numpy())
        write_arrays(path, [np.array([*self.bias.tolist(), scale], np.float32), table])
