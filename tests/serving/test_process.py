"""`turntag serve` as a real process on loopback. The tests share it, and the last one stops it."""

import inspect
import json
import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import psutil
import pytest
import schemathesis
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import positive_data_acceptance

import turntag
from tests import tiny
from tests.launch import ROOT
from turntag.cli import main

TOKEN = "a-token-for-these-tests"
HEADERS = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
SECRET = "my card is 4111"


@pytest.fixture(scope="module")
def folder(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    build("linear", "bert", signals=["risk"]).save_pretrained(folder / "model")
    return folder


@pytest.fixture(scope="module")
def tagger(folder):
    return turntag.load(folder / "model")


@pytest.fixture(scope="module")
def server(folder):
    command = [sys.executable, "-m", "turntag", "serve", "--model=model", "--port=0", "--max-turns=500"]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "TURNTAG_TOKEN": TOKEN, "OMP_NUM_THREADS": "1"}
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with psutil.Popen(command, cwd=folder, env=environment, **output) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("Serving on http://127.0.0.1:"), line
            process.port = int(line.rpartition(":")[2])
            yield process
        finally:
            if process.poll() is None:
                process.kill()


def connect(server):
    return closing(HTTPConnection("127.0.0.1", server.port, timeout=60))


def send(connection, body, headers=HEADERS):
    connection.request("POST", "/tag", json.dumps(body).encode() if isinstance(body, dict) else body, headers)
    answer = connection.getresponse()
    return answer.status, json.load(answer)


def post(server, body, headers=HEADERS):
    with connect(server) as connection:
        return send(connection, body, headers)


def get(server, path):
    with connect(server) as connection:
        connection.request("GET", path)
        answer = connection.getresponse()
        assert answer.status == 200
        return answer.read().decode()


def near(value):
    if isinstance(value, dict):
        return {key: near(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(near, value))
    return pytest.approx(value, abs=1e-4) if isinstance(value, float) else value


@pytest.mark.parametrize(
    "options", [{}, {"context": "past", "only": ["Ana"]}, {"probabilities": True, "signals": True, "unit": "sentence"}]
)
def test_it_takes_and_returns_what_the_pipeline_does(server, tagger, options):
    chat = {"messages": [{"role": "system", "content": "Be kind"}, {"role": "user", "content": "tea \ud800 \0 茶?"}]}
    for inputs in ["tea?", [], [[]], ["tea", ""], {"text": "cat", "speaker": 7}, chat, [chat, *tiny.dialogues(60)]]:
        assert post(server, {"inputs": inputs} | options) == (200, near(tagger(inputs, **options)))


def test_it_has_all_of_the_pipelines_options(server, tagger):
    options = set(re.findall(r"^    (\w+):", inspect.getdoc(tagger.__call__), re.MULTILINE)) - {"batch_size"}
    schema = json.loads(get(server, "/openapi.json"))["components"]["schemas"]["TagRequest"]
    assert set(schema["properties"]) == options | {"live"}


@pytest.mark.parametrize("named", [True, False])
def test_a_live_turn_is_labelled_as_in_a_running_conversation(server, tagger, named):
    turns = [turn if named else turn["text"] for turns in tiny.dialogues(8) for turn in turns][:21]
    histories, expected = [turns[:end] for end in range(1, 22)], tagger(turns, context="past")
    assert post(server, {"inputs": histories, "live": True}) == (200, near([[turn] for turn in expected]))
    assert post(server, {"inputs": turns, "live": True}) == (200, near(expected[-1:]))
    assert post(server, {"inputs": [], "live": True}) == (200, [])


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"inputs": [[SECRET], [SECRET, {"text": 4}]]}, 422, "Dialogue 1: Turn 1: "),
        ({"inputs": None}, 422, "Expected a dialogue"),
        ({"text": SECRET}, 422, "inputs: Field required"),
        ({"inputs": SECRET, "contxt": "past"}, 422, "no option 'contxt'"),
        ({"inputs": SECRET, "context": "all"}, 422, "'full' or 'past'"),
        ({"inputs": SECRET, "context": "past", "signals": True}, 422, "Signals need"),
        (b'{"inputs": ["my card is 4111" "x"]}', 422, "not JSON, at character 30"),
        (b'["my card is 4111"]', 422, "Send a JSON object"),
        (b'{"inputs": "caf\xe9"}', 422, "UTF-8"),
        (b"[" * 100_000, 422, "Send a JSON object"),
        ({"inputs": [SECRET] * 501}, 413, "500 turns"),
        ({"inputs": SECRET * 70_000}, 413, "1,000,000 bytes"),
        ([b" " * 100_000] * 11, 413, "1,000,000 bytes"),  # In chunks, with no length given.
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause(server, body, status, cause):
    found, answer = post(server, body)
    assert found == status
    assert cause in answer["detail"]
    assert SECRET not in answer["detail"]


@pytest.mark.parametrize("authorization", ["", TOKEN, f"Bearer {TOKEN}x", "Bearer é"])
def test_the_token_is_checked_before_the_body(server, authorization):
    for body in ({"inputs": SECRET}, b"{", b""):
        assert post(server, body, HEADERS | {"Authorization": authorization})[0] == 401


def test_the_pages_need_no_token_and_no_other_site(server):
    assert json.loads(get(server, "/health?text=4111")) == {"status": "ok"}
    page = get(server, "/docs")
    assert "://" not in page
    assert '"validatorUrl": null' in page
    assert len([get(server, path) for path in re.findall(r'(?:src|href)="(.+\.(?:js|css))"', page)]) == 2


def test_the_manuals_requests_work(server):
    bodies = re.findall(r"--json '(.*)'", (ROOT / "docs/serving.md").read_text("utf-8"))
    assert [len(post(server, body.encode())[1]) for body in bodies] == [2, 1]


def test_it_keeps_to_its_own_schema(server):
    operation = schemathesis.openapi.from_url(f"http://127.0.0.1:{server.port}/openapi.json")["/tag"]["POST"]
    statuses = set()

    @settings(max_examples=60)
    @given(st.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode]))
    def check(case):
        # The schema cannot say which options exclude each other, so some requests that fit it are refused.
        headers = {"Authorization": HEADERS["Authorization"]}
        statuses.add(case.call_and_validate(headers=headers, excluded_checks=[positive_data_acceptance]).status_code)

    check()
    assert statuses >= {200, 422}


def test_ten_thousand_requests_get_their_own_answers_in_flat_memory(server, tagger):
    dialogues = tiny.dialogues(10_000, longest=2)
    for number, turns in enumerate(dialogues):
        turns[0]["text"] += f" {number}"
    expected = tagger(dialogues)

    def client(numbers):
        with connect(server) as connection:
            for number in numbers:
                assert send(connection, {"inputs": dialogues[number]}) == (200, near(expected[number]))
                if number % 100 == 0:
                    assert send(connection, {"inputs": [SECRET, 4]})[0] == 422
        return len(numbers)

    def memory_after(start, stop):
        with ThreadPoolExecutor(16) as pool:
            assert sum(pool.map(client, [range(start + first, stop, 16) for first in range(16)])) == stop - start
        return server.memory_info().rss

    warm = memory_after(0, 2000)
    assert memory_after(2000, 10_000) - warm < 16e6  # Keeping 2 KB of each request would fail.


@pytest.mark.parametrize(
    ("options", "token", "cause"),
    [
        (["--host=0.0.0.0"], "", "needs a token"),
        (["--host=::"], "", "needs a token"),
        (["--host=0"], "", "needs a token"),
        (["--host=0.0.0.0"], "short", "at least 16"),
        (["--port=70000"], "", "no port"),
        (["--max-queue=0"], "", "1 or more"),
    ],
)
def test_unsafe_settings_are_refused_before_it_listens(options, token, cause, monkeypatch, capsys):
    monkeypatch.setenv("TURNTAG_TOKEN", token)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It went on to listen."))
    assert main(["serve", *options]) == 2
    assert cause in capsys.readouterr().err


def test_a_port_in_use_is_refused(server, capsys):
    assert main(["serve", f"--port={server.port}"]) == 2
    assert "Give another --host or --port" in capsys.readouterr().err


def test_sigterm_finishes_the_requests_under_way_and_nothing_was_logged(server, tagger):
    body = json.dumps({"inputs": SECRET}).encode()
    with connect(server) as unfinished, connect(server) as idle:
        unfinished.request("POST", "/tag", body[:5], HEADERS | {"Content-Length": str(len(body))})
        assert send(idle, body)[0] == 200  # By now the server has the first request's headers.
        server.send_signal(signal.SIGTERM)
        assert idle.sock.recv(1) == b""  # It has begun to stop.
        unfinished.send(body[5:])
        assert json.load(unfinished.getresponse()) == near(tagger(SECRET))
    log = server.communicate(timeout=60)[0]
    assert server.returncode == 0
    assert "4111" not in log
    assert "Traceback" not in log
