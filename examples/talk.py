"""Makes a talk on "Attention Is All You Need", with facts and a diagram taken from the browser."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from examples import artwork, slides
from examples.showcase import Stage, options, render, serving, verdict
from examples.slides import Slide, copy_picture, fill, layout, paste_picture, save_as
from pcagent.core.actions import Action, Click, Keys, Read

AUTHORS = "Vaswani, Shazeer, Parmar, Uszkoreit, Jones, Gomez, Kaiser and Polosukhin"
GERMAN, FRENCH = "28.4 BLEU, over 2 more than the best before it", "41.8 BLEU, a record for a single model"
TRAINING = "3.5 days on eight P100 GPUs"

PAGES = {
    "index.html": {
        "heading": "Attention Is All You Need",
        "facts": {
            "Authors": AUTHORS,
            "Published": "NIPS 2017",
            "Idea": "A sequence model with no recurrence and no convolution, only attention",
        },
    },
    "architecture.html": {"heading": "The Transformer", "picture": "transformer.png", "facts": {}},
    "results.html": {
        "heading": "Translation on WMT 2014",
        "facts": {"English to German": GERMAN, "English to French": FRENCH, "Training": TRAINING},
    },
}

PROBLEM = (
    "Recurrence was the bottleneck",
    "A recurrent network reads one token after another",
    "So the work within a sentence cannot run in parallel",
    "Distant words are many steps apart, and hard to relate",
    "The proposal: drop recurrence and keep only attention",
)
ARCHITECTURE = "The Transformer"
ATTENTION = (
    "How attention works",
    "Each token makes a query, a key and a value",
    "Scaled dot products of queries and keys weight the values",
    "Eight heads attend side by side, each in its own way",
    "Sines and cosines tell the model where each token stands",
)
RESULTS = (
    "Better translations, trained sooner",
    f"English to German: {GERMAN}",
    f"English to French: {FRENCH}",
    f"Training the big model took {TRAINING}",
    "The same design also did well at parsing English",
)
NEW_SLIDE = Keys(("ctrl", "m"))


@dataclass(frozen=True)
class Talk:
    speaker: str
    file: str

    @property
    def task(self) -> str:
        return f'Prepare the talk on the paper in the browser, given by "{self.speaker}", and save it as {self.file}'

    @property
    def cover(self) -> tuple[str, ...]:
        return "Attention Is All You Need", f"{AUTHORS}, 2017", f"Presented by {self.speaker}"

    @property
    def script(self) -> list[Action]:
        return [
            Read(f'the text "{AUTHORS}"', "authors"),
            Click("the Impress button"),
            *fill("title", self.cover[0]),
            *fill("subtitle", *self.cover[1:]),
            Keys(("pagedown",)),
            *fill("title", PROBLEM[0]),
            *fill("outliner", *PROBLEM[1:]),
            Click("the Chromium button"),
            Click("the Architecture link"),
            *copy_picture('the "Diagram of the Transformer" picture'),
            Click("the Impress button"),
            NEW_SLIDE,
            *layout("Title Only"),
            *fill("title", ARCHITECTURE),
            *paste_picture(x=2, y=4.2, width=24, height=10),
            NEW_SLIDE,
            *layout("Title, Content"),
            *fill("title", ATTENTION[0]),
            *fill("outliner", *ATTENTION[1:]),
            Click("the Chromium button"),
            Click("the Results link"),
            Read(f'the text "{GERMAN}"', "german"),
            Read(f'the text "{FRENCH}"', "french"),
            Read(f'the text "{TRAINING}"', "training"),
            Click("the Impress button"),
            NEW_SLIDE,
            *fill("title", RESULTS[0]),
            *fill("outliner", *RESULTS[1:]),
            *save_as(self.file),
        ]

    def faults(self, files: Path) -> list[str]:
        diagram = Slide([ARCHITECTURE], artwork.transformer())
        deck = [Slide(self.cover), Slide(PROBLEM), diagram, Slide(ATTENTION), Slide(RESULTS)]
        return list(slides.faults(files / self.file, deck))


SHOWN, ASKED = Talk("the Monday seminar", "draft.pptx"), Talk("the machine learning reading group", "attention.pptx")


@contextmanager
def staged(out: Path) -> Iterator[Stage]:
    site = out / "site"
    site.mkdir(parents=True, exist_ok=True)
    for name, page in PAGES.items():
        (site / name).write_text(render("paper.html", **page), encoding="utf-8")
    artwork.transformer().save(site / "transformer.png")
    with serving(site) as address:
        yield Stage(out, [slides.design("talk", out), address])


def main() -> int:
    out, flags = options("talk", __doc__)
    with staged(out) as stage:
        like, files = stage.demonstration(SHOWN.task, SHOWN.script), stage.new_folder()
        stage.run(ASKED.task, like, files, *flags)
    return verdict(files, ASKED.faults(files))


if __name__ == "__main__":
    raise SystemExit(main())
