"""Extraction speed beside rs-trafilatura and trafilatura, and memory on a 10 MB page.

Pages are generated, unless a folder of .jsonl.gz rows {html, url} is named.
"""

import argparse
import gzip
import json
import random
import time
from collections.abc import Callable
from pathlib import Path

import rs_trafilatura
import trafilatura
from harness import Discern, elapsed_ms

URL = "https://docs.example.com/guide/page"
SECONDS = 20
SENTENCE = (
    "the worker reads a batch of rows from its queue and checks each one against the schema "
    "before it writes those that pass to a staging table where later jobs can find them"
)


def section(rng: random.Random, number: int) -> str:
    def prose(length: int) -> str:
        return " ".join(rng.choices(SENTENCE.split(), k=length)).capitalize() + "."

    tokens = "".join(f'<span class="token">{word}</span> ' for word in prose(12).split())
    rows = "".join(f"<tr><td><code>key{n}</code></td><td>{prose(8)}</td></tr>" for n in range(4))
    return (
        f'<section id="part-{number}"><h2>{prose(3)}</h2>'
        f'<p>{prose(60)} <a href="../ref/{number}">{prose(2)}</a></p><p>{prose(40)}</p>'
        f'<pre><code class="language-sh">{tokens}\n{tokens}</code></pre>'
        f"<table><tr><th>Key</th><th>Meaning</th></tr>{rows}</table></section>"
    )


def generated_page(rng: random.Random, sections: int) -> str:
    menu = "".join(f'<li class="menu-item"><a href="/p/{n}">Topic {n}</a></li>' for n in range(200))
    script = "window.state.push({id: 1, open: false});" * 1500
    body = "".join(section(rng, number) for number in range(sections))
    return (
        f"<!doctype html><html><head><title>Guide</title><script>{script}</script></head><body>"
        f"<nav><ul>{menu}</ul></nav><main><h1>Guide</h1>{body}</main>"
        f"<footer><ul>{menu}</ul></footer></body></html>"
    )


def load_pages(folder: Path | None, rng: random.Random) -> list[str]:
    if folder is None:
        return [generated_page(rng, rng.randint(2, 60)) for _ in range(100)]
    files = sorted(folder.glob("*.jsonl.gz"))
    lines = [line for path in files for line in gzip.decompress(path.read_bytes()).splitlines()]
    rng.shuffle(lines)
    return [json.loads(line)["html"] for line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, nargs="?")
    rng = random.Random(0)
    pages = load_pages(parser.parse_args().pages, rng)

    discern = Discern()
    # discern's time includes JSON both ways and a pipe; the peers are called in this process.
    contenders: dict[str, Callable[[str], object]] = {
        "discern": lambda html: discern("extract", html=html, url=URL),
        "rs-trafilatura": lambda html: rs_trafilatura.extract(html, url=URL),
        "trafilatura": lambda html: trafilatura.extract(html, url=URL),
    }
    seconds = dict.fromkeys(contenders, 0.0)
    for extract in contenders.values():
        extract(pages[0])
    done = size = 0
    for html in pages:
        for name, extract in contenders.items():
            start = time.perf_counter()
            extract(html)
            seconds[name] += time.perf_counter() - start
        done, size = done + 1, size + len(html)
        if sum(seconds.values()) > SECONDS:
            break
    print(f"{done} pages, {size / done / 1000:.0f} KB on average")
    for name, total in seconds.items():
        print(f"{name:16}{done / total:8.1f} pages/s  {total / seconds['discern']:5.1f}x the time")

    large = generated_page(rng, 5400)
    fresh = Discern()
    milliseconds = elapsed_ms(lambda: fresh("extract", html=large, url=URL))
    peak = fresh.peak_megabytes("extract")
    print(f"a {len(large) / 1e6:.1f} MB page: {milliseconds:.0f} ms, {peak:.0f} MB at the peak")


if __name__ == "__main__":
    main()
