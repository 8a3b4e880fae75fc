"""A model in other processes and in notebooks, and on texts that never end."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

import sentiport
from sentiport import Mention, Prediction

TINY = Path(__file__).parent / "fixtures/models/format-1"
TEXTS = ["The soup was very lovely, the bread was awful!", "", "Der Kellner war sehr unfreundlich."]


def test_worker_processes_answer_alike(starter):
    models = [starter, sentiport.load(TINY / "sal"), sentiport.load(TINY / "tdan")]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for model in models:
            assert pool.submit(model.predict, TEXTS).result() == model.predict(TEXTS)
        assert pool.submit(repr, starter).result() == repr(starter)


def test_a_notebook_shows_a_prediction_with_its_text_as_text(open_page, tmp_path):
    aspect, opinion = "<img src=x onerror=alert(1)>", "&lt;3 </table>"
    mentions = [Mention(0, 28, aspect, "negative", 0.5, opinion), Mention(3, 3, "", "neutral", 1)]
    shown = [Prediction("neutral", 0.8, {}, mentions), Prediction(status="other_language")]
    (tmp_path / "cell.html").write_text("".join(p._repr_html_() for p in shown))
    page = open_page(tmp_path / "cell.html")
    assert page.locator("p").all_inner_texts() == [
        "As a whole: neutral, confidence 0.80",
        "No answer: other language",
    ]
    assert page.locator("td").all_inner_texts() == [
        *(aspect, "negative", opinion, "0.50"),
        *("(not named)", "neutral", "", "1.00"),
    ]


@pytest.mark.parametrize("method", ["encoder", "sal", "tdan"])
@pytest.mark.parametrize("unit", ["😀", "👨\u200d", "a", "\u0301\u0316", "a-", "<b ", ". "])
def test_a_flood_costs_linear_time(method, unit):
    bundle = sentiport.load(TINY / method).bundle
    bundle.settings["languages"] = ["en"]
    model = sentiport.Model(bundle)

    def seconds(repeats):
        start = time.process_time()
        assert model.predict(["a" + unit * repeats])[0].status == "ok"
        return time.process_time() - start

    # Ten times the text would take a hundred times as long, were any step quadratic.
    assert seconds(5_000) < 30 * seconds(500) + 0.02
