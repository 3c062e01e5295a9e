"""Sizes past which input is refused."""

NOTE_CHARACTERS = 200_000  # A note must be shorter than this.
NOTE_BYTES = 4 * NOTE_CHARACTERS + 4  # The widest encoding, and its byte-order mark.
RECORD_DOCUMENTS = 200
RECORD_CHARACTERS = 1_000_000  # Of all its documents.
RECORD_CODED = 10_000
BATCH_ROW_CHARACTERS = 4_000_000  # Holds any allowed note, even with every character escaped.
DOCUMENT_BYTES = 100_000_000  # A Word document, unpacked, with its pictures.
HTML_BYTES = 8_000_000  # With its styles and pictures.
RTF_BYTES = 20_000_000  # With its pictures, which take two bytes for one.
PDF_BYTES = 50_000_000
PDF_PAGES = 200
PDF_MARKS = 1_000_000  # Characters, points of lines, pictures and form fields.
MARKUP_DEPTH = 256  # Of HTML's elements and RTF's groups.
TABLE_COLUMNS = 512  # Of a table in a note.
OVERLAY_BYTES = 20_000_000
CONDITION_DEPTH = 40
CONDITION_COMPARISONS = 10_000  # Of one condition, with the named conditions inside it written out.
