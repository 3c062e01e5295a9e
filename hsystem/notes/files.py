"""Text from a file, in the encodings that hospitals use."""

from pathlib import Path
from typing import BinaryIO, TextIO

from charset_normalizer import CharsetMatch, from_bytes

from hsystem.core.errors import InputError
from hsystem.core.limits import NOTE_BYTES, NOTE_CHARACTERS

# Among all encodings, a short note can be mistaken for Korean or Baltic text.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "big5", "cp1252"]
_SAMPLE_BYTES = 1 << 20


def _detect(data: bytes, name: str) -> CharsetMatch:
    matches = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    if not matches:
        raise InputError(f"{name} is not text: save it as plain text, in UTF-8")
    # Text is seldom valid UTF-8 by chance, yet English with one "×" or "µ" can rank higher as Windows-1252.
    return min(matches, key=lambda match: match.encoding != "utf_8")


def decode(data: bytes, name: str) -> str:
    return str(_detect(data, name))


def read_note(file: BinaryIO, name: str) -> str:
    data = file.read(NOTE_BYTES + 1)
    if len(data) > NOTE_BYTES:
        raise InputError(f"{name} is too long: a note must be under {NOTE_CHARACTERS:,} characters")
    return decode(data, name)


def open_text(path: Path) -> TextIO:
    """A file of any size, in the encoding of its first lines. What does not decode makes `Note` refuse that note."""
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:  # Stop between two characters: at a line's end, on an even byte.
        sample = sample[: (sample.rfind(b"\n") + 1) // 2 * 2]
    match = _detect(sample, str(path))
    return path.open(encoding="utf_8_sig" if match.encoding == "utf_8" else match.encoding, errors="surrogateescape")
