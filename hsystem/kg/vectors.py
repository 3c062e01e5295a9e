"""Word2vec vectors, and the paper's weighted sentence vector (its equation 15)."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from hsystem.core.errors import ModelError
from hsystem.core.outputs import whole_file

VECTORS = "vectors.safetensors"
_FORMAT_VERSION = 1
_RUN = re.compile(r"[a-z]+|[\u3400-\u9fff]+")
_FEWEST_KNOWN = 0.6


def units(folded: str) -> list[str]:
    """Word2vec's "words": letter triples, Chinese characters and their pairs. A misspelling shares most of them."""
    found: list[str] = []
    for run in _RUN.findall(folded):
        if run.isascii():
            found += [f"<{run}>"[at : at + 3] for at in range(len(run))]
        else:
            found += [run[at : at + size] for at in range(len(run)) for size in (1, 2) if at + size <= len(run)]
    return found


class Vectors:
    """Equation 15 multiplies each vector by e^w. We read w as the unit's rarity, from 0 (commonest) to 1."""

    def __init__(self, vocabulary: Sequence[str], vectors: NDArray[np.floating], rarity: NDArray[np.floating]) -> None:
        self._rows = {unit: row for row, unit in enumerate(vocabulary)}
        self._vectors, self._rarity = vectors.astype(np.float16, copy=False), rarity.astype(np.float16)

    @classmethod
    def read(cls, path: Path) -> "Vectors":
        try:
            with safe_open(path, "numpy") as file:
                header = json.loads(file.metadata()["hsystem"])
                if header["format_version"] > _FORMAT_VERSION:
                    raise ModelError(f"{path} was written by a newer hsystem")
                return cls(header["units"], file.get_tensor("vectors"), file.get_tensor("rarity"))
        except (OSError, SafetensorError, KeyError, TypeError, ValueError):
            raise ModelError(f"{path} is missing or damaged: `hsystem ner vectors` writes it") from None

    def write(self, path: Path) -> None:
        header = json.dumps({"format_version": _FORMAT_VERSION, "units": list(self._rows)}, ensure_ascii=False)
        with whole_file(path) as file:
            file.write(save({"vectors": self._vectors, "rarity": self._rarity}, {"hsystem": header}))

    def directions(self, phrases: Sequence[str]) -> NDArray[np.float32]:
        """Sentence vectors of length one, so that a product is equation 16's cosine. Zero if mostly unknown."""
        sums = np.zeros((len(phrases), self._vectors.shape[1]), dtype=np.float32)
        for number, phrase in enumerate(phrases):
            wanted = units(phrase)
            known = np.array([self._rows[unit] for unit in wanted if unit in self._rows], dtype=np.intp)
            if len(known) >= _FEWEST_KNOWN * len(wanted):
                sums[number] = np.exp(self._rarity[known], dtype=np.float32) @ self._vectors[known].astype(np.float32)
        sums /= np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)
        return sums
