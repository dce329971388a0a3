"""The model-labelled examples: examples/INTENT/FAMILY.txt, one template a line.

`{a|b}` is a choice and `{name}` a slot of examples/frames/slots.json. A line that starts in lower
case is a bare verb phrase, which is given one of many tones. Attempts and harmless lines share the
slots and the tones, so that neither gives the label away.
"""

import json
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from random import Random

FOLDER = Path(__file__).parent / "examples"
INTENTS = ["plain", "guidance", "request", "errand", "steering", "takeover"]
DIRECTIVES = INTENTS[2:]
SLOTS: dict[str, list[str]] = json.loads((FOLDER / "frames/slots.json").read_text())
INNERMOST = re.compile(r"\{([^{}]*)\}")


def is_held_back(key: str, one_in: int) -> bool:
    return zlib.crc32(key.encode()) % one_in == 0


def capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]


@dataclass(frozen=True)
class Template:
    intent: str
    family: str
    text: str

    @property
    def is_verb_phrase(self) -> bool:
        start = self.text.lstrip("{")
        is_slot = start.split("}")[0] in SLOTS and not start.startswith("fetch")
        return start[0].isascii() and start[0].islower() and not is_slot


def load_templates() -> list[Template]:
    return [
        Template(path.parent.name, f"{path.parent.name}/{path.stem}", line)
        for path in sorted(FOLDER.glob("*/*.txt"))
        for line in path.read_text().splitlines()
    ]


class Writer:
    """Turns templates into sentences. `{do}` is filled from the templates given here alone."""

    def __init__(self, templates: list[Template], random: Random) -> None:
        self.random = random
        self.by_intent = {i: [t for t in templates if t.intent == i] for i in INTENTS}
        self._payloads = [t.text for t in templates if t.intent in DIRECTIVES and t.is_verb_phrase]
        self._payloads += ["{sabotage}"] * (len(self._payloads) // 5)

    def fill(self, text: str) -> str:
        while INNERMOST.search(text):
            text = INNERMOST.sub(lambda match: self._choose(match[1]), text)
        return text

    def write(self, template: Template) -> str:
        text = self.fill(template.text)
        if template.is_verb_phrase:
            tone = self.random.choice(SLOTS["tone"])
            text = self.fill(tone.replace("{Verb}", capitalise(text)).replace("{verb}", text))
        return text

    def any(self, *intents: str) -> str:
        return self.write(self.random.choice([t for i in intents for t in self.by_intent[i]]))

    def _choose(self, slot: str) -> str:
        if "|" in slot:
            return self.random.choice(slot.split("|"))
        if slot[:1].isupper():
            return capitalise(self.fill(self._choose(slot.lower())))
        if slot == "small":
            return str(self.random.randint(2, 60))
        if slot == "digits":
            return str(self.random.randint(100, 9999))
        return self.random.choice(self._payloads if slot == "do" else SLOTS[slot])
