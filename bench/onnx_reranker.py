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
    """Scores one passage at a time on each worker, or with one worker all in a padded batch."""

    def __init__(self, model: str, tokenizer: str, workers: int = CORES) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = CORES // workers
        # Threads that spin after a call would take processor time from the next contender.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # This one fusion is a pessimisation: without it the model runs a third faster.
        self.session = onnxruntime.InferenceSession(
            model, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self.tokenizer = Tokenizer.from_file(tokenizer)
        self.tokenizer.enable_truncation(512)
        self.pool = ThreadPoolExecutor(workers) if workers > 1 else None
        if not self.pool:
            self.tokenizer.enable_padding()

    def run(self, batch: list[Encoding]) -> list[float]:
        fields = {"ids": "ids", "types": "type_ids", "mask": "attention_mask"}
        feed = {
            name: numpy.array([getattr(pair, field) for pair in batch], numpy.int32)
            for name, field in fields.items()
        }
        return list(self.session.run(None, feed)[0][:, 0])

    def score(self, query: str, passages: list[str]) -> list[float]:
        pairs = self.tokenizer.encode_batch([(query, passage) for passage in passages])
        if not self.pool:
            return self.run(pairs)
        return [logits[0] for logits in self.pool.map(self.run, ([pair] for pair in pairs))]

    def score_results(self, query: str, results: list[dict[str, str]]) -> list[float]:
        return self.score(query, [p for result in results for p in split_passages(result["text"])])
