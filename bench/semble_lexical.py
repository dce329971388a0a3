"""semble with its embedding model left out: its own chunks, BM25 and ranking rules.

Leaving the model out keeps the peer off the network, and only makes it faster. As a program it
indexes the folder argv[1] and answers the query argv[2].
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from semble.index.create import create_index_from_path
from semble.search import search


class NoModel:
    dim = 1

    def encode(self, texts: list[str], **_: object) -> NDArray[np.float32]:
        return np.ones((len(texts), self.dim), dtype=np.float32)


class Semble:
    def __init__(self, root: Path) -> None:
        self.model: Any = NoModel()
        self.words, self.vectors, self.chunks, _ = create_index_from_path(
            root, self.model, display_root=root
        )

    def paths(self, query: str, limit: int = 10) -> list[str]:
        hits = search(query, self.model, self.vectors, self.words, self.chunks, limit, alpha=0)
        return [hit.chunk.file_path for hit in hits]


if __name__ == "__main__":
    print(Semble(Path(sys.argv[1]).resolve()).paths(sys.argv[2]))
