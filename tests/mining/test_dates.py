import re
from datetime import UTC, date, datetime

import polars as pl
import pytest

from silsilah import SilsilahError
from silsilah.mining.dates import TimeSyntax, convert_times

DAYS = [date(2024, 2, 1), date(2024, 2, 13)]
MOMENTS = [datetime(2024, 2, 1, 0, 5), datetime(2024, 2, 13, 14, 30)]
ZONED = [moment.replace(tzinfo=UTC) for moment in MOMENTS]
SPELLINGS = [
    (["-3", "+7"], [-3, 7]),
    (["−3", "7.0", "8,00"], [-3, 7, 8]),
    (["99999", "1e+05", "1.5E+03"], [99_999, 100_000, 1500]),
    (["2024-02-01", "2024-02-13"], DAYS),
    (["1700000000.123", "0,5", "1"], [1700000000.123, 0.5, 1]),
    (["1,200", "1,234,567"], [1200, 1234567]),
    (["2024-02", "Maret 2024"], [DAYS[0], date(2024, 3, 1)]),
    (["١ فبراير ٢٠٢٤", "Selasa, ١٣ Pebruari 2024"], DAYS),
    (["13/01/00", "31/12/1999"], [date(2000, 1, 13), date(1999, 12, 31)]),
    (["01/02/2024 00.05", "13/02/2024 pukul 14.30.00"], MOMENTS),
    (["2024-02-01 05:35+05:30", "13 Feb 2024 21.30 WIB"], ZONED),
    (["20240201T000500Z", "13/Feb/2024:15:30:00 +0100"], ZONED),
    (["2024/2/1", "2024/2/13"], DAYS),
    (["01/02/2024", "13/02/2024"], DAYS),
    (["2/1/2024", "2/13/2024"], DAYS),
    (["2/1/24", "2/13/24"], DAYS),
    (["01.02.2024"], DAYS[:1]),
    (["02/02/2024"], [date(2024, 2, 2)]),
    (["1 Feb 2024", "13-Feb-24"], DAYS),
    (["February 1st, 2024", "Tue, 13 Februari 2024"], DAYS),
    (["2024-02-01", "13/02/2024"], DAYS),
    (["2024-02-01 00:05:00", "2024-02-13 14:30:00"], MOMENTS),
    (["2024-02-01T00:05", "2024-02-13 14:30:00.000"], MOMENTS),
    (["2/1/2024 12:05 AM", "2/13/2024 2:30:00 pm"], MOMENTS),
    (["2024-02-01T07:05:00+07:00", "2024-02-13T14:30:00Z"], ZONED),
    (["2024-01-31 20:35 -0330", "2024-02-13 14:30 UTC"], ZONED),
    (["2024-02-01", "2024-02-13 14:30"], [datetime(2024, 2, 1), MOMENTS[1]]),
]
ERRORS = [
    (["01/02/2024", "03/04/2024"], 0, "ambiguous.*01 February 2024 or 02 January 2024"),
    (["24-02-01", "24-02-13"], 0, "ambiguous"),
    (["2024-01-01", "2024-13-01"], 1, "not a valid date"),
    (["2023-02-28", "2023-02-29"], 1, "not a valid date"),
    (["13/02/2024", "14/02/2024", "02/15/2024"], 2, "not a valid date"),
    (["2024-01-01", "2024-01-02", "5"], 2, "not a valid time"),
    (["2024-01-01 10:00", "2024-01-01 24:30"], 1, "time of day"),
    (["2024-01-01 10:00Z", "2024-01-01 11:00"], 1, "no time zone"),
    (["10:30"], 0, "not a valid time"),
    (["1", "1.000"], 1, "whole number"),
    (["1", "1.70907E+12"], 1, "whole number"),
    (["1", "NA"], 1, "whole number"),
    (["1", "9" * 19], 1, "64 bits"),
]


def parse_times(texts, date_order=None):
    return convert_times(pl.Series("t", texts), lambda row: f"row {row}", TimeSyntax(date_order))


@pytest.mark.parametrize(("texts", "expected"), SPELLINGS, ids=[case[0][-1] for case in SPELLINGS])
def test_spelling(texts, expected):
    assert parse_times([*texts, None, *texts]).to_list() == [*expected, None, *expected]


@pytest.mark.parametrize(("texts", "row", "cause"), ERRORS, ids=[case[0][-1] for case in ERRORS])
def test_error(texts, row, cause):
    with pytest.raises(
        SilsilahError, match=f'row {row}: column "t" holds "{re.escape(texts[row])}", .*{cause}'
    ):
        parse_times(texts)


def test_date_order_settles_an_ambiguous_date():
    assert parse_times(["01/02/2024"], "dmy").item() == date(2024, 2, 1)
    assert parse_times(["01/02/2024"], "mdy").item() == date(2024, 1, 2)


def test_nanoseconds_keep_events_apart():
    times = parse_times(["2024-01-01 00:00:00.000000001", "2024-01-01 00:00:00.000000003"])
    assert times.to_physical().diff()[1] == 2
