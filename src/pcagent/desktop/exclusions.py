"""Windows that are never stored or sent: which they are, and how they are painted out of frames."""

from collections import deque
from collections.abc import Iterable, Sequence

from PIL import Image

from pcagent.core.geometry import Box, Point, Size
from pcagent.core.screen import Element, Window
from pcagent.desktop.protocols import WindowsNotice

PASSWORD_MANAGERS = (
    *("keepass", "1password", "bitwarden", "lastpass", "dashlane", "enpass", "nordpass", "proton pass", "roboform"),
    *("keeper password", "password safe", "pwsafe", "qtpass", "password manager", "seahorse", "kwalletmanager"),
    *("org.gnome.world.secrets", "pinentry", "gcr-prompter", "askpass", "polkit", "credentialuibroker"),
)
# A window's pixels stay on the screen for a moment after it has gone, until what was under it is drawn again.
LINGER_SECONDS = 0.5
_KEPT_SECONDS = 30

# Boxes from back to front, each with whether it is excluded.
Layout = tuple[tuple[Box, bool], ...]


class Exclusions:
    """A pattern is any part of a window's title or application, in any letter case."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = [pattern.strip().casefold() for pattern in patterns if pattern.strip()]
        self._layouts: deque[tuple[float, float, Layout]] = deque()

    def covers(self, window: Window | None, windows: Sequence[Window]) -> bool:
        """The dialogs and menus of an excluded window's program are excluded with it."""
        if window is None:
            return False
        if self.names(window.title, window.application):
            return True
        excluded = [other for other in windows if self.names(other.title, other.application)]
        return window.dialog and any(window.pid == other.pid for other in excluded)

    def mentioned_by(self, element: Element) -> bool:
        """As a taskbar's button or a browser's tab does."""
        return self.names(
            element.name, element.label, element.text, element.tip, *(above.name for above in element.ancestors)
        )

    def notice(self, notice: WindowsNotice, due: float) -> None:
        """`due` is when it should have come, which is earlier if it was held up."""
        self._layouts.append((notice.time, due, self.layout(notice.windows)))
        while len(self._layouts) > 1 and self._layouts[1][0] < notice.time - _KEPT_SECONDS:
            self._layouts.popleft()

    def layouts_around(self, time: float, windows: Sequence[Window], until: float) -> frozenset[Layout]:
        """Each way in which excluded windows lay near that time. Later ones count, since a title follows its page."""
        layouts = {self.layout(windows)}
        for since, due, layout in reversed(self._layouts):
            if due <= until:
                layouts.add(layout)
            if since < time - LINGER_SECONDS:
                break
        return frozenset(layout for layout in layouts if any(excluded for _, excluded in layout))

    def opened_over(self, point: Point, windows: Sequence[Window], since: float, until: float) -> bool:
        """Whether an excluded window that is not among `windows` came to lie there in that time."""
        known = {box for box, excluded in self.layout(windows) if excluded}
        return any(
            excluded and box not in known and box.contains(point)
            for time, due, layout in self._layouts
            if since <= time and due <= until
            for box, excluded in layout
        )

    def layout(self, windows: Sequence[Window]) -> Layout:
        return tuple((window.box, self.covers(window, windows)) for window in reversed(windows))

    def names(self, *texts: str) -> bool:
        return any(pattern in text.casefold() for text in texts for pattern in self._patterns)


def mask_of(layout: Layout, size: Size) -> Image.Image:
    """White wherever an excluded window shows."""
    mask = Image.new("L", size)
    for box, excluded in layout:
        mask.paste(255 * excluded, box)
    return mask


def paint_out(frame: Image.Image, layouts: Iterable[Layout]) -> Image.Image:
    """Blackens whatever shows of the excluded windows."""
    for layout in layouts:
        frame.paste(0, mask=mask_of(layout, Size(*frame.size)))
    return frame
