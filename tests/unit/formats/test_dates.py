from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acird.errors import InputError
from acird.formats.dates import DateOrder, order_of, read_date, read_unix_time

DAY = datetime(2024, 2, 1, tzinfo=UTC)
MOMENT = datetime(2024, 2, 1, 15, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "written",
    "2024-02-01|20240201|2024/2/1|2024.02.01|2024. 2. 1.|2024年2月1日|２０２４／２／１|2024年2月1日 星期四|"
    "1 Feb 2024|February 1st, 2024|01-Feb-24|45323".split("|"),
)
def test_a_day_however_it_is_written(written):
    assert read_date(written) == DAY


@pytest.mark.parametrize(
    "written",
    "1. Februar 2024|Do., 1. Feb. 2024|1er février 2024|01-févr.-24|jueves, 1 de febrero de 2024|"
    "1 февраля 2024 г.|1. helmikuuta 2024|1 lutego 2024|2024. február 1.|1 ŞUBAT 2024|"
    "2024년 2월 1일".split("|"),
)
def test_a_month_in_another_language(written):
    assert read_date(written) == DAY


def test_a_word_that_is_two_things_is_not_guessed():
    assert read_date("mar, 5 mar 2024") == datetime(2024, 3, 5, tzinfo=UTC)
    # November in Czech, and October in Croatian.
    with pytest.raises(InputError):
        read_date("5 listopad 2024")


@pytest.mark.parametrize(
    "written",
    [
        *("2024-02-01T15:30:00.000Z", "2024-02-01 23:30+08:00", "2024-02-01 15:30:00 UTC"),
        *("20240201153000", "202402011530", "45323.6458333"),
        *("1706801400", "1706801400.0", "1706801400000", "1706801400000000"),
        *("2024/2/1 下午 03:30:00", "2024年2月1日 15:30", "3:30 PM 2024/2/1"),
        "Thu, 01 Feb 2024 10:30:00 -0500",
        "Thu Feb 01 2024 23:30:00 GMT+0800 (Taipei Standard Time)",
        *("1. Februar 2024 um 15:30", "1 février 2024 à 15:30", "13351275000000000"),
        "February 1, 2024 at 03:30PM",
    ],
)
def test_a_time_however_it_is_written(written):
    saved = read_date(written)
    assert (saved, saved.tzinfo) == (MOMENT, UTC)


@pytest.mark.parametrize(
    "written",
    "soon|2024|Feb 2024|1 Feb|15:30|2024-02-30|113/1/31|310124|1.7E+09|1 Feb 2024 9:00 CST".split(
        "|"
    ),
)
def test_no_part_of_a_date_is_made_up(written):
    with pytest.raises(InputError, match="write it like 2024-01-31"):
        read_date(written)


@pytest.mark.parametrize("written", ["01/02/2024", "1.2.2024", "1-2-24", "Thu 01 02 2024 00:00"])
def test_the_order_of_day_and_month_is_not_guessed(written):
    with pytest.raises(InputError, match="could be 2024-02-01 or 2024-01-02"):
        read_date(written)
    assert read_date(written, lambda: DateOrder.DAY_FIRST) == DAY
    assert read_date(written, lambda: DateOrder.MONTH_FIRST).month == 1


@pytest.mark.parametrize(
    ("dates", "order"),
    [
        (["01/02/2024", "", "31.1.24 10:00"], DateOrder.DAY_FIRST),
        (["01/02/2024", "1/31/2024"], DateOrder.MONTH_FIRST),
        (["31/1/2024", "1/31/2024"], DateOrder.UNKNOWN),
        (["2024-01-31 10:20:30", "31 Jan 2024", "99/01/2024"], DateOrder.UNKNOWN),
    ],
)
def test_a_column_shows_its_order(dates, order):
    assert order_of(dates) is order


@pytest.mark.parametrize("written", ["0", "", "-5", "soon", "nan", "99999999999", "9" * 5_000])
def test_junk_is_no_unix_time(written):
    assert read_unix_time(written) is None


PIECES = [*"0129-/.:+ TZ年月日²", "2024", "99999", "Jan", "PM", "GMT", "inf", "h", "\x00"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_anything_is_a_date_or_a_clear_error(written):
    with suppress(InputError):
        saved = read_date(written)
        assert saved is None or saved.tzinfo is UTC
