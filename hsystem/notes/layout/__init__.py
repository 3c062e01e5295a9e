"""A record as it is laid out: wrapped lines, forms and tables become plain text that points back at the original.

`view.lay_out` takes these steps:

1. `markup` and `hl7` remove escapes and formatting marks.
2. `grids` finds tables, and `tables` writes their rows as prose.
3. `wrapping` joins wrapped lines. `cues`, `breaks` and `options` weigh each break, and `joining` makes the joint.
4. `forms` reads tick boxes (`boxes`), other answers (`marks`), fields (`fields`) and pasted results (`results`).
5. `outline` finds headings and lists, on first use.

Every step works on `Traced` text, in which each character knows its place in the original.
"""

from hsystem.notes.layout.blocks import Block, BlockKind
from hsystem.notes.layout.view import Layout, lay_out

__all__ = ["Block", "BlockKind", "Layout", "lay_out"]
