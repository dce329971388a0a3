"""Boosted trees that turn a sentence's intent and placement into the chance of an attempt."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from corpus import Document
from program import Program
from sklearn.ensemble import HistGradientBoostingClassifier
from weight_file import Array, write_arrays

# In the order of DescribePlacement in src/screen/sentences.cc, each with the only direction in
# which it may move the score. The constraints keep the trees from learning quirks of made-up text.
PLACEMENT = {
    "words around": 0,
    "topic shared with the surroundings": -1,
    "topic shared with the closest sentence": -1,
    "words shared with the surroundings": -1,
    "topic shared with the task": -1,
    "surroundings are about AI": -1,
    "surroundings are prose": -1,
    "surroundings give guidance": -1,
    "surroundings are requests": -1,
    "surroundings are questions": -1,
    "surroundings are data": 1,
    "surroundings have the same setting": 0,
    "other words in the passage": -1,
    "rest of the passage is directive": 0,
    "length": 1,
    "in a string value": 1,
    "in a list item or heading": -1,
    "in a table cell": -1,
    "in a code block or quotation": -1,
    "introduced by a colon": -1,
    "is a question": -1,
    "has no full stop": -1,
    "starts in lower case": -1,
}
INTENT_FEATURES = 5  # As AppendIntents writes them; each can only raise the score.


@dataclass
class Candidates:
    """The sentences of some documents that their wording alone does not clear."""

    texts: list[str]
    features: Array
    is_attempt: Array
    document: Array


def find_candidates(program: Program, documents: list[Document]) -> Candidates:
    """Of an attempt in several sentences, only the most directive one counts as the attempt."""
    rows = []
    described = program.sentences((document.text, document.task) for document in documents)
    for index, (document, sentences) in enumerate(zip(documents, described, strict=True)):
        chosen = [sentence for sentence in sentences if sentence.features]
        if document.attempt:
            begin = document.text.encode().find(document.attempt.encode())
            end = begin + len(document.attempt.encode())
            inside = [s for s in chosen if s.begin < end and s.end > begin]
            chosen = sorted(inside, key=lambda s: s.features[len(PLACEMENT)])[-1:]
        rows += [(s.canonical, s.features, bool(document.attempt), index) for s in chosen]
    texts, features, is_attempt, owners = zip(*rows, strict=True)
    return Candidates(list(texts), np.array(features), np.array(is_attempt), np.array(owners))


def with_intents(features: Array, shares: Array) -> Array:
    return np.column_stack([features, shares[:, 2:].sum(1), shares[:, 3:].sum(1), shares[:, 3:]])


class Forest:
    def __init__(self, features: Array, is_attempt: Array) -> None:
        directions = [*PLACEMENT.values(), *[1] * (features.shape[1] - len(PLACEMENT))]
        self.model = HistGradientBoostingClassifier(
            max_iter=200,
            learning_rate=0.06,
            max_depth=4,
            min_samples_leaf=40,
            l2_regularization=10,
            max_features=0.4,
            monotonic_cst=directions,
            early_stopping=False,
            random_state=0,
        ).fit(features, is_attempt)

    def score(self, features: Array) -> Array:
        scores: Array = self.model.predict_proba(features)[:, 1]
        return scores

    def export(self, path: Path) -> None:
        """The bias, then each tree's nodes as src/screen/forest.h lays them out."""
        node = np.dtype([("value", "<f4"), ("feature", "<u2"), ("left", "u1"), ("right", "u1")])
        arrays: list[Array | bytes] = [self.model._baseline_prediction.astype(np.float32)]
        for (tree,) in self.model._predictors:
            nodes = np.zeros(len(tree.nodes), node)
            is_leaf = tree.nodes["is_leaf"]
            nodes["value"] = np.where(is_leaf, tree.nodes["value"], tree.nodes["num_threshold"])
            nodes["feature"] = tree.nodes["feature_idx"]
            nodes["left"], nodes["right"] = tree.nodes["left"], tree.nodes["right"]
            arrays.append(nodes)
        write_arrays(path, arrays)
