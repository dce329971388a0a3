"""Time `decide`, and count a hosted gate's tokens beside opencode-langsearch's two requests.

The judge is a stand-in on loopback. With a folder of labelled searches as the argument (see
quality.py), tokens are counted on those, and the stand-in recognises their answers.
"""

import argparse
import gzip
import http.client
import json
import random
import re
import statistics
import subprocess
import threading
import zlib
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

from harness import BINARY, Discern, Json, elapsed_ms, side_by_side

# Jev's tokenizer is not published. These fit recorded requests: 330 tokens for a one-line state
# with two short questions, about 35 for a short question, and four characters a token.
REQUEST_TOKENS, QUESTION_TOKENS, CHARACTERS_A_TOKEN = 250, 18, 4
# The lengths of that plugin's questions, criteria included.
PEER_GATE_QUESTIONS, PEER_PASSAGE_QUESTION = (68, 51), 200


def as_text(content: Any) -> str:
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


def count_tokens(state: Any, question_lengths: list[int]) -> int:
    characters = len(as_text(state)) + sum(question_lengths)
    fixed = REQUEST_TOKENS + QUESTION_TOKENS * len(question_lengths)
    return fixed + characters // CHARACTERS_A_TOKEN


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def holds_answer(answers: list[str], text: str) -> bool:
    haystack = f" {' '.join(words(text))} "
    return any(f" {' '.join(words(answer))} " in haystack for answer in answers)


def relevance(search: Json, text: str) -> float:
    """Sure of text that holds the answer; otherwise goes by the words of the question."""
    if holds_answer(search["answers"], text):
        return 0.99
    asked = set(words(search["query"]))
    return round(0.9 * len(asked & set(words(text))) / max(len(asked), 1), 2)


class StandIn(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.search: Json = {"query": "", "answers": []}
        self.tokens: list[int] = []
        self.settings = {"provider": "custom", "endpoint": f"http://127.0.0.1:{self.server_port}"}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, name: str, question: Json, state: Any) -> Json:
        if name.startswith("relevant"):
            result = state["results"]["r"]
            return {"noul": relevance(self.search, " ".join(result["text"].values()))}
        if name.startswith("passage"):
            text = state["results"]["r"]["text"][name.split("_")[1]]
            return {"noul": relevance(self.search, text)}
        return {question["type"]: 0.1}

    def reply(self, request: Json) -> Json:
        state, questions = request["state"], request["questions"]
        lengths = [
            len(q["instructions"] + as_text(q.get("criteria", ""))) for q in questions.values()
        ]
        self.tokens.append(count_tokens(state, lengths))
        answers = {name: self.answer(name, q, state) for name, q in questions.items()}
        return {"model": "stand-in", "answers": answers}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1
    server: StandIn

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps(self.server.reply(request)).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


def peer_tokens(search: Json) -> int:
    """One request on the start of every result, then one on the lines of the best four."""
    query, results = search["query"], search["results"]
    starts = {
        f"r{i}": {"title": result["title"], "url": result["url"], "text": result["text"][:1500]}
        for i, result in enumerate(results)
    }
    gate = count_tokens({"query": query, "results": starts}, [*PEER_GATE_QUESTIONS] * len(results))
    ranked = sorted(((relevance(search, r["text"]), r["text"]) for r in results), reverse=True)
    lines: list[str] = []
    for text in [text for score, text in ranked[:4] if score >= 0.45] or [ranked[0][1]]:
        for number, line in enumerate(filter(None, map(str.strip, text.splitlines()))):
            if number > 0 and len(line) < 40:
                lines[-1] += " " + line
            else:
                lines.append(line)
    while len(lines) > 120 or sum(map(len, lines)) > 24_000:
        lines.pop()
    if len(lines) < 2:
        return gate
    state = {"query": query, "results": {}, "passages": {f"r0p{i}": p for i, p in enumerate(lines)}}
    return gate + count_tokens(state, [PEER_PASSAGE_QUESTION] * len(lines))


def made_searches(count: int) -> Iterator[Json]:
    """Eight results of 1,750 characters from Python's language reference."""
    paragraphs = (" ".join(p.split()) for text in topics.values() for p in text.split("\n\n"))
    prose = "\n\n".join(dict.fromkeys(p for p in paragraphs if p.endswith(".")))
    chance = random.Random(4)
    for _ in range(count):
        texts = [prose[at : at + 1750] for at in chance.sample(range(0, len(prose), 1750)[:-1], 8)]
        phrase = " ".join(chance.choice(texts).split()[100:108])
        results = [
            {"url": f"https://site{i}.example/", "title": f"Python {i}", "text": text}
            for i, text in enumerate(texts)
        ]
        yield {"query": f"what about {phrase}", "answers": [phrase], "results": results}


def labelled_searches(file: Path, half: str, most: int) -> list[Json]:
    data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    rows = map(json.loads, data.splitlines())
    return [row for row in rows if zlib.crc32(row["id"].encode()) % 2 == (half == "report")][:most]


def compare_tokens(judge: StandIn, sets: dict[str, list[Json]]) -> None:
    discern = Discern({"judge": judge.settings, "cache": False})
    print(f"{'Judge tokens a search':<24}{'rows':>5}{'discern':>9}{'peer':>7}{'ratio':>7}  answers")
    ratios = []
    for name, searches in sets.items():
        judge.tokens.clear()
        kept = 0
        for search in searches:
            judge.search = search
            reply = discern("sift", query=search["query"], results=search["results"])
            kept += any(holds_answer(search["answers"], r["text"]) for r in reply["results"])
        rows, ours, theirs = len(searches), sum(judge.tokens), sum(map(peer_tokens, searches))
        ratios.append(ours / theirs)
        figures = f"{rows:5}{ours // rows:9}{theirs // rows:7}{ours / theirs:7.2f}"
        print(f"  {name:<22}{figures}{kept / rows:9.2f}")
    print(f"  {'mean':<43}{statistics.fmean(ratios):7.2f}")


def time_decide(judge: StandIn) -> None:
    discern = Discern({"judge": judge.settings})
    question = {"type": "noul", "instructions": "Does this describe a statement?"}
    prose = " ".join(topics.values())
    with subprocess.Popen(
        [BINARY, "serve", "--port", "0"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=discern.env | {"DISCERN_TOKEN": "benchmark"},
    ) as server:
        try:
            assert server.stdout
            served = http.client.HTTPConnection(server.stdout.readline().decode().strip()[7:])
            direct = http.client.HTTPConnection("127.0.0.1", judge.server_port)

            def post(connection: http.client.HTTPConnection, request: Json) -> None:
                headers = {"Authorization": "Bearer benchmark"}
                connection.request("POST", "/v1/systemone", json.dumps(request).encode(), headers)
                assert b'"answers"' in connection.getresponse().read()

            for size in (200, 12_000):
                requests = [
                    {"state": prose[at : at + size], "questions": {"q": question}}
                    for at in range(0, 300_000, 1000)
                ]
                times = side_by_side(
                    {
                        "the stand-in alone": lambda request: post(direct, request),
                        "call, not cached": lambda request: discern("decide", **request),
                        "call, cached": lambda request: discern("decide", **request),
                        "serve, cached": lambda request: post(served, request),
                    },
                    requests,
                )
                print(f"decide on {size:,} characters")
                for name, milliseconds in times.items():
                    print(f"  {name:<22}{milliseconds:7.2f} ms")
        finally:
            server.terminate()
    items = [prose[at : at + 150] for at in range(0, 300_000, 150)]
    print(f"judge_many on {len(items):,} items")
    for name in ("not cached", "cached"):
        milliseconds = elapsed_ms(lambda: discern("judge_many", items=items, question=question))
        print(f"  {name:<22}{milliseconds:7.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="a folder of labelled searches")
    parser.add_argument("--half", choices=("fit", "report"), default="report")
    parser.add_argument("--rows", type=int, default=30, help="the most rows of each file")
    arguments = parser.parse_args()
    judge = StandIn()
    if arguments.data:
        sets = {
            file.name.split(".")[0]: labelled_searches(file, arguments.half, arguments.rows)
            for file in sorted(arguments.data.glob("*.jsonl*"))
        }
        compare_tokens(judge, sets)
    else:
        time_decide(judge)
        compare_tokens(judge, {"language reference": list(made_searches(arguments.rows))})


if __name__ == "__main__":
    main()
