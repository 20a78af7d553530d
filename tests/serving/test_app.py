"""The app in this process, where a test decides when the model finishes and what fails."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from turntag.inference import DialogueTaggingPipeline
from turntag.serving import Limits, guard
from turntag.serving.app import create_app


class Held(DialogueTaggingPipeline):
    """Notes each batch's texts, holds it until `released`, and fails on a turn that asks it to."""

    def preprocess(self, dialogues, **options):
        self.batches.append(texts := [turn["text"] for turns in dialogues for turn in turns])
        assert self.released.wait(60)
        if "a private failure" in texts:
            raise RuntimeError(texts)
        return super().preprocess(dialogues, **options)


@pytest.fixture
def tagger(build):
    tagger = Held(build("linear"))
    tagger.batches, tagger.released = [], threading.Event()
    return tagger


def client_of(tagger, **limits):
    app = create_app(tagger, ThreadPoolExecutor(1), Limits(**limits), None, ["localhost", "[::1]"])
    return httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://localhost")


def answers(tagger, *bodies, **limits):
    """Send the bodies in order, all while the model is busy with the first."""

    async def send():
        client, tasks = client_of(tagger, **limits), []
        for body in bodies:
            tasks.append(asyncio.create_task(client.post("/tag", json=body)))
            for _ in range(100):  # Let it go as far as it can.
                await asyncio.sleep(0)
        assert (await client.get("/health")).status_code == 200
        tagger.released.set()
        return await asyncio.gather(*tasks)

    return asyncio.run(send())


def test_waiting_requests_with_equal_options_share_a_batch(tagger):
    bodies = [{"inputs": "a"}, {"inputs": "b"}, {"inputs": "c", "context": "past"}, {"inputs": "d", "context": "full"}]
    assert [answer.json()[0]["text"] for answer in answers(tagger, *bodies)] == list("abcd")
    assert tagger.batches == [["a"], ["b", "d"], ["c"]]


def test_a_small_request_does_not_wait_for_all_of_a_large_one(tagger):
    large, _ = answers(tagger, {"inputs": [["a"]] * 1000}, {"inputs": "b"})
    assert len(large.json()) == 1000
    assert "b" in tagger.batches[1]


def test_a_failure_stays_with_its_request_and_its_text_out_of_the_log(tagger, caplog):
    found = answers(tagger, *({"inputs": text} for text in ["a", "b", "a private failure", "c"]))
    assert [answer.status_code for answer in found] == [200, 200, 500, 200]
    assert len(tagger.batches[1]) == 3
    assert "RuntimeError" in caplog.text
    assert "private" not in caplog.text + found[2].text


def test_a_live_history_is_encoded_once(tagger):
    rows = []
    tagger.model.encoder.embedding.register_forward_pre_hook(lambda _, ids: rows.append(len(ids[0])))
    answers(tagger, {"inputs": ["tea", "cat"], "live": True}, {"inputs": ["tea", "cat", "rain"], "live": True})
    assert rows == [2, 1]


def test_a_full_queue_gets_503(tagger):
    found = answers(tagger, *[{"inputs": "a"}] * 4, queue=3)
    assert [answer.status_code for answer in found] == [200, 200, 200, 503]
    assert found[3].headers["Retry-After"] == "1"


@pytest.mark.parametrize(("host", "status"), [("localhost:8000", 200), ("[::1]:8000", 200), ("page.example", 403)])
def test_without_a_token_it_answers_only_to_its_own_names(tagger, host, status):
    tagger.released.set()
    answer = asyncio.run(client_of(tagger).post("/tag", json={"inputs": "a"}, headers={"Host": host}))
    assert answer.status_code == status


def test_a_body_that_stalls_gets_408(tagger, monkeypatch):
    async def stalling():
        yield b"{"
        await asyncio.sleep(60)

    monkeypatch.setattr(guard, "BODY_SECONDS", 0)
    assert asyncio.run(client_of(tagger).post("/tag", content=stalling())).status_code == 408
