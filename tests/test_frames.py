import pickle
import re
from datetime import date
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sentiport

COLUMNS = {
    "review": ["The lid is dreadful.", None, "Superb lens, dreadful strap."],
    "Status": [1.5, None, 3.0],
    "date": [date(2026, 1, 2), date(2026, 1, 3), None],
    "stars": [1, 5, 3],
}


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_comes_back_as_its_own_kind(kind, starter, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = kind(COLUMNS)
    run = sentiport.analyze(frame, model=starter)
    assert {type(own) for own in (run.reviews, run.mentions, run.requests, run.themes)} == {
        type(frame)
    }
    reviews, mentions = (pa.table(own).to_pydict() for own in (run.reviews, run.mentions))
    assert list(reviews)[:6] == ["row", "review", "input_Status", "date", "stars", "sentiment"]
    assert (reviews["date"], reviews["stars"]) == (COLUMNS["date"], COLUMNS["stars"])
    expected = starter.predict(COLUMNS["review"])
    for name in ("sentiment", "confidence", "status"):
        assert reviews[name] == [getattr(p, name) for p in expected]
    assert mentions["aspect"] == [m.aspect for p in expected for m in p.mentions]
    assert run.facts["columns"] == {
        "text": ["review"],
        "date": "date",
        "rating": "stars",
        "by": None,
    }
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "index",
    [pd.Index([7, 7, 2], name="id"), pd.MultiIndex.from_tuples([("a", 2), ("a", 1), ("b", 1)])],
)
def test_pandas_keeps_its_index_and_odd_columns(index, starter, tmp_path):
    frame = pd.DataFrame({0: COLUMNS["review"], "mixed": [1, "a", [2]]}, index)
    before = frame.copy()
    run = sentiport.analyze(frame, tmp_path / "out", text=0, model=starter)
    pd.testing.assert_frame_equal(run.reviews[[0, "mixed"]], before)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_index_equal(run.mentions.index, index[[0, 2, 2]])
    assert sentiport.report(tmp_path / "out").mentions["aspect"].to_list() == [
        "lid",
        "lens",
        "strap",
    ]


@pytest.mark.parametrize(
    ("given", "cause"), [(["Fine"], "not a list"), (pl.DataFrame({"text": []}), "holds no reviews")]
)
def test_what_is_no_table_of_reviews_is_refused(given, cause, starter):
    with pytest.raises(sentiport.SentiportError, match=cause):
        sentiport.analyze(given, model=starter)


def test_a_run_shows_its_report_in_a_notebook_and_can_be_sent(starter, browser):
    run = sentiport.analyze(pl.DataFrame(COLUMNS), model=starter)
    assert repr(run) == "<sentiport.Run of 3 rows; top complaints: lid, strap>"
    assert pickle.loads(pickle.dumps(run)).mentions.equals(run.mentions)
    with browser.new_page() as page:
        page.set_content(run._repr_html_())
        report = page.frame_locator("iframe")
        report.locator("#fix .count").first.click()
        assert report.locator("dialog q").inner_text() == "The lid is dreadful."
        report.locator("dialog form button").click()
        assert not report.locator("dialog").is_visible()


def test_the_how_to_runs(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "reviews.csv").write_bytes(sample.read_bytes())
    page = (Path(__file__).parents[1] / "docs/frames.md").read_text("utf-8")
    names = {}
    exec("".join(re.findall(r"(?s)```python\n(.*?)```", page)), names)
    assert len(names["complaints"]) == (names["run"].mentions["sentiment"] == "negative").sum() > 50


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_changing_the_frame_afterwards_changes_no_result(kind, starter):
    frame = kind(COLUMNS)
    run = sentiport.analyze(frame, model=starter)
    if kind is pd.DataFrame:
        frame.loc[0, "stars"] = 4
    else:
        frame.replace_column(3, frame["stars"].reverse())
    assert list(run.reviews["stars"]) == COLUMNS["stars"]
