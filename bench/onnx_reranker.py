"""The peer of `sift`: ONNX Runtime scoring every passage with a cross-encoder."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import numpy
import onnxruntime
from tokenizers import Encoding, Tokenizer

PASSAGE_CHARACTERS = 300
CORES = min(os.cpu_count() or 1, 8)


def split_passages(text: str) -> list[str]:
    passages: list[str] = []
    for sentence in filter(None, re.split(r"(?<=[.!?])\s+|\s*\n\s*", text)):
        if passages and len(passages[-1]) + len(sentence) < PASSAGE_CHARACTERS:
            passages[-1] += " " + sentence
        else:
            passages.append(sentence)
    return passages


class Reranker:
    """A worker on each core scores one passage at a time: twice as fast as one padded batch."""

    def __init__(self, model: str, tokenizer: str) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # This one fusion is a pessimisation: without it the model runs a third faster.
        self.session = onnxruntime.InferenceSession(
            model, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self.tokenizer = Tokenizer.from_file(tokenizer)
        self.tokenizer.enable_truncation(512)
        self.pool = ThreadPoolExecutor(CORES)

    def logit(self, pair: Encoding) -> float:
        fields = {"ids": pair.ids, "types": pair.type_ids, "mask": pair.attention_mask}
        feed = {name: numpy.array([values], numpy.int32) for name, values in fields.items()}
        return float(self.session.run(None, feed)[0][0, 0])

    def score(self, query: str, passages: list[str]) -> list[float]:
        pairs = self.tokenizer.encode_batch([(query, passage) for passage in passages])
        return list(self.pool.map(self.logit, pairs))

    def score_results(self, query: str, results: list[dict[str, str]]) -> list[float]:
        return self.score(query, [p for result in results for p in split_passages(result["text"])])
