"""What a batch came to."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Summary:
    planned: int
    failed: int
    resumed: int  # Rows that an earlier run had finished.
    failures: dict[str, int]  # By cause.
    scopes: dict[str, int]
    missing: dict[str, int]  # For each finding, the planned notes that do not give it.
    uncertain: dict[str, int]
    asked: list[str]  # The findings that a plan asks for.
    text_columns: list[str]
    left_out: list[str]  # Other columns that hold prose, which a table lacks unless asked.
    unread: dict[str, int]  # For each kind of part, the notes planned without it.
    skipped: list[str]  # The files of a folder that are no notes.
    time_columns: list[str]  # By which each patient's rows were ordered.

    @property
    def rows(self) -> int:
        return self.planned + self.failed
