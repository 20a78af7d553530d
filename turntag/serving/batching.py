"""Tagging concurrent requests together."""

import asyncio
from concurrent.futures import Executor
from contextlib import nullcontext
from itertools import islice
from typing import Any, NamedTuple

from turntag.data.schema import Turn
from turntag.data.tagged import TaggedTurn
from turntag.inference import DialogueTaggingPipeline
from turntag.inference.pipeline import batched
from turntag.serving.cache import VectorCache

_SHARE = 128  # Turns that one request puts in a batch, unless a single dialogue has more.


class _Job(NamedTuple):
    dialogues: list[list[Turn]]
    options: dict[str, Any]
    result: asyncio.Future[list[list[TaggedTurn]]]


class Batcher:
    """Runs the tagger on one thread. What arrives while it is busy makes the next batch, so it needs no timer."""

    def __init__(self, tagger: DialogueTaggingPipeline, thread: Executor) -> None:
        self.tagger = tagger
        self._cache = VectorCache(tagger.model)
        self._waiting: list[_Job] = []
        self._thread = thread
        self._worker: asyncio.Task | None = None

    async def tag(self, dialogues: list[list[Turn]], options: dict[str, Any]) -> list[list[TaggedTurn]]:
        """A large request goes a share at a time, so that others get their turn in between."""
        tagged = []
        for share in batched(dialogues, _SHARE):
            job = _Job(share, options, asyncio.Future())
            self._waiting.append(job)
            if self._worker is None or self._worker.done():
                self._worker = asyncio.create_task(self._work())
            tagged += await job.result
        return tagged

    async def _work(self) -> None:
        while self._waiting:
            options = self._waiting[0].options
            jobs = [job for job in self._waiting if job.options == options]
            self._waiting = [job for job in self._waiting if job.options != options]
            await self._finish(jobs)

    def _run(self, dialogues: list[list[Turn]], live: bool = False, **options: Any) -> list[list[TaggedTurn]]:
        with self._cache.in_use() if live else nullcontext():
            return list(self.tagger.stream(dialogues, **options))

    async def _finish(self, jobs: list[_Job]) -> None:
        """If a batch fails, its jobs run again one by one, and only those at fault get the error."""
        dialogues = [dialogue for job in jobs for dialogue in job.dialogues]
        try:
            work = self._thread.submit(self._run, dialogues, **jobs[0].options)
            tagged = iter(await asyncio.wrap_future(work))
        except Exception as error:
            for job in jobs:
                if len(jobs) > 1:
                    await self._finish([job])
                elif not job.result.cancelled():
                    job.result.set_exception(error)
        else:
            for job in jobs:
                result = list(islice(tagged, len(job.dialogues)))
                if not job.result.cancelled():
                    job.result.set_result(result)
