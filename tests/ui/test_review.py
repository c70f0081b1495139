"""Looking through episodes and correcting them, in Chromium."""

import json
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from pcagent.app import annotating, exporting
from pcagent.app.settings import Settings
from pcagent.core.action_text import parse_action
from pcagent.core.geometry import Point
from pcagent.core.home import home
from pcagent.core.steps import Attempt, End, Miss, Usage
from pcagent.datasets.exporting.export import Export
from pcagent.evaluation.results import FORMAT, Result, ResultLog
from pcagent.prompts.planner import Style
from pcagent.store.journal import Entry, Heading, Journal
from pcagent.store.schema import Annotation, Maker
from pcagent.workflow.demonstration import Demonstration
from tests.support.bench import eventually, pcagent
from tests.support.samples import element, observation, recorded, screen
from tests.support.ui import api, firefox_on, pixel, press, tab, visit

MARKUP = '<img src=x onerror="window.ran=1"></script><script>window.ran=1</script>'
SAVE = "click (40, 20)", {"elements": (element("button", "Save"),)}


def annotate():
    settings = Settings.load()
    list(annotating.annotate((), settings, annotating.plan_for(settings), 1, print))


def run_of(library, task, outcome):
    writer = library.create("agent", task)
    return writer.close(End(outcome, writer.add_observation(observation())))


def rewrite(page, what, text):
    (field := page.get_by_role("textbox", name=what)).fill(text)
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        page.keyboard.press("Enter")
    expect(field).not_to_have_attribute("aria-busy", "true")


def test_corrections_reach_the_next_export(page, server, library, tmp_path):
    recorded(library, "Write a note", "type text: stray", "type text: hello", SAVE, "hotkey (ctrl, q)")
    annotate()
    visit(page, server, "library")
    page.get_by_role("link", name="Write a note").click()
    rewrite(page, "Task", "Greet and save")
    page.keyboard.press("d")
    expect(page.locator(".tile.dropped")).to_have_count(1)
    press(page, "hard")
    page.keyboard.press("ArrowRight")
    press(page, "Drop step")
    press(page, "Restore step")
    expect(page.locator(".tile.dropped")).to_have_count(1)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".maker")).to_have_text(["by rule", "by rule"])
    rewrite(page, "Target", "the Save button at the top")
    rewrite(page, "Thought", "The greeting is in, so I save it.")
    expect(page.locator(".maker")).to_have_text(["by a person", "by a person"])

    annotate()
    exporting.export((), Export("sharegpt", Style(), include_marked=True), tmp_path / "set", print)
    samples = [json.loads(line)["messages"] for line in (tmp_path / "set/train.jsonl").read_bytes().splitlines()]
    replies = [messages[-1]["content"] for messages in samples]
    assert [reply.split("Action: ")[1] for reply in replies] == [
        *("type text: hello", "click element: the Save button at the top", "hotkey (ctrl, q)"),
        *("finish", "finish"),  # The second is its review.
    ]
    assert replies[1].startswith("Thought: The greeting is in, so I save it.")
    assert library.find("latest").difficulty == "hard"
    assert [step.id for step in Demonstration(library.find("latest")).steps] == [2, 3, 4]
    assert all("Greet and save" in str(messages) and "stray" not in str(messages) for messages in samples)


def test_each_step_shows_its_own_frame_in_any_order_and_has_an_address(page, server, library):
    frames = [screen(colour="white") for _ in range(40)]
    for number, frame in enumerate(frames):
        frame.paste((number, 0, 200), (7 * number, 0, 7 * number + 7, 9))
    episode = recorded(library, "Long", *(("click (5, 50)", {"frame": frame}) for frame in frames))
    visit(page, server, "episode", episode.id, 29)
    moves = [("Shift", 29), ("ArrowRight", 30), ("ArrowRight", 31), ("ArrowLeft", 30), ("PageUp", 20), ("Home", 1)]
    for key, step in [*moves, ("ArrowRight", 2), ("b", 3)]:
        page.locator(".viewer").wait_for()
        page.keyboard.press(key)
        expect(page.locator(".screen")).to_have_attribute("data-frame", str(step))
        places = [(7 * number + 3, 4) for number in range(max(0, step - 2), step + 1)]
        assert [pixel(page, *place) for place in places] == [frames[step - 1].getpixel(place) for place in places]
    expect(page).to_have_url(re.compile(rf"\d/#/episode/{episode.id}/2$"))  # With no token left in it.
    page.reload()
    expect(page.get_by_role("heading", name="Step 2 of 40")).to_be_visible()
    ring, canvas = (page.locator(f".picture {part}").bounding_box() for part in (".ink .point", "canvas"))
    scale = canvas["width"] / 320
    assert (ring["y"] + ring["height"] / 2 - canvas["y"]) / scale == pytest.approx(50, abs=1)
    assert (ring["x"] + ring["width"] / 2 - canvas["x"]) / scale == pytest.approx(5, abs=1)


def test_the_next_flagged_step_shows_each_attempt_with_its_verdict(page, server, library):
    wrong = Attempt("OCR", Point(90, 90), element("label", "Saved"), False, "It is a label.")
    right = Attempt("accessibility", Point(40, 20), element("button", "Save"), True, "The name is the same.")
    miss = Miss("Try the menu.", parse_action("click element: Export"), "There is no Export.", (wrong,), Usage(90, 9))
    fields = {"attempts": (right,), "misses": (miss,), "usage": Usage(1200, 30)}
    episode = recorded(library, "Task", "wait", "wait", (SAVE[0], fields), ("type text: x", {"flags": ("uncertain",)}))
    visit(page, server, "episode", episode.id)
    press(page, "Next flagged")
    expect(page.locator(".attempt")).to_have_text(
        [re.compile(r"1rejectedOCR.*a label"), re.compile(r"2accepted.*same")]
    )
    expect(page.locator(".details")).to_contain_text(re.compile(r"There is no Export.*Took2 sTokens1,290 in, 39 out"))
    page.keyboard.press("f")
    expect(page.locator(".details")).to_contain_text("The text is uncertain")


def test_no_correction_is_lost_and_each_can_be_taken_back(page, server, library):
    episode = recorded(library, "Task", SAVE, "wait")
    episode.annotate("thoughts", Annotation(1, Maker("rules"), thought="Old"))
    episode.annotate("marks", Annotation(1, Maker("rules"), mark="a repeated wait"))
    visit(page, server, "episode", episode.id)
    thought, target = (page.get_by_role("textbox", name=name) for name in ("Thought", "Target"))
    thought.fill("New")
    page.get_by_role("button", name="Drop step").dblclick()  # The click that leaves the field counts, and only once.
    expect(page.locator(".tile.dropped")).to_have_count(1)
    press(page, "Restore step")
    expect(page.locator(".details")).to_contain_text("Not learnt: a repeated wait")
    assert library.find(episode.id).steps[0].thought == "New"
    press(page, "Revert: Thought")
    expect(thought).to_have_value("Old")
    assert not library.find(episode.id).edits

    rewrite(page, "Target", refused := "x" * 1001)
    press(page, "Next step")
    press(page, "Previous step")
    expect(target).to_have_value(refused)
    expect(page.locator(".details")).to_contain_text("over 1,000 characters")
    target.press("Escape")
    expect(target).to_have_value("")


def test_a_redaction_is_previewed_takes_what_was_chosen_and_outlasts_a_reload(page, server, library):
    frame = screen(("Card 4242 1881", 20, 30), ("Copy 4242 1881", 20, 140))
    episode = recorded(library, "Pay with 4242 1881", ("type text: 4242 1881", {"frame": frame}))
    visit(page, server, "episode", episode.id)
    press(page, "Redact text")
    page.get_by_role("textbox", name="Text").fill("4242 1881")
    press(page, "Find it")
    expect(page.locator(".matches .screenshot")).to_have_count(2)
    page.reload()
    page.locator(".matches li", has=page.locator(".screenshot")).last.get_by_role("checkbox").uncheck()
    press(page, "Redact")
    expect(page.locator("h1")).to_have_text("Pay with ********")
    after = library.find(episode.id).frames[1]
    assert after.getpixel((120, 42)) == (0, 0, 0)
    assert after.crop((0, 100, 320, 200)).tobytes() == frame.crop((0, 100, 320, 200)).tobytes()
    assert "1881" not in page.request.get(api(server, "work")).text()
    from_another_tab = {"revision": 0, "task": "Pay with 4242 1881"}
    assert "redacted since" in page.request.patch(api(server, f"episodes/{episode.id}"), data=from_another_tab).text()

    expect(page.locator(".screen")).to_have_attribute("data-frame", "1")
    press(page, "Redact a region")
    canvas = page.locator(".picture canvas").bounding_box()
    for share, act in ((0.9, page.mouse.down), (0.8, page.mouse.up)):
        page.mouse.move(canvas["x"] + share * canvas["width"], canvas["y"] + share * canvas["height"])
        act()
    press(page, "Preview")
    expect(page.locator("dialog")).to_contain_text("Part of 2 pictures")
    press(page, "Redact")
    page.wait_for_function(
        "() => !document.querySelector('.picture canvas').getContext('2d').getImageData(270, 170, 1, 1).data[0]"
    )
    black = library.find(episode.id).frames[2].convert("L").point(lambda level: level == 0)
    assert black.getbbox() == pytest.approx((256, 160, 288, 180), abs=1)

    press(page, "Delete")
    expect(page.locator("dialog")).to_be_visible()
    press(page, "Delete")
    expect(page.get_by_text("No episodes yet")).to_be_visible()
    assert not library.folders()


def test_the_library_is_searched_filtered_and_summed_up(page, server, library):
    recorded(library, "Poster for Ada", SAVE, "type text: Ada")
    annotate()
    for number in range(30):
        recorded(library, f"Note {number}", "wait", outcome="failed" if number == 7 else "finished")
    (recorded(library, "Broken", "wait").folder / "steps.jsonl").write_text("nonsense\n")
    visit(page, server, "library")
    expect(page.locator(".totals")).to_contain_text("31episodes32steps")
    page.locator(".card").last.scroll_into_view_if_needed()
    (card := page.get_by_role("link", name="Note 2 finished")).click()
    page.locator(".viewer").wait_for()
    page.go_back()
    expect(card).to_be_in_viewport()
    page.get_by_role("searchbox").fill("20")  # As every id begins.
    expect(page.locator(".card h2")).to_have_text(["Note 20"])
    page.get_by_role("searchbox").fill("")
    page.get_by_label("Any outcome").select_option("failed")
    expect(page.locator(".card h2")).to_have_text(["Note 7"])
    page.get_by_role("searchbox").fill("ADA poster")
    page.get_by_role("link", name="Show all").click()
    expect(page.get_by_role("searchbox")).to_be_empty()
    page.get_by_label("Any annotation").select_option("rules")
    expect(page.locator(".card h2")).to_have_text(["Poster for Ada"])
    expect(page.locator(".bars li")).to_have_text(["click50%", "type50%"])
    expect(page.locator(".totals")).to_contain_text("1episode2steps")
    page.wait_for_function("() => document.querySelector('.card img').naturalWidth")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("[document.body, document.querySelector('main')].every((e) => e.scrollWidth <= 360)")
    visit(page, server, "library?outcome=damaged")
    page.locator(".card").click()
    expect(page.locator(".empty")).to_contain_text(re.compile("is damaged.*restore it.*Delete"))


def test_row_runs_and_evaluations_link_to_their_episodes(page, server, library, tmp_path):
    journal, result_log = Journal.of(home(), "Greet {name}", tmp_path / "names.csv"), ResultLog(tmp_path / "trial")
    episodes = [run_of(library, "Greet Ada", "finished"), run_of(library, "Greet Bob", "stuck")]
    journal.head(Heading(1, "Greet {name}", "names.csv", {"a": 211, "b": 212, "c": 213}))
    journal.add(Entry(1, "a", episodes[0].id, "finished"), Entry(2, "b", episodes[1].id, "failed", safe=False))
    with result_log.held():
        result_log.bookmark(home())
        blank = Result(FORMAT, "note-0", "note", "Write it", "a model", 3, False, False, success=True)
        result_log.add(blank)
        tried = recorded(result_log.library, "Write more", "wait")
        result_log.add(
            replace(blank, instance="note-1", task="Write more", success=False, cause="gave up", episode=tried.id)
        )

    visit(page, server, "results")
    page.get_by_role("link", name="Greet {name}").click()
    expect(page.locator("tbody tr")).to_contain_text(
        ["211finishedGreet Ada", "212possibly doneGreet Bob", "213pending"]
    )
    journal.add(Entry(1, "c", episodes[0].id, "finished"))
    expect(page.get_by_role("button", name="finished 2")).to_be_visible()
    press(page, "Row 212")
    page.get_by_role("link", name="Every step of this row").click()
    expect(page).to_have_url(re.compile(f"{episodes[1].id}/end"))
    expect(page.get_by_role("link", name="Row 212 of its table")).to_be_visible()
    expect(page.get_by_role("link", name="Run again")).to_have_count(0)
    page.get_by_role("link", name="Results").click()
    page.get_by_role("link", name="trial").click()
    expect(page.locator(".rates")).to_contain_text("1/2 · 50%95% interval: 9%–91%")
    page.get_by_role("link", name="Write more").click()
    expect(page.locator(".screen")).to_have_attribute("data-frame", "2")
    expect(page.get_by_role("button", name="Delete")).to_have_count(0)


def test_markup_stays_text_on_the_page_and_in_the_single_file(browser, server, library, tmp_path):
    fields = {"thought": MARKUP, "targets": (MARKUP,), "elements": (element("button", MARKUP),)}
    episode = recorded(
        library, MARKUP, ("click (9, 9)", fields), (f"type text: {MARKUP}", {"frame": screen(colour="red")})
    )
    file = tmp_path / "one.html"
    assert pcagent("show", "latest", "--html", file).returncode == 0
    assert str(library.folder) not in file.read_text(encoding="utf-8")
    with tab(browser, bypass_csp=True) as page:  # So that it is not the policy alone that saves us.
        visit(page, server, "library")
        expect(page.locator(".card h2")).to_have_text(MARKUP)
        for address, count in ((f"{server.url}#/episode/{episode.id}", 1), (file.as_uri(), 3)):
            page.goto(address)
            expect(page.locator("h1, .prose")).to_have_text([MARKUP] * count)
            assert page.evaluate("[window.ran, document.querySelectorAll('.viewer :is(img, script)').length]") == [
                None,
                0,
            ]
    with tab(browser, offline=True) as page:
        page.goto(f"{file.as_uri()}#2")
        expect(page.locator(".screen")).to_have_attribute("data-frame", "2")
        assert pixel(page, 5, 5) == (255, 0, 0)
        expect(page.get_by_role("button", name=re.compile("Edit|Drop|Redact"))).to_have_count(0)
    with firefox_on(f"{file.as_uri()}#2", tmp_path) as evaluate:
        eventually(lambda: evaluate("document.querySelector('.screen')?.dataset.frame") == "2")
        corner = "document.querySelector('.picture canvas').getContext('2d').getImageData(5, 5, 1, 1).data.join()"
        assert (evaluate(corner), evaluate("document.querySelector('h1').textContent")) == ("255,0,0,255", MARKUP)


def test_language_and_theme_follow_the_system_until_they_are_chosen(browser, server):
    background = "getComputedStyle(document.body).backgroundColor"
    with tab(browser, locale="zh-CN", color_scheme="dark") as page:
        page.goto(server.url)
        expect(page.get_by_text("演示一次，其余交给它。")).to_be_visible()
        dark = page.evaluate(background)
        press(page, "浅色或深色")
        press(page, "English")
        expect(page.get_by_text("Show it once. It does the rest.")).to_be_visible()
        assert (dark, page.evaluate(background)) == ("rgb(18, 20, 25)", "rgb(246, 247, 249)")
