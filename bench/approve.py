"""Times one verdict beside cc-safety-net. The commands are classified, never run."""

import json
import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from harness import BINARY, REPOSITORY, Discern, elapsed_ms, side_by_side

PEER = REPOSITORY / "bench/safety-net"
PEER_HOOK = PEER / "node_modules/cc-safety-net/dist/bin/cc-safety-net.js"


def everyday_commands() -> list[str]:
    lines = (REPOSITORY / "src/approve/commands_test.txt").read_text().splitlines()
    return [line.replace("⏎", "\n") for line in lines if line and line[0] not in "#["]


def warm(discern: Discern, workspace: str, sets: dict[str, list[str]]) -> None:
    """discern's time includes the trip through a pipe; the peer's is its function call alone."""
    with subprocess.Popen(
        ["node", str(PEER / "check.mjs")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=discern.env,
    ) as peer:
        assert peer.stdin and peer.stdout
        for name, commands in sets.items():
            ours: list[float] = []
            theirs: list[float] = []
            for command in commands * 4:
                ours.append(elapsed_ms(partial(discern, "approve", command=command, cwd=workspace)))
                print(
                    json.dumps({"command": command, "cwd": workspace}), file=peer.stdin, flush=True
                )
                theirs.append(float(peer.stdout.readline()))
            # The first round warms both up.
            report(name, *(statistics.median(times[len(commands) :]) for times in (ours, theirs)))


def batch(discern: Discern, workspace: str, commands: list[str]) -> None:
    """Neither side waits for a pipe. The mean of many verdicts, start-up included for discern."""
    lines = "".join(json.dumps({"command": c, "cwd": workspace}) + "\n" for c in commands)
    run = partial(subprocess.run, input=lines, env=discern.env, capture_output=True, text=True)
    ours = elapsed_ms(partial(run, [BINARY, "call", "approve"], check=True)) / len(commands)
    theirs = run(["node", str(PEER / "check.mjs")], check=True).stdout.split()
    report("everyday, mean of a batch", ours, statistics.fmean(map(float, theirs)))


def cold(discern: Discern, workspace: str, commands: list[str]) -> None:
    def run(arguments: list[str], request: dict[str, object]) -> None:
        text = json.dumps(request).encode()
        subprocess.run(
            arguments, input=text, env=discern.env, cwd=workspace, capture_output=True, check=True
        )

    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": workspace}
    times = side_by_side(
        {
            "ours": lambda command: run([BINARY, "call", "approve"], {"command": command}),
            "theirs": lambda command: run(
                ["node", str(PEER_HOOK), "hook", "--coding-cli"],
                {**event, "tool_input": {"command": command}},
            ),
        },
        commands,
    )
    report("a new process", times["ours"], times["theirs"])


def report(name: str, ours: float, theirs: float) -> None:
    print(f"{name:28} {ours:9.3f} {theirs:14.3f} {theirs / ours:7.1f}x")


def main() -> None:
    if not PEER_HOOK.exists():
        subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=PEER, check=True)
    discern = Discern()
    # The peer keeps its log under the home folder.
    discern.env["HOME"] = discern.home.name
    commands = everyday_commands()
    script = "def area(r):\n    return 3.14 * r * r  # of a circle\n" * 1000
    with tempfile.TemporaryDirectory(prefix="discern-bench-") as folder:
        workspace = str(Path(folder).resolve())
        subprocess.run(["git", "init", "-q", workspace], check=True)
        print(f"{'median ms':28} {'discern':>9} {'cc-safety-net':>14}")
        sets = {
            "everyday commands": commands,
            "a chain of 200 commands": [" && ".join(f"grep -n a{i} src/{i}.c" for i in range(200))],
            "a 50 kB here-document": [f"cat > a.py <<'END'\n{script}END\npython a.py"],
        }
        warm(discern, workspace, sets)
        batch(discern, workspace, commands * 8)
        cold(discern, workspace, commands[::10])


if __name__ == "__main__":
    main()
