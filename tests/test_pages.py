import pytest

import sentiport

HOSTILE = "The battery is awful <script>alert(1)</script> {{ x }} <img src=x onerror=alert(1)>"


def test_a_bar_opens_onto_highlighted_quotes(open_page, sample, tmp_path):
    run = sentiport.analyze(sample, tmp_path)
    page = open_page(tmp_path / "report.html")
    negative = (run.reviews["sentiment"] == "negative").sum()
    assert f"negative ({negative})" in page.inner_text("#overall")

    top = run.ranking().row(0, named=True)
    first = page.locator("details").first
    assert first.locator(".name").inner_text() == top["theme"]
    assert not first.locator("mark").first.is_visible()
    first.locator("summary").click()
    assert first.locator("mark").first.is_visible()
    assert top["theme"] in first.locator("mark").first.inner_text().lower()

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_bars_diverge_in_proportion_and_reviews_stay_text(open_page, tmp_path):
    lines = [HOSTILE, "The battery is poor.", "The battery is great.", "", "Hello"]
    (tmp_path / "<b>.txt").write_text("\n".join(lines))
    sentiport.analyze(tmp_path / "<b>.txt", tmp_path / "out")
    page = open_page(tmp_path / "out/report.html")
    assert "<b>.txt: 4 of 5 rows analysed, 1 empty." in page.inner_text("header")

    battery = page.locator("details").first
    left, right = (bar.bounding_box() for bar in battery.locator("summary i").all())
    assert left["width"] == pytest.approx(2 * right["width"], abs=1)
    assert left["x"] + left["width"] == pytest.approx(right["x"], abs=3)
    battery.locator("summary").press("Enter")
    assert HOSTILE in battery.inner_text()
    assert page.locator("script, img").count() == 0


def test_explaining_an_encoder(command, open_page, tmp_path):
    result = command("explain", HOSTILE + " [bold] \x1b[2J", "--out", "why.html")
    assert "[bold]" in result.stdout
    assert "\x1b" not in result.stdout
    assert ["battery", "negative", "awful"] in [x.split()[:3] for x in result.stdout.splitlines()]
    page = open_page(tmp_path / "why.html")
    assert HOSTILE in page.inner_text(".passage")
    assert page.locator("mark.negative").first.inner_text() == "battery"


def test_explain_replaces_only_its_own_page(tmp_path):
    sentiport.explain("Fine.", out=tmp_path / "a.html")
    sentiport.explain("Dreadful.", out=tmp_path / "a.html")
    assert "Dreadful" in (tmp_path / "a.html").read_text("utf-8")
    (tmp_path / "b.html").write_text("mine")
    with pytest.raises(sentiport.SentiportError, match="not sentiport's"):
        sentiport.explain("Fine.", out=tmp_path / "b.html")
    assert (tmp_path / "b.html").read_text() == "mine"
