"""Score the embedded general judge on bench/questions, and time it beside PyTorch."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from harness import Discern, Json, side_by_side

SURE = 0.85
# In a process of its own, so that its memory can be read.
PEER = """
import json, sys, torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer
torch.set_grad_enabled(False)
torch.set_num_threads(int(sys.argv[3]))
names = {"pretrained_model_name_or_path": sys.argv[1], "revision": sys.argv[2]}
tokenizer = AutoTokenizer.from_pretrained(**names)
dtype = getattr(torch, sys.argv[4])
model = AutoModelForSequenceClassification.from_pretrained(**names, dtype=dtype)
for line in sys.stdin:
    pairs = tokenizer(json.loads(line), padding=True, return_tensors="pt")
    print(model(**pairs).logits.tolist(), flush=True)
"""


def read_rows(half: str) -> list[Json]:
    lines = (Path(__file__).parent / "questions" / f"{half}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def verdict(answer: Json) -> tuple[object, float]:
    """The likeliest outcome, as the labels spell it, and its probability."""
    if answer["type"] == "noul":
        return answer["noul"] >= 0.5, max(answer["noul"], 1 - answer["noul"])
    best, probability = max(answer["probabilities"].items(), key=lambda item: item[1])
    return answer["choice"] if answer["type"] == "choice" else int(best), probability


def score(discern: Discern, rows: list[Json], show_errors: bool) -> None:
    groups: dict[str, list[tuple[bool, float]]] = defaultdict(list)
    for row in rows:
        answers = discern("decide", state=row["state"], questions=row["questions"])["answers"]
        for name, question in row["questions"].items():
            outcome, probability = verdict(answers[name])
            right = outcome == row["labels"][name]
            for group in ("hard" if row.get("hard") else f"plain {question['type']}", "all"):
                groups[group].append((right, probability))
            if show_errors and not right:
                print(f"{row['state']} | {question['instructions']} | {outcome} {probability:.2f}")
    print(f"{'':14}questions  right  stated  sure  right when sure")
    for group, marks in sorted(groups.items()):
        sure = [right for right, probability in marks if probability >= SURE]
        right_share, stated = (statistics.fmean(column) for column in zip(*marks, strict=True))
        print(
            f"{group:14}{len(marks):9}{right_share:7.0%}{stated:8.0%}"
            f"{len(sure) / len(marks):6.0%}{statistics.fmean(sure or [0]):17.0%}"
        )


def race(discern: Discern, model: Json, texts: list[str], dtype: str, cores: int) -> None:
    """Both judge the same statements of the same texts."""
    threads = str(cores)
    command = [sys.executable, "-c", PEER, model["repository"], model["revision"], threads, dtype]
    statements = [f"The text is about {topic}." for topic in ("money", "software", "food", "art")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:

        def ours(case: tuple[str, int]) -> None:
            asked = enumerate(statements[: case[1]])
            questions = {f"q{i}": {"type": "noul", "instructions": text} for i, text in asked}
            discern("decide", state=case[0], questions=questions)

        def theirs(case: tuple[str, int]) -> None:
            assert peer.stdin and peer.stdout
            pairs = [[case[0], statement] for statement in statements[: case[1]]]
            print(json.dumps(pairs), file=peer.stdin, flush=True)
            assert peer.stdout.readline(), "PyTorch ended"

        theirs((texts[0], 1))
        paragraphs = [" ".join(texts[i : i + 10]) for i in range(0, 30, 10)]
        for title, cases in {
            "A sentence, one question": [(text, 1) for text in texts[:7]],
            "A paragraph, four questions": [(text, 4) for text in paragraphs],
        }.items():
            fast, slow = side_by_side({"discern": ours, "peer": theirs}, cases).values()
            print(f"{title}: {fast:.0f} ms, PyTorch {dtype} {slow:.0f} ms, {slow / fast:.1f}x")
        peak = int(Path(f"/proc/{peer.pid}/status").read_text().split("VmHWM:")[1].split()[0])
        print(f"Peak memory: {discern.peak_megabytes('decide'):.0f} MB, PyTorch {peak // 1024} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["fit", "report"], default="report")
    parser.add_argument("--errors", action="store_true", help="list the wrong answers")
    parser.add_argument("--peer", choices=["float32", "bfloat16", "none"], default="float32")
    parser.add_argument("--threads", type=int, default=min(os.cpu_count() or 1, 8))
    options = parser.parse_args()
    discern = Discern({"judge": {"timeoutMs": 60_000}, "models": {"threads": options.threads}})
    model = discern("models", action="pull", names=["general"])["models"][0]
    rows = read_rows(options.half)
    score(discern, rows, options.errors)
    if options.peer != "none":
        texts = [row["state"] for row in rows if isinstance(row["state"], str)]
        race(discern, model, texts, options.peer, options.threads)


if __name__ == "__main__":
    main()
