"""Stretches of real time, in which documents and what they tell can be compared."""

import re
from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple

from hsystem.core.folding import fold
from hsystem.findings.values.times import Time, parse_time

_DAY, _MINUTE = timedelta(days=1), timedelta(minutes=1)
_WRITTEN_OVER = timedelta(hours=3)  # A note may go on for so long after the time that it bears.
_LONGEST_TIME = 64  # Characters.
_YEARS = range(1900, 2200)
# 26/03/14 has its year at either end; 24:00 is the next day's; and Windows writes midnight as 上午 12:00.
_TWO_READINGS = re.compile(r"^ *[0-9]{2}[-/.](?:0?[0-9]|1[0-2])[-/.][0-9]{2}(?![0-9])|[ t]24[:：时点]|上午 ?12")
_DOTTED_CLOCK = re.compile(r"(?<=[ Tt][0-9]{2})\.(?=[0-9]{2} *$)")  # `fromisoformat` would read 08.10 as 08:00:00.1.


class Period(NamedTuple):
    """By the hospital's clock. A date alone is its whole day."""

    start: datetime
    end: datetime

    def __str__(self) -> str:
        return self.start.isoformat(timespec="minutes") if self.is_moment else self.start.date().isoformat()

    @classmethod
    def of(cls, time: date, zone: tzinfo | None = None) -> "Period":
        """`zone` is the hospital's, for a time that names its own."""
        if not isinstance(time, datetime):
            midnight = datetime(time.year, time.month, time.day)
            return cls(midnight, midnight + _DAY - _MINUTE)
        moment = (time.astimezone(zone) if time.tzinfo else time).replace(tzinfo=None)
        return cls(moment, moment)

    @property
    def is_moment(self) -> bool:
        return self.start == self.end

    def order(self, other: "Period") -> int:
        """1 if the other is later, -1 if it is earlier, and 0 if they overlap."""
        return (other.start > self.end) - (other.end < self.start)

    def placing(self, stated: Time) -> "Period | None":
        """When a time that is stated in a document of this period was, if that can be told."""
        today, limit = Period.of(self.start.date()).start, self.end + _WRITTEN_OVER
        if stated.calendar in ("stay", "operation"):
            return None
        if stated.calendar == "relative":
            days = [today + stated.days[0] * _DAY]
        elif stated.calendar is None:
            days = [today + _DAY, today, today - _DAY]
        else:
            days = [datetime.fromordinal(day) for day in stated.days]
        if stated.calendar == "yearless":  # Counted from the first of the month, since a year may lack 29 February.
            years = (today.year, today.year - 1)
            days = [day.replace(year=year, day=1) + (day.day - 1) * _DAY for day in days for year in years]
        moment = max((at for day in days if (at := day + timedelta(hours=stated.hour or 0)) <= limit), default=None)
        if moment is None or (stated.hour is None and moment == today):
            return None
        return Period.of(moment.date() if stated.hour is None else moment)


def read_date(written: object) -> date | None:
    """A date, with its time of day if it has one. None if it has no year, or day and month could be swapped."""
    if isinstance(written, str) and len(written) <= _LONGEST_TIME:
        written = _DOTTED_CLOCK.sub(":", written)
        for kind in (date, datetime):
            try:
                return read_date(kind.fromisoformat(written.strip().upper()))
            except ValueError:
                continue
        time = parse_time(folded := fold(written))
        has_a_bad_clock = time.hour is None and ":" in folded
        return None if has_a_bad_clock or _TWO_READINGS.search(folded) else read_date(dated(time))
    return written if isinstance(written, date) and written.year in _YEARS else None


def dated(time: Time) -> date | None:
    if time.calendar != "dated" or len(set(time.days)) > 1:
        return None
    day = datetime.fromordinal(time.days[0])
    return day.date() if time.hour is None else day + round(time.hour * 60) * _MINUTE
