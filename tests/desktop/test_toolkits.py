"""Real programs of each toolkit: what they report, and how pcagent gets them to."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from pcagent.desktop import conformance, open_desktop
from pcagent.desktop.x11 import SANDBOX_VARIABLE
from pcagent.desktop.x11.survey import open_programs
from pcagent.desktop.x11.toolkits import ACCESSIBLE_ENVIRONMENT
from tests.support import sign_in
from tests.support.bench import PCAGENT, eventually


def plain(bench):
    """The sandbox's screen as a person's own would be: nothing has asked programs to report."""
    return {
        name: value for name, value in bench.environ.items() if name not in (SANDBOX_VARIABLE, *ACCESSIBLE_ENVIRONMENT)
    }


def switch(bench, *value):
    status = "org.a11y.Bus", "/org/a11y/bus", f"org.freedesktop.DBus.Properties.{'Set' if value else 'Get'}"
    words = "string:org.a11y.Status", "string:IsEnabled", *(f"variant:boolean:{on}" for on in value)
    reply = bench.run("dbus-send", "--print-reply", f"--dest={status[0]}", *status[1:], *words, capture_output=True)
    return b"true" in reply.stdout


def captions(bench, role):
    return [element.caption for element in bench.desktop.elements() if element.role == role]


@pytest.mark.parametrize("editor", ["featherpad", "gtk4-demo-application"])
def test_conformance(bench, editor):
    bench.sandbox.open(editor)
    bench.do("click (640, 450)")
    for check in conformance.CHECKS:
        check(bench.desktop)


@pytest.mark.parametrize(
    ("command", "scaling"),
    [
        ("mousepad", {"GDK_SCALE": "2"}),
        ("featherpad", {"QT_SCALE_FACTOR": "1.5"}),
        ("gtk4-demo-application", {"GDK_SCALE": "2"}),
    ],
)
def test_a_program_that_is_scaled_up_is_clicked_where_it_is_drawn(bench, command, scaling):
    bench.sandbox.start([command], bench.sandbox.environ | scaling)
    eventually(lambda: "Help" in captions(bench, "menu"))
    bench.desktop.settle()
    bench.do("click element: the Help menu")
    assert eventually(lambda: [caption for caption in captions(bench, "menu item") if "About" in caption])


def test_gtk_4_controls_are_greyed_by_their_box_and_by_having_no_menu(bench):
    program = Path(sign_in.__file__).parents[1] / "gtk4_controls.py"
    bench.sandbox.start([sys.executable, str(program)], bench.sandbox.environ | {"GSK_RENDERER": "cairo"})
    eventually(lambda: "Usable" in captions(bench, "button"))
    greyed = {element.caption for element in bench.desktop.elements() if not element.enabled}
    assert greyed == {"No action", "In a greyed box", "Greyed tick", "No menu"}


def test_a_long_qt_table_is_read_by_what_is_in_view(bench):
    with closing(sqlite3.connect(path := bench.files / "shop.db")) as database, database:
        database.execute("create table customers (name text)")
        database.executemany("insert into customers values (?)", [(f"Customer {n}",) for n in range(1, 10_001)])
    bench.sandbox.open(f"sqlitebrowser {path}")
    bench.do("click element: the Browse Data tab")
    assert eventually(lambda: captions(bench, "table cell"))[0] == "Customer 1"
    bench.do("scroll (0, -100) at (100, 400)")
    numbers = [int(caption.split()[1]) for caption in captions(bench, "table cell")]
    assert numbers == list(range(301, 301 + len(numbers)))
    assert len(numbers) > 10
    assert "1" not in captions(bench, "table row header")
    assert bench.desktop.text_at(bench.point("Customer 305")) == "Customer 305"
    elements = bench.desktop.elements()
    header = next(e for e in elements if (e.role, e.name) == ("table column header", "name"))
    [table] = [e for e in elements if e.role == "table" and e.path == header.path[:-1]]
    assert {e.path[:-1] for e in elements if e.role == "table cell"} == {table.path}


def test_a_qt_drop_down_that_shows_a_branch_of_a_tree_lists_all_its_items(bench):
    names = ["ants", "bees", "cats", "dogs", "eels"]
    with closing(sqlite3.connect(path := bench.files / "zoo.db")) as database:
        database.executescript("".join(f"create table {name} (name text);" for name in names))
    bench.sandbox.open(f"sqlitebrowser {path}")
    bench.do("click element: the Browse Data tab", "click element: the Table dropdown")
    items = eventually(lambda: [e for e in bench.desktop.elements() if e.role == "list item"])
    assert [item.name for item in items] == names
    assert bench.desktop.element_at(items[-1].box.centre) == items[-1]
    bench.do(f"click {items[-1].box.centre}")
    assert "eels" in captions(bench, "combo box")


def test_the_desktops_switch_is_on_while_any_pcagent_works_and_is_then_put_back(bench):
    assert not switch(bench)
    with closing(open_desktop(plain(bench))) as desktop:
        open_desktop(plain(bench)).close()
        assert switch(bench)
        bench.sandbox.start(["firefox-esr"], plain(bench))
        eventually(lambda: "Back" in {element.name for element in desktop.elements()})
    assert not switch(bench)

    with subprocess.Popen([*PCAGENT, "record"], env=plain(bench)) as recorder:
        eventually(lambda: switch(bench))
        recorder.kill()
    open_desktop(plain(bench)).close()
    assert not switch(bench)

    switch(bench, "true")
    open_desktop(plain(bench)).close()
    assert switch(bench)


def test_chromium_is_woken_without_its_flag(bench, site):
    flags = "--no-sandbox", "--no-first-run", "--disable-background-networking", "--password-store=basic"
    bench.sandbox.start(["chromium", *flags, f"{site}/kinds.html"])
    bench.await_title("Kinds")
    eventually(lambda: "Notice" in captions(bench, "heading"))


def test_a_silent_program_is_listed_with_its_remedy(bench):
    bench.open_editor()
    bench.sandbox.start(["firefox-esr"], plain(bench))
    bench.await_title("Firefox")
    programs = {program.name: program for program in open_programs(bench.environ)}
    assert (programs["Mousepad"].elements > 5, programs["Mousepad"].remedy) == (True, "")
    assert programs["firefox-esr"].elements == 0
    assert "GNOME_ACCESSIBILITY=1" in programs["firefox-esr"].remedy


def test_a_gtk_2_menu_that_has_closed_lists_no_items(bench):
    bench.sandbox.open("pcmanfm")
    bench.do("click element: the Edit menu")
    assert "Select All" in eventually(lambda: captions(bench, "menu item"))
    bench.do("press key: left")
    items = captions(bench, "menu item")
    assert ("New Window" in items, "Select All" in items) == (True, False)


def test_a_gtk_4_entry_that_hides_its_text_is_never_read(bench):
    bench.sandbox.start([sys.executable, str(Path(sign_in.__file__).with_name("gtk.py")), "4", "entry"])
    eventually(lambda: "Password" in captions(bench, "text"))
    bench.desktop.settle()
    bench.do("click element: the Password field", "type text: hunter2")
    field = bench.desktop.focused()
    assert (field.label, field.text, bench.desktop.text_at(field.box.centre)) == ("Password", "", None)
    assert "hunter2" not in repr(bench.desktop.elements())
    assert bench.desktop.find_text("hunter2") == []
