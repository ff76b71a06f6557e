"""A loopback proxy that feels like a distant server."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


async def relay(
    source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float, rate: float
) -> None:
    loop, free = asyncio.get_running_loop(), 0.0
    with suppress(ConnectionError):
        while data := await source.read(65536):
            free = max(free, loop.time()) + len(data) / rate
            loop.call_at(free + delay, lambda data=data: sink.is_closing() or sink.write(data))
    loop.call_at(max(free, loop.time()) + delay + 0.001, sink.close)


@contextmanager
def slow_link(port: int, round_trip: float = 0.06, bits_per_second: float = 1e7) -> Iterator[int]:
    """Yield a port that leads to `port` with this delay and bandwidth."""

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        link = round_trip / 2, bits_per_second / 8
        await asyncio.gather(relay(reader, far_writer, *link), relay(far_reader, writer, *link))

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    opening = asyncio.start_server(connect, "127.0.0.1", 0)
    server = asyncio.run_coroutine_threadsafe(opening, loop).result()
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        loop.call_soon_threadsafe(server.close)
