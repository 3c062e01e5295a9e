"""What the page says of its documents' order."""

from collections.abc import Iterator, Sequence

from hsystem.core.results import Result
from hsystem.findings.record.reading import ReadRecord
from hsystem.findings.values.periods import Period, read_date
from hsystem.reasoning.wording import Wording
from hsystem.service.page.entries import SheetEntry


def surely_first(record: ReadRecord, added: Sequence[str]) -> int | None:
    """The one document with no time, if it was on the page before any other was written.

    It would otherwise be read last, and the first note's GCS would stand in place of the newest.
    """
    present = [entry for entry in record.entries if not entry.is_past]
    untimed, periods = [one.number for one in present if not one.period], [one.period for one in present if one.period]
    if len(untimed) != 1 or not periods or (came := read_date(added[untimed[0]])) is None:
        return None
    return untimed[0] if all(Period.of(came).order(period) > 0 for period in periods) else None


def timing_alerts(result: Result, placed: int | None, words: Wording) -> Iterator[SheetEntry]:
    kinds = {
        "untimed": [one for one in result.documents if not (one.time or one.past)],
        "placed": [one for one in result.documents if one.document == placed],
        "past": [one for one in result.documents if one.past],
    }
    for kind, documents in kinds.items():
        if documents:
            numbers = words.listed([str(number + 1) for number in sorted(one.document for one in documents)])
            time = (documents[0].time or "").replace("T", " ")
            yield SheetEntry(kind, kind, "!", words.phrase(f"documents_{kind}", numbers=numbers, time=time), "")
