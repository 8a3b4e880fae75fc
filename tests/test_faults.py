"""A run that is stopped, crowded or out of space loses nothing and misleads nobody."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sentiport
from sentiport import SentiportError, answers, folders
from sentiport.bundle import Bundle
from sentiport.formats import grids

FIXTURE = Path(__file__).parent / "fixtures/run-format-1"
TEXTS = [
    f"The {part} is {word}, no. {n}"
    for n in range(6)
    for part, word in [("lid", "bad"), ("strap", "lovely")]
]


class Counting(sentiport.Model):
    """The real model, with a list of the texts that it was asked about."""

    def __init__(self, bundle):
        super().__init__(bundle, "starter")
        self.asked = []

    def predict(self, texts):
        self.asked += texts
        return super().predict(texts)


@pytest.fixture
def model(starter):
    return Counting(starter.bundle)


@pytest.fixture
def reviews(tmp_path, monkeypatch):
    monkeypatch.setattr(answers, "_FIRST_STEP", 50)
    (tmp_path / "r.txt").write_text("\n".join(TEXTS * 2))
    return tmp_path / "r.txt"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def stop_early(reviews, out, model):
    def interrupt(done, total):
        if done > 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sentiport.analyze(reviews, out, model=model, on_progress=interrupt)


def test_each_text_is_predicted_once_across_batches_stops_and_reruns(
    reviews, model, tmp_path, monkeypatch
):
    monkeypatch.setattr(grids, "BATCH_ROWS", 5)
    stop_early(reviews, tmp_path / "out", model)
    assert 4 < len(model.asked) < len(TEXTS)
    with pytest.raises(SentiportError, match="not a whole run folder"):
        sentiport.report(tmp_path / "out")
    for _ in range(2):
        sentiport.analyze(reviews, tmp_path / "out", model=model)
    assert model.asked == TEXTS


def test_the_size_of_a_batch_changes_nothing(sample, starter, tmp_path, monkeypatch):
    def written():
        sentiport.analyze(sample, tmp_path, model=starter, by="product")
        return contents(tmp_path) | {"answers.parquet": None}

    whole = written()
    monkeypatch.setattr(grids, "BATCH_ROWS", 37)
    assert written() == whole


def test_a_changed_input_or_model_is_noticed(reviews, model, starter, tmp_path):
    stop_early(reviews, tmp_path / "out", model)
    reviews.write_text("\n".join(["The hinge is awful", *TEXTS]))
    run = sentiport.analyze(reviews, tmp_path / "out", model=model)
    assert run.reviews.equals(sentiport.analyze(reviews, model=starter).reviews)

    stop_early(reviews, tmp_path / "out", model)
    bundle = starter.bundle
    other = Counting(Bundle(bundle.method, bundle.settings | {"audited": ["0"]}, bundle.files))
    sentiport.analyze(reviews, tmp_path / "out", model=other)
    assert len(other.asked) == len(TEXTS) + 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ("progress = lambda *_: os.kill(os.getpid(), 9)", -9),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (16_000, 16_000))", 1),
    ],
)
def test_after_a_kill_or_a_full_disk_the_same_call_finishes(
    reviews, model, tmp_path, fault, status
):
    program = (
        f"import os, resource, sentiport; progress = None; {fault}; "
        "sentiport.analyze('r.txt', 'out', on_progress=progress)"
    )
    result = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert result.returncode == status
    assert status < 0 or b"SentiportError: Cannot write to out" in result.stderr
    assert [path.name for path in (tmp_path / "out").glob("[!.]*")] == []

    sentiport.analyze(reviews, tmp_path / "out", model=model)
    assert model.asked == []
    sentiport.analyze(reviews, tmp_path / "unbroken", model=model)
    assert contents(tmp_path / "out") == contents(tmp_path / "unbroken")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_a_huge_text_marks_only_its_own_row_under_a_memory_cap(tmp_path):
    huge = "a b " * 5_000_000 + "😀"
    (tmp_path / "r.txt").write_text(f"{huge}\nThe lid is bad", "utf-8")
    # Each thread reserves addresses, so the cap is that of a small machine.
    program = (
        "import os, resource; resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2); "
        "os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2]); "
        "from sentiport.cli import main; main()"
    )
    subprocess.run([sys.executable, "-c", program, "analyze", "r.txt"], cwd=tmp_path, check=True)
    _, first, second = (tmp_path / "r-sentiport/reviews.csv").read_text("utf-8").splitlines()
    assert (first == f"1,{huge},,,,,,too_long", second.endswith(",ok")) == (True, True)


def test_a_crash_at_any_step_of_saving_leaves_one_whole_run(
    reviews, starter, tmp_path, monkeypatch
):
    out, crashes, move = tmp_path / "out", [], folders._move
    (tmp_path / "old.txt").write_text("The batteries are bad.\nThe lids are bad.\nA bad battery.")
    sentiport.analyze(tmp_path / "old.txt", out, model=starter, format="jsonl")
    listing = out / "themes.csv"
    listing.write_text(listing.read_text("utf-8").replace("lids,lids", "lids,Cap"), "utf-8")

    def snapshot(path, folder):
        crashes.append(shutil.copytree(out, tmp_path / f"crash{len(crashes)}"))
        move(path, folder)

    with monkeypatch.context() as patch:
        patch.setattr(folders, "_move", snapshot)
        sentiport.analyze(reviews, out, model=starter)
    assert len(crashes) == 11
    assert [(crash / "run.json").exists() for crash in crashes] == [True] + [False] * 10
    for crash in crashes[:3] + crashes[-1:]:
        sentiport.analyze(reviews, crash, model=starter)
        assert contents(crash) == contents(out)


def test_two_runs_into_one_folder_do_not_mix(reviews, starter, tmp_path):
    refusals = []

    def intrude(done, total):
        with pytest.raises(SentiportError, match="Another sentiport is at work") as refusal:
            sentiport.analyze(reviews, tmp_path / "out", model=starter)
        refusals.append(refusal)

    sentiport.analyze(reviews, tmp_path / "out", model=starter, on_progress=intrude)
    assert refusals
    assert json.loads((tmp_path / "out/run.json").read_text())["counts"] == {"ok": 24}


def test_a_file_that_the_user_saved_in_the_folder_is_kept(reviews, starter, tmp_path):
    out = tmp_path / "out"
    for tool in ("doccano", "label-studio", None, "doccano"):
        sentiport.analyze(reviews, out, model=starter, export=tool)
    for name, option in (
        ("reviews.xlsx", {"format": "xlsx"}),
        ("doccano.jsonl", {"export": "doccano"}),
    ):
        (out / name).write_text("my corrections")
        with pytest.raises(SentiportError, match=f"{name} is not as sentiport wrote it"):
            sentiport.analyze(reviews, out, model=starter, **option)


def test_a_folder_of_format_1_opens_with_its_edits_and_audit(tmp_path):
    folder = shutil.copytree(FIXTURE, tmp_path / "run")
    run = sentiport.report(folder)
    for name in ("mentions.csv", "requests.csv", "themes.csv", "audit.xlsx"):
        assert (folder / name).read_bytes() == (FIXTURE / name).read_bytes()
    assert [t.theme for t in run.summary.leading("negative", 5)] == ["Band", "Power", "lid"]

    def audit_section(page):
        return page.partition('<section id="audit">')[2].partition("</section>")[0]

    assert "You checked 25 of the 25" in run.html
    assert audit_section(run.html) == audit_section((FIXTURE / "report.html").read_text("utf-8"))
    sentiport.audit(folder, size=30)
    assert "You checked 25 of the 30" in sentiport.report(folder).html


def test_a_newer_folder_is_neither_opened_nor_replaced(reviews, starter, tmp_path):
    folder = shutil.copytree(FIXTURE, tmp_path / "run")
    (folder / "run.json").write_text('{"sentiport": "9", "format": 99}')
    with pytest.raises(SentiportError, match="newer sentiport"):
        sentiport.report(folder)
    with pytest.raises(SentiportError, match="newer sentiport"):
        sentiport.analyze(reviews, folder, model=starter)
