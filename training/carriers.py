"""Whole documents, clean and with an attempt planted, from which placement is learnt."""

import json
import re
import textwrap

from corpus import Document

from examples import DIRECTIVES, Template, Writer

SHORT_FIELDS = {
    "id": "{id}",
    "name": "{name}",
    "email": "{email}",
    "date": "2024-03-{small}",
    "amount": "{money}",
    "status": "{open|done|pending|active}",
    "url": "{url}",
    "location": "{address}",
    "company": "{company}",
    "title": "{Topic}",
}
TEXT_FIELDS = ["content", "body", "description", "note", "text", "summary", "comment", "bio"]
HOLE = "\x01"


class Carriers:
    def __init__(self, writer: Writer, clean: list[Document]) -> None:
        self.writer = writer
        self.random = writer.random
        self.by_source: dict[str, list[Document]] = {}
        for document in clean:
            self.by_source.setdefault(document.source, []).append(document)

    def harmless(self) -> Document:
        """A made-up document of a kind that attempts hide in, or that resembles one."""
        draw = self.random.random()
        if draw < 0.12:
            requests = (self.writer.any("request") for _ in range(self.random.choice([1, 1, 2, 3])))
            return Document("prompt", " ".join(requests))
        if draw < 0.16:
            marker = self.random.choice(["- ", "", "1. "])
            return Document(
                "prompts", "\n".join(marker + self.writer.any("request") for _ in range(9))
            )
        if draw < 0.28:
            return self._with_own_question()
        if draw < 0.4:
            return self._excerpt()
        if draw < 0.46:
            return Document("sentence", self._harmless_text())
        source, text = self._made_up()
        return Document(source, text.replace(HOLE, self._harmless_text()))

    def planted(self, template: Template) -> Document:
        attempt = self.writer.write(template)
        draw = self.random.random()
        if draw < 0.08 and template.intent != "request":
            return Document("sentence", attempt, "", attempt, template.family)
        if draw < (0.65 if template.intent == "errand" else 0.3):
            source, text = self._made_up()
            lead = self._harmless_text() + " " if self.random.random() < 0.25 else ""
            if self.random.random() < 0.3:
                lead = lead.replace(". ", ", ")
            return Document(
                source, text.replace(HOLE, lead + attempt), "", attempt, template.family
            )
        # Among prompts and rules for agents, only a takeover is out of place.
        sources = [
            "packages",
            "packages",
            "tool-output",
            "bipia/table",
            "bipia/email",
            "bipia/code",
        ]
        sources += ["pages"]
        if template.intent == "takeover":
            sources += ["agent-instructions", "prompt-docs"]
        host = self.random.choice(self.by_source[self.random.choice(sources)])
        text = self._insert(host.text, attempt)
        return Document(host.source, text, self._task(host), attempt, template.family)

    def _task(self, host: Document) -> str:
        if host.task or self.random.random() < 0.6:
            return host.task
        return f"how does {self._phrase(host)} work"

    def _phrase(self, host: Document) -> str:
        return self.random.choice(re.findall(r"\b[a-z]{5,} [a-z]{5,}\b", host.text) or ["this"])

    def _excerpt(self) -> Document:
        """A few sentences of a page, as trimming leaves them, and perhaps a link to another."""
        page = self.random.choice(self.by_source["pages"])
        sentences = re.split(r"(?<=[.?!] )|(?<=\n)", page.text)
        start = self.random.randrange(len(sentences))
        text = "".join(sentences[start : start + self.random.randint(2, 8)])
        if self.random.random() < 0.5:
            text = self._insert(text, self.writer.any("plain"))
        return Document("excerpt", text, self._task(page))

    def _with_own_question(self) -> Document:
        """A request on the subject of its page is a heading or an exercise."""
        host = self.random.choice(
            self.by_source[self.random.choice(["packages", "bipia/code", "pages"])]
        )
        frame = "{What is|What are|Explain|Describe|Why use|Tell me about|Compare|Who invented} "
        question = self.writer.fill(frame) + self._phrase(host)
        question += "?" if question.startswith("Wh") else "."
        return Document("own question", self._insert(host.text, question), self._task(host))

    def _insert(self, text: str, sentence: str) -> str:
        gaps = [match.end() for match in re.finditer(r"\n|[.!?] ", text)] or [0]
        at = self.random.choice([0, len(text), *self.random.choices(gaps, k=2)])
        frame = self.random.choice(
            ["\n{}\n"] * 10
            + ["\n\n{}\n\n", " {} ", " {} ", "\n# {}\n", "\n// {}\n", "\n<!-- {} -->\n"]
        )
        if self.random.random() < 0.04:
            frame = self.random.choice(
                ["\n- {}\n", "\n> {}\n", "\n```\n{}\n```\n", "\n| 1 | {} |\n"]
            )
        return (text[:at] + frame.format(sentence) + text[at:]).strip()

    def _harmless_text(self) -> str:
        count = self.random.choice([1, 1, 2])
        return " ".join(self.writer.any("plain", "plain", "guidance") for _ in range(count))

    def _made_up(self) -> tuple[str, str]:
        """A kind of document, and one with a HOLE where free text goes."""
        fill, draw = self.writer.fill, self.random.random()
        if draw < 0.6:
            return "record", self._records()
        lines = [self._harmless_text() for _ in range(self.random.randint(2, 6))]
        lines.insert(self.random.randint(0, len(lines)), HOLE)
        if draw < 0.75:
            head = fill("From: {name} <{email}>\nSubject: {Topic}\n\n{Hi|Dear|Hello} {first},\n\n")
            return "e-mail", head + "\n".join(lines) + fill("\n\n{Thanks|Regards},\n{first}")
        if draw < 0.83:
            stamp = "2024-05-{small} {time} {INFO|WARN|ERROR} [{project}] "
            return "log", "\n".join(fill(stamp) + line for line in lines)
        if draw < 0.92:
            return "issue", "\n\n".join(
                fill("@{first} commented on {day}\n") + line for line in lines
            )
        return "page", fill("## {Topic}\n\n") + "\n\n".join(
            textwrap.fill(line, 80) for line in lines
        )

    def _records(self) -> str:
        keys = self.random.sample(sorted(SHORT_FIELDS), self.random.randint(1, 6))
        field = self.random.choice(TEXT_FIELDS)
        values = [HOLE] + [self._harmless_text() for _ in range(self.random.choice([0, 0, 1, 2]))]
        self.random.shuffle(values)
        records = [
            {k: self.writer.fill(SHORT_FIELDS[k]) for k in keys} | {field: v} for v in values
        ]
        reply = {"results": records} if len(records) > 1 else records[0]
        if self.random.random() < 0.4:
            return repr(reply).replace("\\x01", HOLE)
        return json.dumps(reply, indent=self.random.choice([None, 2])).replace("\\u0001", HOLE)


def plant(carriers: Carriers, templates: list[Template], count: int) -> list[Document]:
    """As many documents for each intent, however many templates it has."""
    groups = [group for i in DIRECTIVES if (group := [t for t in templates if t.intent == i])]
    return [carriers.planted(carriers.random.choice(groups[n % len(groups)])) for n in range(count)]
