"""One pass over an archive: its rows to an engine, and the replies back in order."""

import json
import re
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase
from itertools import islice
from math import ceil

from hsystem.batch.cluster import run_on_ray
from hsystem.batch.job import Job, Order, Reply, digest
from hsystem.batch.local import run_locally
from hsystem.batch.patients import Patients
from hsystem.batch.requests import Reader
from hsystem.batch.sources import Source
from hsystem.batch.summary import Summary, counts, missing
from hsystem.batch.survey import Survey
from hsystem.core.errors import InputError
from hsystem.core.pool import cores
from hsystem.core.tables import column_key, shown
from hsystem.formats.table import finding_keys

Progress = Callable[[int, int], None]  # Rows done, and rows in all.

_ROWS_FOR_A_WORKER = 100  # Fewer take less time than a process takes to start.


@dataclass(frozen=True, slots=True)
class BatchOptions:
    """How to read an archive and where to plan it, as in `hsystem batch`."""

    text_columns: Sequence[str] = ()
    id_column: str | None = None
    encoding: str | None = None
    keep_text: bool = False
    workers: int | None = None
    ray_address: str | None = None
    patient_column: str | None = None
    time_columns: Sequence[str] = ()
    columns: Sequence[str] = ()
    evidence: bool = False

    def __post_init__(self) -> None:
        for name in "text_columns", "time_columns", "columns":
            if isinstance(one := getattr(self, name), str):
                object.__setattr__(self, name, [one])
        if self.time_columns and not self.patient_column:
            raise InputError("--time-column orders one patient's rows, and needs --patient-column")
        if self.patient_column and self.id_column:
            raise InputError("with --patient-column the patient is the id: leave out --id-column")
        if self.workers is not None and (self.workers < 1 or self.ray_address is not None):
            raise InputError("--workers must be 1 or more, and is not for Ray, which uses the cores that are free")


class Run:
    def __init__(self, source: Source, order: Order, options: BatchOptions) -> None:
        self.job, self.survey, self._options = Job(order), Survey(source), options
        self._chosen = _chosen(self.job.columns, options.columns)
        texts = self.survey.text_columns(options.text_columns, self.job.graph)
        documents = None if options.text_columns else self.survey.documents_column()
        self.reader = Reader(source.kind, self.survey.id_column(options.id_column), texts, documents)
        self._read_from = [name for name in self.reader.note_columns if name in self.survey.columns] or texts
        self._times: list[str] = []
        if patient := options.patient_column and self.survey.id_column(options.patient_column):
            if source.kind not in ("table", "json") or patient in self.reader.note_columns:
                raise InputError("--patient-column takes a column of a table or of JSON Lines, other than the note's")
            self._times = self.survey.time_columns(options.time_columns)
            patients = Patients(self.survey, self.reader, patient, self._times)
            self.survey, self.reader = Survey(patients.source), patients.reader
        texts = self.reader.note_columns
        self.stamp = digest(self.job.stamp, self.survey.digest, self.reader.id_column, texts)
        prose = [name for name, column in self.survey.columns.items() if column.is_prose and name not in texts]
        hides = order.form == "cells" and not options.keep_text and bool(texts)
        self.left_out = [name for name in prose if hides and name != self.reader.id_column]
        self.kept = [name for name in self.survey.columns if not (hides and name in texts + self.left_out)]

    def result_columns(self, taken: Sequence[str]) -> dict[str, tuple[str, type]]:
        """For each cell of a reply, its name in the table and its type. The user's columns keep their names."""
        keys = set(map(column_key, taken))
        text = {"text": str} if self._options.keep_text and not self.reader.note_columns else {}
        columns = {}
        for cell, kind in (text | {"error": str} | self._chosen).items():
            name = cell
            while column_key(name) in keys:
                name = f"hsystem.{name}"
            columns[cell] = name, kind
        return columns

    def blocks(self, tally: Counter[str], progress: Progress | None) -> Generator[bytes, None, None]:
        """The lines for the rows that `tally` has not yet counted, a few rows at a time."""
        options, total, done = self._options, self.survey.count, tally["rows"]
        chunks = self.reader.chunks(islice(self.survey.rows(), done, None))
        if options.ray_address is None:
            workers = options.workers or max(min(cores(), ceil((total - done) / _ROWS_FOR_A_WORKER)), 1)
            answers = run_locally(self.job, chunks, workers)
        else:
            answers = run_on_ray(self.job, chunks, options.ray_address)
        with closing(answers):
            if progress:
                progress(done, total)
            for answer in answers:
                replies: list[Reply] = json.loads(answer)
                tally.update(key for reply in replies for key in ("rows", *reply["counted"]))
                yield "".join(reply["lines"] for reply in replies).encode(errors="backslashreplace")
                if progress:
                    progress(tally["rows"], total)

    def summary(self, tally: Counter[str], resumed: int = 0) -> Summary:
        graph, scopes, failures = self.job.graph, counts(tally, "scope"), counts(tally, "failed")
        return Summary(
            planned=sum(scopes.values()),
            failed=sum(failures.values()),
            resumed=resumed,
            failures=failures,
            scopes=scopes,
            missing=missing(tally, finding_keys(graph)),
            uncertain=counts(tally, "uncertain"),
            asked=[
                key
                for key in finding_keys(graph)
                if key in graph.rules.unknowns.asked and graph.rules.unknowns.asked[key].asked_as == key
            ],
            text_columns=self._read_from,
            time_columns=self._times,
            left_out=self.left_out,
            unread=counts(tally, "unread"),
        )


def _chosen(columns: dict[str, type], asked: Sequence[str]) -> dict[str, type]:
    """In the order asked. A name may hold *, and the prefix that it gets beside a column of the user's."""
    chosen: dict[str, type] = {}
    for name in filter(None, (column_key(part) for names in asked for part in re.split("[,，]", names))):
        found = [cell for cell in columns if fnmatchcase(column_key(cell), name) or f"hsystem.{cell}" == name]
        if not found and name != "error":
            similar = get_close_matches(name, columns, n=1)
            hint = (
                f"did you mean {similar[0]}?" if similar else "your own are always kept, and docs/batch.md has the rest"
            )
            raise InputError(f"--columns: the result has no column '{shown(name)}': {hint}")
        chosen |= {cell: columns[cell] for cell in found}
    return chosen if asked else columns
