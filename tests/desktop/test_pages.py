"""One page read through Chromium and through Firefox."""

from contextlib import closing

import pytest

from pcagent.core.geometry import Point
from pcagent.core.locator import KINDS
from pcagent.grounding.texts import text_at
from tests.support.bench import Bench, eventually

NOTICE = "Read the terms of the sale and all of this now."


@pytest.fixture(scope="module", params=["chromium", "firefox-esr"])
def browser(request):
    return request.param


@pytest.fixture(scope="module")
def _opened(browser, site, tmp_path_factory):
    with closing(Bench(tmp_path_factory.mktemp("files"))) as started:
        started.sandbox.open(f"{browser} {site}/kinds.html")
        listed(started, "Notice")  # Esc would stop it from loading.
        yield started


@pytest.fixture
def kinds(_opened):
    _opened.do("press key: esc x3")
    _opened.do("hotkey (ctrl, f5)")
    listed(_opened, "Notice")
    return _opened


@pytest.fixture
def visit(_opened, site):
    """Opens a page in a tab of its own, and waits for its title."""

    def visit(page):
        _opened.do("press key: esc x3", "hotkey (ctrl, t)")
        _opened.do("hotkey (ctrl, l)")
        _opened.do(f"type text: {site}/{page}", "press key: enter")
        _opened.await_title(page.partition(".")[0].title())
        return _opened

    yield visit
    _opened.do("press key: esc")
    _opened.do("hotkey (ctrl, w)")


def listed(bench, caption):
    return eventually(lambda: next((e for e in bench.desktop.elements() if e.caption.startswith(caption)), None))


def at(bench, point):
    return str(bench.desktop.element_at(point))


def read(bench, description):
    found = bench.grounder.locate(description)
    return text_at(bench.desktop, found.point, found.element, description)


def test_a_click_belongs_to_the_control_that_takes_it(kinds):
    assert at(kinds, listed(kinds, "Orders").box.centre) == 'the link "Orders"'
    assert at(kinds, listed(kinds, "Card").box.point_at(0.1, 0.1)) == 'the link "Card Words in a card"'
    upload = next(element for element in kinds.desktop.elements() if "No file" in element.name)
    assert [kinds.desktop.element_at(upload.box.point_at(across, 0.5)) for across in (0.1, 0.8)] == [upload] * 2
    assert at(kinds, Point(upload.box.left - 5, upload.box.centre.y)) != str(upload)


def test_suggestions_are_controls(kinds):
    kinds.do("click element: the Fruit field", "type text: Apr")
    assert at(kinds, listed(kinds, "Apricot").box.centre).endswith('item "Apricot"')
    kinds.do("press key: esc", "hotkey (ctrl, l)")
    kinds.do("type text: zzyzx")
    suggestions = eventually(lambda: [e for e in kinds.desktop.elements() if "zzyzx" in e.name and "item" in e.role])
    assert kinds.desktop.element_at(suggestions[0].box.centre) == suggestions[0]


def test_fields_are_known_by_their_labels(kinds):
    kinds.do("click element: the Zip field", "type text: 40213")
    assert (kinds.desktop.focused().label, kinds.desktop.focused().text) == ("Zip", "40213")
    kinds.do("click element: the Country dropdown", "click element: the Portugal option")
    kinds.await_title("Portugal")


def test_a_text_is_read_whole(kinds):
    assert listed(kinds, "Read the").text == NOTICE
    assert read(kinds, 'the paragraph under "Notice"') == NOTICE
    assert read(kinds, 'the "terms of the sale" link') == "terms of the sale"
    assert read(kinds, 'the text after "Ann"') == "12\n34"


def test_what_is_in_view_of_a_huge_table_is_found(bench, browser, site):
    bench.sandbox.open(f"{browser} {site}/rows.html?2500#row-1200")
    listed(bench, "Ship 1205")
    buttons = [int(e.name.split()[1]) for e in bench.desktop.elements() if e.name[:5] == "Ship " and e.role == "button"]
    assert buttons == list(range(buttons[0], buttons[0] + len(buttons)))
    assert 1199 <= buttons[0] <= 1200 < 1215 < buttons[-1] < 1240
    bench.do('click element: the "Ship 1210" button')
    bench.await_title("clicked Ship 1210")


def test_what_is_in_view_is_found_though_its_container_is_not(visit):
    bench = visit("layers.html#line-50")
    for caption in ("Line 55", "Fixed in nothing", "Fixed far up", "Fixed far down", "Absolute"):
        element = listed(bench, caption)
        assert bench.desktop.element_at(element.box.point_at(0.01, 0.5)).caption == caption
    assert not {"Above", "Near", "Below", "Line 1"} & {element.caption for element in bench.desktop.elements()}


@pytest.mark.parametrize("label", ["Year", "Shelf", "Region"])
def test_the_options_of_a_scrolled_drop_down_are_where_they_are_drawn(visit, label):
    def options():
        return [e for e in bench.desktop.elements() if e.role in ("menu item", "list item") and not e.covered]

    bench = visit("lists.html")
    listed(bench, "Lists")
    bench.do(f"click element: the {label} dropdown")
    first = eventually(options)
    bench.do(f"scroll (0, -7) at {first[3].box.centre}")
    assert first[3].name not in [option.name for option in options()]
    wanted = [option for option in options() if option.enabled][-2]
    assert bench.desktop.element_at(wanted.box.centre).name == wanted.name
    bench.do(f"click {wanted.box.centre}")
    bench.await_title(f"chose {wanted.name}.")


def test_a_field_has_its_label_and_what_it_holds(visit):
    bench = visit("holdings.html")
    listed(bench, "Holdings")
    fields = [e for e in bench.desktop.elements() if e.role in ("date editor", "combo box", "entry")]
    held = {
        "Due": "03/25/2024",
        "Paid": "",
        "At": "09:05 AM",
        "Priority": "urgent",
        "Status": "unread",
        "Note": "First line Second line",
        "Letter": "Dear Ann, Thank you.",
        "Reply": "Yes and no",
    }
    fields = [field for field in fields if field.caption in held]
    assert {field.caption: field.text for field in fields} == held
    clicked = [bench.desktop.element_at(field.box.point_at(0.1, 0.2)) for field in fields]
    assert {field.caption: field.text for field in clicked} == held


def test_a_confirmation_is_a_dialog_that_covers_its_page(visit):
    bench = visit("holdings.html")
    bench.do(f"click {listed(bench, 'Delete').box.centre}")
    question, ok = listed(bench, "Delete alpha?"), listed(bench, "OK")
    assert question.ancestors[0] == ok.ancestors[0]
    assert ok.ancestors[0].role in KINDS["dialog"]
    assert bench.desktop.element_at(ok.box.centre) == ok
    assert "Delete" not in [element.name for element in bench.desktop.elements() if not element.covered]


def test_what_is_in_a_pop_up_panel_of_firefox_can_be_clicked(kinds, browser):
    if browser != "firefox-esr":
        pytest.skip("Chromium's panels are windows of their own")
    kinds.do('click element: the "List all tabs" button')
    [item] = eventually(lambda: [e for e in kinds.desktop.elements() if e.name == "Search tabs" and not e.covered])
    assert item.box.contains(kinds.point('the "Search tabs" button'))
