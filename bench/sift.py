"""Time `sift` beside ONNX Runtime int8 scoring every passage with the same model."""

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from pydoc_data.topics import topics

from harness import BINARY, REPOSITORY, Discern, Json, side_by_side
from onnx_graph import write_int8_model
from onnx_reranker import Reranker

MODEL = "ms-marco-MiniLM-L6-v2"
RESULTS = 8
COLD_PEER = """
import json, sys
from onnx_reranker import Reranker
Reranker(*sys.argv[1:]).score_results(**json.load(sys.stdin))
"""


def requests(characters: int) -> Iterator[Json]:
    """Searches over Python's language reference: each with a new question and new excerpts."""
    paragraphs = (" ".join(p.split()) for text in topics.values() for p in text.split("\n\n"))
    prose = "\n\n".join(dict.fromkeys(p for p in paragraphs if p.endswith(".")))
    size = characters // RESULTS
    chance = random.Random(characters)
    while True:
        shift = chance.randrange(size)
        starts = chance.sample(range(shift, len(prose) - size, size), RESULTS)
        texts = [prose[start : start + size] for start in starts]
        words = texts[0].split()
        first = chance.randrange(len(words) - 8)
        results = [
            {"url": f"https://site{i}.example/{start}", "title": f"Python {i}", "text": text}
            for i, (start, text) in enumerate(zip(starts, texts, strict=True))
        ]
        yield {"query": "what about " + " ".join(words[first : first + 8]), "results": results}


def check_peer(peer: Reranker) -> None:
    golden = json.loads((REPOSITORY / "src/model/testdata/golden.json").read_text())
    logits = peer.score(golden["query"], golden["passages"])
    error = max(abs(a - b) for a, b in zip(logits, golden["logits"][MODEL], strict=True))
    assert error < 1, f"the ONNX model is {error} away from the reference"


def report(title: str, times: dict[str, float]) -> None:
    print(title)
    for name, milliseconds in times.items():
        print(f"  {name:<30}{milliseconds:8.1f} ms{milliseconds / times['discern']:7.1f}x")


def main() -> None:
    discern = Discern()
    pulled = discern("models", action="pull")
    folder = Path(next(model["folder"] for model in pulled["models"] if model["name"] == MODEL))
    with tempfile.TemporaryDirectory() as scratch:
        files = (f"{scratch}/int8.onnx", str(folder / "tokenizer.json"))
        write_int8_model(folder, Path(files[0]))
        peer = Reranker(*files)
        check_peer(peer)

        def process(*command: str) -> Callable[[Json], object]:
            return lambda request: subprocess.run(
                command,
                input=json.dumps(request).encode() + b"\n",
                stdout=subprocess.DEVNULL,
                cwd=Path(__file__).parent,
                env=discern.env,
                check=True,
            )

        warm: dict[str, Callable[[Json], object]] = {
            "discern": lambda request: discern("sift", **request),
            "ONNX Runtime": lambda request: peer.score_results(**request),
        }
        cold = {
            "discern": process(BINARY, "call", "sift"),
            "Python and ONNX Runtime": process(sys.executable, "-c", COLD_PEER, *files),
        }
        usual = requests(14_000)
        side_by_side(warm, islice(usual, 2))
        print(f"Arithmetic: {pulled['arithmetic']}")
        report("Warm, 14,000 characters", side_by_side(warm, islice(usual, 21)))
        print(f"Peak memory of discern: {discern.peak_megabytes('sift'):.0f} MB")
        report("Warm, 2,000 characters", side_by_side(warm, islice(requests(2_000), 15)))
        report("Warm, 100,000 characters", side_by_side(warm, islice(requests(100_000), 3)))
        report("Whole process, 14,000 characters", side_by_side(cold, islice(usual, 5)))


if __name__ == "__main__":
    main()
