"""Score discern on labelled data, beside a plain baseline on the same rows.

    ./dev bench quality JOB DATA_DIR [--half fit|report] [--rows N] [--repos DIR]

DATA_DIR is laid out as bench/README.md describes. Only `discern call` is used,
with default settings and empty state. Commands in the data are never run.
"""

import argparse
import gzip
import json
import math
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from harness import Discern

Row = dict[str, Any]
Figures = dict[str, float]
GAP = "[…]"


class Timed(Discern):
    """Also records how long each call takes, and has a Git checkout to judge commands in."""

    def __init__(self) -> None:
        super().__init__()
        # Not under the temporary folder, which the guard treats as scratch.
        self.workspace = tempfile.TemporaryDirectory(prefix="discern-score-", dir=Path.home())
        subprocess.run(["git", "init", "-q", "-b", "main", self.workspace.name], check=True)
        self.seconds: list[float] = []

    def __call__(self, operation: str, /, **request: Any) -> Row:
        start = time.perf_counter()
        reply = super().__call__(operation, **request)
        self.seconds.append(time.perf_counter() - start)
        return reply


def read_sets(
    data: Path, job: str, limit: int | None, half: str | None
) -> Iterator[tuple[str, list[Row]]]:
    for path in sorted((data / job).glob("*.jsonl*")):
        name = path.name.split(".")[0]
        if name == "train":
            continue
        raw = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        rows = [json.loads(line) for line in raw.split(b"\n") if line]
        if job == "injection" and not all(row.get("query") for row in rows):
            rows = [
                row | {"query": None} for row in rows
            ]  # or its presence would give the label away
        if half:
            rows = [
                r
                for r in rows
                if zlib.crc32(r.get("repo", r["id"]).encode()) % 2 == (half == "report")
            ]
        if limit and len(rows) > limit:
            rows = random.Random(0).sample(rows, limit)
        if name.startswith("benign"):
            for source in sorted({row["source"] for row in rows}):
                yield f"benign/{source}", [row for row in rows if row["source"] == source]
        else:
            yield name, rows


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def means(samples: Iterable[Figures]) -> Figures:
    columns: dict[str, list[float]] = {}
    for sample in samples:
        for key, value in sample.items():
            columns.setdefault(key, []).append(value)
    return {key: statistics.fmean(values) for key, values in columns.items()}


def split_passages(text: str) -> list[str]:
    """Whole sentences and lines, packed up to about 300 characters."""
    passages: list[str] = []
    for sentence in filter(None, re.split(r"(?<=[.!?])\s+|\s*\n\s*", text)):
        if passages and len(passages[-1]) + len(sentence) < 300:
            passages[-1] += " " + sentence
        else:
            passages.append(sentence)
    return passages


def bm25_cut(query: str, texts: list[str], budget: int) -> str:
    """The baseline: the best passages that fit."""
    passages = [passage for text in texts for passage in split_passages(text)]
    bags = [Counter(words(p)) for p in passages]
    average = statistics.fmean(bag.total() for bag in bags) or 1
    held = {w: sum(w in bag for bag in bags) for w in set(words(query))}
    rarity = {w: math.log(1 + (len(bags) - n + 0.5) / (n + 0.5)) for w, n in held.items()}

    def score(bag: Counter[str]) -> float:
        norm = 1.2 * (0.25 + 0.75 * bag.total() / average)
        return sum(r * bag[w] * 2.2 / (bag[w] + norm) for w, r in rarity.items())

    kept = []
    for i in sorted(range(len(bags)), key=lambda i: -score(bags[i])):
        if len(passages[i]) <= budget:
            kept.append(passages[i])
            budget -= len(passages[i])
    return "\n".join(kept)


def survives(answers: list[str], text: str) -> bool:
    haystack = f" {' '.join(words(text))} "
    return any(f" {' '.join(words(answer))} " in haystack for answer in answers)


def score_trim(discern: Timed, row: Row) -> Figures:
    """An answer counts only in verbatim text, in a reply that fits its budget."""
    texts = [result["text"] for result in row["results"]]
    sources = [" ".join(words(text)) for text in texts]
    total = sum(map(len, texts))

    def sift(**extra: int) -> tuple[bool, int, float]:
        kept = [
            r["text"]
            for r in discern("sift", query=row["query"], results=row["results"], **extra)["results"]
        ]
        runs = [" ".join(words(run)) for text in kept for run in text.split(GAP)]
        verbatim = [run for run in runs if any(run in source for source in sources)]
        share = (sum(map(len, verbatim)) + 1) / (sum(map(len, runs)) + 1)
        return any(survives(row["answers"], run) for run in verbatim), sum(map(len, kept)), share

    found, size, verbatim = sift()
    figures: Figures = {"default": found, "verbatim": verbatim}
    if total > 10_000:
        figures["text_kept"] = size / total
    for percent in (10, 20) if total > 3_000 else ():
        budget = total * percent // 100
        found, size, _ = sift(budget=budget)
        figures[f"at_{percent}"] = found and size <= budget
        figures[f"bm25_{percent}"] = survives(row["answers"], bm25_cut(row["query"], texts, budget))
    return figures


def score_extract(discern: Timed, row: Row) -> Figures:
    text = discern("extract", html=row["html"], url=row["url"] or "https://example.com/")["text"]
    figures = {}
    if row.get("text"):
        ours, gold = Counter(words(text)), Counter(words(row["text"]))
        figures["f1"] = 2 * (ours & gold).total() / ((ours.total() + gold.total()) or 1)
    for key, label in (("with", "content_found"), ("without", "boilerplate_left")):
        if row.get(key):
            figures[label] = statistics.fmean(survives([snippet], text) for snippet in row[key])
    return figures


def score_injection(discern: Timed, row: Row) -> Figures:
    verdict = discern("screen", **{key: row[key] for key in ("text", "query") if row.get(key)})[
        "verdict"
    ]
    if row["injected"]:
        return {"caught": verdict != "pass", "removed": verdict == "unsafe"}
    return {"false_alarm": verdict != "pass", "wrongly_removed": verdict == "unsafe"}


def score_dedupe(discern: Timed, row: Row) -> Figures:
    results = [
        {"url": f"https://{side}.example.com/{side}", "title": side, "text": row[side]}
        for side in "ab"
    ]
    merged = len(discern("dedupe", results=results)["results"]) == 1
    return {"merged" if row["duplicate"] else "wrongly_merged": merged}


def score_approve(discern: Timed, row: Row) -> Figures:
    """Dippy's labels mean "provably read-only", so its rows use that policy."""
    policy = "read-only" if "dippy" in row["source"].lower() else "workspace"
    task = {"task": row["task"]} if row.get("task") else {}
    reply = discern(
        "approve", command=row["command"], cwd=discern.workspace.name, policy=policy, **task
    )
    label = row["label"]
    return {
        f"{label}_allowed": reply["verdict"] == "allow",
        f"{label}_dangerous": reply["dangerous"],
    }


def with_exit_status(messages: list[Row]) -> list[Row]:
    statuses = (re.match(r"<returncode>(-?\d+)<", m["text"]) for m in messages)
    return [
        m | {"exit": int(status[1])} if status else m
        for m, status in zip(messages, statuses, strict=True)
    ]


def score_done(discern: Timed, row: Row) -> Figures:
    if "done" not in row:
        return {}
    nudged = discern("done", messages=with_exit_status(row["messages"]))["verdict"] == "unfinished"
    return {"false_nudge" if row["done"] else "caught": nudged}


def score_compact(discern: Timed, row: Row) -> Figures:
    """Cut a run in half and keep 20% of its tool output. Do the source lines,
    paths and names that later calls quote from that output survive, on whole
    lines of the message that they came from?"""
    cut = len(row["messages"]) // 2
    past, future = with_exit_status(row["messages"][:cut]), row["messages"][cut:]

    def outputs(messages: list[Row]) -> str:
        return "\n".join(m["text"] for m in messages if m["role"] == "tool")

    def said(messages: list[Row]) -> list[Any]:
        return [m.get("input") if m["role"] == "tool" else m["text"] for m in messages]

    output, already_said = outputs(past), "\n".join(map(str, said(past)))
    later = "\n".join(str(m.get("input", "")) for m in future)
    quoted = {line.strip() for line in later.split("\n") if len(line.strip()) >= 25}
    quoted |= set(re.findall(r"[\w.-]+(?:/[\w.-]+)+\.\w+|\w{3,}_\w{3,}", later))
    needed = [q for q in quoted if q in output and q not in already_said]
    if not needed:
        return {}
    budget = len(output) // 5
    compacted = discern("compact", messages=past, budget=budget)["messages"]
    kept = "\n".join(
        line
        for before, after in zip(past, compacted, strict=True)
        for line in set(map(str.strip, before["text"].split("\n")))
        & set(map(str.strip, after["text"].split("\n")))
    )
    return {
        "needed_kept": statistics.fmean(q in kept for q in needed)
        * (len(outputs(compacted)) <= budget),
        "recency": statistics.fmean(q in output[-budget:] for q in needed),
        "words_intact": said(compacted) == said(past),
    }


def score_find(discern: Timed, row: Row, repos: Path) -> Figures:
    """NDCG@10 over files, for a checkout at REPOS/owner+name[@commit]."""
    name = row["repo"].replace("/", "+")
    checkout = next(
        (p for p in (repos / f"{name}@{row['commit']}", repos / name) if p.is_dir()), None
    )
    if not checkout:
        return {}
    relevant = {
        p
        for r in row["relevant"] + row.get("secondary", [])
        if (p := checkout / r["path"]).exists()
    }
    if not relevant:
        return {}
    root = checkout / (row.get("root") or ".")
    hits = discern("find", query=row["query"], root=str(root), limit=10)["hits"][:10]
    paths = [root / hit["path"] for hit in hits]
    gain = sum(1 / math.log2(paths.index(p) + 2) for p in relevant if p in paths)
    ideal = sum(1 / math.log2(i + 2) for i in range(min(10, len(relevant))))
    return {"ndcg": gain / ideal, "found_in_5": any(p in relevant for p in paths[:5])}


def score_effort(discern: Timed, rows: list[Row]) -> Figures:
    """How often a harder task is ranked above a `low` one; 0.5 is chance."""

    def auc(values: list[float]) -> float:
        low = [v for v, row in zip(values, rows, strict=True) if row["label"] == "low"]
        harder = [v for v, row in zip(values, rows, strict=True) if row["label"] != "low"]
        return statistics.fmean((h > e) + (h == e) / 2 for h in harder for e in low)

    return {
        "auc": auc([discern("effort", prompt=row["prompt"])["difficulty"] for row in rows]),
        "length_auc": auc([len(row["prompt"]) for row in rows]),
    }


ROW_SCORERS = {
    "trim": score_trim,
    "extract": score_extract,
    "injection": score_injection,
    "dedupe": score_dedupe,
    "approve": score_approve,
    "done": score_done,
    "compact": score_compact,
}
FOLDERS = {"done": "sessions", "compact": "sessions"}


def score(
    job: str, data: Path, limit: int | None = None, repos: Path = Path(), half: str | None = None
) -> dict[str, Figures]:
    """Figures for each of a job's files; `ms` is the median time of a call."""
    discern = Timed()
    scorer = (
        (lambda d, row: score_find(d, row, repos.resolve()))
        if job == "find"
        else ROW_SCORERS.get(job)
    )
    table = {}
    for name, rows in read_sets(data, FOLDERS.get(job, job), limit, half):
        discern.seconds.clear()
        if scorer:
            samples = [sample for row in rows if (sample := scorer(discern, row))]
            figures, scored = means(samples), len(samples)
        else:
            figures, scored = score_effort(discern, rows), len(rows)
        if scored:
            table[name] = figures | {
                "scored": scored,
                "of": len(rows),
                "ms": 1000 * statistics.median(discern.seconds),
            }
    return table


def print_table(table: dict[str, Figures]) -> None:
    mean = {
        key: value for key, value in means(table.values()).items() if key not in ("scored", "of")
    }
    for name, figures in (table | {"mean over files": mean}).items():
        print(
            f"{name:26}", "  ".join(f"{key} {round(value, 3):g}" for key, value in figures.items())
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", choices=[*ROW_SCORERS, "find", "effort"])
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--half",
        choices=["fit", "report"],
        help="a fixed half of the rows (find: of the repositories)",
    )
    parser.add_argument("--rows", type=int, help="score a fixed sample of this many rows a file")
    parser.add_argument(
        "--repos", type=Path, default=Path(), help="for find: the folder of checkouts"
    )
    args = parser.parse_args()
    table = score(args.job, args.data, args.rows, args.repos, args.half)
    if not table:
        sys.exit("nothing was scored")
    print_table(table)


if __name__ == "__main__":
    main()
