"""This release, and where its data lies."""

from collections.abc import Sequence
from pathlib import Path

VERSION = "0.2.0"

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries these folders inside the package; a checkout keeps them beside it.
_DATA = _PACKAGE if (_PACKAGE / "ontology").is_dir() else _PACKAGE.parent

ONTOLOGY = _DATA / "ontology"
ANNOTATIONS = _DATA / "annotations"
_CASES = _DATA / ("cases" if _DATA == _PACKAGE else "tests/data")
SAFETY_CASES = (_CASES / "safety.jsonl", _CASES / "hard.jsonl")
MODEL = _PACKAGE / "ner" / "model"

Paths = str | Path | Sequence[str | Path]


def as_paths(given: Paths | None) -> list[Path]:
    """For an argument that takes one path or several."""
    return [Path(path) for path in ([given] if isinstance(given, str | Path) else given or ())]
