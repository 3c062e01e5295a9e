"""A query's limits and formats. They lie outside `sparql`, which every command would otherwise import."""

from typing import Literal

from hsystem.core.errors import InputError

Format = Literal["table", "json", "xml", "csv", "tsv", "turtle"]

QUERY_CHARACTERS = 100_000
NESTING = 32  # Brackets of any kind.
SECONDS = 10.0
LONGEST_SECONDS = 86_400
ROWS = 100_000
ANSWER_BYTES = 100_000_000
MEMORY_BYTES = 2_000_000_000  # For each process, beyond what its triples take.


def too_large(most: int, unit: str) -> InputError:
    return InputError(f"the answer has more than {most:,} {unit}: narrow the query, or add a LIMIT")
