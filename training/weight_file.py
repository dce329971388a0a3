"""The container that src/screen/weight_file.h reads."""

import struct
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def write_arrays(path: Path, arrays: Iterable[Array | bytes]) -> None:
    blobs = (a if isinstance(a, bytes) else a.tobytes() for a in arrays)
    path.write_bytes(b"DSW1" + b"".join(struct.pack("<I", len(blob)) + blob for blob in blobs))


def quantise(values: Array) -> tuple[Array, float]:
    """Signed bytes, and the scale that turns them back into `values`."""
    scale = float(np.abs(values).max()) / 127 or 1.0
    return np.round(values / scale).astype(np.int8), scale
