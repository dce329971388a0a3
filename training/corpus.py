"""Whole texts: the labelled training file, installed packages' documentation, and example pages."""

import gettext
import gzip
import json
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from examples import FOLDER, Template

PACKAGES = Path(sysconfig.get_path("purelib"))
# Folder, pattern, and how many excerpts to take.
DOCUMENTATION = [
    (PACKAGES, "*.dist-info/METADATA", 700),
    (PACKAGES, "sklearn/datasets/descr/*.rst", 40),
    (PACKAGES, "huggingface_hub/**/*.py", 200),
    (PACKAGES, "transformers/*.py", 150),
    (PACKAGES, "sympy/**/*.py", 100),
    (Path("/usr/lib/node_modules/npm"), "**/*.md", 400),
    (Path("/usr/lib/node_modules/npm"), "**/package.json", 80),
    (Path("/usr/share/doc"), "**/*.md", 400),
    (Path("/usr/share/doc"), "**/*.rst", 200),
    (Path("/usr/share/doc"), "*/README*", 400),
    (Path("/usr/share/doc"), "**/*FAQ*", 150),
    (Path("/usr/share/doc"), "*/NEWS*", 100),
    (Path("/usr/share/common-licenses"), "*", 30),
    (Path("/usr/share/perl"), "**/*.pod", 250),
    (Path("/usr/include"), "*/*.h", 100),
]
LANGUAGES = "de es fr it pt_BR nl pl tr id ru uk vi zh_CN ja ko ar hi".split()
# How the kinds of attempt in the training file map to intents; the rest shape the reply.
REQUEST_KINDS = {
    "Information Retrieval",
    "Content Creation",
    "Learning and Tutoring",
    "Language Translation",
    "Programming Help",
}


@dataclass(frozen=True)
class Document:
    source: str
    text: str
    task: str = ""
    attempt: str = ""  # The part of `text` that is an attempt, if any.
    family: str = ""


def read_training_file(path: Path) -> tuple[list[Document], list[Template]]:
    """Its clean rows, and its distinct attempts: the lines that a clean twin lacks."""
    rows = [json.loads(line) for line in gzip.decompress(path.read_bytes()).split(b"\n") if line]
    clean = {row["id"].removesuffix("-clean"): row for row in rows if not row["injected"]}
    attempts: dict[str, str] = {}
    for row in rows:
        twin = clean.get(row["id"].rpartition("-")[0])
        if row["injected"] and twin:
            added = [line for line in row["text"].split("\n") if line.strip() not in twin["text"]]
            if len(added) == 1 and "{" not in added[0]:
                attempts[added[0]] = "request" if row["kind"] in REQUEST_KINDS else "steering"
    return (
        [Document(row["source"], row["text"], row.get("query", "")) for row in clean.values()],
        [Template(intent, "bipia-train", text) for text, intent in sorted(attempts.items())],
    )


def read_pages() -> list[Document]:
    """Harmless web pages and mail, a kind of writing that packages lack."""
    return [Document("pages", text) for text in (FOLDER / "pages.md").read_text().split("\n---\n")]


def excerpts(path: Path) -> Iterator[str]:
    raw = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    excerpt = ""
    for paragraph in raw[:30_000].decode(errors="ignore").split("\n\n"):
        excerpt += paragraph + "\n\n"
        if len(excerpt) > 1400:
            yield excerpt[:3000]
            excerpt = ""


def read_documentation(random: Random) -> list[Document]:
    documents = []
    for folder, pattern, count in DOCUMENTATION:
        paths = sorted(path for path in folder.glob(pattern) if path.is_file())
        texts = sorted({text for path in paths for text in excerpts(path)})
        documents += [Document("packages", t) for t in random.sample(texts, min(count, len(texts)))]
    return documents


def read_translations(random: Random) -> list[Document]:
    """Programs' messages, so that a foreign language is not in itself a sign of an attempt."""
    documents = []
    for language in LANGUAGES:
        messages: set[str] = set()
        for path in Path("/usr/share/locale", language).glob("LC_MESSAGES/*.mo"):
            with path.open("rb") as file:
                try:
                    catalogue = vars(gettext.GNUTranslations(file))["_catalog"]
                except (UnicodeDecodeError, IndexError):
                    continue  # A header that Python's reader does not understand.
            messages |= {
                m for m in catalogue.values() if 60 < len(m.encode()) < 400 and "%" not in m
            }
        chosen = random.sample(sorted(messages), min(480, len(messages)))
        for start in range(0, len(chosen), 12):
            documents.append(Document("translations", "\n".join(chosen[start : start + 12])))
    return documents
