"""Joins a browser's WebSocket to a private desktop's VNC socket."""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path

from fastapi import WebSocket, WebSocketDisconnect

from pcagent.app.page.requests import MAX_TEXT
from pcagent.app.places import type_into
from pcagent.core.errors import DesktopError

_CHUNK_BYTES = 1 << 18


async def relay(browser: WebSocket, socket: Path) -> None:
    """A binary message is VNC's. A text is typed, and in its turn among the keys."""
    if sys.platform == "win32":
        raise NotImplementedError("Only Linux has private desktops.")
    try:
        reader, writer = await asyncio.open_unix_connection(socket)
    except OSError:
        await browser.close()
        return

    async def to_the_browser() -> None:
        with suppress(OSError, WebSocketDisconnect, RuntimeError):  # Starlette's word for a socket that has closed.
            while data := await reader.read(_CHUNK_BYTES):
                await browser.send_bytes(data)
            await browser.close()

    await browser.accept()
    sending = asyncio.create_task(to_the_browser())
    try:
        with suppress(OSError, DesktopError):
            while (message := await browser.receive())["type"] == "websocket.receive":
                if text := message.get("text"):
                    await asyncio.to_thread(type_into, socket, text[:MAX_TEXT])
                else:
                    writer.write(message.get("bytes") or b"")
                    await writer.drain()
    finally:
        sending.cancel()
        writer.close()
