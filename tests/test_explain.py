import pytest

import sentiport

HOSTILE = "The battery is awful <script>alert(1)</script> {{ x }} <img src=x onerror=alert(1)>"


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
