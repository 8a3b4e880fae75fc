import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import sentiport

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def starter():
    return sentiport.load()


@pytest.fixture(scope="session")
def sample():
    return ROOT / "src/sentiport/data/sample_reviews.csv"


@pytest.fixture(scope="session")
def data():
    """The public data of docs/data.md, which is not part of the project."""
    folder = Path(os.environ.get("SENTIPORT_DATA", ROOT.parent / "shared/data"))
    if not folder.is_dir():
        pytest.skip("set SENTIPORT_DATA to the folder of public data")
    return folder


@pytest.fixture
def command(tmp_path):
    """Runs the real command in a scratch folder. `without` makes packages look uninstalled."""

    def run(*arguments, without=()):
        hide = f"import sys; sys.modules.update(dict.fromkeys({list(without)}))"
        program = f"{hide}; from sentiport.cli import main; main()"
        return subprocess.run(
            [sys.executable, "-c", program, *map(str, arguments)],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
        )

    return run


@pytest.fixture(scope="session")
def write_labels(tmp_path_factory):
    def write(records):
        path = tmp_path_factory.mktemp("labels") / "labels.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser):
    """Opens a file, and fails the test if the page errs or asks for anything else."""
    page = browser.new_page()
    faults = []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request))

    def open_file(path):
        page.goto(path.as_uri())
        return page

    yield open_file
    page.close()
    assert faults == []
