"""Clock times and dates, and which of two is later."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Literal, NamedTuple

from hsystem.findings.language import CLOCK_IDIOMS, TIMES
from hsystem.findings.mentions.mention import Mention
from hsystem.findings.values.numbers import in_digits

_LABELS = ("TIME", "ONSET_AT", "ARRIVAL_AT")
_MONTHS = TIMES.month.pattern.split("|")
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?:[ ,/-]*(?P<year>(?:19|20)[0-9]{2}(?! ?h\b| ?h[ro])|(?<=[a-z][/-])[0-9]{2}(?![0-9:])))?"
_NOT_A_CLOCK = r"(?![0-9:]| ?[ap]\.?m\b)"
_DATES = [
    TIMES.year_month_day,
    TIMES.month_day,
    re.compile(rf"(?P<year>(?:19|20)[0-9]{{2}})[/-]{_MONTH}[/-]{_DAY}"),
    re.compile(rf"(?<![0-9:])(?<![0-9][.h])(?<![0-9] : ){_DAY}(?: of)?[ /-]?{_MONTH}{_YEAR}"),
    re.compile(rf"\b{_MONTH}(?: the |[ /-]){_DAY}{_NOT_A_CLOCK}{_YEAR}"),
    re.compile(
        rf"(?<![0-9:])(?P<first>[0-9]{{1,2}})(?:[/-]|\.(?=[0-9]{{1,2}}\.[0-9]))(?P<second>[0-9]{{1,2}}){_NOT_A_CLOCK}"
        r"(?:[/.-](?P<year>[0-9]{4}|[0-9]{2})(?![0-9:]))?"
    ),
]
_RELATIVE_DAYS = (
    (TIMES.three_days_ago, -3),
    (TIMES.two_days_ago, -2),
    (TIMES.yesterday, -1),
    (TIMES.next_day, 1),
    (TIMES.today, 0),
)
# Not the numeral in a weekday's name, as in 周三.
_NUMBER_WORD = re.compile(
    r"\b(?:(?:twen|thir|for|fif)ty[ -])?[a-z]{3,9}\b|(?<![周期拜])[〇零一二两三四五六七八九十]{1,4}"
)
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_CHINESE_DIGITS = str.maketrans("〇零一二三四五六七八九", "00123456789")
_MINUTES_TO = re.compile(r" less ([0-9]{1,2})")  # As the idioms write "a quarter to".
_LONGEST = 200  # Characters.
_SMALL_HOURS = 5  # Until then, a time "at night" is after midnight.
_FIRST_YEAR = 1969  # Of those that two digits can mean, as in POSIX.
_DAY_WORDS_BEFORE = 16  # Characters.
_LEAP_YEAR = 2000  # For a date with no year.
_FARTHEST_DAYS, _FARTHEST_BY_CLOCK_ALONE = 31, 10  # Days and hours. Farther apart, the order could be either.

Calendar = Literal["dated", "yearless", "relative", "stay", "operation"]


class Time(NamedTuple):
    hour: float | None = None  # Of the day.
    days: tuple[int, ...] = ()  # Numbered in its calendar. 3/4 has two readings.
    calendar: Calendar | None = None

    def __str__(self) -> str:
        """As ISO 8601 as far as it is known; "day -1" is yesterday."""
        clock = "" if self.hour is None else "{:02}:{:02}".format(*divmod(round(self.hour * 60), 60))
        if self.calendar in ("dated", "yearless"):
            dates = [date.fromordinal(day).isoformat() for day in dict.fromkeys(self.days)]
            day = " or ".join(one if self.calendar == "dated" else f"-{one[4:]}" for one in dates)
            return "T".join(filter(None, (day, clock)))
        prefix = "postoperative day" if self.calendar == "operation" else "day"
        return f"{prefix} {self.days[0]} {clock}".strip() if self.days and self.days != (0,) else clock or "day 0"

    @property
    def is_today(self) -> bool:
        return self.calendar == "relative" and self.days == (0,)

    def hours_until(self, other: "Time") -> float | None:
        """For a time that is known to be the later, such as arrival after onset."""
        if other.days and (hours := self._hours_by_day(other)) is not None:
            return hours if 0 < hours <= 24 * _FARTHEST_DAYS else None
        if self.hour is None or other.hour is None or (self.days and other.days and not self.is_today):
            return None
        return (other.hour - self.hour) % 24 or None  # One time, said twice, is no interval.

    def order(self, other: "Time") -> int:
        """1 if the other is later, -1 if it is earlier, and 0 if that cannot be told."""
        hours = self._hours_by_day(other)
        undated = all(not time.days or time.is_today for time in (self, other))
        if hours is None and self.hour is not None and other.hour is not None and undated:
            nearest = (other.hour - self.hour + 12) % 24 - 12
            hours = nearest if abs(nearest) <= _FARTHEST_BY_CLOCK_ALONE else None
        return 0 if not hours else 1 if hours > 0 else -1

    def _hours_by_day(self, other: "Time") -> float | None:
        first, second = self._comparable_to(other), other._comparable_to(self)
        if not first.days or first.calendar != second.calendar:
            return None
        steps = {
            (late - early + 183) % 366 - 183 if first.calendar == "yearless" else late - early
            for early, late in zip(first.days * 2, second.days * 2, strict=False)
        }
        days = min(steps, key=abs)  # Of day-first and month-first, the reading that keeps them within one illness.
        if any(step * days < 0 and abs(step) <= _FARTHEST_DAYS for step in steps):
            return None
        return 24 * days + (0 if first.hour is None or second.hour is None else second.hour - first.hour)

    def _comparable_to(self, other: "Time") -> "Time":
        if self.calendar is None and other.calendar == "relative" and not other.is_today:
            # Beside "yesterday", a bare time is today's. Beside "this morning", 23:00 may be last night's.
            return Time(self.hour, (0,), "relative")
        if self.calendar == "dated" and other.calendar == "yearless":
            days = tuple(date.fromordinal(day).replace(year=_LEAP_YEAR).toordinal() for day in self.days)
            return Time(self.hour, days, "yearless")
        return self


def read_times(mentions: Sequence[Mention], folded: str) -> dict[int, Time]:
    """By where each one's mention starts."""
    times, previous_end = {}, 0
    for mention in mentions:
        if mention.label in _LABELS:
            before = folded[max(mention.start - _DAY_WORDS_BEFORE, previous_end) : mention.start]
            if (time := parse_time(mention.words, re.split("[.。;\n]", before)[-1])) != Time():
                times[mention.start] = time
        previous_end = mention.end
    return times


def parse_time(words: str, before: str = "") -> Time:
    """`before` are the words that lead up to it, which may name the day and the part of the day."""
    text = CLOCK_IDIOMS.rewritten(_NUMBER_WORD.sub(_digits, words[:_LONGEST]))
    days, calendar, rest = _day(text)
    hour = _hour(rest, part[0] if (part := TIMES.part_of_day.search(before)) else "")
    if not days:
        said = f"{before} {text}"
        days = tuple(day for pattern, day in _RELATIVE_DAYS if pattern.search(said))[:1]
        calendar = "relative" if days else None
        if hour is not None and hour < _SMALL_HOURS and TIMES.last_night.search(said):
            hour += 24
    if hour is not None and hour >= 24:
        hour, days = hour - 24, tuple(day + 1 for day in days)
    return Time(None if hour is None else _exact(hour), days, calendar)


def _exact(hour: float) -> float:
    """So that one time is one number, however it was worked out."""
    hours, minutes = divmod(round(hour * 60), 60)
    return hours + minutes / 60


def _digits(word: re.Match[str]) -> str:
    """One number at a time, since "eleven thirty" is two."""
    if word[0] in _ORDINALS:
        return f"{_ORDINALS.index(word[0]) + 1}th"
    if (len(word[0]) == 4 or word[0][0] in "〇零") and (digits := word[0].translate(_CHINESE_DIGITS)).isdigit():
        return digits  # A year, 二〇二六, or minutes, 零五.
    return word[0] if word[0] == "half" else in_digits(word[0])


def _day(text: str) -> tuple[tuple[int, ...], Calendar | None, str]:
    """Its readings, their calendar, and the text without it."""
    for pattern in _DATES:
        if (found := pattern.search(text)) and (days := _ordinals(found.groupdict())):
            return days, "dated" if found.groupdict().get("year") else "yearless", text.replace(found[0], " ")
    if (word := TIMES.numbered_day.search(text)) and (number := TIMES.day_number.match(text, word.end())):
        return (int(number[1]),), "operation" if word["after"] else "stay", text[number.end() :]
    return (), None, text


def _ordinals(parts: dict[str, str | None]) -> tuple[int, ...]:
    numbers = {name: int(part) for name, part in parts.items() if part and part.isdigit()}
    if (year := numbers.get("year", _LEAP_YEAR)) < 100:
        year = _FIRST_YEAR + (year - _FIRST_YEAR) % 100
    if "first" in numbers:
        readings = [(numbers["first"], numbers["second"]), (numbers["second"], numbers["first"])]
    else:
        readings = [(_MONTHS.index(name) + 1 if (name := parts.get("name")) else numbers["month"], numbers["day"])]
    days = []
    for month, day in readings:
        with suppress(ValueError):
            days.append(date(year, month, day).toordinal())
    return tuple(days)


def _hour(text: str, part_of_day: str) -> float | None:
    """From the midnight that begins the day. The one that ends it is 24."""
    if not (clock := TIMES.clock.search(text := TIMES.elapsed.sub(" ", text))):
        return None
    hour, minute = int(clock["hour"] or clock["hours"]), int(clock["minute"] or clock["minutes"] or 0)
    if hour > 24 or minute > 59:
        return None
    if minutes_to := _MINUTES_TO.match(text, clock.end()):
        hour, minute = (hour - 1) or 12, 60 - int(minutes_to[1]) % 60
    return _on_24_hour_clock(hour, f"{part_of_day} {text}") + minute / 60


def _on_24_hour_clock(hour: int, words: str) -> int:
    if not 0 < hour <= 12:
        return hour
    if TIMES.before_noon.search(words):
        return hour % 12
    if TIMES.after_noon.search(words) or (hour < _SMALL_HOURS and TIMES.midday.search(words)):
        return hour % 12 + 12
    return hour + 12 if hour >= _SMALL_HOURS and TIMES.night.search(words) else hour
