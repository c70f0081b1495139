"""All of a display's input as one ordered stream, from the RECORD extension."""

import contextlib
import struct
import threading
import time
from collections.abc import Callable
from typing import Any

from Xlib import X
from Xlib import error as xerror
from Xlib.ext import record

from pcagent.core.errors import DesktopError
from pcagent.core.events import Input
from pcagent.core.geometry import Point
from pcagent.desktop.x11.connection import connect, disconnect, reporting_loss
from pcagent.desktop.x11.decoder import Decoder
from pcagent.desktop.x11.xkb import Keymap

START_SECONDS = 5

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
        self._control = connect(name, "RECORD", "XKEYBOARD")
        self._stream = connect(name)
        self._keymap = Keymap(name)
        self._decoder = Decoder(self._keymap)
        self._clock = _ServerClock()
        self._started = threading.Event()
        xkb = self._control.query_extension("XKEYBOARD").major_opcode
        ranges = [
            _NO_RANGES | {"device_events": (X.KeyPress, X.MotionNotify)},
            _NO_RANGES | {"core_requests": (_CHANGE_KEYBOARD_MAPPING, _CHANGE_KEYBOARD_MAPPING)},
            _NO_RANGES | {"ext_requests": (xkb, xkb, _XKB_SET_MAP, _XKB_SET_MAP)},
            _NO_RANGES | {"ext_requests": (xkb, xkb, _XKB_GET_KEYBOARD_BY_NAME, _XKB_GET_KEYBOARD_BY_NAME)},
        ]
        self._context = self._control.record_create_context(0, [record.AllClients], ranges)
        self._control.sync()
        self._thread = threading.Thread(target=self._listen, name="tap", daemon=True)
        self._thread.start()
        if not self._started.wait(START_SECONDS):
            raise DesktopError(f"The display {name} does not report its input.", "`pcagent doctor` says more.")

    def close(self) -> None:
        with contextlib.suppress(xerror.ConnectionClosedError, OSError):
            self._control.record_disable_context(self._context)
            self._control.sync()
        self._thread.join()
        disconnect(self._stream)
        disconnect(self._control)
        self._keymap.close()

    def _listen(self) -> None:
        try:
            with reporting_loss(self._name):
                self._stream.record_enable_context(self._context, self._receive)
        except Exception as error:
            self._deliver(error)

    def _receive(self, reply: Any) -> None:
        self._clock.calibrate(reply.server_time)
        if reply.category == record.StartOfData:
            self._started.set()
        elif reply.category == record.FromServer:
            for kind, detail, stamp, x, y, state in _EVENT.iter_unpack(reply.data):
                if input := self._decoder.decode(kind & 0x7F, detail, self._clock.local(stamp), Point(x, y), state):
                    self._deliver(input)
        elif reply.category == record.FromClient and not reply.client_swapped:
            self._follow_requests(reply.data)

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

    def calibrate(self, stamp: int) -> None:
        now = time.monotonic()
        self._anchor = stamp, min(now, self._convert(stamp)) if self._anchor else now

    def local(self, stamp: int) -> float:
        """Strictly later than the last, so that times also give the order."""
        self._latest = max(self._latest + 1e-6, self._convert(stamp))
        return self._latest

    def _convert(self, stamp: int) -> float:
        assert self._anchor
        anchor_stamp, anchor_time = self._anchor
        return anchor_time + ((stamp - anchor_stamp + 2**31) % 2**32 - 2**31) / 1000
