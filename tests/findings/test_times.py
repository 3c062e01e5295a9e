"""Clock times and dates as notes write them, and that no string breaks their parsers."""

from datetime import date, datetime
from random import Random

import pytest

from hsystem.findings.values.periods import Period, read_date
from hsystem.findings.values.times import parse_time

WRITTEN = {
    "9 this morning": "09:00",
    "eleven thirty pm": "23:30",
    "half past seven in the evening": "19:30",
    "quarter to one pm": "12:45",
    "quarter to midnight": "23:45",
    "ten past six am": "06:10",
    "seven o'clock last night": "day -1 19:00",
    "2 am last night": "02:00",
    "midnight last night": "00:00",
    "12:30 am": "00:30",
    "12 noon": "12:00",
    "730pm": "19:30",
    "tomorrow 08:00": "day 1 08:00",
    "3 hours later at 14:20": "14:20",
    "second postoperative day": "postoperative day 2",
    "14-mar-26 08:10": "2026-03-14T08:10",
    "14-mar-98": "1998-03-14",
    "2026-mar-14": "2026-03-14",
    "march the 3rd 2026": "2026-03-03",
    "14 march 2030 hrs": "--03-14T20:30",
    "08:10 mar 14": "--03-14T08:10",
    "20260314 0810": "2026-03-14T08:10",
    "2026-03-14 24:00": "2026-03-15T00:00",
    "中午1点": "13:00",
    "中午11点": "11:00",
    "傍晚6点一刻": "18:15",
    "晚上12点": "00:00",
    "凌晨12点半": "00:30",
    "昨夜2点": "02:00",
    "昨晚十点零五分": "day -1 22:05",
    "周三十点": "10:00",
    "大前天": "day -3",
    "二〇二六年三月十四日": "2026-03-14",
    "26年3月14日": "2026-03-14",
}


@pytest.mark.parametrize(("words", "time"), WRITTEN.items())
def test_a_time_is_read_as_it_was_meant(words, time):
    assert str(parse_time(words)) == time


def test_the_words_before_a_time_give_its_part_of_the_day():
    assert str(parse_time("10:30", "last night at ")) == "day -1 22:30"


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("2026-03-14 08.10", datetime(2026, 3, 14, 8, 10)),
        ("14 Mar 2026", date(2026, 3, 14)),
        ("03/04/2026", None),
        ("2026-03-14 25:00", None),
    ],
)
def test_the_date_of_a_document_is_read_only_if_it_has_one_reading(written, time):
    assert read_date(written) == time


def test_no_jumble_of_times_breaks_a_parser():
    random, written = Random(1), Period.of(datetime(2024, 2, 29, 0, 30))
    pieces = [*"0123456789:/-. t²٣", "0000", "0001", "9999", "12-31", "24:00", *" ".join(WRITTEN).split(), *WRITTEN]
    earlier = parse_time("")
    for _ in range(3000):
        time = parse_time(words := "".join(random.choices(pieces, k=random.randint(1, 6))))
        assert str(time) and 0 <= (time.hour or 0) < 24, words
        assert time.order(earlier) == -earlier.order(time), words
        assert (placed := written.placing(time)) is None or placed.start <= datetime(2024, 2, 29, 3, 30), words
        assert (day := read_date(words)) is None or 1900 <= day.year < 2200, words
        earlier = time
