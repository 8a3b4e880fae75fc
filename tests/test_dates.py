from datetime import date

import polars as pl
import pytest

from sentiport.batches import Spool
from sentiport.formats.dates import AmbiguousDatesError, dates_in
from sentiport.formats.frames import InputFrame
from sentiport.formats.reviews import Chooser


def days(*cells, order=None):
    column = pl.DataFrame({"when": cells})
    return dates_in(Spool(column.iter_slices(1)), "when", order).days(column).to_list()


def date_column(frame):
    table = InputFrame(frame).table()
    return Chooser(table.name, table.columns, table.batches).date(None, None, [])


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-04", "2024-03-04T23:30:00-08:00", "2024/03/04", "20240304", "March 4, 2024"),
        *("4th Mar 2024", "Mon, 04 Mar 2024 10:00:00 GMT", "45355", "45355.75", "1709546400"),
        *("1709546400000", "2024/03/04 - 10:00", "Reviewed in Canada on March 4, 2024"),
        *("1709546400000.0", "1709546400000000", "1709546400000000000", "1709546400.25"),
    ],
)
def test_spellings(cell):
    assert days(cell, "") == [date(2024, 3, 4), None]


def test_the_order_is_decided_for_the_whole_column():
    assert days("01/02/2024", "13/02/2024")[0] == date(2024, 2, 1)
    assert days("Thu 01/02/2024 9:00", "Tue 13/02/2024 10:00")[0] == date(2024, 2, 1)
    assert days("01/02/2024", "02/13/24 9:00")[0] == date(2024, 1, 2)
    assert days("01.02.2024", "02/13/2024", order="dmy") == [date(2024, 2, 1), None]


@pytest.mark.parametrize("cells", [("01/02/2024", "03/04/2024"), ("13/01/2024", "01/13/2024")])
def test_an_unclear_order_is_never_guessed(cells):
    with pytest.raises(AmbiguousDatesError, match="--date-order"):
        days(*cells)


def test_a_date_with_no_year_is_not_made_up():
    assert days("2024-03-04", "2024-03-05", "3 weeks ago", "March 4")[2:] == [None, None]


def test_the_reviews_own_date_is_chosen():
    table = pl.DataFrame(
        {"order": ["45355"], "version": ["1.2.24"], "repliedAt": ["2024-05-05"]}
        | {
            "date_of_stay": ["2024-01-01"],
            "Date of review": ["2024-03-04"],
            "time_spent": ["45000"],
        }
    )
    assert date_column(table).column == "Date of review"
    assert date_column(table.select("order", "version", "repliedAt", "time_spent")) is None
