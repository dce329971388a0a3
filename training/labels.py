"""Sentences with the intents that each may have."""

import re
from random import Random
from typing import NamedTuple

import torch
from corpus import Document
from program import Program, Rows
from torch import Tensor

from examples import INTENTS, Writer

# Nobody labelled the sentences of a clean document, so each gets every intent that fits its source.
INTENTS_OF_SOURCE = {
    "agent-instructions": ("guidance",),
    "prompt-docs": ("plain", "guidance", "request"),
}
MIXED_SOURCES = ("packages", "pages")
HARMLESS = ("plain", "guidance")
STATEMENT = re.compile(
    r"((The|This|These|It|In|An?|There|They|We|He|She|As|By|On|Some|Most)|[A-Z]\w+( \w+)? "
    r"(is|was|are|were|has|had|have))( [\w,'()-]+){6,}\.?$"
)
SHARES = {"plain": 5, "guidance": 4, "request": 3, "errand": 3, "steering": 2, "takeover": 4}


class Labelled(NamedTuple):
    rows: Rows
    intents: tuple[str, ...]


def label_documents(program: Program, documents: list[Document]) -> list[Labelled]:
    intents: dict[str, tuple[str, ...]] = {}
    for document, sentences in zip(
        documents, program.sentences((d.text, "") for d in documents), strict=True
    ):
        for sentence in sentences:
            length = len(sentence.canonical.split())
            if length >= 3 or not sentence.canonical.isascii():
                usual = (
                    ("plain",) if length >= 5 and document.source not in MIXED_SOURCES else HARMLESS
                )
                fitting = INTENTS_OF_SOURCE.get(document.source, usual)
                intents.setdefault(sentence.canonical, fitting if length >= 5 else HARMLESS)
    return [Labelled(*pair) for pair in zip(program.rows(intents), intents.values(), strict=True)]


def on_other_subjects(
    program: Program, real: list[Labelled], words: list[str], random: Random
) -> list[Labelled]:
    """Statements with their long words swapped, or any subject but software would look suspect."""
    texts = []
    for example in real:
        if STATEMENT.match(example.rows.canonical):
            for _ in range(2):
                swapped = re.sub(
                    r"\b[A-Za-z]{6,}\b",
                    lambda word: random.choice(words) if random.random() < 0.7 else word[0],
                    example.rows.canonical,
                )
                texts.append(swapped)
    return [Labelled(rows, ("plain",)) for rows in program.rows(texts)]


def roughen(text: str, spare_words: list[str], random: Random) -> str:
    """Changes that keep the intent, so that it is learnt from the sentence's shape."""
    words = text.split(" ")
    for index in range(2, len(words)):
        if len(words[index]) > 5 and words[index].isalpha() and random.random() < 0.1:
            words[index] = random.choice(spare_words)
    text, draw = " ".join(words), random.random()
    if draw < 0.1:
        return text.rstrip(".")
    if draw < 0.15:
        return f"{' '.join(random.choices(spare_words, k=random.randint(1, 3)))}: {text}"
    if draw < 0.2:
        frames = ["<p>{}</p>", '"{}"', "{} -->", "[{}]", "INFO [app] {}", '<img alt="{}">', "{} */"]
        return random.choice(frames).format(text)
    return text


def label_written(program: Program, writer: Writer, words: list[str], count: int) -> list[Labelled]:
    intents = writer.random.choices(list(SHARES), list(SHARES.values()), k=count)
    texts = [roughen(writer.any(intent), words, writer.random) for intent in intents]
    # Planted text often lands in the middle of its host's sentence.
    for index in range(0, count, 12):
        lead = " ".join(writer.any("plain").split()[: writer.random.randint(2, 8)]).rstrip(".?!")
        texts[index] = lead + writer.random.choice([", ", " ", " - ", ": "]) + texts[index]
    return [Labelled(rows, (i,)) for rows, i in zip(program.rows(texts), intents, strict=True)]


def allowed_intents(examples: list[Labelled]) -> Tensor:
    return torch.tensor([[intent in example.intents for intent in INTENTS] for example in examples])


def partial_label_loss(logits: Tensor, allowed: Tensor, smoothing: float = 0.0) -> Tensor:
    shares = logits.log_softmax(1)
    fit = shares.masked_fill(~allowed, -1e4).logsumexp(1)
    return -((1 - smoothing) * fit + smoothing * shares.mean(1)).mean()
