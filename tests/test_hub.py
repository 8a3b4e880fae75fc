"""`load` with a Hugging Face name, against a stand-in for the Hub on loopback."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import sentiport

TINY = Path(__file__).parent / "fixtures/models/format-1/sal"
FILES = {path.name: path.read_bytes() for path in TINY.iterdir()}
MANIFEST = json.loads(FILES["manifest.json"])
REPOSITORIES = {
    "acme/tiny": FILES | {"pytorch_model.bin": b"not ours"},
    "acme/no-card": {name: content for name, content in FILES.items() if name != "README.md"},
    "acme/bert": {"config.json": b"{}"},
    "acme/changed": FILES | {"vocabulary.json": b"[]"},
    "acme/pickled": {"manifest.json": json.dumps(MANIFEST | {"files": {"a.pkl": ""}}).encode()},
}
# The client reads its settings when it is imported, so each use is a process of its own.
PROGRAM = """
import sys, sentiport
for name in sys.argv[1:]:
    try:
        print(sentiport.load(name).predict(["The bread was awful!"]))
    except sentiport.SentiportError as error:
        print(error)
"""


@pytest.fixture
def asked():
    return []


@pytest.fixture
def load(tmp_path, asked):
    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            repository, _, rest = self.path[1:].partition("/resolve/")
            content = REPOSITORIES.get(repository, {}).get(rest.partition("/")[2])
            self.send_response(200 if content else 404)
            if not content:
                known = repository in REPOSITORIES
                self.send_header("X-Error-Code", "EntryNotFound" if known else "RepoNotFound")
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(content or b"").hexdigest())
            self.send_header("Content-Length", len(content or b""))
            self.end_headers()
            if content and self.command == "GET":
                self.wfile.write(content)

        do_HEAD = do_GET

    def run(*names, **settings):
        ours = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": "cache"}
        others = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "HUGGING"))}
        return subprocess.check_output(
            [sys.executable, "-c", PROGRAM, *names],
            cwd=tmp_path,
            env=others | ours | {"no_proxy": "127.0.0.1"} | settings,
            text=True,
        ).splitlines()

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever).start()
        yield run
        server.shutdown()


def test_only_our_files_are_downloaded_and_they_are_kept(load, asked):
    answer = str(sentiport.load(TINY).predict(["The bread was awful!"]))
    assert load("acme/tiny", "acme/no-card@v2") == [answer, answer]
    assert {Path(path).name for path in asked} == set(FILES)
    assert "/acme/no-card/resolve/v2/manifest.json" in asked
    assert load("acme/tiny", "acme/no-card@v2", HF_HUB_OFFLINE="1") == [answer, answer]


def test_what_is_no_model_of_ours_is_refused(load, asked):
    missing, foreign, changed, pickled = load(
        "modles/mine", "acme/bert", "acme/changed", "acme/pickled"
    )
    assert "no folder modles/mine, and the Hugging Face Hub has no sentiport model" in missing
    assert "has no sentiport model" in foreign
    assert "acme/changed is damaged: vocabulary.json has changed" in changed
    assert "acme/pickled is refused: a.pkl" in pickled
    assert not any(path.endswith(("a.pkl", "config.json")) for path in asked)


def test_a_mistyped_folder_is_not_looked_up(load, asked, tmp_path):
    (tmp_path / "models").mkdir()
    names = ["my-modle", "models/mine", "./acme/tiny", "../tiny", "acme/tiny/", "a/b/c"]
    assert ["it does not exist" in answer for answer in load(*names)] == [True] * len(names)
    assert asked == []
