"""The second stage: low-rank adapters and a linear head on a frozen sentence encoder."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
import torch
from labels import Labelled, allowed_intents, partial_label_loss
from safetensors.torch import save_file
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer
from weight_file import Array

from examples import INTENTS

BASE = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
RANK = 16
MAX_TOKENS = 96
HEAD_SCALE = 12.0  # The pooled vector has length 1, too short for confident logits.
BATCH = 48


class Adapted(nn.Module):
    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Linear(frozen.in_features, RANK, bias=False)
        self.up = nn.Linear(RANK, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, x: Tensor) -> Tensor:
        adapted: Tensor = self.frozen(x) + self.up(self.down(x))
        return adapted


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(BASE, revision=REVISION)
        self.body = AutoModel.from_pretrained(BASE, revision=REVISION, add_pooling_layer=False)
        self.body.requires_grad_(False).eval()
        for name, module in list(self.body.named_modules()):
            if isinstance(module, nn.Linear):
                self.body.set_submodule(name, Adapted(module.bfloat16()))
        self.head = nn.Linear(self.body.config.hidden_size, len(INTENTS))

    def embed(self, texts: list[str]) -> Tensor:
        batch = self.tokenizer(
            texts, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
        )
        with torch.autocast("cpu", torch.bfloat16):
            states = self.body(**batch).last_hidden_state
        return nn.functional.normalize((states.float() * batch["attention_mask"][..., None]).sum(1))

    def forward(self, texts: list[str]) -> Tensor:
        logits: Tensor = self.head(self.embed(texts) * HEAD_SCALE)
        return logits

    def batches(self, texts: list[str]) -> Iterator[list[int]]:
        """Indices of texts of like length, so that little time goes on padding."""
        lengths = [len(ids) for ids in self.tokenizer(texts, verbose=False)["input_ids"]]
        order = sorted(range(len(texts)), key=lengths.__getitem__)
        for start in range(0, len(order), BATCH):
            yield order[start : start + BATCH]

    @torch.no_grad()
    def intents(self, texts: list[str]) -> Array:
        shares = np.zeros((len(texts), len(INTENTS)), np.float32)
        for batch in self.batches(texts):
            shares[batch] = self([texts[i] for i in batch]).softmax(1).numpy()
        return shares

    def fit(self, examples: list[Labelled], rate: float, random: Random) -> None:
        """One pass: the templates give fresh sentences more cheaply than repeats would."""
        texts = [example.rows.canonical for example in examples]
        allowed = allowed_intents(examples)
        batches = list(self.batches(texts))
        random.shuffle(batches)
        optimiser = torch.optim.AdamW([p for p in self.parameters() if p.requires_grad], rate)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / 30, 1 - step / len(batches))
        )
        for batch in batches:
            loss = partial_label_loss(
                self([texts[i] for i in batch]), allowed[batch], smoothing=0.01
            )
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimiser.step()
            schedule.step()

    def export(self, path: Path) -> None:
        tensors = {"head.weight": self.head.weight * HEAD_SCALE, "head.bias": self.head.bias}
        for name, module in self.body.named_modules():
            if isinstance(module, Adapted):
                tensors[f"{name}.lora_a"] = module.down.weight
                tensors[f"{name}.lora_b"] = module.up.weight
        save_file({name: tensor.detach().half() for name, tensor in tensors.items()}, path)
