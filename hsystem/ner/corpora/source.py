"""A file to read, decoded at most once."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hsystem.core.decoding import decode


@dataclass(frozen=True)
class CorpusFile:
    path: Path

    @cached_property
    def text(self) -> str:
        return decode(self.path.read_bytes(), str(self.path))

    @cached_property
    def lines(self) -> list[str]:
        # `splitlines` would also break at characters that can be tokens, such as U+2028.
        return re.split(r"\r\n|\r|\n", self.text)

    def at(self, line: int) -> str:
        return f"{self.path}, line {line}"
