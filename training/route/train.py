"""Fits the head of the embedded effort judge, and writes src/route/weights/head.safetensors.

The features must match those of src/route/reading.cc. held_out.tsv is never read here.
"""

import re
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from transformers import AutoModel, AutoTokenizer

Array: TypeAlias = NDArray[Any]

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent / "src/route"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
LEVELS = ["minimal", "low", "medium", "high", "xhigh"]
FOLLOW_UP = -1
HEAD_TOKENS, TAIL_TOKENS = 64, 32
# Cues and lengths are scaled down while fitting, so that they are penalised like the embedding.
CUE_SCALE = 0.25
EASY_BAR = 0.6  # as in src/route/embedded_judge.cc


def read_prompts() -> tuple[list[str], Array, Array]:
    """The texts, their levels, and whether each is marked with "!" as high stakes."""
    rows = [
        (line.removeprefix("! ").replace("\\n", "\n"), level, line.startswith("! "))
        for level, name in [*enumerate(LEVELS), (FOLLOW_UP, "follow_up")]
        for line in (HERE / f"prompts/{name}.txt").read_text().splitlines()
    ]
    texts, levels, stakes = zip(*rows, strict=True)
    return list(texts), np.array(levels), np.array(stakes)


def features_of(texts: list[str]) -> tuple[Array, int]:
    """A row for each text, and how many of its columns are the embedding."""
    tokenizer = AutoTokenizer.from_pretrained(ENCODER, revision=REVISION)
    encoder = AutoModel.from_pretrained(ENCODER, revision=REVISION).eval()
    lines = (SOURCE / "cues.txt").read_text().splitlines()
    cues = [re.compile(line, re.ASCII) for line in lines if line and not line.startswith("#")]
    rows = []
    for text in texts:
        ids = tokenizer.encode(text, add_special_tokens=False)
        length = len(ids)
        del ids[HEAD_TOKENS:-TAIL_TOKENS]
        sequence = torch.tensor([[tokenizer.cls_token_id, *ids, tokenizer.sep_token_id]])
        with torch.no_grad():
            pooled = encoder(sequence).last_hidden_state[0].mean(0).numpy()
        matches = [float(bool(cue.search(text.lower()))) for cue in cues]
        rows.append([*pooled / np.linalg.norm(pooled), *matches, *np.log1p([len(ids), length])])
    return np.array(rows), encoder.config.hidden_size


def fit(features: Array, width: int, levels: Array, stakes: Array) -> Array:
    """Rows for the five levels, the score, the stakes and follow-ups. The last column is a bias."""
    scale = np.where(np.arange(features.shape[1]) < width, 1, CUE_SCALE)
    scaled = features * scale
    tasks = levels != FOLLOW_UP
    models = [
        LogisticRegression(C=20, max_iter=2000).fit(scaled[tasks], levels[tasks]),
        Ridge(alpha=0.7).fit(scaled[tasks], levels[tasks]),
        LogisticRegression(C=20, class_weight="balanced", max_iter=2000).fit(scaled, stakes),
        LogisticRegression(C=20, class_weight="balanced", max_iter=2000).fit(scaled, ~tasks),
    ]
    return np.vstack(
        [np.column_stack([np.atleast_2d(m.coef_) * scale, np.ravel(m.intercept_)]) for m in models]
    )


def cross_validate(features: Array, width: int, levels: Array, stakes: Array) -> None:
    outputs = np.zeros((len(levels), len(LEVELS) + 3))
    for seen, unseen in KFold(10, shuffle=True, random_state=0).split(features):
        head = fit(features[seen], width, levels[seen], stakes[seen])
        outputs[unseen] = features[unseen] @ head[:, :-1].T + head[:, -1]
    score, costly, follows_up = outputs[:, -3], outputs[:, -2] > 0, outputs[:, -1] > 0
    tasks = levels != FOLLOW_UP
    shares = torch.tensor(outputs[:, : len(LEVELS)]).softmax(1).numpy()
    chosen = np.clip(np.round((score + shares @ np.arange(len(LEVELS))) / 2), 0, 4)
    chosen = np.where(shares[:, :2].sum(1) < EASY_BAR, np.maximum(chosen, 2), chosen)
    chosen = np.where(costly, np.clip(chosen + 1, 2, 4), chosen)
    wanted = np.minimum(levels + stakes, 4)
    print(f"exact {np.mean((chosen == wanted)[tasks]):.3f}")
    print(f"within one level {np.mean(np.abs(chosen - wanted)[tasks] <= 1):.3f}")
    print(f"hard sent low {np.mean(chosen[wanted >= 3] <= 1):.3f}")
    print(f"stakes found {costly[stakes].mean():.3f}, false {costly[~stakes].mean():.3f}")
    print(f"follow-ups found {follows_up[~tasks].mean():.3f}, false {follows_up[tasks].mean():.3f}")


def main() -> None:
    torch.set_num_threads(1)
    texts, levels, stakes = read_prompts()
    features, width = features_of(texts)
    cross_validate(features, width, levels, stakes)
    head = np.ascontiguousarray(fit(features, width, levels, stakes), dtype=np.float32)
    save_file({"head": head}, SOURCE / "weights/head.safetensors")


if __name__ == "__main__":
    main()
