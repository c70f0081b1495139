"""The traps in LibreOffice's accessibility."""

import os
import signal
from contextlib import closing

from pcagent.core.geometry import Point
from pcagent.desktop import conformance
from pcagent.desktop.x11.windows import Windows
from tests.support.bench import eventually


def test_a_new_impress_window_is_reported_where_it_is_drawn(bench):
    bench.xdotool("mousemove 1000 790")  # On the dock, so that no motion has reached the window.
    bench.sandbox.open("impress")
    elements = bench.desktop.elements()
    menu_bar = next(element for element in elements if element.role == "menu bar")
    save = next(element for element in elements if element.name == "Save")
    assert save.box.top >= menu_bar.box.bottom
    bench.do("click element: the Save button")
    assert bench.title == "Save"


def test_menus_dialogs_and_the_sidebar_in_impress(bench):
    bench.sandbox.open("impress")
    listed = [e for e in bench.desktop.elements() if e.role in ("list item", "check box")]
    assert len(listed) >= 8
    assert [bench.desktop.element_at(element.box.centre) for element in listed] == listed

    bench.do("click element: the Slide menu")
    item = bench.point("Slide Properties")
    assert bench.desktop.element_at(item).role == "menu item"
    bench.do(f"click {item}")
    assert bench.title == "Slide Properties"
    assert bench.desktop.element_at(bench.point("the Portrait radio button")).name == "Portrait"

    def width():
        return next(
            element.text for element in bench.desktop.elements() if element.caption == "Width:" and element.text
        )

    before = width()
    bench.do("click element: the Width field")
    assert width() == before
    bench.do("click element: the plus button of Width")
    assert float(width().rstrip('″" cm')) > float(before.rstrip('″" cm'))
    assert "behind" in bench.grounder.locate("the Save button").reason


def test_typing_into_a_placeholder_arrives_whole_even_if_the_click_only_selected_it(bench):
    text = "English to German: 28.4 BLEU, over 2 more than the best before it"
    bench.sandbox.open("impress")
    for select in ([], ["press key: esc"]):
        bench.do("hotkey (ctrl, m)", "click element: the content placeholder", *select)
        bench.do(f"type text: {text}")
        assert text in {element.text for element in bench.desktop.elements()}
        bench.do("press key: esc x2")


def test_calc_is_listed_without_hanging_it_and_its_cells_are_found(bench):
    bench.sandbox.open("calc")
    assert "Bold" in {element.name for element in bench.desktop.elements()}
    bench.do("click element: cell F19", "type text: 42", "press key: enter", "press key: up")
    assert "F19" in {element.text or element.name for element in bench.desktop.elements()}
    assert bench.desktop.cells((18, 5))[0].text == "42"
    assert bench.desktop.cells((5000, 5)) == []


def test_a_hung_program_hides_only_its_own_elements(bench):
    bench.open_editor()
    with closing(Windows(bench.environ["DISPLAY"])) as windows:
        pid = windows.active().pid
    os.kill(pid, signal.SIGSTOP)
    try:
        assert bench.desktop.element_at(Point(400, 400)) is None
        assert {element.ancestors[-1].name for element in bench.desktop.elements()} == {"Dock"}
    finally:
        os.kill(pid, signal.SIGCONT)
    assert bench.desktop.element_at(Point(400, 400)).editable


def test_impress_lives_with_a_table_in_a_placeholder(bench):
    bench.sandbox.open("impress")
    bench.do("hotkey (ctrl, m)", "click element: the Insert menu", "click element: the Table menu item")
    bench.await_title("Insert Table")
    bench.do("press key: enter")
    table = eventually(
        lambda: next((e for e in bench.desktop.elements() if "Table" in e.name and e.role == "embedded"), None)
    )
    assert bench.desktop.element_at(table.box.centre)
    for corner, across, down in ("top-left", 0.1, 0.25), ("last", 0.9, 0.75):
        off = bench.point(f"the {corner} cell of the table"), table.box.point_at(across, down)
        assert abs(off[0].x - off[1].x) < table.box.width / 10
        assert abs(off[0].y - off[1].y) < table.box.height / 4
    assert bench.desktop.crashes() == []
    assert "Impress" in bench.title


def test_conformance_in_writer(bench):
    bench.sandbox.open("writer")
    for check in conformance.CHECKS:
        check(bench.desktop)
