"""How long does the page's sample job take, from the empty page to its results? It also draws the README's animation.

    python -m benchmarks.ui_tour [--chinese] [--jobs N] [--animation docs/pictures/ui.webp]

The person is scripted. The page, the recorder and the private desktop are real, and the site's log is the judge.
"""

import argparse
import io
import json
import os
import tempfile
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from tests.support.ui import chromium, person_at, serving, tab, visit

WORDS = {
    False: ({"Name": "Nora Quist", "Company": "Hooli"}, ("Country", "Canada"), "Save"),
    True: ({"姓名": "王芳", "公司": "华星科技"}, ("国家", "加拿大"), "保存"),
}
ROWS, SHOWN_SIZE, PATIENCE_MS = 6, (1120, 672), 600_000


class Tour:
    def __init__(self, page, server):
        self.page, self.server, self.pictures, self.seconds = page, server, [], []

    def picture(self, seconds):
        if arguments.animation:
            self.page.wait_for_timeout(400)
            self.pictures.append(Image.open(io.BytesIO(self.page.screenshot())).resize(SHOWN_SIZE, Image.LANCZOS))
            self.seconds.append(seconds)

    def demonstrate(self):
        page, (texts, (choice, option), button) = self.page, WORDS[arguments.chinese]
        visit(page, self.server)
        expect(page.locator(".welcome")).to_be_visible()
        self.picture(2)
        page.locator(".welcome a.primary").click()
        self.picture(1.8)
        page.locator("form button.primary").click()
        with person_at(page, self.server) as person:
            for label, text in texts.items():
                person.fill(label, text)
                self.picture(0.9)
            person.click(choice, "combo box")
            person.click(option, "menu item")
            self.picture(0.9)
            person.click(button, "button")
            person.find(texts[next(iter(texts))], "table cell")
            self.picture(1.5)
        page.locator(".session header button.primary").click()
        expect(page.locator(".parameters mark")).to_have_count(3)
        expect(page.locator(".inspector .screenshot[data-frame]")).to_be_visible()
        self.picture(3.5)

    def run_the_table(self):
        page = self.page
        page.locator(".stages a").last.click()
        expect(page.locator(".dropzone")).to_be_visible()
        self.picture(1.2)
        page.locator(".dropzone button.primary").click()
        page.locator("fieldset.column select").last.select_option(str(arguments.jobs))
        self.picture(2.2)
        page.locator(".control button.primary").click()
        for done in range(1, ROWS - 1):
            page.wait_for_function("(done) => document.querySelector('.progress').ariaValueNow >= done", arg=done)
            self.picture(0.9)
        expect(page.locator(".control a.primary[download]")).to_be_visible()
        self.picture(3.5)


parser = argparse.ArgumentParser()
parser.add_argument("--chinese", action="store_true")
parser.add_argument("--jobs", type=int, default=1)
parser.add_argument("--animation", type=Path)
arguments = parser.parse_args()
expect.set_options(timeout=PATIENCE_MS)
looks = {"locale": "zh-CN" if arguments.chinese else "en-GB", "viewport": {"width": 1280, "height": 768}}
with tempfile.TemporaryDirectory() as scratch:
    os.environ["PCAGENT_HOME"] = scratch
    with chromium() as browser, serving() as server, tab(browser, **looks) as page:
        page.set_default_timeout(PATIENCE_MS)
        tour = Tour(page, server)
        for part in tour.demonstrate, tour.run_the_table:
            began = time.monotonic()
            part()
            print(f"{part.__name__}: {time.monotonic() - began:.0f} s", flush=True)
    customers = Path(scratch, "sample-customers.jsonl").read_text().splitlines()
    print(*map(json.loads, customers), sep="\n")
    assert len(set(customers)) == len(customers) == 1 + ROWS
if arguments.animation:
    first, *rest = tour.pictures
    durations = [round(1000 * seconds) for seconds in tour.seconds]
    first.save(arguments.animation, save_all=True, append_images=rest, duration=durations, loop=0, quality=85)
