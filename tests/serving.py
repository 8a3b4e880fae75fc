"""Real servers on loopback, for the tests of the API and of its page."""

import os
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from types import SimpleNamespace

import httpx2
import uvicorn

TOKEN = "a token for these tests"


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def client(url):
    return httpx2.Client(base_url=url, timeout=120, trust_env=False)


@contextmanager
def served_by_command(folder):
    """`sentiport serve`, with a log and a folder for temporary files that a test can look into."""
    log, temporary = folder / "log", folder / "temporary"
    temporary.mkdir()
    with log.open("w") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "sentiport", "serve", "--port", "0"],
            stdout=output,
            stderr=output,
            env=os.environ | {"TMPDIR": str(temporary), "SENTIPORT_TOKEN": ""},
        )
    try:
        url = eventually(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()))[0]
        with client(url) as http:
            yield SimpleNamespace(
                url=url,
                http=http,
                process=process,
                log=log,
                uploads=lambda: list(temporary.glob("sentiport-*")),
            )
    finally:
        process.terminate()
        process.wait()


@contextmanager
def served_in_thread(app):
    server = uvicorn.Server(uvicorn.Config(app, host="127.0.0.1", port=0, log_config=None))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        eventually(lambda: server.started)
        with client(f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}") as http:
            yield http
    finally:
        server.should_exit = True
        thread.join()
