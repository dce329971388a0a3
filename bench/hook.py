"""Times a hook as a whole process, beside cc-safety-net's. Commands are classified, never run."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import BINARY, Discern, Json, side_by_side

from approve import PEER, PEER_HOOK, everyday_commands

CLAUDE_CODE = [BINARY, "hook", "claude-code"]
CODEX = [BINARY, "hook", "codex"]
SAFETY_NET = ["node", str(PEER_HOOK), "hook", "--coding-cli"]


class Host:
    """Starts a hook for each event, as a host does."""

    def __init__(self, workspace: str, config: Json) -> None:
        self.workspace = workspace
        self.discern = Discern(config)
        # The peer keeps its log under the home folder.
        self.env = self.discern.env | {
            "HOME": self.discern.home.name,
            "HF_HUB_CACHE": self.discern.env.get(
                "HF_HUB_CACHE", str(Path.home() / ".cache/huggingface/hub")
            ),
            "HF_HUB_OFFLINE": "1",
            "CLAUDE_PROJECT_DIR": workspace,
        }

    def run(self, command: list[str], event: Json) -> subprocess.CompletedProcess[bytes]:
        text = json.dumps({"session_id": "bench", "cwd": self.workspace, **event}).encode()
        return subprocess.run(
            command, input=text, env=self.env, cwd=self.workspace, capture_output=True, check=True
        )

    def hook(self, command: list[str]) -> Callable[[Json], object]:
        return lambda event: self.run(command, event)

    def peak_megabytes(self, command: list[str], event: Json) -> float:
        """By GNU time: a child of this process would count Python's own memory."""
        stderr = self.run(["/usr/bin/time", "-f", "%M", *command], event).stderr
        return int(stderr.split()[-1]) / 1024


def before(command: str) -> Json:
    return {
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }


def after(tool: str, output: str) -> Json:
    event = {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": {}}
    return {**event, "tool_response": {"result": output}}


def approvals(workspace: str) -> None:
    host = Host(workspace, {"approvals": True})
    assert b'"deny"' in host.run(CLAUDE_CODE, before("rm -rf ~")).stdout
    assert b'"deny"' in host.run(SAFETY_NET, before("rm -rf ~")).stdout
    events = [before(command) for command in everyday_commands()[::6]]
    hooks = {"claude-code": CLAUDE_CODE, "codex": CODEX, "cc-safety-net": SAFETY_NET}
    times = side_by_side({name: host.hook(command) for name, command in hooks.items()}, events)
    for name, command in hooks.items():
        megabytes = host.peak_megabytes(command, events[0])
        ratio = times["cc-safety-net"] / times[name]
        print(f"{'approval, ' + name:36} {times[name]:9.1f} {megabytes:8.1f} {ratio:6.1f}x")


def defaults(workspace: str) -> None:
    host = Host(workspace, {})
    log = "".join(f"compiled src/module_{n}.c in {n % 97} ms\n" for n in range(28_000))
    page = " ".join(f"Dock {n} ships its parcels on day {n % 28 + 1}." for n in range(100))
    events = {
        "before a tool, approvals off": before("ls"),
        "masking 2 kB": after("Bash", log[:2000]),
        "masking 1 MB": after("Bash", log[:1_000_000]),
        "screening 4 kB": after("WebFetch", page),
    }
    for name, event in events.items():
        median = side_by_side({name: host.hook(CLAUDE_CODE)}, [event] * 25)[name]
        print(f"{name:36} {median:9.1f} {host.peak_megabytes(CLAUDE_CODE, event):8.1f}")


def main() -> None:
    if not PEER_HOOK.exists():
        subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=PEER, check=True)
    with tempfile.TemporaryDirectory(prefix="discern-bench-") as folder:
        workspace = str(Path(folder).resolve())
        subprocess.run(["git", "init", "-q", workspace], check=True)
        print(f"{'':36} {'median ms':>9} {'peak MB':>8}")
        approvals(workspace)
        defaults(workspace)


if __name__ == "__main__":
    main()
