"""Secret scrubbing beside gitleaks: planted secrets, false findings, speed and memory."""

import argparse
import base64
import gzip
import json
import random
import shutil
import subprocess
import sysconfig
import tempfile
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import planted_secrets
from harness import BINARY, Discern, Json, elapsed_ms, side_by_side

MB = 1_000_000


def rows(path: Path) -> list[Json]:
    with gzip.open(path, "rt") as lines:
        return [json.loads(line) for line in lines]


def tool_output(data: Path | None) -> list[str]:
    """Recorded sessions if there are any, else what grep prints of Python's own library."""
    if data:
        sessions = rows(data / "sessions/mini_swe_agent.jsonl.gz")
        return [m["text"] for row in sessions for m in row["messages"] if m["role"] == "tool"]
    command = ["grep", "-rnh", "--include=*.py", "", sysconfig.get_path("stdlib")]
    text = subprocess.run(command, capture_output=True).stdout[: 8 * MB].decode(errors="replace")
    lines = text.splitlines()
    return ["\n".join(lines[start : start + 40]) for start in range(0, len(lines), 40)]


def gitleaks_command(gitleaks: str, report: str) -> list[str]:
    return [gitleaks, "stdin", "--no-banner", "--exit-code=0", "-f", "json", "-r", report]


def gitleaks_findings(gitleaks: str, text: str) -> list[Json]:
    with tempfile.TemporaryDirectory() as folder:
        command = gitleaks_command(gitleaks, "report.json")
        subprocess.run(command, input=text.encode(), capture_output=True, check=True, cwd=folder)
        findings: list[Json] = json.loads(Path(folder, "report.json").read_text())
        return findings


def measure_recall(discern: Discern, outputs: list[str], options: argparse.Namespace) -> None:
    rng = random.Random(options.seed)
    planted = [planted_secrets.make(rng) for _ in range(options.count)]
    texts = []
    for secret in planted:
        lines = rng.choice(outputs)[:2000].splitlines()
        lines.insert(rng.randint(0, len(lines)), secret.text)
        texts.append("\n".join(lines) + "\n")
    theirs = gitleaks_findings(options.gitleaks, "".join(texts)) if options.gitleaks else []
    reported = "\n".join(finding["Secret"] for finding in theirs)
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for secret, text in zip(planted, texts, strict=True):
        start = text.index(secret.value)
        findings = discern("scrub", text=text)["findings"]
        whole = any(f["start"] <= start and f["end"] >= start + len(secret.value) for f in findings)
        if options.show and not whole:
            print("missed:", repr(secret.text[:200]))
        # The peer needs only to report some part, or for an encoded key what it decodes to.
        parts = [secret.value[:8] if len(secret.value) < 25 else secret.value[-20:-8]]
        if secret.text.startswith("  tls.key"):
            parts.append(base64.b64decode(secret.value).decode().splitlines()[1])
        peer = any(part in reported for part in parts)
        for family in (secret.family, "all"):
            tallies[family].update(planted=1, discern=whole, gitleaks=peer)
    print(f"{'planted secrets found':26}{'count':>7}{'discern':>9}{'gitleaks':>10}")
    for family, tally in sorted(tallies.items(), key=lambda item: item[1]["planted"]):
        count = tally["planted"]
        peer_share = f"{tally['gitleaks'] / count:.1%}" if options.gitleaks else "-"
        print(f"{family:26}{count:7}{tally['discern'] / count:9.1%}{peer_share:>10}")


def count_findings(
    discern: Discern, name: str, texts: list[str], options: argparse.Namespace
) -> None:
    """Distinct values in text where nothing was planted. Read them with --show."""
    values: dict[str, set[str]] = {"formats": set(), "others": set()}
    for text in texts:
        for finding in discern("scrub", text=text)["findings"]:
            value = text[finding["start"] : finding["end"]]
            group = values["formats" if finding["rule"] in ("format", "private-key") else "others"]
            if finding["rule"] == "repeat" or value in group:
                continue
            group.add(value)
            if options.show:
                before = text[max(finding["start"] - 50, 0) : finding["start"]]
                print(f"  {finding['kind']}: {before!r} {value[:70]!r}")
    size = sum(len(text.encode()) for text in texts) / MB
    line = f"{name}, {size:.1f} MB: discern {len(values['formats'])} formats"
    line += f" and {len(values['others'])} others"
    if options.gitleaks:
        theirs = gitleaks_findings(options.gitleaks, "\n".join(texts))
        generic = {f["Secret"] for f in theirs if f["RuleID"].startswith(("generic", "curl"))}
        formats = {f["Secret"] for f in theirs} - generic
        line += f"; gitleaks {len(formats)} and {len(generic)}"
    print(line)


def measure_speed(discern: Discern, outputs: list[str], gitleaks: str | None) -> None:
    text = "\n".join(outputs).encode()
    commands = {"discern": [BINARY, "scrub"]}
    if gitleaks:
        # gitleaks deletes its report file first, so that must never be the null device.
        report = Path(discern.home.name, "report.json")
        commands["gitleaks"] = gitleaks_command(gitleaks, str(report))

    def pipe(command: list[str], data: bytes) -> None:
        quiet = subprocess.DEVNULL
        subprocess.run(command, input=data, stdout=quiet, stderr=quiet, check=True, env=discern.env)

    for size, runs in ((4000, 7), (4 * MB, 3)):
        contenders = {name: partial(pipe, command) for name, command in commands.items()}
        times = side_by_side(dict(contenders), [text[:size]] * runs)
        line = ", ".join(f"{name} {ms:.1f} ms" for name, ms in times.items())
        ratio = f" ({times['gitleaks'] / times['discern']:.0f}x)" if gitleaks else ""
        print(f"{len(text[:size]) / MB:g} MB through a new process: {line}{ratio}")

    for repeats in (1, 40):
        command = commands["discern"]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, env=discern.env
        ) as child:
            assert child.stdin
            ms = elapsed_ms(partial(child.stdin.writelines, [text] * repeats))
            peak = Path(f"/proc/{child.pid}/status").read_text().split("VmHWM:")[1].split()[0]
        megabytes = len(text) * repeats / MB
        speed = f"{1000 * megabytes / ms:.0f} MB/s"
        print(f"streaming {megabytes:.0f} MB: {speed}, peak memory {int(peak) / 1024:.0f} MB")


def measure_masking(discern: Discern, outputs: list[str]) -> None:
    rng = random.Random(0)
    items = [{"text": planted_secrets.make(rng).text} for _ in range(10)]
    while sum(len(item["text"]) for item in items) < 400_000:
        items.append({"text": rng.choice(outputs)})
    with subprocess.Popen(
        [BINARY, "rpc"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=discern.env
    ) as child:

        def encode(method: str, params: Json) -> bytes:
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            return json.dumps(request).encode() + b"\n"

        def send(request: bytes) -> Json:
            assert child.stdin and child.stdout
            child.stdin.write(request)
            child.stdin.flush()
            result: Json = json.loads(child.stdout.readline())["result"]
            return result

        project = send(encode("open", {"root": discern.home.name}))["project"]
        request = encode("mask", {"items": items, "_meta": {"project": project}})
        ms = side_by_side({"mask": send}, [request] * 21)["mask"]
    print(f"masking a history of 400 KB in {len(items)} items over rpc: {ms:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gitleaks", default=shutil.which("gitleaks"), help="its path")
    parser.add_argument("--data", type=Path, help="a folder with sessions/ and extract/")
    parser.add_argument("--tests", type=Path, nargs="*", default=[], help="folders of test code")
    parser.add_argument("--only", choices=["recall", "false", "speed"])
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--count", type=int, default=3000, help="how many secrets to plant")
    parser.add_argument("--show", action="store_true", help="print each miss and each finding")
    options = parser.parse_args()
    discern = Discern()
    outputs = tool_output(options.data)
    if options.only in (None, "recall"):
        measure_recall(discern, outputs, options)
    if options.only in (None, "false"):
        count_findings(discern, "tool output", outputs, options)
        if options.data:
            pages = rows(options.data / "extract/documentation.jsonl.gz")
            texts = [discern("extract", html=page["html"])["markdown"] for page in pages]
            count_findings(discern, "documentation as Markdown", texts, options)
            count_findings(discern, "documentation as HTML", [p["html"] for p in pages], options)
        for folder in options.tests:
            files = sorted(p for p in folder.rglob("*") if p.suffix in (".py", ".js", ".go"))
            texts = [path.read_text(errors="replace") for path in files if "test" in str(path)]
            count_findings(discern, f"tests of {folder.name}", texts, options)
    if options.only in (None, "speed"):
        measure_speed(discern, outputs, options.gitleaks)
        measure_masking(discern, outputs)


if __name__ == "__main__":
    main()
