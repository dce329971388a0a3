"""Times compaction, with the storing of what is cut, and the done-check, on made-up histories."""

import random
import statistics
from functools import partial

from harness import Discern, Json, elapsed_ms

PARTS = ["parse", "token", "query", "cache", "field", "model", "value", "index", "route", "frame"]
ROUNDS = 7


def history(size: int, rng: random.Random) -> list[Json]:
    """A conversation with `size` characters of tool output, no two results alike."""

    def name() -> str:
        return "_".join(rng.sample(PARTS, 3))

    messages: list[Json] = [{"role": "user", "text": f"Fix {name()}."}]
    while size > 0:
        lines = range(rng.randint(5, 150))
        text = "\n".join(f"{i}:     {name()} = self.{name()}({rng.randrange(999)})" for i in lines)
        command = f"cat -n src/{name()}.py"
        messages.append({"role": "assistant", "text": f"Let me look at {name()}."})
        messages.append({"role": "tool", "tool": "bash", "input": command, "text": text, "exit": 0})
        size -= len(text)
    return [*messages, {"role": "assistant", "text": "All tests pass."}]


def main() -> None:
    discern = Discern()
    rng = random.Random(1)
    print(f"{'tool output':>12} {'compact ms':>11} {'done ms':>8}")
    for size in (50_000, 1_000_000, 5_000_000):
        histories = [history(size, rng) for _ in range(ROUNDS)]
        compact = statistics.median(
            elapsed_ms(partial(discern, "compact", messages=messages, budget=size // 5))
            for messages in histories
        )
        done = statistics.median(
            elapsed_ms(partial(discern, "done", messages=messages)) for messages in histories
        )
        print(f"{size:>12,} {compact:>11.1f} {done:>8.1f}")


if __name__ == "__main__":
    main()
