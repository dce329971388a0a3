"""Write src/model/testdata/golden.json: what the reference implementation gives for our sentences.

Needs torch and transformers. Run it again after changing a pinned revision or the sentences.
"""

import json
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from tokenizers import SentencePieceUnigramTokenizer, Tokenizer
from transformers import (
    AutoModel,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    DebertaV2Config,
    DebertaV2ForSequenceClassification,
)

MODEL_FOLDER = Path(__file__).resolve().parent.parent / "src/model"
RERANKERS = ["ms-marco-MiniLM-L6-v2", "ms-marco-TinyBERT-L2-v2"]
GENERAL = "deberta-v3-base-zeroshot-v2.0"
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


def log_odds(model: Any, ids: list[int]) -> float:
    first, second = model(torch.tensor([ids])).logits[0].tolist()
    return float(round(first - second, 4))


def general_outputs() -> dict[str, Any]:
    tokenizer = AutoTokenizer.from_pretrained(**source(GENERAL), split_special_tokens=True)
    model = AutoModelForSequenceClassification.from_pretrained(
        **source(GENERAL), dtype=torch.float32
    )
    pairs = tokenizer([QUERY] * len(PASSAGES), PASSAGES, truncation=True, max_length=512).input_ids
    # The reference reads the "[SEP]" of one text as a special token all the same.
    texts = [text for text in TEXTS if "[SEP]" not in text]
    published = Tokenizer.from_file(
        hf_hub_download(
            tokenizer.name_or_path, "tokenizer.json", revision=source(GENERAL)["revision"]
        )
    )
    return {
        "logits": [log_odds(model, ids) for ids in pairs],
        "tokens": [
            {"text": text, "ids": published.encode(text, add_special_tokens=False).ids}
            for text in texts
        ],
    }


def tiny_deberta_outputs(folder: Path) -> dict[str, Any]:
    """Write a model with random weights, so that DeBERTa is tested without a large download."""
    torch.manual_seed(0)
    tokenizer = SentencePieceUnigramTokenizer()
    special = ["[PAD]", "[CLS]", "[SEP]", "[UNK]"]
    tokenizer.train_from_iterator([QUERY, *PASSAGES], 90, False, special, unk_token="[UNK]")
    config = DebertaV2Config(
        vocab_size=90,
        hidden_size=64,
        intermediate_size=64,
        pooler_hidden_size=64,
        num_attention_heads=2,
        num_hidden_layers=2,
        max_position_embeddings=256,
        position_buckets=32,
        relative_attention=True,
        share_att_key=True,
        position_biased_input=False,
        norm_rel_ebd="layer_norm",
        pos_att_type=["p2c", "c2p"],
        initializer_range=0.2,
    )
    model = DebertaV2ForSequenceClassification(config).eval().half()
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    query = [1, *tokenizer.encode(QUERY).ids, 2]
    pairs = [[*query, *tokenizer.encode(text).ids][:255] + [2] for text in PASSAGES]
    return {"logits": [log_odds(model.float(), ids) for ids in pairs]}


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
    golden["general"] = general_outputs()
    golden["tiny_deberta"] = tiny_deberta_outputs(MODEL_FOLDER / "testdata/tiny-deberta")
    (MODEL_FOLDER / "testdata/golden.json").write_text(json.dumps(golden) + "\n")


if __name__ == "__main__":
    main()
