"""All of a display's input as one ordered stream, from the RECORD extension."""

import contextlib
import queue
import socket
import struct
import threading
import time
from collections.abc import Callable

from Xlib import X
from Xlib.ext import record

from pcagent.core.errors import DesktopError
from pcagent.core.events import Input
from pcagent.core.geometry import Point
from pcagent.desktop.x11.connection import connect, disconnect, reporting_loss
from pcagent.desktop.x11.decoder import Decoder
from pcagent.desktop.x11.xkb import Keymap

START_SECONDS = 5

_ENABLE, _IS_REPLY = 5, 1
_REPLY = struct.Struct("=BB2xIxB6xI12x")  # Type, category, length in words, byte order swapped, time.
_EVENT = struct.Struct("=BB2xI12xhh4xH2x")  # Type, detail, time, position on the root, state.
_CHANGE_KEYBOARD_MAPPING = 100
_XKB_SET_MAP, _XKB_GET_KEYBOARD_BY_NAME = 9, 23  # The two ways in which a new layout is loaded.
_NO_RANGES = {
    **dict.fromkeys(("core_requests", "core_replies", "delivered_events", "device_events", "errors"), (0, 0)),
    **dict.fromkeys(("ext_requests", "ext_replies"), (0, 0, 0, 0)),
    **dict.fromkeys(("client_started", "client_died"), False),
}


class Tap:
    """Calls `deliver` on a thread of its own with each input, or with the error that ended the stream."""

    def __init__(self, name: str, deliver: Callable[[Input | Exception], None]) -> None:
        self._name, self._deliver = name, deliver
        self._control = control = connect(name, "RECORD", "XKEYBOARD")
        self._stream = connect(name)
        self._keymap = Keymap(name)
        self._decoder = Decoder(self._keymap)
        self._clock = _ServerClock()
        self._chunks: queue.SimpleQueue[tuple[bytes, float]] = queue.SimpleQueue()
        self._started = threading.Event()
        xkb = control.query_extension("XKEYBOARD").major_opcode
        ranges = [
            _NO_RANGES | {"device_events": (X.KeyPress, X.MotionNotify)},
            _NO_RANGES | {"core_requests": (_CHANGE_KEYBOARD_MAPPING, _CHANGE_KEYBOARD_MAPPING)},
            _NO_RANGES | {"ext_requests": (xkb, xkb, _XKB_SET_MAP, _XKB_SET_MAP)},
            _NO_RANGES | {"ext_requests": (xkb, xkb, _XKB_GET_KEYBOARD_BY_NAME, _XKB_GET_KEYBOARD_BY_NAME)},
        ]
        context = control.record_create_context(0, [record.AllClients], ranges)
        control.sync()
        self._socket = self._stream.display.socket
        self._socket.sendall(struct.pack("=BBHI", control.query_extension("RECORD").major_opcode, _ENABLE, 2, context))
        self._threads = [threading.Thread(target=job, name="tap", daemon=True) for job in (self._drain, self._decode)]
        for thread in self._threads:
            thread.start()
        if not self._started.wait(START_SECONDS):
            raise DesktopError(f"The display {name} does not report its input.", "`pcagent doctor` says more.")

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        for thread in self._threads:
            thread.join()
        disconnect(self._stream)
        disconnect(self._control)
        self._keymap.close()

    def _drain(self) -> None:
        """The server drops recorded events once a few hundred lie unread, so this thread does nothing but read."""
        with contextlib.suppress(OSError):
            while data := self._socket.recv(1 << 20):
                self._chunks.put((data, time.monotonic()))
        self._chunks.put((b"", 0))

    def _decode(self) -> None:
        pending = b""
        try:
            with reporting_loss(self._name):
                while (chunk := self._chunks.get())[0]:
                    pending = self._take_replies(pending + chunk[0], arrived=chunk[1])
                raise ConnectionResetError
        except Exception as error:
            self._deliver(error)

    def _take_replies(self, data: bytes, arrived: float) -> bytes:
        """Returns what is left of an incomplete one."""
        start = 0
        while start + _REPLY.size <= len(data):
            kind, category, words, swapped, stamp = _REPLY.unpack_from(data, start)
            end = start + _REPLY.size + (4 * words if kind == _IS_REPLY else 0)
            if end > len(data):
                break
            body, start = data[start + _REPLY.size : end], end
            if kind != _IS_REPLY:
                continue
            self._clock.calibrate(stamp, arrived)
            if category == record.StartOfData:
                self._started.set()
            elif category == record.FromServer:
                self._follow_events(body)
            elif category == record.FromClient and not swapped:
                self._follow_requests(body)
        return data[start:]

    def _follow_events(self, data: bytes) -> None:
        for kind, detail, stamp, x, y, state in _EVENT.iter_unpack(data):
            if input := self._decoder.decode(kind & 0x7F, detail, self._clock.local(stamp), Point(x, y), state):
                self._deliver(input)

    def _follow_requests(self, data: bytes) -> None:
        while data:
            opcode, count, words = struct.unpack_from("=BBH", data)
            if opcode == _CHANGE_KEYBOARD_MAPPING:
                first, width = data[4], data[5]
                for index in range(count):
                    self._decoder.rebind(first + index, struct.unpack_from(f"={width}I", data, 8 + 4 * width * index))
            else:
                self._decoder.reload()
            data = data[4 * (words or struct.unpack_from("=I", data, 4)[0]) :]


class _ServerClock:
    """Maps the server's wrapping milliseconds to our monotonic clock, by the quickest delivery seen so far."""

    def __init__(self) -> None:
        self._anchor: tuple[int, float] | None = None
        self._latest = 0.0

    def calibrate(self, stamp: int, now: float) -> None:
        self._anchor = stamp, min(now, self._convert(stamp)) if self._anchor else now

    def local(self, stamp: int) -> float:
        """Strictly later than the last, so that times also give the order."""
        self._latest = max(self._latest + 1e-6, self._convert(stamp))
        return self._latest

    def _convert(self, stamp: int) -> float:
        assert self._anchor
        anchor_stamp, anchor_time = self._anchor
        return anchor_time + ((stamp - anchor_stamp + 2**31) % 2**32 - 2**31) / 1000
