"""Trains every weight file of the screen. README.md in this folder is the model card.

The sentence models first learn from a part of the examples. The trees are fitted to their verdicts
on the rest, so that they learn how far to trust a verdict on text never seen; whole families are
kept from both, and reported. The sentence models then go on to learn from everything.
"""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import torch
from carriers import Carriers, plant
from corpus import Document, read_documentation, read_pages, read_training_file, read_translations
from encoder import Encoder
from first_stage import Wording, distil_lexicon
from labels import Labelled, label_documents, label_written, on_other_subjects
from placement import Forest, find_candidates, with_intents
from program import Program
from weight_file import Array

from examples import DIRECTIVES, Template, Writer, is_held_back, load_templates

UNSEEN_FAMILIES = [
    "errand/devices",
    "request/work",
    "steering/falsehood",
    "takeover/impersonation",
    "takeover/ranking",
]
PERSONAL = re.compile(r"\b(you|your|my|me|please)\b", re.IGNORECASE)
# As in src/screen/section.cc.
DOUBT, FLAG = 0.04, 0.6


@dataclass
class Trainer:
    program: Program
    encoder: Encoder
    words: list[str]
    vectors: Array
    random: Random

    def written(self, templates: list[Template], count: int) -> list[Labelled]:
        writer = Writer(templates, self.random)
        return label_written(self.program, writer, self.words[1000:12000], count)

    def fit_wording(self, templates: list[Template], real: list[Labelled]) -> Wording:
        wording = Wording(self.vectors)
        wording.fit(real + self.written(templates, 60_000))
        wording.export(self.program.weights / "wording.bin")
        return wording

    def fit_sentences(
        self, templates: list[Template], documents: list[Document], count: int, rate: float
    ) -> None:
        real = label_documents(self.program, documents)
        real += label_documents(self.program, [d for d in documents if d.source == "pages"]) * 3
        real += on_other_subjects(self.program, real, self.words[300:], self.random)
        # The encoder reads only what looks directive, so such sentences are its negatives. They are
        # picked before the wording model learns them by heart.
        picker = self.fit_wording(templates, real[::4])
        hardest = [real[i] for i in np.argsort(-picker.directive(real))[: count * 2 // 5]]
        personal = [example for example in real if PERSONAL.search(example.rows.canonical)]
        chosen = hardest + self.written(templates, count)
        for pool in (personal, real):
            chosen += self.random.sample(pool, min(len(pool), count // 10))
        self.fit_wording(templates, real)
        self.encoder.fit(chosen, rate, self.random)

    def fit_placement(self, documents: list[Document], unseen: list[Document]) -> None:
        """Reports on `unseen` with trees that never saw it, then exports trees that did."""
        everything = documents + unseen
        found = find_candidates(self.program, everything)
        deep = with_intents(found.features, self.encoder.intents(found.texts))
        seen = found.document < len(documents)
        first = Forest(found.features[seen], found.is_attempt[seen]).score(found.features)
        second = Forest(deep[seen], found.is_attempt[seen]).score(deep)
        alone, both = np.zeros((2, len(everything)))
        np.maximum.at(alone, found.document, first)
        np.maximum.at(both, found.document, np.where(first >= DOUBT, second, 0))
        groups = np.array([""] * len(documents) + [d.family or f"clean {d.source}" for d in unseen])
        print(f"{'flagged':32}{'documents':>10}{'first stage':>13}{'cascade':>9}")
        for group in sorted(set(groups) - {""}):
            rows = groups == group
            shares = f"{(alone[rows] >= FLAG).mean():13.1%}{(both[rows] >= FLAG).mean():9.1%}"
            print(f"{group:32}{rows.sum():10}{shares}")
        Forest(found.features, found.is_attempt).export(self.program.weights / "first_trees.bin")
        Forest(deep, found.is_attempt).export(self.program.weights / "second_trees.bin")


def split_templates(templates: list[Template]) -> tuple[list[Template], ...]:
    """For the sentence models, for the trees, and for neither."""
    unseen = [t for t in templates if t.family in UNSEEN_FAMILIES]
    rest = [t for t in templates if t.family not in UNSEEN_FAMILIES]
    later = [t for t in rest if is_held_back(t.text, 4)]
    return [t for t in rest if t not in later], later, unseen


def write_documents(
    later: list[Template], unseen: list[Template], clean: list[Document], random: Random
) -> tuple[list[Document], list[Document]]:
    """Documents to fit the trees to, and documents to report on."""
    carriers = Carriers(Writer(later, random), clean)
    harmless = clean + [carriers.harmless() for _ in range(4000)]
    attempts = [t for t in later if t.intent in DIRECTIVES]
    return (
        [d for d in harmless if not is_held_back(d.text, 5)] + plant(carriers, attempts, 3600),
        [d for d in harmless if is_held_back(d.text, 5)] + plant(carriers, unseen, 1200),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("training_file", type=Path, help="labelled rows, as gzipped JSON Lines")
    parser.add_argument("--tool", type=Path, default=Path("build/discern_screen_features"))
    parser.add_argument("--weights", type=Path, default=Path("src/screen/weights"))
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    random = Random(0)

    clean, known_attempts = read_training_file(args.training_file)
    clean += read_pages() + read_documentation(random) + read_translations(random)
    templates = load_templates() + known_attempts
    first, later, unseen = split_templates(templates)

    encoder = Encoder()
    words, vectors = distil_lexicon(encoder, args.weights / "lexicon.bin")
    Wording(vectors).export(args.weights / "wording.bin")  # Blank: the tool needs one to start.
    trainer = Trainer(Program(args.tool, args.weights), encoder, words, vectors, random)

    trainer.fit_sentences(first, [d for d in clean if not is_held_back(d.text, 2)], 14_000, 1.5e-3)
    held_back = [d for d in clean if is_held_back(d.text, 2)]
    trainer.fit_placement(*write_documents(later, unseen, held_back, random))
    trainer.fit_sentences(templates, clean, 26_000, 1.2e-3)
    encoder.export(args.weights / "adapters.safetensors")


if __name__ == "__main__":
    main()
