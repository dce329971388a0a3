"""Fits the weights in src/find/signals.cc, and prints them.

    fit.py REPOS [LABELLED.jsonl...]

REPOS holds a checkout for each repository of the queries, named owner+name@commit. queries.jsonl,
beside this file, is model-labelled and always used. Of other files only the scorer's `fit` half is
used. The signals come from the traces of build/discern; fit twice when the weights move far, since
they decide which files the sentence encoder compares. Needs numpy.
"""

import json
import re
import sys
import zlib
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent.parent / "bench"))
from harness import REPOSITORY, Discern, Json  # noqa: E402

Floats: TypeAlias = NDArray[np.float64]
# The queries nearly all ask for ordinary source, so a fit would bury everything else. The judge
# is not asked here.
BY_HAND = {"test", "example", "prose", "data", "vendored", "declarations", "judge"}
CANDIDATES = 24
FOLDS = 4
RIDGE = 0.05
DISCOUNT = 1 / np.log2(np.arange(10) + 2)


def current_weights() -> dict[str, float]:
    source = (REPOSITORY / "src/find/signals.cc").read_text()
    return {name: float(value) for name, value in re.findall(r'{"(\w+)", (\S+)F}', source)}


def read_rows(files: list[str]) -> list[Json]:
    rows: list[Json] = []
    for file in [HERE / "queries.jsonl", *map(Path, files)]:
        for line in file.read_text().splitlines():
            row = json.loads(line) | {"set": file.stem}
            if file.parent == HERE or zlib.crc32(row["repo"].encode()) % 2 == 0:
                rows.append(row)
    return rows


class Examples:
    """Each query's candidates: their signals, and which are relevant."""

    def __init__(self, rows: list[Json], repos: Path, weights: dict[str, float]) -> None:
        self.names = [name for name in weights if name not in BY_HAND]
        self.signals = np.zeros((len(rows), CANDIDATES, len(self.names)))
        self.offsets = np.full((len(rows), CANDIDATES), -1e9)
        self.relevant = np.zeros((len(rows), CANDIDATES))
        self.ideal = np.zeros(len(rows))
        discern = Discern()
        for i, row in enumerate(rows):
            checkout = repos / f"{row['repo'].replace('/', '+')}@{row['commit']}"
            root = checkout / row.get("root", "")
            wanted = {checkout / one["path"] for one in row["relevant"] + row.get("secondary", [])}
            self.ideal[i] = DISCOUNT[: len(wanted)].sum()
            ranking = discern("find", query=row["query"], root=str(root))["trace"]["ranking"]
            for j, (path, signals) in enumerate(ranking.items()):
                self.signals[i, j] = [signals.get(name, 0) for name in self.names]
                self.offsets[i, j] = sum(weights[name] * signals.get(name, 0) for name in BY_HAND)
                self.relevant[i, j] = root / path in wanted

    def fit(self, chosen: NDArray[np.bool_]) -> Floats:
        """Newton's method on the softmax likelihood of the relevant files."""
        signals, relevant = self.signals[chosen], self.relevant[chosen]
        weights = np.zeros(len(self.names))
        for _ in range(20):
            scores = signals @ weights + self.offsets[chosen]
            shares = np.exp(scores - scores.max(1, keepdims=True))
            shares /= shares.sum(1, keepdims=True)
            expected = shares * relevant.sum(1, keepdims=True)
            centred = signals - np.einsum("qc,qcs->qs", shares, signals)[:, None]
            gradient = np.einsum("qc,qcs->s", expected - relevant, signals) + RIDGE * weights
            hessian = np.einsum("qc,qcs,qct->st", expected, centred, centred)
            weights -= 0.5 * np.linalg.solve(hessian + RIDGE * np.eye(len(weights)), gradient)
        return weights

    def ndcg(self, weights: Floats) -> Floats:
        order = np.argsort(-(self.signals @ weights + self.offsets), axis=1)[:, :10]
        gains: Floats = np.take_along_axis(self.relevant, order, axis=1) @ DISCOUNT
        return gains / self.ideal


def main() -> None:
    rows = read_rows(sys.argv[2:])
    examples = Examples(rows, Path(sys.argv[1]).resolve(), current_weights())
    repositories = sorted({row["repo"] for row in rows})
    folds = np.array([repositories.index(row["repo"]) % FOLDS for row in rows])
    held_out = np.zeros(len(rows))
    for fold in range(FOLDS):
        held_out[folds == fold] = examples.ndcg(examples.fit(folds != fold))[folds == fold]
    for name in sorted({row["set"] for row in rows}):
        in_set = np.array([row["set"] == name for row in rows])
        print(f"{name}: NDCG@10 {held_out[in_set].mean():.3f} on held-out repositories")
    for name, weight in zip(examples.names, examples.fit(folds >= 0), strict=True):
        print(f'{{"{name}", {weight:.1f}F}},')


if __name__ == "__main__":
    main()
