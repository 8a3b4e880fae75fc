import io
import json
import re
import signal
import socket
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from zipfile import ZipFile

import httpx2
import polars as pl
import pytest
from serving import TOKEN, eventually, served_by_command, served_in_thread

import sentiport
from sentiport.runtime.model import usable_cores
from sentiport.server import limits
from sentiport.server.app import build_app

JSON = {"Content-Type": "application/json"}
PRIVATE = "Mrs Quillfeather"
SLOW_FILE = "\n".join(f"The strap is dreadful, order {n}." for n in range(100_000))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with served_by_command(tmp_path_factory.mktemp("server")) as server:
        yield server


class Held:
    """A model that keeps texts beginning with "hold" until it is released."""

    def __init__(self):
        self.released, self.seen = threading.Event(), []

    def predict(self, texts):
        self.seen += texts
        if texts[0].startswith("hold"):
            assert self.released.wait(60)
        if texts[0] == PRIVATE:
            raise ValueError(texts)
        return [sentiport.Prediction()]


def predict(http, texts, **options):
    return http.post("/predict", json={"texts": texts}, **options)


def upload(http, content, name="r.txt", **choices):
    response = http.post("/analyses", content=content, params={"name": name, **choices})
    return f"/analyses/{response.raise_for_status().json()['id']}"


def finished(http, address):
    eventually(lambda: http.get(address).json()["stage"] in ("done", "failed"))
    return http.get(address).json()


def test_it_gives_the_answers_of_predict(server, starter, sample):
    texts = pl.read_csv(sample)["review"].head(60).to_list()
    texts += [None, "", texts[0], "😀 The \ud83d lens\0 is superb", "x" * 1_000_001]
    response = server.http.post("/predict", content=json.dumps({"texts": texts}), headers=JSON)
    assert response.json() == {"predictions": list(map(asdict, starter.predict(texts)))}
    assert predict(server.http, []).json() == {"predictions": []}


def test_clients_get_their_own_answers(server):
    def offset(indent):
        [answer] = predict(server.http, [" " * indent + "The lens is superb"]).json()["predictions"]
        return answer["mentions"][0]["start"] - 4

    with ThreadPoolExecutor(32) as clients:
        assert list(clients.map(offset, range(96))) == list(range(96))


def test_the_how_to_runs(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    manual = (Path(__file__).parents[1] / "docs/serve.md").read_text()
    [code] = re.findall(r"```python\n(.*?)```", manual, re.S)
    exec(code.replace("http://127.0.0.1:8000", server.url), {})


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9"}, 200),
        ({"Host": "[::1]:9", "Origin": "http://[::1]:9"}, 200),
        ({"Host": "shop.example"}, 403),
        ({"Host": "127.0.0.1.shop.example", "Origin": "http://127.0.0.1.shop.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "https://shop.example"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(server, headers, status):
    assert predict(server.http, ["Fine"], headers=headers).status_code == status
    assert server.http.get("/", headers=headers).status_code == status


def test_a_token_guards_all_but_health(starter):
    with served_in_thread(build_app(starter, TOKEN)) as http:
        assert http.get("/health").json()["status"] == "ok"
        for path in ("/", "/docs", "/analyses/x"):
            assert http.get(path).status_code == 401
        for wrong in ("", "Bearer", f"Bearer {TOKEN}x", "Basic é", f"Basic {TOKEN}", TOKEN):
            headers = {"Authorization": wrong.encode()}
            assert predict(http, ["Fine"], headers=headers).status_code == 401
        right = {"Authorization": f"Bearer {TOKEN}", "Host": "reviews.example"}
        assert predict(http, ["Fine"], headers=right).status_code == 200
        assert predict(http, ["Fine"], headers=right | {"Origin": "null"}).status_code == 403
        assert http.get("/", auth=("anyone", TOKEN)).status_code == 200


@pytest.mark.parametrize(("host", "token"), [("0.0.0.0", ""), ("", ""), ("::", "short")])
def test_another_address_needs_a_token_before_anything_listens(monkeypatch, host, token):
    monkeypatch.setenv("SENTIPORT_TOKEN", token)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It listened."))
    with pytest.raises(sentiport.SentiportError, match="SENTIPORT_TOKEN"):
        sentiport.serve(host=host)


def test_the_command_names_a_busy_port_and_a_missing_extra(server, command):
    busy = command("serve", "--port", server.http.base_url.port)
    assert (busy.returncode, "another --port" in busy.stderr) == (2, True)
    assert "sentiport[serve]" in command("serve", "--port", 0, without=["fastapi"]).stderr


def test_sizes_past_the_limits_are_refused(starter, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", limits.MIB)
    with served_in_thread(build_app(starter)) as http:
        for text in ("", None, '"[]," \\' * 20):
            assert predict(http, [text] * 10_000).status_code == 200
        for response, limit in (
            (predict(http, [""] * 10_001), "10,000 texts"),
            (predict(http, [[]] * 100_000), "10,000 texts"),
            (predict(http, ["x" * 2**24]), "16 MiB"),
            (http.post("/predict", content=iter([b" " * 2**20] * 17), headers=JSON), "16 MiB"),
            (http.post("/explain", json={"text": "x" * 50_001}), "50,000 characters"),
            (http.post("/analyses?name=r.txt", content=iter([b" " * 2**20] * 2)), "1 MiB"),
        ):
            assert (response.status_code, limit in response.json()["detail"]) == (413, True)


def test_no_refusal_or_log_quotes_a_review(server):
    for body in (f'{{"texts": "{PRIVATE}"}}', f'{{"texts": [["{PRIVATE}", NaN]]}}', f"[{PRIVATE}"):
        for headers in (JSON, {}):
            response = server.http.post(f"/predict?text={PRIVATE}", content=body, headers=headers)
            assert (response.status_code, PRIVATE in response.text) == (422, False)
    state = finished(server.http, upload(server.http, f'text,id\n"{PRIVATE},1', f"{PRIVATE}.csv"))
    assert state["error"].startswith(f"Cannot read {PRIVATE}.csv: row 2")
    assert len(server.log.read_text().splitlines()) == 1


def test_a_crash_is_logged_without_its_message(caplog):
    with served_in_thread(build_app(Held())) as http:
        assert predict(http, [PRIVATE]).status_code == 500
    assert "ValueError" in caplog.text
    assert PRIVATE not in caplog.text


def test_large_requests_fill_only_their_own_queue(monkeypatch):
    monkeypatch.setattr(limits, "LARGE_REQUESTS", 1)
    model, large = Held(), [f"hold {n}" for n in range(10_000)]
    with served_in_thread(build_app(model)) as http, ThreadPoolExecutor() as clients:
        first = clients.submit(predict, http, large)
        eventually(lambda: len(model.seen) == usable_cores())
        refused = predict(http, large)
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        assert predict(http, ["Fine"]).status_code == http.get("/health").status_code == 200
        model.released.set()
        assert first.result().status_code == predict(http, large[:99]).status_code == 200


def test_long_texts_hold_up_no_batch():
    model, long = Held(), [f"hold {n}" + " on" * 10_000 for n in range(usable_cores())]
    with served_in_thread(build_app(model)) as http, ThreadPoolExecutor() as clients:
        first = clients.submit(predict, http, long)
        eventually(lambda: len(model.seen) == len(long))
        assert predict(http, list(map(str, range(200))), timeout=30).status_code == 200
        model.released.set()
        assert first.result().status_code == 200


def test_work_stops_when_its_client_leaves():
    model = Held()
    with served_in_thread(build_app(model)) as http:
        with pytest.raises(httpx2.ReadTimeout):
            predict(
                http, [f"hold {n:1000}" for n in range(2000)], timeout=httpx2.Timeout(9, read=1)
            )
        http.get("/health")
        model.released.set()
    assert len(model.seen) <= 8 * usable_cores()


def test_an_upload_gives_the_run_of_analyze_and_is_removed(server, sample, tmp_path, starter):
    address = upload(server.http, sample.read_bytes(), f"../../{sample.name}", by="product")
    state = finished(server.http, address)
    assert (state["name"], state["done"], state["total"]) == (f"_.._{sample.name}", 200, 200)
    assert server.uploads() == []
    sentiport.analyze(sample, tmp_path / "own", model=starter, by="product")
    for name in ("reviews.csv", "mentions.csv", "themes.csv"):
        assert (
            server.http.get(f"{address}/{name}").content == (tmp_path / "own" / name).read_bytes()
        )
    ZipFile(io.BytesIO(server.http.get(f"{address}/run.zip").content)).extractall(tmp_path / "got")
    assert sentiport.report(tmp_path / "got").facts["model"]["name"] == "starter"
    assert server.http.get(f"{address}/other.csv").status_code == 404
    server.http.delete(address)
    eventually(lambda: server.http.get(f"{address}/report.html").status_code == 404)


def test_files_queue_and_go_when_cancelled_or_when_the_terminal_closes(tmp_path):
    with served_by_command(tmp_path) as server:
        first, second, *_ = (upload(server.http, SLOW_FILE) for _ in range(4))
        assert server.http.post("/analyses?name=r.txt", content="Fine").status_code == 429
        assert server.http.get(second).json()["stage"] == "waiting"
        server.http.delete(first)
        eventually(lambda: len(server.uploads()) == 3)
        assert server.http.get(second).json()["stage"] == "running"
        upload(server.http, "Fine")
        server.process.send_signal(signal.SIGHUP)
        server.process.wait(60)
    assert server.uploads() == []


def test_the_next_start_removes_a_killed_servers_uploads_and_nothing_else(tmp_path, monkeypatch):
    def start_another():
        with served_in_thread(build_app(Held())):
            pass

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    with served_by_command(tmp_path) as server:
        mine = tmp_path / "temporary/sentiport-mine"
        (mine / "upload").mkdir(parents=True)
        upload(server.http, SLOW_FILE)
        start_another()
        assert len(server.uploads()) == 2
        server.process.kill()
    start_another()
    assert server.uploads() == [mine]


def test_results_are_forgotten_in_time(starter, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_SECONDS", 0)
    with served_in_thread(build_app(starter)) as http:
        address = upload(http, "")
        eventually(lambda: http.get(address).status_code == 404)
