"""Speaks the protocol on one thread, and works the desktop on the main one, where a signal can break off any input."""

import threading
from contextlib import closing, suppress

from pcagent.app.approval import Approval
from pcagent.app.assistant import Handlers
from pcagent.app.desktops import SandboxOptions, remote_address
from pcagent.app.options import RunOptions
from pcagent.app.settings import Settings
from pcagent.app.signals import on_signals
from pcagent.mcp.queue import RequestQueue
from pcagent.mcp.tools import server_for


def serve(options: RunOptions, settings: Settings, approval: Approval, sandbox: SandboxOptions | None) -> None:
    """Returns once the assistant has hung up, or the person has stopped it."""
    queue = RequestQueue(approval.stop, settings.mcp_wait_seconds)
    server, signalled = server_for(queue, _place(sandbox, settings)), threading.Event()

    def speak() -> None:
        try:
            server.run()
        finally:
            queue.close()

    def end(_: int) -> None:
        """A run takes the interrupt for its own end, and so the server is told apart."""
        if not signalled.is_set():
            signalled.set()
            raise KeyboardInterrupt

    with (
        on_signals(end),
        closing(Handlers(options, settings, approval, sandbox)) as handlers,
        suppress(KeyboardInterrupt),
    ):
        threading.Thread(target=speak, name="protocol", daemon=True).start()
        while not (queue.is_closed or signalled.is_set()):
            queue.take_one(handlers)


def _place(sandbox: SandboxOptions | None, settings: Settings) -> str:
    if sandbox:
        return "a private Linux desktop, whose dock opens an office suite, a browser and an editor"
    return "another machine's screen" if remote_address(sandbox, settings) else "the person's own screen"
