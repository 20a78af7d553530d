"""Tag conversations over HTTP."""

import logging
import os
import signal
from argparse import ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import TYPE_CHECKING

from turntag.cli.options import add_model, load_tagger
from turntag.errors import require
from turntag.serving import Limits
from turntag.serving.listening import TOKEN_VARIABLE, host_of, listen

if TYPE_CHECKING:
    from turntag.inference import DialogueTaggingPipeline

logger = logging.getLogger("turntag")


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--host", default="127.0.0.1", help=f"any but loopback needs a token in {TOKEN_VARIABLE}")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free one (default: 8000)")
    meanings = "bytes in a request", "turns in a request", "requests waiting or under way"
    for (name, default), meaning in zip(Limits()._asdict().items(), meanings, strict=True):
        parser.add_argument(
            f"--max-{name}", type=int, default=default, metavar="N", help=f"the most {meaning} (default: {default})"
        )


def _load(args: Namespace) -> "DialogueTaggingPipeline":
    """The tagger, with all that would otherwise load during the first request."""
    tagger = load_tagger(args)
    from turntag.inference.language import weigh

    tagger("Hello")
    weigh("Guten Morgen, wie geht es Ihnen?", tagger.model.config.languages)
    return tagger


def run(args: Namespace) -> None:
    limits, token = Limits(args.max_body, args.max_turns, args.max_queue), os.environ.get(TOKEN_VARIABLE)
    require(min(limits) > 0, "--max-body, --max-turns and --max-queue must be 1 or more.")
    require(
        all(map(find_spec, ["fastapi", "fastapi_offline", "uvicorn"])),
        'The server needs FastAPI and uvicorn. Install turntag with its extra: pip install ".[serve]"',
    )
    # One thread does all of torch's work, loading included. A second would bring a second team of OpenMP threads, and
    # with more threads than cores they sleep between operations, which halves the speed.
    with listen(args.host, args.port, token) as listener, ThreadPoolExecutor(1) as thread:
        usual = signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is not to wait for that thread's download.
        try:
            tagger, host = thread.submit(_load, args).result(), host_of(listener)
        finally:
            signal.signal(signal.SIGINT, usual)
        import uvicorn

        from turntag.serving.app import create_app

        app = create_app(tagger, thread, limits, token, ["localhost", host, args.host.lower()])
        # No access log, as an address may hold text.
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none"))
        # uvicorn sends itself SIGTERM again once it has finished. With this handler that ends with status 0.
        signal.signal(signal.SIGTERM, server.handle_exit)
        logger.info("Serving on http://%s:%d", host, listener.getsockname()[1])
        server.run([listener])
