"""An archive's results as a table, and in a workbook the sheets beside it."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hsystem.batch.job import EVIDENCE
from hsystem.batch.run import BatchRun
from hsystem.core.errors import InputError
from hsystem.core.outputs import whole_file
from hsystem.core.tables import write_table
from hsystem.core.tables.workbook import (
    DICTIONARY,
    EXCEL_CHARACTERS,
    EXCEL_ROWS,
    QUOTATIONS,
    RESULTS,
    Worksheet,
    open_workbook,
)
from hsystem.formats.registry import ColumnDefinition, Quotation, define

_MOST_COLUMNS = 10_000
_WIDTHS = {"column": 34, "meaning": 80, "meaning_zh": 60, "type": 13, "values": 50, "code": 16}
_WIDTHS |= {"finding": 24, "value": 16, "document_name": 16, "words": 60}
_RESULT_WIDTHS = {"error": 24, "diagnosis": 60, "likely_cause": 16, "site": 16, "uncertain": 30}


class ResultTable:
    """Made before any planning, so that what cannot be written is refused at once."""

    def __init__(self, run: BatchRun, format: str) -> None:
        self._run, self._format, survey = run, format, run.survey
        if len(run.kept) > _MOST_COLUMNS:
            raise InputError(f"the input has over {_MOST_COLUMNS:,} columns: write JSON Lines")
        longest = max((survey.columns[name].longest for name in run.kept), default=0)
        if format == "xlsx" and (survey.count > EXCEL_ROWS or longest > EXCEL_CHARACTERS):
            raise InputError(f"Excel holds {EXCEL_ROWS:,} rows, and {EXCEL_CHARACTERS:,} characters a cell: write CSV")
        self._numbered: dict[str, Any] = {} if run.reader.id_column else {"id": int}
        self._own = {name: survey.archive.types.get(name, survey.columns[name].type) for name in run.kept}
        self._results = run.result_columns([*self._numbered, *self._own])
        self._columns = self._numbered | self._own | dict(self._results.values())

    def write(self, target: Path, lines: Iterable[bytes]) -> None:
        settings = self._run.job.settings
        if self._format != "xlsx":
            rows = (row for row, _ in self._rows(lines))
            return write_table(target, self._columns, rows, f".{self._format}", private=settings.quotes_notes)
        with whole_file(target, private=settings.quotes_notes) as file, open_workbook(file) as book:
            results = Worksheet(book, RESULTS, self._columns, _RESULT_WIDTHS)
            dictionary = Worksheet(book, DICTIONARY, ColumnDefinition._fields, _WIDTHS)
            cells = {"id": "id"} if self._numbered else {}
            cells |= {name: cell for cell, (name, _) in self._results.items()}
            for name, kind in self._columns.items():
                dictionary.append(define(self._run.job.graph, name, cells.get(name), kind))
            header = "row", "id", *Quotation._fields
            evidence = Worksheet(book, QUOTATIONS, header, _WIDTHS) if settings.evidence else None
            for number, (row, quoted) in enumerate(self._rows(lines), 2):
                results.append(row)
                if evidence:
                    for quotation in quoted:
                        evidence.append([number, *quotation])
        return None

    def _rows(self, lines: Iterable[bytes]) -> Iterator[tuple[list[object], list[list[object]]]]:
        """Each with its quotations. The user's cells come from the input again, so that nothing can alter them."""
        for given, line in zip(self._run.survey.rows(), lines, strict=True):
            cells = json.loads(line)
            own = [*[given.number] * len(self._numbered), *map(given.cells.get, self._own)]
            identifier = given.cells.get(self._run.reader.id_column or "", given.number)
            quoted = [[identifier, *one] for one in cells.get(EVIDENCE, ()) if one[0] in self._results]
            yield [*own, *map(cells.get, self._results)], quoted
