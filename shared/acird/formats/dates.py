"""Dates as people, spreadsheets and browsers write them. A date with no zone is in UTC."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from enum import Enum, auto

from dateutil import parser

from acird.errors import InputError
from acird.formats.month_names import in_english

_LONGEST_DATE = 100
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_SECONDS_FROM_1601 = 11_644_473_600
_CHROME_DIGITS = 17
_SECONDS_TO_1980, _SECONDS_TO_2100 = 315_532_800, 4_102_444_800
_FILLER, _OTHER_FILLER = datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC)

_NUMBER = re.compile(r"\d{1,20}(?:\.\d{1,9})?")
_UNIX_TIME = re.compile(r"(?:\d{9,10}|\d{13}|\d{15,17})(?:\.\d+)?")
_SPREADSHEET_DAYS = re.compile(r"[2-6]\d{4}(?:\.\d+)?")
_YEAR_FIRST = re.compile(r"^\D*\d{4}|\d{4}([-/.]) ?\d\d?\1")
_YEAR_LAST = re.compile(r"(?<![\d./:-])(\d\d?)([-/. ]) ?(\d\d?)\2 ?(?:\d\d){1,2}(?![\d:])")
# What dateutil would not read, or would misread, and the same thing in a form that it reads.
_RESPELLINGS = {
    r"(\d+) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日號号일]?": r"\1-\2-\3 ",
    r"(?:星期|週|周)[一二三四五六日天]|\(.*\)": " ",
    r"上午 ?([\d:]+)": r" \1 AM",
    r"下午 ?([\d:]+)": r" \1 PM",
    # Finnish and Danish part hours from minutes by a dot.
    r"(?<=\d{4}) (?:klo |kl\. )?(\d\d?)\.(\d\d)\.(\d\d)$": r" \1:\2:\3",
    r"(?<=\d{4}) (?:klo |kl\. )?(\d\d?)\.(\d\d)$": r" \1:\2",
    # It takes GMT+8 for eight hours behind, as POSIX does.
    r"(?:GMT|UTC)(?=[+-]\d)": "",
}


class DateOrder(Enum):
    """Which comes first in a date such as 01/02/2024."""

    DAY_FIRST = auto()
    MONTH_FIRST = auto()
    UNKNOWN = auto()


def unknown_order() -> DateOrder:
    return DateOrder.UNKNOWN


def order_of(dates: Iterable[str]) -> DateOrder:
    """Find the order that a column's dates show. It is unknown if they show none, or both."""
    shown = set()
    for written in dates:
        if found := _YEAR_LAST.search(_respelled(written[:_LONGEST_DATE])):
            first, second = int(found[1]), int(found[3])
            if second <= 12 < first <= 31:
                shown.add(DateOrder.DAY_FIRST)
            elif first <= 12 < second <= 31:
                shown.add(DateOrder.MONTH_FIRST)
    return shown.pop() if len(shown) == 1 else DateOrder.UNKNOWN


def read_date(written: str, find_order: Callable[[], DateOrder] = unknown_order) -> datetime | None:
    """Read a date, or raise an `InputError` that says how to write it.

    `find_order` is called only for a date that can be read in two ways.
    """
    written = written.strip()
    if written in ("", "0"):
        return None
    shown = " ".join(written[:_LONGEST_DATE].split())
    try:
        month_first, day_first = _readings(written)
    except (ValueError, ArithmeticError):
        raise InputError('"{0}" is not a whole date; write it like 2024-01-31', shown) from None
    if month_first == day_first:
        return month_first
    match find_order():
        case DateOrder.DAY_FIRST:
            return day_first
        case DateOrder.MONTH_FIRST:
            return month_first
        case DateOrder.UNKNOWN:
            raise InputError(
                '"{0}" could be {1} or {2}; write it as one of those',
                shown,
                day_first.date(),
                month_first.date(),
            )


def read_unix_time(written: str) -> datetime | None:
    """Read seconds, milliseconds or microseconds since 1970. Anything else, and 0, is no date."""
    if not _NUMBER.fullmatch(written := written.strip()):
        return None
    # Chrome counts microseconds from 1601.
    if len(written) == _CHROME_DIGITS and written.isdecimal():
        written = str(int(written) - _SECONDS_FROM_1601 * 1_000_000)
    # Their size tells the units apart.
    for per_second, earliest in ((1, 0), (1_000, _SECONDS_TO_1980), (1_000_000, _SECONDS_TO_1980)):
        seconds = Decimal(written) / per_second
        if earliest < seconds < _SECONDS_TO_2100:
            return _UNIX_EPOCH + timedelta(microseconds=int(seconds * 1_000_000))
    return None


def in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _readings(written: str) -> tuple[datetime, datetime]:
    """Read a date with its month first, and with its day first. Mostly the two are the same."""
    if len(written) > _LONGEST_DATE:
        raise ValueError("too long for a date")
    if moment := _machine_written(written):
        return moment, moment
    text = _respelled(written)
    try:
        return _both_readings(text)
    except ValueError:
        return _both_readings(in_english(text))


def _both_readings(text: str) -> tuple[datetime, datetime]:
    month_first = _parse(text, day_first=False)
    # dateutil fills in a missing year, month or day, and takes 310124 or 113/1/31 for dates.
    if month_first != _parse(text, day_first=False, filler=_OTHER_FILLER):
        raise ValueError("a part of the date is missing")
    if month_first.year < 1_000 or (_NUMBER.fullmatch(text) and len(text) < len("20240131")):
        raise ValueError("the year is not written out")
    return month_first, month_first if _YEAR_FIRST.search(text) else _parse(text, day_first=True)


def _machine_written(written: str) -> datetime | None:
    """Read a Unix time, a spreadsheet's count of days, or ISO 8601."""
    if _UNIX_TIME.fullmatch(written):
        return read_unix_time(written)
    if _SPREADSHEET_DAYS.fullmatch(written):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(written) * 24 * 60 * 60))
    # Python would take the ninth digit of 20240131093000 for the T between date and time.
    if not written.isdigit():
        with suppress(ValueError):
            return in_utc(datetime.fromisoformat(written))
    return None


def _respelled(written: str) -> str:
    text = unicodedata.normalize("NFKC", written)
    for pattern, replacement in _RESPELLINGS.items():
        text = re.sub(pattern, replacement, text)
    return text.strip()


def _parse(text: str, *, day_first: bool, filler: datetime = _FILLER) -> datetime:
    return in_utc(parser.parse(text, dayfirst=day_first, default=filler, tzinfos=_zone_offset))


def _zone_offset(name: str | None, offset: int | None) -> int:
    if name and offset is None:
        raise ValueError("a name such as CST stands for several zones")
    return offset or 0
