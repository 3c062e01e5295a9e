"""Which documents tell of the present illness, and which other entries lie within it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from hsystem.formats.fhir.documents import FhirDocument
from hsystem.formats.fhir.facts import Fact
from hsystem.formats.fhir.inputs import instant
from hsystem.formats.fhir.record import ANOTHER_ILLNESS, WINDOW, FhirRecord

When = Literal["present", "unplaced", "recent", "past", "later"]
_BEFORE_THE_FIRST_NOTE = timedelta(hours=12)
_ACUTE = ("EMER", "IMP", "ACUTE", "OBSENC", "SS")  # An Encounter's classes.
_HEADING = 120  # Characters.
_YEAR = re.compile(r"(?<![0-9.:/])(?:19|20)[0-9]{2}(?![0-9]| ?(?:h|ml|mg|i?u)\b)|(?<=[0-9]/)20[0-9]{2}\b")


@dataclass(frozen=True, slots=True)
class Illness:
    papers: Sequence[FhirDocument]  # With those so old that the reader of a record knows them for another illness.
    earlier: Sequence[FhirDocument]  # Of another episode, which that reader would take for this one.
    began: datetime
    last: datetime
    encounters: frozenset[str]
    is_dated: bool  # If not, it is taken to be now.

    def holds(self, time: date | None) -> bool:
        """Whether this time may lie within it."""
        return time is None or instant(time) >= self.began - _BEFORE_THE_FIRST_NOTE

    def when(self, fact: Fact) -> When:
        is_own = fact.encounter in self.encounters
        if fact.time is None:
            is_alone = not self.is_dated and not (fact.encounter and self.encounters)
            return "present" if is_own or is_alone else "unplaced"
        time = instant(fact.time)
        lead = _BEFORE_THE_FIRST_NOTE if isinstance(fact.time, datetime) else timedelta(days=1)
        if time > self.last + (ANOTHER_ILLNESS if is_own else WINDOW):
            return "later"
        if is_own and (time >= self.began - WINDOW or not self.is_dated):
            return "present"
        if time >= self.began - (timedelta() if fact.encounter and self.encounters else lead):
            return "present"
        return "recent" if time > self.began - ANOTHER_ILLNESS else "past" if self.is_dated else "unplaced"


def present_illness(record: FhirRecord, shows_a_bleed: Callable[[Sequence[FhirDocument]], bool]) -> Illness:
    """It opens with the first episode of the last month that shows the bleed, or else with the present encounter's."""
    read = [paper for paper in record.papers if paper.text]
    episodes = _episodes([paper for paper in read if paper.time])
    apart = [n for n in range(1, len(episodes)) if _time(episodes[n][0]) - _time(episodes[n - 1][-1]) > ANOTHER_ILLNESS]
    latest = range(max(apart, default=0), len(episodes))  # The plan is for the latest state, whichever chart is open.
    own = (number for number in latest if any(record.encounter in one.encounters for one in episodes[number]))
    first = anchor = next(own, len(episodes) - 1)
    for number in range(anchor):
        if _time(episodes[anchor][0]) - _time(episodes[number][-1]) <= ANOTHER_ILLNESS and shows_a_bleed(
            episodes[number]
        ):
            first = number
            break
    dated = [paper for episode in episodes[first:] for paper in episode]
    began, last = (_time(dated[0]), _time(dated[-1])) if dated else (datetime.now(UTC),) * 2
    earlier = [one for episode in episodes[:first] for one in episode if began - _time(one) <= ANOTHER_ILLNESS + WINDOW]
    stays = {stay for paper in dated for stay in paper.encounters}
    undated = [paper for paper in read if not paper.time]
    of_years_ago = [one for one in undated if stays.isdisjoint(one.encounters) and _is_of_years_ago(one, began)]
    earlier += of_years_ago if len(of_years_ago) < len(read) else []
    left_out = set(map(id, earlier))
    stays |= {stay for paper in undated if id(paper) not in left_out for stay in paper.encounters}
    for name, stay in record.encounters.items():  # The emergency visit that led here may have left no note.
        start, end = stay.period.start, stay.period.end or stay.period.start
        if start and end and stay.kind.code in _ACUTE and began - WINDOW <= instant(end) and instant(start) <= last:
            stays.add(name)
    is_new = record.encounter and not record.is_old and all(record.encounter not in one.encounters for one in read)
    encounters = frozenset(stays | {str(record.encounter)} if is_new else stays)
    return Illness([one for one in read if id(one) not in left_out], earlier, began, last, encounters, bool(dated))


def _episodes(papers: Sequence[FhirDocument]) -> list[list[FhirDocument]]:
    """Runs of documents that share an encounter or lie close together, such as an emergency visit and its admission."""
    last_of = {stay: number for number, paper in enumerate(papers) for stay in paper.encounters}
    episodes, open_until = list[list[FhirDocument]](), -1
    for number, paper in enumerate(papers):
        gap = _time(paper) - _time(papers[number - 1])
        if not episodes or gap > (ANOTHER_ILLNESS if number <= open_until else WINDOW):
            episodes.append([])
        episodes[-1].append(paper)
        open_until = max([open_until, *(last_of[stay] for stay in paper.encounters)])
    return episodes


def _time(paper: FhirDocument) -> datetime:
    return instant(paper.time or date.max)


def _is_of_years_ago(paper: FhirDocument, began: datetime) -> bool:
    years = _YEAR.findall(f"{paper.title}\n{paper.text[:_HEADING]}")
    return bool(years) and max(map(int, years + _YEAR.findall(paper.text))) < (began - ANOTHER_ILLNESS).year
