"""What the benchmarks share: a real `discern call` process with empty state, and timing."""

import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

Json = dict[str, Any]
Item = TypeVar("Item")

REPOSITORY = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("DISCERN_BIN", str(REPOSITORY / "build/discern"))


class Discern:
    """One long-lived process for each operation, in a home of its own and with no keys."""

    def __init__(self, config: Json | None = None) -> None:
        self.home = tempfile.TemporaryDirectory(prefix="discern-bench-")
        config_file = Path(self.home.name, "config.jsonc")
        config_file.write_text(json.dumps(config or {}))
        self.env = {k: v for k, v in os.environ.items() if not re.fullmatch(".*_API_KEY|JEV_.*", k)}
        self.env |= {"DISCERN_HOME": self.home.name, "DISCERN_CONFIG": str(config_file)}
        self.children: dict[str, subprocess.Popen[bytes]] = {}

    def __call__(self, operation: str, /, **request: Any) -> Json:
        if operation not in self.children:
            self.children[operation] = subprocess.Popen(
                [BINARY, "call", operation],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=self.env,
            )
        child = self.children[operation]
        assert child.stdin and child.stdout
        child.stdin.write(json.dumps(request).encode() + b"\n")
        child.stdin.flush()
        reply: Json = json.loads(child.stdout.readline())
        if "error" in reply:
            raise RuntimeError(f"{operation} failed: {reply['error']['message']}")
        return reply

    def peak_megabytes(self, operation: str) -> float:
        """The most memory that the operation's process has held. Linux only."""
        status = Path(f"/proc/{self.children[operation].pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


def elapsed_ms(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def side_by_side(
    contenders: dict[str, Callable[[Item], object]], inputs: Iterable[Item]
) -> dict[str, float]:
    """Median milliseconds of each contender. They take turns, so drift affects all alike."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for item in inputs:
        for name, action in contenders.items():
            start = time.perf_counter()
            action(item)
            times[name].append(1000 * (time.perf_counter() - start))
    return {name: statistics.median(samples) for name, samples in times.items()}
