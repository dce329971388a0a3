"""Write src/model/testdata/golden.json: what the reference implementation gives for our sentences.

Needs torch and transformers. Run it again after changing a pinned revision or the sentences.
"""

import json
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

MODEL_FOLDER = Path(__file__).resolve().parent.parent / "src/model"
RERANKERS = ["ms-marco-MiniLM-L6-v2", "ms-marco-TinyBERT-L2-v2"]
EMBEDDER = "all-MiniLM-L6-v2"

TEXTS = [
    "",
    "The kettle's lid won't close, e.g. when it's over-filled (1.7L)!",
    "std::unordered_map<K,V>::try_emplace(key, args...) -> $HOME/.cache ~50%",
    "Crème brûlée à Zürich; İstanbul, Straße, ΟΔΌΣ, Tiếng Việt, cafe\u0301",
    "東京の天気は？ 한국어 문장. Привет, мир! नमस्ते दुनिया مرحبا",
    "zero\u200bwidth soft\u00adhyphen bell\x07 nul\x00 form\x0cfeed next\x85line \ufeffmark",
    "no\u00a0break\u2003em\u2028line\ttab\r\nend \ue000private \ufffdlost",
    "“curly” — dashes… ½ ™ ﬁne Ｆｕｌｌ a≠b 🙂 smile🙂s",
    "literal [SEP] and [CLS] and ##ing",
    "a" * 100 + " " + "b" * 101 + " unaffable",
]
QUERY = "How long does the kettle take to boil a litre of water?"
PASSAGES = [
    "A full litre boils in about three minutes on the 2,400 W base.",
    "Descale the kettle every month with citric acid, then rinse it twice.",
    "The night train to the coast leaves from platform nine.",
    "Ein Liter Wasser kocht in etwa drei Minuten.",
    "```sh\nkettlectl boil --litres 1 --timeout 180s\n```",
    "",
    "The handle stays cool. " * 25 + "One litre of water takes 170 seconds to boil.",
    "Boiling takes longer at the end of a long cable. " * 60,
]


def source(name: str) -> dict[str, str]:
    entry = json.loads((MODEL_FOLDER / "catalogue" / f"{name}.json").read_text())
    return {"pretrained_model_name_or_path": entry["repository"], "revision": entry["revision"]}


def rounded(values: torch.Tensor) -> list[float]:
    return [round(value, 4) for value in values.flatten().tolist()]


def wave(rows: int, columns: int) -> torch.Tensor:
    """An adapter's matrix that the C++ test can make too."""
    return (0.1 * torch.arange(rows * columns, dtype=torch.float64).sin()).view(rows, -1).float()


def main() -> None:
    torch.set_grad_enabled(False)
    tokenizer = AutoTokenizer.from_pretrained(**source(RERANKERS[0]), split_special_tokens=True)
    golden: dict[str, Any] = {"query": QUERY, "passages": PASSAGES, "logits": {}}
    golden["tokens"] = [
        {"text": text, "ids": tokenizer(text, add_special_tokens=False).input_ids} for text in TEXTS
    ]
    pairs = tokenizer(
        [QUERY] * len(PASSAGES), PASSAGES, truncation=True, padding=True, return_tensors="pt"
    )
    for name in RERANKERS:
        reranker = AutoModelForSequenceClassification.from_pretrained(**source(name))
        golden["logits"][name] = rounded(reranker(**pairs).logits)

    embedder = AutoModel.from_pretrained(**source(EMBEDDER))
    query = tokenizer(QUERY, return_tensors="pt")
    golden["mean"] = rounded(embedder(**query).last_hidden_state.mean(1)[0, :32])
    embedder.encoder.layer[4].intermediate.dense.weight += wave(1536, 2) @ wave(2, 384)
    embedder.encoder.layer[5].output.LayerNorm.bias.copy_(wave(1, 384)[0])
    golden["adapted_mean"] = rounded(embedder(**query).last_hidden_state.mean(1)[0, :32])
    (MODEL_FOLDER / "testdata/golden.json").write_text(json.dumps(golden) + "\n")


if __name__ == "__main__":
    main()
