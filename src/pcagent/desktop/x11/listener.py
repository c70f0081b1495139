"""An X11 display as a `Listener`."""

import queue
from collections.abc import Mapping
from contextlib import ExitStack, closing

from pcagent.core.events import Input
from pcagent.desktop.protocols import Glimpse
from pcagent.desktop.x11.connection import display_name
from pcagent.desktop.x11.tap import Tap
from pcagent.desktop.x11.watcher import Watcher


class X11Listener:
    def __init__(self, environ: Mapping[str, str]) -> None:
        name = display_name(environ)
        self._heard: queue.SimpleQueue[Input | Exception] = queue.SimpleQueue()
        with ExitStack() as stack:
            self._watcher = stack.enter_context(closing(Watcher(name, self._heard.put)))
            stack.enter_context(closing(Tap(name, self._heard.put)))
            self._resources = stack.pop_all()

    def next_input(self, timeout: float) -> Input | None:
        try:
            heard = self._heard.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(heard, Exception):
            raise heard
        return heard

    def glimpse_before(self, time: float) -> Glimpse | None:
        return self._watcher.glimpse_before(time)

    def close(self) -> None:
        self._resources.close()
