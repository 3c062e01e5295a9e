"""The parts of a laid-out record."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

Range = tuple[int, int]


class BlockKind(StrEnum):
    PARAGRAPH = "paragraph"
    HEADING = "heading"
    LIST_ITEM = "list item"
    FORM_FIELD = "form field"
    TABLE_CELL = "table cell"


@dataclass(frozen=True, slots=True)
class Block:
    """Each line of the view is a block. Its boxes, cells and inline list items are further blocks inside it."""

    kind: BlockKind
    view: Range | None  # None where it is left out: an empty box, a reference range.
    original: Range
    text: str  # As in the original.
    lead_in: Range | None = None  # In the view.
    ticked: bool | None = None  # None where there is no box.
    row_heading: str = ""  # Of a cell; of a box, its field's label.
    column_heading: str = ""


class PendingBlock(NamedTuple):
    """A box or a cell, before the view is put together."""

    kind: BlockKind
    original: Range
    ticked: bool | None = None
    row_heading: str = ""
    column_heading: str = ""
