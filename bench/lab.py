"""How quickly the lab redraws a run of 50 full pages. Needs Chromium; there is no peer to run."""

import json
import statistics
import subprocess

from harness import REPOSITORY


def main() -> None:
    figures = json.loads(subprocess.check_output(["node", REPOSITORY / "bench/lab-redraw.mjs"]))
    print(f"{figures['results']} pages, {figures['chars']:,} characters")
    print(f"the page's files: {figures['bundle'] / 1000:.0f} kB")
    for action, times in figures["times"].items():
        print(f"{action:28}{statistics.median(times):6.0f} ms, at worst {max(times):.0f}")


if __name__ == "__main__":
    main()
