"""Time `find` beside semble for a first answer, and beside ripgrep for later ones.

    find.py [LARGE_TREE]

The large tree is /usr/include by default: over 20,000 files once discern's libraries are installed.
"""

import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

from harness import BINARY, Discern, elapsed_ms, side_by_side

FIRST_QUERY = "how is a connection closed after a timeout"
# Each question, and the one word that someone with grep would try.
QUERIES = {
    "how is a socket connected with a timeout": "connect",
    "parse a floating point number": "strtod",
    "priority queue that can update a key": "priority_queue",
    "where are thread local variables destroyed": "thread_local",
    "convert a date to a string": "to_iso_string",
    "shortest path between two vertices": "dijkstra",
    "how are regular expressions compiled": "regcomp",
    "verify a certificate chain": "X509_verify",
    "random numbers from a normal distribution": "normal_distribution",
    "shared_ptr": "shared_ptr",
    "BreakIterator": "BreakIterator",
}


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    done = subprocess.run(command, env=env, capture_output=True, check=False)
    if done.returncode > 1 or b"Traceback" in done.stderr:
        sys.exit(done.stderr.decode())


def first_answer(root: Path) -> None:
    def ours(_: int) -> None:
        discern = Discern()
        run(BINARY, "find", "--in", root, FIRST_QUERY, env=discern.env)

    def semble(_: int) -> None:
        run(sys.executable, Path(__file__).with_name("semble_lexical.py"), root, FIRST_QUERY)

    ms = side_by_side({"discern": ours, "semble": semble}, range(3))
    print(
        f"first answer, {root.name}: discern {ms['discern']:.0f} ms, "
        f"semble without its model {ms['semble']:.0f} ms ({ms['semble'] / ms['discern']:.1f}x)"
    )


def later_answers(root: Path) -> None:
    discern = Discern()
    run("rg", "-l", "warm the page cache", root)
    cold = elapsed_ms(lambda: discern("find", query=FIRST_QUERY, root=str(root)))
    files = discern("find", query="main", root=str(root))["coverage"]["files"]
    stored = sum(file.stat().st_size for file in Path(discern.home.name).rglob("*.segment"))
    print(f"{root}: {files} files indexed in {cold / 1000:.1f} s, into {stored / 2**20:.0f} MB")
    ms = side_by_side(
        {
            "engine": lambda query: discern("find", query=query, root=str(root)),
            "verb": lambda query: run(BINARY, "find", "--in", root, query, env=discern.env),
            "ripgrep": lambda query: run("rg", "-n", QUERIES[query], root),
        },
        QUERIES,
    )
    for name, label in (("engine", "running engine"), ("verb", "new process")):
        print(
            f"later answers, {label}: {ms[name]:.0f} ms, "
            f"ripgrep {ms['ripgrep']:.0f} ms ({ms['ripgrep'] / ms[name]:.1f}x)"
        )
    print(f"peak memory, building the index included: {discern.peak_megabytes('find'):.0f} MB")


def main() -> None:
    if not shutil.which("rg"):
        sys.exit("install ripgrep first")
    run(BINARY, "models", "pull")
    first_answer(Path(asyncio.__file__).parent)
    first_answer(Path("/usr/include/boost/asio"))
    later_answers(Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/include"))


if __name__ == "__main__":
    main()
