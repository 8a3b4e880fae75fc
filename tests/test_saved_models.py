"""Model folders saved in each format keep their answers. Add fixtures; never remake these."""

import json
from dataclasses import asdict
from pathlib import Path

import pytest

import sentiport
from sentiport.bundle import FORMAT

SAVED = Path(__file__).parent / "fixtures/models"


def about(number):
    return pytest.approx(float(number), abs=0.01)  # CPUs round int8 products differently.


@pytest.mark.parametrize("method", ["encoder", "sal", "tdan"])
@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_saved_model_gives_its_recorded_answers(version, method):
    folder = SAVED / f"format-{version}" / method
    lines = folder.with_suffix(".jsonl").read_text("utf-8").splitlines()
    recorded = [json.loads(line, parse_float=about) for line in lines]
    predictions = sentiport.load(folder).predict(record["text"] for record in recorded)
    assert len(predictions) == 3
    assert list(map(asdict, predictions)) == [record["answer"] for record in recorded]
