"""Times as people write them."""

import time
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from arena.contest.times import in_words, iso, read_time
from arena.errors import ArenaError

BERLIN = ZoneInfo("Europe/Berlin")
DEADLINE = datetime(2027, 3, 1, 22, 59, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "text",
    [
        *("2027-03-01 23:59", "2027-03-01T23:59:00", "2027/3/1 23:59", "2027-03-01T22:59:00.000Z"),
        *("2027-03-01T17:59-05:00", "2027-03-01 17:59:00 -0500", "2027-03-01 22:59:00 UTC"),
        *("1 March 2027 23:59", "March 1, 2027 11:59 PM", "Monday, 1 March 2027, 11:59\u202fPM"),
        *("Mar 1, 2027 at 11:59pm", "11.59 p.m. on the 1st of March 2027", "1-Mar-27 23:59"),
        *("01.03.2027 23:59", "1 March 2027, 23:59 CET", "1 Mar 2027 23h59 GMT+1"),
        *("Mon Mar 1 23:59:00 2027", "1.3.27 23:59", "2 Mar 27 0:59 GMT+2"),
    ],
)
def test_one_time_in_many_spellings(text: str) -> None:
    assert read_time(text, BERLIN) == DEADLINE


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("25/03/2027 09:05", "2027-03-25T09:05:00+01:00"),
        ("3/25/27 12:05 AM", "2027-03-25T00:05:00+01:00"),
        ("04/04/2027 12 pm", "2027-04-04T12:00:00+02:00"),
        ("2027-03-01 24:00", "2027-03-02T00:00:00+01:00"),
        ("2027-10-31 02:30 CET", "2027-10-31T02:30:00+01:00"),
        ("2027-10-31 02:30 CEST", "2027-10-31T02:30:00+02:00"),
        ("Thurs 2 Sept 27", "2027-09-02T23:59:59+02:00"),
        ("1 March 99", "2099-03-01T23:59:59+01:00"),
        ("28 March 2027", "2027-03-28T23:59:59+02:00"),
    ],
)
def test_what_a_time_means(text: str, meant: str) -> None:
    assert iso(read_time(text, BERLIN, end_of_day=True), BERLIN) == meant


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("01/02/2027 10:00", "1 February or 2 January. Write the date as 2027-02-01 or 2027-01-02"),
        ("2027-03-01", "no time of day. Add one, as in 2027-03-01 23:59"),
        ("2027-03-28 02:30", "does not exist"),
        ("2027-10-31 02:30", r"twice.*02:30:00\+02:00 or 2027-10-31T02:30:00\+01:00"),
        ("2027-02-30 10:00", "not a day of the calendar"),
        ("2027-03-01 25:00", "no clock shows"),
        ("2027-03-01 13:00 am", "no clock shows"),
        ("Friday 1 March 2027 10:00", "is a Monday"),
        ("2027-03-01 10:00 EST", "Give an offset"),
        ("1 March 10:00", "has no year"),
        ("0001-01-01 00:00", "in the year 1"),
        ("1 2 2027 10:00", "1 February or 2 January"),
        *(
            (text, "Write it as")
            for text in ("Monday, March 2027 10:00", "2027-03-01 10", "45/03/27")
        ),
        ("46447.5", "count of days"),
        *((text, "Write it as") for text in ("", "soon", "27-03-25 10:00", "9" * 5000)),
    ],
)
def test_a_doubtful_time_is_refused(text: str, message: str) -> None:
    with pytest.raises(ArenaError, match=message):
        read_time(text, BERLIN)


@pytest.mark.parametrize("name", ["UTC", "Europe/London", "Asia/Kathmandu", "America/Sao_Paulo"])
def test_what_is_written_reads_back(name: str) -> None:
    zone = ZoneInfo(name)
    assert read_time(iso(DEADLINE, zone), None) == DEADLINE
    assert read_time(in_words(DEADLINE, zone), zone) == DEADLINE


def test_no_zone_is_this_machines() -> None:
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
            time.tzset()
            assert read_time("2027-03-01 23:59", None) == DEADLINE
            assert in_words(DEADLINE, None) == "1 March 2027, 23:59 CET"
            for text, message in ("2027-03-28 02:30", "not exist"), ("2027-10-31 02:30", "twice"):
                with pytest.raises(ArenaError, match=message):
                    read_time(text, None)
    finally:
        time.tzset()
