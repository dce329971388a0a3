"""Text as the program sees it, through the tool built from features.cc."""

import json
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple


class Rows(NamedTuple):
    canonical: str
    opening: list[int]
    body: list[int]


class Sentence(NamedTuple):
    canonical: str
    begin: int
    end: int
    features: list[float]  # Empty for a sentence that its wording alone clears.


@dataclass(frozen=True)
class Program:
    tool: Path
    weights: Path

    def rows(self, sentences: Iterable[str]) -> list[Rows]:
        return [Rows(*reply) for reply in self._run("rows", ((s, "") for s in sentences))]

    def sentences(self, texts_and_tasks: Iterable[tuple[str, str]]) -> list[list[Sentence]]:
        replies = self._run("sentences", texts_and_tasks)
        return [[Sentence(*sentence) for sentence in reply] for reply in replies]

    def _run(self, mode: str, records: Iterable[tuple[str, str]]) -> list[Any]:
        fields = (field.replace("\0", " ") + "\0" for record in records for field in record)
        output = subprocess.run(
            [self.tool, self.weights, mode],
            input="".join(fields).encode(errors="replace"),
            stdout=subprocess.PIPE,
            check=True,
        ).stdout
        return [json.loads(line, strict=False) for line in output.split(b"\n") if line]
