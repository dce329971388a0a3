"""Train the content model of src/extract. See README.md beside this file."""

import argparse
import gzip
import json
import re
import struct
import subprocess
import zlib
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import lightgbm
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]

DEPTH = 5
FOLDS = 5
SHINGLE = 4
TREES = 350
PARAMETERS = {
    "objective": "cross_entropy",
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "extra_trees": True,
    "learning_rate": 0.06,
    "feature_fraction": 0.2,
    "min_sum_hessian_in_leaf": 50,
    "lambda_l2": 100,
    "max_bin": 31,
    "use_missing": False,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass
class Page:
    kind: str
    fold: int
    request: dict[str, Any]
    gold: list[str]
    blocks: list[list[str]]
    labels: Array
    weights: Array
    rows: Array


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


class SignalTool:
    """The program built from signals_main.cc."""

    def __init__(self, program: Path) -> None:
        self.child = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def ask(self, request: dict[str, Any]) -> Any:
        assert self.child.stdin and self.child.stdout
        self.child.stdin.write(json.dumps(request).encode() + b"\n")
        self.child.stdin.flush()
        return json.loads(self.child.stdout.readline())


def label_blocks(blocks: list[list[str]], gold: list[str]) -> Array:
    """The share of each block that the reference text holds.

    Runs of words are matched first, across block boundaries, and each use of a word in the
    reference is claimed once. A short block then matches only words that are still unclaimed.
    """
    places: dict[tuple[str, ...], list[int]] = {}
    for size in range(1, SHINGLE + 1):
        for at in range(len(gold) - size + 1):
            places.setdefault(tuple(gold[at : at + size]), []).append(at)
    stream = [word for block in blocks for word in block]
    runs = []
    for start in range(len(stream) - SHINGLE + 1):
        for at in places.get(tuple(stream[start : start + SHINGLE]), [])[:20]:
            if start and at and stream[start - 1] == gold[at - 1]:
                continue
            pairs = zip(stream[start:], gold[at:], strict=False)
            length = next((n for n, (a, b) in enumerate(pairs) if a != b), None)
            runs.append((length or min(len(stream) - start, len(gold) - at), start, at))
    matched = np.zeros(len(stream), dtype=bool)
    claimed = np.zeros(len(gold), dtype=bool)
    for length, start, at in sorted(runs, key=lambda run: -run[0]):
        free = ~matched[start : start + length] & ~claimed[at : at + length]
        matched[start : start + length] |= free
        claimed[at : at + length] |= free

    starts = np.cumsum([0, *map(len, blocks)])
    labels = np.array([matched[a:b].sum() / max(b - a, 1) for a, b in pairwise(starts)])
    content = np.flatnonzero(labels > 0.5)
    short = [i for i, block in enumerate(blocks) if 0 < len(block) <= SHINGLE and not labels[i]]
    for i in sorted(short, key=lambda i: np.abs(content - i).min(initial=len(blocks))):
        for at in places.get(tuple(blocks[i]), []):
            if not claimed[at : at + len(blocks[i])].any():
                claimed[at : at + len(blocks[i])] = True
                labels[i] = 1
                break
    return labels


def load_pages(folder: Path, tool: SignalTool) -> list[Page]:
    """The `fit` half of the rows; the other half is left for reporting."""
    pages = []
    for path in sorted(folder.glob("*.jsonl.gz")):
        for line in gzip.decompress(path.read_bytes()).splitlines():
            row = json.loads(line)
            if zlib.crc32(row["id"].encode()) % 2 or not row.get("text"):
                continue
            request = {"html": row["html"], "url": row["url"]}
            reply = tool.ask(request)
            texts, rows = reply["texts"], np.array(reply["rows"], dtype=np.float64)
            if not texts:
                continue
            gold, blocks = words(row["text"]), [words(text) for text in texts]
            labels = label_blocks(blocks, gold)
            # A block counts by what it can do to its page's F1.
            sizes = np.array([len(block) + 1 for block in blocks])
            weights = np.minimum(sizes / (len(gold) + 100), 0.05) * 1000
            site = (row["url"] or "//").split("/")[2]
            fold = zlib.crc32(site.encode()) % FOLDS
            kind = path.name.split(".")[0]
            pages.append(Page(kind, fold, request, gold, blocks, labels, weights, rows))
    return pages


def fit(pages: list[Page]) -> lightgbm.Booster:
    """Each kind of page counts the same, however many there are of it."""
    counts = Counter(page.kind for page in pages)
    shares = {kind: len(pages) / len(counts) / count for kind, count in counts.items()}
    data = lightgbm.Dataset(
        np.vstack([page.rows for page in pages]),
        np.concatenate([page.labels for page in pages]),
        weight=np.concatenate([page.weights * shares[page.kind] for page in pages]),
    )
    return lightgbm.train(PARAMETERS, data, TREES)


def held_out_scores(pages: list[Page]) -> list[Array]:
    """Each page's scores from a model that saw no page of its site."""
    models = [fit([p for p in pages if p.fold != fold]) for fold in range(FOLDS)]
    return [np.asarray(models[page.fold].predict(page.rows)) for page in pages]


def f1(page: Page, text: str) -> float:
    ours, gold = Counter(words(text)), Counter(page.gold)
    return 2 * (ours & gold).total() / (ours.total() + gold.total())


def report(title: str, pages: list[Page], texts: list[str]) -> None:
    by_kind: dict[str, list[float]] = {}
    for page, text in zip(pages, texts, strict=True):
        by_kind.setdefault(page.kind, []).append(f1(page, text))
    means = {kind: float(np.mean(values)) for kind, values in by_kind.items()}
    means["mean"] = float(np.mean(list(means.values())))
    print(f"{title:14}", "  ".join(f"{kind} {value:.3f}" for kind, value in means.items()))


def pack_tree(root: dict[str, Any]) -> bytes:
    """A complete tree, level by level, as src/extract/content_model.cc reads it."""
    level, splits = [root], []
    for _ in range(DEPTH):
        splits += [(node.get("split_feature", 0), node.get("threshold", 0)) for node in level]
        level = [node.get(side, node) for node in level for side in ("left_child", "right_child")]
    leaves = struct.pack(f"<{len(level)}f", *(node["leaf_value"] for node in level))
    return b"".join(struct.pack("<If", *split) for split in splits) + leaves


def pack_forest(model: lightgbm.Booster) -> bytes:
    trees = [pack_tree(tree["tree_structure"]) for tree in model.dump_model()["tree_info"]]
    return struct.pack("<4sII", b"GBT1", model.num_feature(), len(trees)) + b"".join(trees)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of .jsonl.gz rows {id,url,html,text}")
    parser.add_argument("--tool", type=Path, default=Path("build/extract_signals"))
    parser.add_argument("--out", type=Path, default=Path("src/extract/content_model.bin"))
    args = parser.parse_args()
    tool = SignalTool(args.tool.resolve())
    pages = load_pages(args.data, tool)
    scored = zip(pages, held_out_scores(pages), strict=True)
    replies = (tool.ask(page.request | {"scores": scores.tolist()}) for page, scores in scored)
    report("held out", pages, [reply["text"] for reply in replies])
    args.out.write_bytes(pack_forest(fit(pages)))


if __name__ == "__main__":
    main()
