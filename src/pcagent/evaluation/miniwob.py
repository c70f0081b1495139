"""MiniWoB++ as a source of tasks. Its pages word each draw, and reward it.

They are those of Liu et al. (2018), after Shi et al. (2017), from the Farama Foundation's package `miniwob`.
"""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pcagent.core.errors import DesktopError, UserError
from pcagent.core.extras import how_to_install
from pcagent.core.waiting import wait_for
from pcagent.desktop.protocols import Desktop
from pcagent.evaluation.stage import APPEAR_SECONDS, Draw, Stage
from pcagent.store.episode import Episode
from pcagent.workflow import files
from pcagent.workflow.binding import Bound
from pcagent.workflow.tasks import values_in

SOURCE = "miniwob"
WORKFLOWS = Path(__file__).with_name("miniwob_workflows")
# Few of its tasks take more, and the step limit is twice this and ten.
LENGTH = 10

_HARNESS = Path(__file__).with_name("miniwob.js")

News = dict[str, Any]  # What a page reports.


def is_named(reference: str) -> bool:
    return reference.partition("/")[0] == SOURCE and not Path(reference).is_file()


def tasks(reference: str) -> list[str]:
    """`miniwob` is those that come with a workflow, `miniwob/all` every one, and `miniwob/NAME` that one."""
    every, name = sorted(page.stem for page in (pages() / SOURCE).glob("*.html")), reference.partition("/")[2]
    if name in ("", "all"):
        return every if name else sorted(path.stem for path in WORKFLOWS.glob("*.yaml"))
    if name not in every:
        raise UserError(f"MiniWoB++ has no task {name!r}.", "`pcagent eval tasks miniwob/all --list` lists them.")
    return [name]


def pages() -> Path:
    """The package is not imported, which would load Selenium."""
    if not ((spec := find_spec(SOURCE)) and spec.origin):
        raise UserError("MiniWoB++ needs the extra pcagent[miniwob].", how_to_install("miniwob"))
    return Path(spec.origin).with_name("html")


@dataclass(frozen=True)
class PageDraw(Draw):
    page: str

    @property
    def id(self) -> str:
        return f"{SOURCE}-{self.page}-{self.seed}"

    @property
    def name(self) -> str:
        return f"{SOURCE}/{self.page}"

    @property
    def task(self) -> str:
        return "(its page words the task)"

    @property
    def length(self) -> int:
        return LENGTH

    @property
    def allow(self) -> Sequence[str]:
        return "send", "delete"

    def workflow(self, task: str) -> Bound | None:
        if not (path := WORKFLOWS / f"{self.page}.yaml").exists():
            return None
        workflow = files.read(path)
        values = values_in(task, workflow.task, workflow.examples)
        return None if values is None else Bound(workflow, values, self.name)

    def stage(self, resources: ExitStack) -> Stage:
        return _PageStage(self, resources)


class _PageStage(Stage):
    def __init__(self, draw: PageDraw, resources: ExitStack) -> None:
        super().__init__(draw, resources)
        self._page, self._seed, self._said = draw.page, draw.seed, dict[str, object]()
        self._server = resources.enter_context(serving(self._script, self._hear))

    @property
    def opened(self) -> list[str]:
        return [self._server.url(self._page)]

    @property
    def is_over(self) -> bool:
        return "reward" in self._said

    def begin(self, desktop: Desktop) -> str:
        if not wait_for(lambda: "task" in self._said, APPEAR_SECONDS):
            raise DesktopError("The browser did not load the task's page.", "`pcagent doctor` says more.")
        desktop.settle()
        return " ".join(str(self._said["task"]).split())

    def _objections(self, episode: Episode) -> list[str]:
        reward = self._said.get("reward")
        return [] if reward == 1 else [f"The page gave {'no reward' if reward is None else f'the reward {reward}'}."]

    def _script(self, page: str) -> str:
        return f"playOnce({self._seed});" if page == self._page else ""

    def _hear(self, news: News) -> None:
        """Only the page's first word on each thing counts, so loading it again earns no second try."""
        for key, value in news.items():
            self._said.setdefault(key, value)


class PageServer(ThreadingHTTPServer):
    """Adds miniwob.js to each task's page, and then its `script`. `hear` answers what a page reports."""

    def __init__(self, script: Callable[[str], str], hear: Callable[[News], object], port: int) -> None:
        self.script, self.hear = script, hear
        super().__init__(("127.0.0.1", port), partial(_Handler, directory=str(pages())))

    def url(self, task: str) -> str:
        return f"http://127.0.0.1:{self.server_port}/{SOURCE}/{task}.html"


@contextmanager
def serving(script: Callable[[str], str], hear: Callable[[News], object], port: int = 0) -> Iterator[PageServer]:
    with PageServer(script, hear, port) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(SimpleHTTPRequestHandler):
    server: PageServer

    def do_GET(self) -> None:
        page = Path(self.translate_path(self.path))
        if self.path != f"/{SOURCE}/{page.stem}.html" or not page.is_file():
            super().do_GET()
            return
        script = f"<script>{_HARNESS.read_text(encoding='utf-8')}{self.server.script(page.stem)}</script>"
        self._reply(page.read_text(encoding="utf-8").replace("</head>", f"{script}</head>", 1), "text/html")

    def do_POST(self) -> None:
        news = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._reply(json.dumps(self.server.hear(news)), "application/json")

    def _reply(self, text: str, media_type: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        with suppress(ConnectionError):  # The page was left meanwhile.
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_: object) -> None:
        pass
