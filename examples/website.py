"""Asks a stand-in chat page for a website, saves its code from the editor, and opens it in the browser."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from examples.showcase import Stage, options, render, serving, verdict
from pcagent.core.actions import Click, Keys, Type
from pcagent.store.episode import Episode


@dataclass(frozen=True)
class Site:
    business: str
    file: str
    colour: str
    motto: str
    offers: tuple[str, ...]

    @property
    def task(self) -> str:
        return f'Get a site from the chat, about "{self.business}", save it as {self.file} and open it'

    @property
    def question(self) -> str:
        return f"Write a one-page website for {self.business}"

    @property
    def code(self) -> str:
        return render("answer.html", site=self)

    def faults(self, files: Path, run: Episode) -> Iterator[str]:
        saved = files / self.file
        if not saved.exists():
            yield f"{self.file} was not saved."
        elif saved.read_text(encoding="utf-8").strip() != self.code:
            yield f"{self.file} is not the code that the chat gave."
        window = run.end.view and run.end.view.window
        if not (window and window.title.startswith(f"{self.business} - ")):
            yield "The run did not end with the website in the browser."


SHOWN = Site("Corner Bakery", "bakery.html", "#8a4b20", "Out of the oven at six", ("Sourdough", "Rye", "Croissants"))
ASKED = Site("Harbour Cycles", "cycles.html", "#0b6470", "Back on the road today", ("Repairs", "Rentals", "Tours"))

SCRIPT = [
    Click("the Message field"),
    Type(SHOWN.question),
    Click("the Send button"),
    Click('the "Copy code" button'),
    Click("the Editor button"),
    Keys(("ctrl", "v")),
    Keys(("ctrl", "s")),
    Keys(("ctrl", "a")),
    Type(SHOWN.file),
    Click("the Save button"),
    Click("the Chromium button"),
    Keys(("ctrl", "o")),
    Click('the leftmost "Documents" text'),
    Click(f'"{SHOWN.file}"'),
    Click("the Open button"),
]


@contextmanager
def staged(out: Path) -> Iterator[Stage]:
    site = out / "site"
    site.mkdir(parents=True, exist_ok=True)
    answers = {each.question: each.code for each in (SHOWN, ASKED)}
    (site / "index.html").write_text(render("chat.html", answers=answers), encoding="utf-8")
    with serving(site) as address:
        yield Stage(out, ["editor", address])


def main() -> int:
    out, flags = options("website", __doc__)
    with staged(out) as stage:
        like, files = stage.demonstration(SHOWN.task, SCRIPT), stage.new_folder()
        run = stage.run(ASKED.task, like, files, "--allow", "send", *flags)
    return verdict(files, list(ASKED.faults(files, Episode(Path(run["folder"])))))


if __name__ == "__main__":
    raise SystemExit(main())
