"""Reading a request's body without ever holding more of it than the limit."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

# A client that stalls must not hold up a shutdown for ever.
UPLOAD_SECONDS = 30
_LINGER_SECONDS = 5


class BodyTooLargeError(Exception):
    def __init__(self, limit: int, unread: AsyncIterator[bytes]) -> None:
        super().__init__(f"The body is over the limit of {limit:,} bytes. Send less at a time.")
        self.unread = unread


class TooLargeResponse(JSONResponse):
    """Answers 413 at once, and then discards what still arrives, for a few seconds.

    Most clients send everything before they read. To hang up on them would show them a broken
    pipe in place of the answer.
    """

    def __init__(self, error: BodyTooLargeError) -> None:
        super().__init__({"detail": str(error)}, 413, {"Connection": "close"})
        self._unread = error.unread

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 413, "headers": self.raw_headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": True})
        with suppress(TimeoutError, ClientDisconnect):
            async with asyncio.timeout(_LINGER_SECONDS):
                async for _ in self._unread:
                    pass
        await send({"type": "http.response.body"})


async def read_body(request: Request, limit: int) -> bytes:
    chunks = request.stream()
    if int(request.headers.get("content-length", 0)) > limit:
        raise BodyTooLargeError(limit, chunks)
    body = bytearray()
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            async for chunk in chunks:
                if len(body) + len(chunk) > limit:
                    raise BodyTooLargeError(limit, chunks)
                body += chunk
    except TimeoutError as error:
        detail = f"The body did not arrive within {UPLOAD_SECONDS} seconds."
        raise HTTPException(408, detail, {"Connection": "close"}) from error
    return bytes(body)
