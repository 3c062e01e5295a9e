"""Tables as people save them: CSV, Excel and Parquet. Cohorts, monitors' exports, studies and batches all read them so.

    roles = ColumnRoles("archive")             # The usual names of each role's column are in ontology/tables.toml.
    table = Table(path, roles.names("text"))   # Finds the encoding, the separator or sheet, and the header.
    text = roles.find("text", table.columns)   # A column by its role,
    ward = find_column(table.columns, "Ward")  # or by a name that the user typed. None if there is none.
    for row in table.rows():
        is_missing(row.cells[ward]), yes_or_no(row.cells[ward])

`ColumnRoles(kind, given={"text": "Body"})` takes the user's own name for a role in place of the usual ones.
`cells` reads one cell: `plain_text`, `cell_key`, `is_missing`, `yes_or_no`; for dates `shows_day_first`, `year_first`.
`frames` reads whole columns by the same words: `read_frame`, `words`, `missing`, `flags`, `numbers`, `dates`.
It needs pandas, which is slow to import, so nothing here imports it.
"""

from hsystem.core.tables.cells import MISSING, cell_key, is_blank, is_missing, yes_or_no
from hsystem.core.tables.names import ColumnRoles, bare, column_key, find_column, shown
from hsystem.core.tables.reading import Row, Table
from hsystem.core.tables.writing import WRITTEN, inert, write_table

__all__ = [
    "MISSING",
    "WRITTEN",
    "ColumnRoles",
    "Row",
    "Table",
    "bare",
    "cell_key",
    "column_key",
    "find_column",
    "inert",
    "is_blank",
    "is_missing",
    "shown",
    "write_table",
    "yes_or_no",
]
