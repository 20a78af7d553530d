"""What a request must pass before it is parsed: the token or the host's name, and the limits on its body."""

import asyncio
import re
from collections.abc import Sequence
from secrets import compare_digest

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from turntag.serving.listening import TOKEN_VARIABLE

BODY_SECONDS = 60  # Without a limit, a client that stalls would keep the server from ever stopping.


class Guard:
    """Middleware that refuses to hand over a body. The pages, such as `/health`, need no token."""

    def __init__(self, app: ASGIApp, token: str | None, hosts: Sequence[str], max_body: int) -> None:
        self.app, self.token, self.hosts, self.max_body = app, token, hosts, max_body

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            return await self.app(scope, receive, send)
        headers, size = Headers(scope=scope), 0
        deadline = asyncio.get_running_loop().time() + BODY_SECONDS

        async def guarded() -> Message:
            nonlocal size
            self._check_sender(headers)
            self._check_size(int(headers.get("content-length", 0)))
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, f"The body took over {BODY_SECONDS} s.", {"Connection": "close"}) from None
            size += len(message.get("body", b""))
            self._check_size(size)
            return message

        await self.app(scope, guarded, send)

    def _check_sender(self, headers: Headers) -> None:
        if not self.token and re.sub(r":\d+$", "", headers.get("host", "")).lower() not in self.hosts:
            raise HTTPException(403, f"Call the server as localhost, or start it with a token in {TOKEN_VARIABLE}.")
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self.token and not (scheme.lower() == "bearer" and compare_digest(given.encode(), self.token.encode())):
            raise HTTPException(401, "Send the token as `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"})

    def _check_size(self, size: int) -> None:
        if size > self.max_body:
            raise HTTPException(413, f"The body is over the limit of {self.max_body:,} bytes. Send it in parts.")
