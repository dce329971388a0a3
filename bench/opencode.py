"""Times what the plugin adds to a model step in the real OpenCode; `soak` runs 1,000 turns."""

import subprocess
import sys

from harness import REPOSITORY

if __name__ == "__main__":
    script = "soak.mjs" if sys.argv[1:] == ["soak"] else "steps.mjs"
    sys.exit(subprocess.call(["node", str(REPOSITORY / "bench/opencode-host" / script)]))
