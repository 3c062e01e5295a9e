"""A note from a file."""

from typing import BinaryIO

from charset_normalizer import from_bytes

from hsystem.core.errors import InputError
from hsystem.core.limits import NOTE_BYTES, NOTE_CHARACTERS

# Among all encodings, a short note can be mistaken for Korean or Baltic text.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "big5", "cp1252"]


def decode(data: bytes, name: str) -> str:
    text = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if text is None:
        raise InputError(f"{name} is not text: save it as plain text, in UTF-8")
    return str(text)


def read_note(file: BinaryIO, name: str) -> str:
    data = file.read(NOTE_BYTES + 1)
    if len(data) > NOTE_BYTES:
        raise InputError(f"{name} is too long: a note must be under {NOTE_CHARACTERS:,} characters")
    return decode(data, name)
