"""HTTP connections that end when their client neither sends nor reads."""

import asyncio
import socket
from contextlib import suppress

from uvicorn.protocols.http.h11_impl import H11Protocol

# In seconds: for a request's head to arrive, or for some of an answer to be read.
PATIENCE, PATIENCE_AT_SHUTDOWN = 30.0, 5.0
_LOOK_EVERY = 0.5
_UNSENT_BYTES = 2**15


class Connection(H11Protocol):
    """On h11 whatever is installed: httptools drops the body of a request that offers h2c."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        # The system would buffer megabytes, and so hide that a slow client is still reading.
        with suppress(AttributeError, OSError):
            own = transport.get_extra_info("socket")
            own.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _UNSENT_BYTES)
        self._is_stopping, self._watch = False, self.loop.create_task(self._drop_once_stalled())

    def connection_lost(self, exc: Exception | None) -> None:
        self._watch.cancel()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        self._is_stopping = True
        super().shutdown()

    def _should_upgrade(self) -> bool:
        """An offer may be ignored, and is not worth a warning for each request."""
        return False

    async def _drop_once_stalled(self) -> None:
        before, idle = None, 0.0
        while idle < (PATIENCE_AT_SHUTDOWN if self._is_stopping else PATIENCE):
            await asyncio.sleep(_LOOK_EVERY)
            now = self.cycle, self.transport.get_write_buffer_size()
            is_our_turn = self.cycle and not self.cycle.response_complete and not now[1]
            # Once the server stops, a client that reads a trickle gets no more time for it.
            has_moved = now != before and not self._is_stopping
            before, idle = now, 0 if is_our_turn or has_moved else idle + _LOOK_EVERY
        self.transport.abort()
