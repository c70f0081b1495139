"""A connection to a VNC server.

vncdotool speaks the protocol, here over a plain socket: Twisted's reactor starts only once in a process. A thread
does all the reading, so Ctrl+C never lands in the middle of a message.
"""

import socket
import threading
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from PIL.Image import Image
from vncdotool.client import VNCDoToolClient, VNCDoToolFactory
from vncdotool.const import AuthTypes

from pcagent.core.errors import DesktopError
from pcagent.core.geometry import Point
from pcagent.desktop.vnc.address import FIRST_PORT, PASSWORD_VARIABLE, Address

CONNECT_SECONDS = 10
# A cable that is pulled, or a machine that is paused, closes nothing.
SILENCE_SECONDS = 30
MOST_PIXELS = 8192 * 8192
# The protocol makes its key of this many characters, and ignores the rest.
_PASSWORD_LENGTH = 8
_READ_SIZE = 1 << 20


class Connection:
    def __init__(self, address: Address, password: str | None) -> None:
        self._address = address
        if password and not password[:_PASSWORD_LENGTH].isascii():
            raise DesktopError("A VNC password must be ASCII.", f"Check {PASSWORD_VARIABLE}.")
        self._socket = _dial(address)
        self._news = threading.Condition()
        self._heard_at = time.monotonic()
        self._failure: DesktopError | None = None
        self._client = _Client(address, password, self)
        self._reader = threading.Thread(target=self._read, name="vnc", daemon=True)
        self._reader.start()
        try:
            self._await_answer(0)
        except BaseException:
            self.close()
            raise

    def picture(self) -> Image:
        """The screen after all input so far has reached the server. The same object while nothing is drawn."""
        with self._news:
            self._client.request_changes()
            return self._await_answer(self._client.answers)

    def key(self, keysym: int, down: bool) -> None:
        with self._news:
            self._client.keyEvent(keysym, down)

    def pointer(self, point: Point, buttons: int = 0) -> None:
        with self._news:
            self._client.pointerEvent(*point, buttons)

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._reader.join()
        self._socket.close()

    def write(self, data: bytes) -> None:
        """With `loseConnection`, all that the client needs of a Twisted transport."""
        if self._failure:
            raise self._failure
        try:
            self._socket.sendall(data)
        except OSError as error:
            raise self._lost() from error

    def loseConnection(self) -> NoReturn:
        raise self._lost()

    def _await_answer(self, so_far: int) -> Image:
        with self._news:
            self._heard_at = time.monotonic()
            while not (self._failure or (self._client.frame and self._client.answers > so_far)):
                if (left := self._heard_at + SILENCE_SECONDS - time.monotonic()) > 0:
                    self._news.wait(left)
                else:
                    self._failure = DesktopError(
                        f"The VNC server at {self._address} has not answered for {SILENCE_SECONDS} s.",
                        "Check that its machine is running, and that this is the port of a VNC server.",
                    )
            if self._failure:
                raise self._failure
            assert self._client.frame
            return self._client.frame

    def _read(self) -> None:
        failure = None
        try:
            while True:
                with suppress(TimeoutError):  # An idle server says nothing.
                    if not (data := self._socket.recv(_READ_SIZE)):
                        break
                    with self._news:
                        self._heard_at = time.monotonic()
                        self._client.dataReceived(data)
                        self._news.notify_all()
        except OSError:
            pass
        except DesktopError as error:
            failure = error
        except Exception as error:  # The library raises whatever a malformed message leads to.
            failure = _not_understood(self._address, repr(error))
        with self._news:
            self._failure = self._failure or failure or self._lost()
            self._news.notify_all()

    def _lost(self) -> DesktopError:
        return DesktopError(
            f"The connection to the VNC server at {self._address} was lost.",
            "Check that it is running, and that no other viewer has asked to have it alone.",
        )


class _Client(VNCDoToolClient):  # type: ignore[misc]
    """`frame` is the screen as of the last whole update, and `answers` counts those that answered a request."""

    # For Apple's way of signing in, the library would ask for a user name on the terminal.
    SUPPORTED_AUTHS = frozenset({AuthTypes.NONE, AuthTypes.VNC_AUTHENTICATION})

    def __init__(self, address: Address, password: str | None, transport: Connection) -> None:
        super().__init__()
        self._address, self.transport, self.factory = address, transport, VNCDoToolFactory()
        self.factory.password, self.factory.nocursor, self.factory.qemu_extended_key = password, True, False
        self.frame: Image | None = None
        self.answers = 0
        self._asking = self._blank = True

    def request_changes(self) -> None:
        """A request for changes is not answered until there are some. One for a last pixel always is."""
        self._asking = True
        self.framebufferUpdateRequest(incremental=not self._blank)
        self.framebufferUpdateRequest(self.width - 1, self.height - 1)

    def vncConnectionMade(self) -> None:
        super().vncConnectionMade()
        self._take_size(self.width, self.height)
        self.request_changes()

    def updateDesktopSize(self, width: int, height: int) -> None:
        self._take_size(width, height)
        self._asking = self._blank = True

    def updateCursor(self, *_: object) -> None:
        """The pointer's shape is asked for only so that the server leaves it out of the picture."""
        self.rectanglePos.pop()

    def commitUpdate(self, rectangles: Sequence[tuple[int, int, int, int]]) -> None:
        drawn = any(rectangle != (self.width - 1, self.height - 1, 1, 1) for rectangle in rectangles)
        answered = any((x + across, y + down) == (self.width, self.height) for x, y, across, down in rectangles)
        self._blank &= not (drawn and answered)
        if drawn and not self._blank:
            self.frame = self.screen.copy()
        if answered and not self._blank:
            self._asking, self.answers = False, self.answers + 1
        elif self._asking:  # Any update uses up the requests, even one that holds only a new shape for the pointer.
            self.request_changes()

    def copy_text(self, text: str) -> None:
        """The library would log the remote clipboard."""

    def vncRequestPassword(self) -> None:
        if not self.factory.password:
            raise DesktopError(
                f"The VNC server at {self._address} needs a password.",
                f"In a shell: read -rs {PASSWORD_VARIABLE} && export {PASSWORD_VARIABLE}",
            )
        with warnings.catch_warnings(action="ignore"):  # That DES is old, which the protocol leaves no choice in.
            self.sendPassword(self.factory.password)

    def vncAuthFailed(self, reason: bytes | str) -> NoReturn:
        said = reason.decode(errors="replace") if isinstance(reason, bytes) else reason
        raise DesktopError(
            f"The VNC server at {self._address} refused the password: {said[:200]!r}.",
            f"Check {PASSWORD_VARIABLE}, or vnc_password in config.toml.",
        )

    def vncProtocolError(self, reason: str) -> NoReturn:
        if reason.startswith(("unknown security types", "unknown auth response")):
            raise DesktopError(
                f"The VNC server at {self._address} asks for a kind of sign-in that pcagent lacks, such as TLS.",
                "Let it take a plain VNC password (TigerVNC: -SecurityTypes VncAuth), and reach it through SSH.",
            )
        if reason.startswith("Connection refused"):
            raise DesktopError(
                f"The VNC server at {self._address} turned pcagent away ({reason[:200]}).",
                "After several wrong passwords, a server does so for a while.",
            )
        raise _not_understood(self._address, reason)

    def _take_size(self, width: int, height: int) -> None:
        if not 1 < width * height <= MOST_PIXELS:
            raise _not_understood(self._address, f"a screen of {width}x{height}")
        self.width, self.height = width, height
        super().updateDesktopSize(width, height)


def _dial(address: Address) -> socket.socket:
    try:
        dialled = socket.create_connection(address, CONNECT_SECONDS)
    except OSError as error:
        raise DesktopError(
            f"Cannot reach a VNC server at {address}: {error.strerror or error}.",
            f"Start it, or check the address. Display :1 is port {FIRST_PORT + 1}.",
        ) from error
    dialled.settimeout(SILENCE_SECONDS)
    dialled.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return dialled


def _not_understood(address: Address, what: str) -> DesktopError:
    return DesktopError(
        f"What {address} sent is not VNC as pcagent knows it: {what[:200]}.",
        "Check the port: it must be the VNC server's own, and not that of a web viewer.",
    )
