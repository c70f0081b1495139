"""The person who watches a run from the page: their consent, their Pause and Stop, and what they see of it."""

import itertools
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from pcagent.agent.safety import Concern, Reach
from pcagent.agent.supervisor import BY_THE_USER, Stop, Supervisor
from pcagent.app.approval import Approval
from pcagent.app.options import RunOptions
from pcagent.app.page import TITLE
from pcagent.app.page.catalogue import jpeg
from pcagent.app.page.workers import Channel
from pcagent.app.settings import Settings
from pcagent.core.actions import Click, points_of
from pcagent.core.roles import MENU_ITEMS, Role
from pcagent.core.screen import Element, Window
from pcagent.desktop.session import Session
from pcagent.vision.marks import marked
from pcagent.workflow.interpreter import Interpreter

# On this screen, the browser is in front when a run is asked for.
COUNTDOWN_SECONDS = 5
PICTURE, PICTURE_SECONDS = (1440, 1440), 0.5
_POLL_SECONDS = 0.05


class PageApproval(Approval):
    """With `stepwise`, a run that asks `before_step` is paused before each step."""

    def __init__(self, options: RunOptions, settings: Settings, channel: Channel, stepwise: bool = False) -> None:
        super().__init__(options, settings, channel.say, page=self._ask)
        self.channel, self._asked = channel, 0
        self._stepwise, self._pause = stepwise, threading.Event()
        self._desktops: dict[int, _PageSupervisor] = {}
        self._lock, self._step = threading.Lock(), 0
        self.files: Path | None = None
        self.interpreter: Interpreter | None = None  # Its step is marked in the page.

    @property
    def commands(self) -> dict[str, Callable[[], None]]:
        return {
            "stop": self.interrupt,
            "allow": partial(self.answer, True),
            "refuse": partial(self.answer, False),
            "pause": self._ask_to_pause,
            "resume": partial(self._go_on, stepwise=False),
            "next": partial(self._go_on, stepwise=True),
        }

    def concerns(self, reach: Reach) -> list[Concern]:
        own = [Concern("pcagent", "it acts on pcagent's own page")] if any(map(_is_the_page, reach.windows)) else []
        return super().concerns(reach) + own

    @contextmanager
    def supervising(self, session: Session) -> Iterator[Supervisor]:
        for left in range(COUNTDOWN_SECONDS if session.shared else 0, 0, -1):
            self.channel.tell(countdown=left)
            time.sleep(1)
        self.channel.tell(countdown=0, begun=True)
        self.files = session.files
        with super().supervising(session) as supervisor:
            with self._lock:
                number = next(n for n in itertools.count(1) if n not in self._desktops)
                self._desktops[number] = own = _PageSupervisor(supervisor, session, self, number)
            try:
                yield own
                own.send_picture()
            finally:
                del self._desktops[number]

    def before_step(self, _: str) -> None:
        if self._stepwise:
            self._pause.set()
            for desktop in self._desktops.values():
                desktop.pause_if_needed()

    def wait_while_paused(self, before: Callable[[], None]) -> bool:
        if self.interpreter and self._step != self.interpreter.number:
            self._step = self.interpreter.number
            self.channel.tell(step=self._step)
        if not self._pause.is_set():
            return False
        before()
        self.channel.tell(pause="paused")
        while self._pause.is_set():
            if self.stop.wait(_POLL_SECONDS):
                raise Stop(BY_THE_USER)
        self.channel.tell(pause=None)
        return True

    def _ask_to_pause(self) -> None:
        if not self._pause.is_set():
            self.channel.tell(pause="asked")
            self._pause.set()

    def _go_on(self, stepwise: bool) -> None:
        self._stepwise = stepwise
        self.channel.tell(pause=None)
        self._pause.clear()

    def _ask(self, question: str | None) -> None:
        if question:
            self._asked += 1
            for desktop in list(self._desktops.values()):
                desktop.send_picture_if_asking()
        self.channel.tell(question=question, asked=self._asked)


class _PageSupervisor:
    """Stands between a run and its supervisor, since only the run's own thread may look at its desktop."""

    def __init__(self, supervisor: Supervisor, session: Session, approval: PageApproval, number: int) -> None:
        self._supervisor, self._approval, self._number = supervisor, approval, number
        self._desktop, self._is_shared, self._thread = session.desktop, session.shared, threading.get_ident()
        self._is_streamed = any(approval.channel.streams.iterdir())
        self._pending: Reach | None = None
        self._window: Window | None = None  # The last that was worked in.
        self._menus: list[tuple[Element, Click]] = []  # What has opened the menus that are open now.
        self._taken = -math.inf

    def pause_if_needed(self) -> bool:
        if time.monotonic() - self._taken >= PICTURE_SECONDS:
            self.send_picture()
        has_waited = self._approval.wait_while_paused(self.send_picture)
        has_waited |= self._supervisor.pause_if_needed()
        if has_waited:
            self._come_back()
        return has_waited

    def approve(self, reach: Reach) -> bool:
        self._pending = reach
        self._window = next((w for w in reach.windows if w and not w.dialog and not _is_the_page(w)), self._window)
        try:
            was_asked = self._supervisor.approve(reach)
        finally:
            self._pending = None
        if was_asked and self._is_shared:
            self._open_menus_again(reach)
        opener = _menu_opener(reach)
        self._menus = [*self._menus, opener] if opener else []
        return was_asked

    def send_picture_if_asking(self) -> None:
        if self._pending and self._thread == threading.get_ident():
            self.send_picture()

    def send_picture(self) -> None:
        """With marks on what is waiting for consent."""
        reach, self._taken = self._pending, time.monotonic()
        if self._is_streamed:
            return
        boxes = [element.box for element in reach.elements if element] if reach else []
        points = points_of(reach.action) if reach else ()
        picture = jpeg(marked(self._desktop.observe().frame, points or [box.centre for box in boxes], boxes), PICTURE)
        self._approval.channel.tell(picture=(self._number, picture, self._taken))

    def _come_back(self) -> None:
        if self._window and _is_the_page(self._desktop.observe().window):
            self._desktop.activate(self._window)

    def _open_menus_again(self, wanted: Reach) -> None:
        """Going to the page to answer has closed them."""
        target = next(iter(wanted.elements), None)
        if not (target and target.role in MENU_ITEMS | {Role.MENU}) or self._is_there(target):
            return
        self._come_back()
        for element, click in self._menus:
            if not self._is_there(element):
                return
            self._desktop.perform(click)
            self._desktop.settle()

    def _is_there(self, element: Element) -> bool:
        now = self._desktop.element_at(element.box.centre)
        return now is not None and (now.role, now.name) == (element.role, element.name)


def _is_the_page(window: Window | None) -> bool:
    return window is not None and TITLE in window.title


def _menu_opener(reach: Reach) -> tuple[Element, Click] | None:
    """A click that opens a menu and does nothing else, so that it may be made again."""
    match reach.action, reach.elements:
        case Click(button=button), [Element() as element] if button == "right" or element.role == Role.MENU:
            return element, Click(element.box.centre, button)
    return None
