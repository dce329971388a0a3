"""Accuracy and time of the embedded effort judge on prompts that took no part in fitting it.

With the path of a JSONL file of {prompt, label}, also the AUC of `difficulty` for ranking the other
labels above "low", beside that of the prompt's length.
"""

import csv
import json
import random
import statistics
import sys
from functools import partial
from pathlib import Path
from pydoc_data.topics import topics

from harness import REPOSITORY, Discern, Json, elapsed_ms

LEVELS = ["minimal", "low", "medium", "high", "xhigh"]
RESAMPLES = 500


def request_of(row: dict[str, str]) -> Json:
    before = [("user", row["earlier_prompt"]), ("assistant", row["answer"])]
    return {"prompt": row["prompt"], "messages": [{"role": r, "text": t} for r, t in before if t]}


def report_levels(name: str, rows: list[dict[str, str]], chosen: list[str]) -> None:
    pairs = [(LEVELS.index(r["level"]), LEVELS.index(c)) for r, c in zip(rows, chosen, strict=True)]
    hard = [got for wanted, got in pairs if wanted >= LEVELS.index("high")]
    print(
        f"{name}, {len(pairs)} prompts: exact {statistics.fmean(w == g for w, g in pairs):.1%},"
        f" within one level {statistics.fmean(abs(w - g) <= 1 for w, g in pairs):.1%};"
        f" {sum(got <= 1 for got in hard)} of {len(hard)} hard ones sent to the lowest two levels"
    )


def auc(scored: list[tuple[float, bool]]) -> float:
    easy = [value for value, harder in scored if not harder]
    return statistics.fmean((h > e) + (h == e) / 2 for h, harder in scored if harder for e in easy)


def report_auc(name: str, scored: list[tuple[float, bool]]) -> None:
    draw = random.Random(0)
    samples = [auc(draw.choices(scored, k=len(scored))) for _ in range(RESAMPLES)]
    low, *_, high = statistics.quantiles(samples, n=40)
    print(f"AUC of {name}, {len(scored)} rows: {auc(scored):.3f} (95%: {low:.2f} to {high:.2f})")


def report_times(discern: Discern, name: str, requests: list[Json]) -> None:
    times = [elapsed_ms(partial(discern, "effort", **request)) for request in requests]
    slowest = statistics.quantiles(times, n=20)[-1]
    print(f"{name}: median {statistics.median(times):.1f} ms, 95th percentile {slowest:.1f} ms")


def main() -> None:
    with (REPOSITORY / "training/route/held_out.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    requests = [request_of(row) for row in rows]
    discern = Discern()
    replies = [discern("effort", **request) for request in requests]
    report_levels("discern", rows, [reply["level"] for reply in replies])
    report_levels("always medium", rows, ["medium"] * len(rows))
    print(f"abstained on {statistics.fmean(r['source'] != 'judge' for r in replies):.1%}")
    report_times(discern, "everyday prompts", requests)
    pages = [{"prompt": text} for text in topics.values() if len(text) > 2000]
    report_times(discern, "pastes of over 2,000 characters", pages)
    for path in sys.argv[1:]:
        issues = [json.loads(line) for line in Path(path).read_text().splitlines()]
        rated = [(discern("effort", prompt=i["prompt"]), i["label"] != "low") for i in issues]
        report_auc("difficulty", [(reply["difficulty"], harder) for reply, harder in rated])
        report_auc("length", [(len(i["prompt"]), i["label"] != "low") for i in issues])


if __name__ == "__main__":
    main()
