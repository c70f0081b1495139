"""How UI Automation's answers become elements, against a stand-in: Wine has none."""

import math
import queue
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from pcagent.core.geometry import Box, Point
from pcagent.core.screen import Window
from pcagent.desktop.windows import accessibility as module
from pcagent.desktop.windows import fields
from pcagent.desktop.windows.accessibility import Accessibility, WindowStack
from pcagent.desktop.windows.fields import Fields
from pcagent.desktop.windows.readback import focused_field
from tests.support.automation import Node, StandInAutomation, document, field
from tests.support.bench import PATIENCE, eventually

SCREEN = Box(-1000, 0, 1000, 800)
MAIN = Window("Form", "form.exe", Box(0, 0, 900, 700), id=1)
DIALOG = Window("Sure?", "form.exe", Box(0, 90, 300, 150), dialog=True, id=2)
STAGE = WindowStack(SCREEN, [MAIN])


@pytest.fixture(autouse=True)
def _unhurried(monkeypatch):
    """A deadline passes only in the tests that shorten it."""
    for name in ("LOOK_UP_SECONDS", "WINDOW_SECONDS", "LISTING_SECONDS"):
        monkeypatch.setattr(module, name, PATIENCE)
    monkeypatch.setattr(fields, "PATIENCE_SECONDS", PATIENCE)


@pytest.fixture
def form():
    """On the left monitor, so that the system's x is 1000 less than the frame's."""
    name = field("Edit", "Name", (-1000, 200, -800, 230), "Ada\r\nLovelace")
    secret = field("Edit", "Password", (-1000, 240, -800, 270), "hunter2", IsPassword=True)
    save = Node("Button", "Save", (-1000, 100, -900, 130), Node("Text", "Save", (-990, 105, -910, 125)))
    page = field("Document", "Home", (-700, 200, -200, 600), "https://example.org/?token=1")
    page.properties["ValueIsReadOnly"] = True
    main = Node(
        *("Window", "Form", (-1000, 0, -100, 700)),
        Node("MenuBar", "Application", (-1000, 20, -100, 40), Node("MenuItem", "File", (-1000, 20, -960, 40))),
        Node("Pane", "", (-1000, 50, -100, 700), save, name, secret, page),
        Node("CheckBox", "Remember", (-1000, 280, -800, 300), ToggleToggleState=1),
        Node("Button", "Hidden", (0, 0, 0, 0), IsOffscreen=True),
        NativeWindowHandle=MAIN.id,
    )
    automation = StandInAutomation(main)
    with closing(Accessibility(automation.connect)) as reader:
        yield SimpleNamespace(reader=reader, automation=automation, name=name, secret=secret, save=save)


def test_elements_are_listed_in_order_and_are_where_they_are_listed(form):
    listed = form.reader.elements(STAGE, blocked=False)
    assert [(element.role, element.name, element.text) for element in listed] == [
        ("menu bar", "Application", ""),
        ("menu", "File", ""),
        ("button", "Save", ""),
        ("entry", "Name", "Ada Lovelace"),
        ("password text", "Password", ""),
        ("document web", "Home", ""),
        ("check box", "Remember", ""),
    ]
    assert [element.name for element in listed if element.editable or element.checked] == [
        "Name",
        "Password",
        "Remember",
    ]
    assert (listed[2].box, listed[2].ancestors) == (Box(0, 100, 100, 130), (("frame", "Form"),))
    assert [form.reader.element_at(element.box.centre, STAGE) for element in listed] == listed
    assert form.reader.element_at(Point(850, 650), STAGE) is None


def test_a_listing_tells_what_holds_each_element_and_which_has_the_keyboard(form):
    form.automation.focus = form.name
    listed = form.reader.elements(STAGE, blocked=False)
    assert [element.path for element in listed[:4]] == [(0, 0), (0, 0, 0), (0, 1, 0), (0, 1, 1)]
    assert [element.name for element in listed if element.focused] == ["Name"]


def test_a_password_is_never_asked_for_and_a_pages_address_is_not_its_text(form):
    form.automation.focus = form.secret
    form.reader.elements(STAGE, blocked=False)
    assert form.reader.focused(STAGE).role == "password text"
    assert [form.reader.text_at(Point(*at), STAGE) for at in ((9, 210), (9, 250), (500, 400), (50, 110))] == [
        *("Ada\nLovelace", None, None, "Save")
    ]
    assert form.secret.values_read == 0


def test_a_dialog_is_listed_apart_from_the_window_that_waits_for_it():
    dialog = Node("Window", "Sure?", (-1000, 90, -700, 150), Node("Button", "Yes", (-990, 100, -950, 120)))
    dialog.properties["NativeWindowHandle"] = DIALOG.id
    behind = Node("Button", "Save", (-600, 100, -500, 130), IsEnabled=False)
    automation = StandInAutomation(Node("Window", "Form", (-1000, 0, -100, 700), behind, dialog, NativeWindowHandle=1))
    stage = WindowStack(SCREEN, [DIALOG, MAIN], frozenset({MAIN.id}))
    with closing(Accessibility(automation.connect)) as reader:
        (yes,), (save,) = reader.elements(stage, blocked=False), reader.elements(stage, blocked=True)
    assert (yes.name, yes.covered, yes.ancestors) == ("Yes", False, (("dialog", "Sure?"),))
    assert (save.name, save.covered, save.enabled) == ("Save", True, True)


def test_what_lies_under_another_window_is_covered(form):
    stage = replace(STAGE, windows=[replace(DIALOG, id=3), MAIN])
    assert [element.name for element in form.reader.elements(stage, blocked=False) if element.covered] == ["Save"]


def test_a_grid_is_read_only_so_far(monkeypatch):
    monkeypatch.setattr(module, "MAX_CHILDREN", 5)
    cells = [Node("DataItem", f"A{row + 1}", (-1000, row * 9, -900, row * 9 + 9)) for row in range(50)]
    grid = Node("DataGrid", "Sheet", (-1000, 0, -100, 700), *cells)
    automation = StandInAutomation(Node("Window", "Form", (-1000, 0, -100, 700), grid, NativeWindowHandle=1))
    with closing(Accessibility(automation.connect)) as reader:
        assert [element.name for element in reader.elements(STAGE, False)] == ["Sheet", "A1", "A2", "A3", "A4", "A5"]


def test_a_control_that_vanishes_costs_only_itself_and_its_later_siblings(form):
    form.secret.gone = True
    assert form.reader.element_at(Point(9, 250), STAGE) is None
    assert "UIA_E_ELEMENTNOTAVAILABLE" in form.reader.last_error
    assert {"Save", "Name", "Remember"} <= {element.name for element in form.reader.elements(STAGE, False)}


def test_a_program_that_hangs_holds_up_no_other_look_up(form, monkeypatch):
    recover = form.automation.hang(form.name)
    monkeypatch.setattr(module, "LOOK_UP_SECONDS", 0.05)
    assert form.reader.element_at(Point(9, 210), STAGE) is None
    monkeypatch.setattr(module, "LOOK_UP_SECONDS", PATIENCE)
    assert form.reader.element_at(Point(50, 110), STAGE).name == "Save"
    recover.set()


def test_with_no_ui_automation_there_are_no_elements_and_a_reason():
    def absent():
        raise OSError("Class not registered")

    with closing(Accessibility(absent)) as reader:
        assert (reader.elements(STAGE, False), reader.element_at(Point(9, 9), STAGE)) == ([], None)
        assert "Class not registered" in reader.missing


@pytest.fixture
def notices(form, monkeypatch):
    monkeypatch.setattr(fields, "ALERT_SECONDS", math.inf)
    heard = queue.Queue()
    form.automation.focus = form.name
    with closing(Fields(form.reader, lambda: None, heard.put)) as form.fields:
        assert heard.get(timeout=PATIENCE).kind == "text"
        yield lambda: heard.get(timeout=PATIENCE)


def test_the_recorder_hears_of_a_password_field_and_of_an_input_methods_text(form, notices):
    form.name.properties["ValueValue"] = "Ada你好\r\nLovelace"
    assert notices().inserted == "你好"
    form.automation.focus = form.secret
    assert notices().kind == "password"
    form.automation.focus = form.name
    left = notices()
    assert (left.kind, left.inserted, form.secret.values_read) == ("text", "", 0)


@pytest.mark.parametrize("start", ["", "".join(f"第{number}段。\r" for number in range(900))], ids=["short", "long"])
def test_what_is_typed_into_a_document_with_no_value_is_heard_and_what_the_caret_passes_is_not(form, notices, start):
    page = form.automation.focus = document("Letter", (-700, 200, -200, 600), start, "结尾\r")

    def becomes(before, selected, after):
        page.text, looks = (start + before, selected, after), page.values_read
        eventually(lambda: page.values_read > looks + 1)

    becomes("", "", "结尾\r")
    assert notices().kind == "text"
    for before, inserted in ("a", "a"), ("aa", "a"), ("aa\rni", "\rni"), ("aa\r你", "你"):
        page.box = page.box.moved(0, -10)  # It scrolls.
        becomes(before, "", "结尾\r")
        assert notices().inserted == inserted
    becomes("aa\r", "", "结尾\r")
    becomes("aa\r结尾", "", "\r")
    becomes("aa\r", "结尾", "\r")
    becomes("aa\rz", "", "\r")
    assert notices().inserted == "z"


def test_a_password_field_with_the_text_pattern_is_not_read(form, notices):
    secret = form.automation.focus = document("PIN", (-700, 200, -200, 230), "1234", "", IsPassword=True)
    assert notices().kind == "password"
    assert secret.values_read == 0


def test_a_field_that_does_not_answer_is_not_vouched_for(form, notices):
    form.secret.gone, form.automation.focus = True, form.secret
    assert notices().kind == "unknown"
    form.automation.focus = form.name
    assert notices().kind == "text"


def test_a_field_is_read_back_up_to_its_caret_and_a_password_or_a_page_is_not(form):
    def text_of(node):
        form.automation.focus = node
        return getattr(form.reader.ask(focused_field), "text", None)

    letter = document("Letter", (-700, 200, -200, 600), "Dear ", ", hello", selected="Ada")
    page = document("Home", (-700, 200, -200, 600), "News", "", IsValuePatternAvailable=True)
    nodes = letter, form.name, form.secret, page, form.save
    assert list(map(text_of, nodes)) == ["Dear ", "Ada\nLovelace", None, None, None]
    assert (form.secret.values_read, form.reader.last_error) == (0, None)
