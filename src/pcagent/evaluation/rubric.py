"""A model's opinion of a deck's slides, as LibreOffice draws them."""

import re
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import pptx
from PIL import Image

from pcagent.core.errors import DesktopError
from pcagent.evaluation.decks import Quality
from pcagent.models.protocol import Jpeg, Message, Model
from pcagent.prompts.render import render

MAX_SLIDES = 12
DRAW_SECONDS = 180


def with_rubric(quality: Quality, deck: Path, task: str, judge: Model) -> Quality:
    """A reply with no score in it gives none."""
    reply = judge.ask([Message("user", (*_slides(deck), render("rubric", task=task)))])
    scores = re.findall(r"^\W*Score\W*([1-5](?:\.\d+)?)(?!\d)", reply.answer, re.MULTILINE | re.IGNORECASE)
    return replace(quality, rubric=min(5, float(scores[-1])) if scores else None, rubric_by=judge.name)


def _slides(deck: Path) -> list[Jpeg]:
    """LibreOffice draws only a file's first slide, so each gets a file in which it comes first."""
    from pcagent.desktop.x11.applications import APPLICATIONS

    with tempfile.TemporaryDirectory() as scratch:
        slides = pptx.Presentation(str(deck))
        order = slides.element.get_or_add_sldIdLst()
        copies = [Path(scratch, f"{number}.pptx") for number in range(min(len(order), MAX_SLIDES))]
        for copy in copies:
            slides.save(str(copy))
            order.append(order[0])
        office = APPLICATIONS["impress"].program.require(), f"-env:UserInstallation={Path(scratch).as_uri()}"
        try:
            command = [*office, "--convert-to", "png", "--outdir", scratch, *map(str, copies)]
            subprocess.run(command, capture_output=True, check=bool(copies), timeout=DRAW_SECONDS)
            return [Jpeg.of(Image.open(copy.with_suffix(".png")).convert("RGB")) for copy in copies]
        except (subprocess.SubprocessError, OSError) as error:
            raise DesktopError(f"LibreOffice could not draw {deck.name}.", "`pcagent doctor` says more.") from error
