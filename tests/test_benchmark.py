import random

import pytest
import synthetic
from conftest import ROOT

from sentiport import SentiportError
from sentiport.benchmark import tables
from sentiport.benchmark.results import Case, Results
from sentiport.formats.public_data import split_documents


def test_results_replace_a_case_and_keep_the_others(tmp_path):
    results = Results(tmp_path / "r.csv")
    first, second = Case("sal", target="a"), Case("sal", target="b")
    results.record(first, "old", {"ad_f1": 1, "ads_f1": 2}, 3)
    results.record(second, "old", {"ad_f1": 4}, 3)
    results.record(first, "new", {"ad_f1": 5}, 3)
    assert [(row.case, row.value) for row in results.rows()] == [(first, 5), (second, 4)]
    assert results.has(first, "new")
    assert not results.has(first, "old")


def test_a_file_that_is_not_results_is_left_alone(tmp_path):
    (tmp_path / "r.csv").write_text("review\nmine\n")
    with pytest.raises(SentiportError, match="not a results file"):
        Results(tmp_path / "r.csv").record(Case("sal"), "", {"ad_f1": 1}, 0)
    assert (tmp_path / "r.csv").read_text() == "review\nmine\n"


def test_the_documents_split_is_balanced_and_fixed(tmp_path):
    (tmp_path / "documents/dvd").mkdir(parents=True)
    for name in ("positive", "negative"):
        lines = "\n".join(f"{name}{n}" for n in range(3000))
        (tmp_path / f"documents/dvd/review_{name}").write_text(lines)
    development, test = split_documents(tmp_path, "dvd")
    assert [sum(e.sentiment == "positive" for e in part) for part in (development, test)] == [
        500,
        2500,
    ]
    assert len({*development, *test}) == 6000
    random.seed(5)
    assert split_documents(tmp_path, "dvd") == (development, test)


def test_a_benchmark_runs_once_and_then_resumes(command, tmp_path):
    for domain, aspects in (("books", synthetic.SOURCE), ("dvd", synthetic.TARGET)):
        (tmp_path / "documents" / domain).mkdir(parents=True)
        records = synthetic.reviews(aspects, 1200)
        for sentiment in synthetic.OPINIONS:
            lines = [record["text"] for record in records if record["sentiment"] == sentiment]
            (tmp_path / f"documents/{domain}/review_{sentiment}").write_text("\n".join(lines))
    arguments = ["benchmark", "documents", "--data", ".", "--out", "r.csv", "--pairs", "books:dvd"]
    assert command(*arguments, "--method", "linear,dann").returncode == 0
    rows = Results(tmp_path / "r.csv").rows()
    assert [(row.case.method, row.case.protocol, row.value > 95) for row in rows] == [
        (method, protocol, True)
        for method in ("dann", "linear")
        for protocol in ("paper", "unsupervised")
    ]

    (tmp_path / "documents").rename(tmp_path / "gone")
    assert command(*arguments, "--method", "dann").returncode == 0
    assert Results(tmp_path / "r.csv").rows() == rows


@pytest.mark.parametrize("page", tables.pages(ROOT), ids=lambda page: page.name)
def test_the_docs_show_the_committed_results(page):
    text = page.read_text("utf-8")
    assert tables.filled(text, ROOT / "benchmarks") == text
