"""Calls on the accessibility bus (AT-SPI), many at a time, with programs that may hang or vanish."""

import asyncio
import itertools
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from dbus_fast import Message, MessageType, Variant
from dbus_fast.aio import MessageBus
from dbus_fast.errors import DBusFastError

from pcagent.desktop.x11 import unsafe_calls

# A program that has not answered anything for this long is taken as hung.
PATIENCE_SECONDS = 0.75
# The first call starts the bus and its registry.
STARTUP_SECONDS = 5.0
# dbus-fast drops the connection if the socket is ever full, which takes about 270 unread calls.
IN_FLIGHT = 128


class Ref(NamedTuple):
    """An accessible object: its program's name on the bus, and its path."""

    bus: str
    path: str


class Call(NamedTuple):
    ref: Ref
    interface: str
    method: str
    signature: str = ""
    arguments: tuple[Any, ...] = ()

    @property
    def kind(self) -> str:
        """The method or the property, as in `Text.GetText` or `Accessible.Name`."""
        interface, member = self.arguments if self.method == "Get" else (self.interface, self.method)
        return f"{interface.rpartition('.')[2]}.{member}"


@dataclass
class Peer:
    """A program on the bus."""

    pid: int | None
    unsafe_file: Path | None
    unsafe: set[str]  # The kinds of call that it is never sent.
    unanswered: set[str] = field(default_factory=set)  # The kinds at which it fell silent in the middle of a query.


REGISTRY = Ref("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")
LAUNCHER = Ref("org.a11y.Bus", "/org/a11y/bus")  # On the session bus.
BUS_DAEMON = Ref("org.freedesktop.DBus", "/org/freedesktop/DBus")
OBJECT_EVENTS = "org.a11y.atspi.Event.Object"
NULL_PATH = "/org/a11y/atspi/null"
# What the bus answers for a program that left while a call was open.
_NO_REPLY = "org.freedesktop.DBus.Error.NoReply"


def method(ref: Ref, name: str, signature: str = "", *arguments: Any) -> Call:
    """`name` is short for org.a11y.atspi.`name`, as in `Accessible.GetState`."""
    interface, _, member = name.partition(".")
    return Call(ref, f"org.a11y.atspi.{interface}", member, signature, arguments)


def attribute(ref: Ref, name: str) -> Call:
    interface, _, member = name.partition(".")
    return Call(ref, "org.freedesktop.DBus.Properties", "Get", "ss", (f"org.a11y.atspi.{interface}", member))


class Bus:
    """A blocking face on dbus-fast, whose compiled marshalling lists a window twice as fast as pure Python."""

    def __init__(self, address: str) -> None:
        self.hung: set[str] = set()
        self._answering: set[str] = set()
        self._peers: dict[str, Peer] = {}
        self._replies: dict[int, Message] = {}
        self._awaited: set[int] = set()
        self._loop = asyncio.new_event_loop()
        self._all_in, self._signalled = self._loop.create_future(), self._loop.create_future()
        self._signals: deque[Message] = deque()
        self._serials = itertools.count(2)  # One series for all connections, each of which spends 1 on its greeting.
        self._direct: dict[str, MessageBus | None] = {}  # None for a program that can be reached only by the bus.
        try:
            self._connection = self._loop.run_until_complete(self._connect(address, STARTUP_SECONDS))
        except BaseException:
            self._loop.close()
            raise

    @classmethod
    def open(cls, environ: Mapping[str, str]) -> "Bus | None":
        """None if this session has no accessibility bus."""
        launcher = Call(LAUNCHER, "org.a11y.Bus", "GetAddress")
        try:
            with closing(cls(environ["DBUS_SESSION_BUS_ADDRESS"])) as session:
                [address] = session.ask([launcher], STARTUP_SECONDS)
            if not address:
                return None
            bus = cls(address)
        except (KeyError, OSError, EOFError, DBusFastError):
            return None
        bus.ask([method(REGISTRY, "Accessible.GetChildren")], STARTUP_SECONDS)
        return bus

    def ask(self, calls: Sequence[Call], patience: float = PATIENCE_SECONDS) -> list[Any]:
        """Each call's value, or None where it failed. A program in `hung` is not asked again."""
        self._meet({call.ref.bus for call in calls})
        batches = (calls[start : start + IN_FLIGHT] for start in range(0, len(calls), IN_FLIGHT))
        return [value for batch in batches for value in self._loop.run_until_complete(self._ask(batch, patience))]

    def ask_one(self, call: Call) -> Any:
        return self.ask([call])[0]

    def begin_query(self) -> None:
        """Gives hung programs another chance."""
        self.hung.clear()
        self._answering.clear()

    def programs(self, pid: int) -> list[Ref]:
        """That process's roots. The bus itself says whose each root is, so a hung program is never asked."""
        roots = [Ref(*ref) for ref in self.ask_one(method(REGISTRY, "Accessible.GetChildren")) or ()]
        self._meet({root.bus for root in roots})
        return [root for root in roots if root.bus in self._peers and self._peers[root.bus].pid == pid]

    def has_lost_answers(self) -> bool:
        """Whether a program has fallen silent in the middle of a query."""
        return any(peer.unanswered for peer in self._peers.values())

    def note_crash(self, pid: int) -> None:
        """That process has crashed. If it fell silent in a query, it is never sent those kinds of call again."""
        for peer in self._peers.values():
            if peer.pid == pid and peer.unsafe_file and peer.unanswered:
                unsafe_calls.add(peer.unsafe_file, peer.unanswered)

    def go_direct(self, program: Ref) -> None:
        """From now on calls the program on its own socket, if it offers one. The bus daemon doubles a call's cost."""
        for name, line in list(self._direct.items()):
            if line and not line.connected:
                self._hang_up(line)
                del self._direct[name]
        if program.bus in self._direct:
            return
        address = self.ask_one(method(program, "Application.GetApplicationBusAddress"))
        if program.bus not in self.hung:
            self._direct[program.bus] = None
        if isinstance(address, str) and address.startswith("unix:") and ";" not in address:
            with suppress(OSError, EOFError, DBusFastError):
                self._direct[program.bus] = self._loop.run_until_complete(self._connect(address, PATIENCE_SECONDS))

    def signals(self, stop: int) -> Iterator[Message]:
        """Blocks for each signal that was subscribed to, until the bus closes or `stop` becomes readable."""
        stopped = self._loop.create_future()
        closed = self._loop.create_task(self._connection.wait_for_disconnect())  # type: ignore[no-untyped-call]
        self._loop.add_reader(stop, lambda: None if stopped.done() else stopped.set_result(None))
        while not stopped.done() and not closed.done():
            self._signalled = self._loop.create_future()
            # What a program said before it hung is passed over, so that it holds up the others only once.
            while self._signals:
                if (signal := self._signals.popleft()).sender not in self.hung:
                    yield signal
            self.hung.clear()
            awaited = [stopped, closed, self._signalled]
            self._loop.run_until_complete(asyncio.wait(awaited, return_when=asyncio.FIRST_COMPLETED))
        self._loop.remove_reader(stop)

    def close(self) -> None:
        for line in (self._connection, *filter(None, self._direct.values())):
            self._hang_up(line)
        self._loop.close()

    def _meet(self, names: set[str]) -> None:
        new = [name for name in names if name.startswith(":") and name not in self._peers]
        calls = [Call(BUS_DAEMON, BUS_DAEMON.bus, "GetConnectionUnixProcessID", "s", (name,)) for name in new]
        for name, pid in zip(new, self.ask(calls) if new else (), strict=True):
            file = unsafe_calls.file_for(pid) if pid else None
            self._peers[name] = Peer(pid, file, unsafe_calls.read(file))

    async def _connect(self, address: str, patience: float) -> MessageBus:
        line = await asyncio.wait_for(MessageBus(address).connect(), patience)
        line.add_message_handler(self._receive)
        return line

    def _hang_up(self, line: MessageBus) -> None:
        if line.connected:
            line.disconnect()
        with suppress(OSError, EOFError):
            self._loop.run_until_complete(line.wait_for_disconnect())  # type: ignore[no-untyped-call]

    async def _ask(self, calls: Sequence[Call], patience: float) -> list[Any]:
        serials = [self._send(call) for call in calls]
        self._replies, self._awaited, self._all_in = {}, set(filter(None, serials)), self._loop.create_future()
        while before := len(self._awaited):
            await asyncio.wait([self._all_in], timeout=patience)
            if len(self._awaited) == before:
                break
        self._note_silences([(call, self._replies.get(n)) for call, n in zip(calls, serials, strict=True) if n])
        return [_value(self._replies.get(serial)) for serial in serials]

    def _note_silences(self, exchanges: list[tuple[Call, Message | None]]) -> None:
        """Replies are sent from a queue, so the first one missing need not be that of the call that did the harm."""
        silences: dict[str, set[str]] = {call.ref.bus: set() for call, _ in exchanges}
        for call, reply in exchanges:
            if reply is None or reply.error_name == _NO_REPLY:
                silences[call.ref.bus].add(call.kind)
                self.hung.add(call.ref.bus)
            elif reply.message_type is MessageType.METHOD_RETURN:
                self._answering.add(call.ref.bus)
        for name in silences.keys() & self._answering & self._peers.keys():
            self._peers[name].unanswered = silences[name]

    def _send(self, call: Call) -> int:
        """The call's serial number, or 0 if it was not sent."""
        direct = self._direct.get(call.ref.bus)
        line = direct if direct and direct.connected else self._connection
        if call.ref.bus in self.hung or not call.ref.bus or not line.connected:
            return 0
        if (peer := self._peers.get(call.ref.bus)) and peer.unsafe and call.kind in peer.unsafe:
            return 0
        ref, interface, member, signature, arguments = call
        serial = next(self._serials)
        line.send(Message(*ref, interface, member, signature=signature, body=[*arguments], serial=serial))
        return serial

    def _receive(self, message: Message) -> None:
        if message.message_type is MessageType.SIGNAL and message.interface == OBJECT_EVENTS:
            self._signals.append(message)
            if not self._signalled.done():
                self._signalled.set_result(None)
        elif message.reply_serial in self._awaited:
            self._awaited.remove(message.reply_serial)
            self._replies[message.reply_serial] = message
            if not self._awaited:
                self._all_in.set_result(None)


def _value(reply: Message | None) -> Any:
    if reply is None or reply.message_type is not MessageType.METHOD_RETURN or not reply.body:
        return None
    if len(reply.body) > 1:
        return reply.body
    return reply.body[0].value if isinstance(reply.body[0], Variant) else reply.body[0]
