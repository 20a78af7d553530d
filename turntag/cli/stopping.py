"""How a command stops early: with one message, and no traceback unless the fault is turntag's."""

import errno
import os
import re
import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from turntag.errors import InputError

INTERRUPTED = "turntag: interrupted."

# safetensors and tokenizers pass on the system's words in errors of their own. torch.save says only that it fell short.
_FULL_DISK = re.compile(
    rf"{os.strerror(errno.ENOSPC)}|{os.strerror(errno.EDQUOT)}|{os.strerror(errno.EFBIG)}|not enough space on the disk"
    r"|PytorchStreamWriter failed writing|inline_container.*unexpected pos"
)


def explain(error: Exception) -> str | None:
    """The message for an error that the user can put right, or None for any other."""
    if isinstance(error, InputError):
        return str(error)
    if _FULL_DISK.search(str(error)):
        place = f"{name}: " if (name := getattr(error, "filename", None)) else ""
        return f"{place}The disk is full. Make room for the output and in the temporary folder, and try again."
    return str(error) if isinstance(error, OSError) else None


@contextmanager
def interruptible() -> Iterator[None]:
    """Let Ctrl-C end the block, even while it imports a library."""
    usual = signal.getsignal(signal.SIGINT)
    if usual is not signal.default_int_handler or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Leave at once during an import, which may swallow a `KeyboardInterrupt`, turn it into another error or abort."""
    if any(caller.f_code.co_filename.startswith("<frozen importlib") for caller, _ in traceback.walk_stack(frame)):
        os.write(2, f"{INTERRUPTED}\n".encode())
        os._exit(130)
    raise KeyboardInterrupt
