"""A scripted demonstration in a program of each toolkit, followed with new values and judged by what was saved."""

import sqlite3
from contextlib import closing

import pytest
from PIL import Image

from pcagent.grounding.results import NotFound
from tests.support.bench import eventually, pcagent
from tests.support.django_admin import PASSWORD, USER, admin_site
from tests.support.recording import recording
from tests.support.stored import stored_in


def click(bench, description, times=1):
    eventually(lambda: not isinstance(bench.grounder.locate(description), NotFound))
    bench.xdotool("mousemove", bench.point(description), f"sleep 0.5 click --repeat {times} 1")
    bench.desktop.settle()


def write(bench, text):
    bench.xdotool("type --delay 60", [text])
    bench.desktop.settle()


def press(bench, keys):
    bench.xdotool("key", keys)
    bench.desktop.settle()


def follow(task, what, files, *flags, env=None):
    result = pcagent("run", task, "--like", "latest", "--sandbox", "--open", what, "--files", files, *flags, env=env)
    assert result.returncode == 0, result.stdout + result.stderr


def column(database, query):
    with closing(sqlite3.connect(database)) as connection:
        return [value for (value,) in connection.execute(query)]


@pytest.mark.long
def test_a_group_is_added_to_django_in_firefox(bench, library, tmp_path, monkeypatch):
    with admin_site(tmp_path / "site") as url:
        bench.open(f"firefox-esr {url}")
        with recording(bench, "--task", "Add the group Auditors"):
            click(bench, "the Username field")
            write(bench, USER)
            press(bench, "Tab")
            write(bench, PASSWORD)
            click(bench, "the Log in button")
            click(bench, "the Groups link")
            click(bench, "the Add group link")
            click(bench, "the Name field")
            write(bench, "Auditors")
            click(bench, 'the "Save" button')
            bench.await_title("Select group")
        monkeypatch.setenv("ADMIN_PASSWORD", PASSWORD)
        follow("Add the group Night shift", f"firefox-esr {url}", tmp_path, "--secret", "ADMIN_PASSWORD")
    assert column(tmp_path / "site/db.sqlite3", "select name from auth_group order by id") == [
        "Auditors",
        "Night shift",
    ]
    assert b"Vessel" not in stored_in(library.folder)


def test_a_table_is_made_in_db_browser_for_sqlite(bench, tmp_path):
    for folder in bench.files, tmp_path:
        column(folder / "shop.db", "create table customers (name text)")
    bench.open(f"sqlitebrowser {bench.files / 'shop.db'}")
    with recording(bench, "--task", "Create the table orders with the field total"):
        click(bench, "the Create Table button")
        write(bench, "orders")
        click(bench, "the Add button")
        write(bench, "total")
        press(bench, "Return")
        click(bench, "the OK button")
        click(bench, "the Write Changes button")
    follow("Create the table invoices with the field due", f"sqlitebrowser {tmp_path / 'shop.db'}", tmp_path)
    assert column(tmp_path / "shop.db", "select name from sqlite_master") == ["customers", "invoices"]
    assert column(tmp_path / "shop.db", "select name from pragma_table_info('invoices')") == ["due"]


def test_a_note_is_saved_in_gnome_text_editor(bench, tmp_path):
    bench.open("gnome-text-editor")
    with recording(bench, "--task", "Write Call the bank and save it as monday.txt"):
        write(bench, "Call the bank")
        click(bench, "the Menu button")
        click(bench, "Save As")
        press(bench, "ctrl+a")
        write(bench, "monday.txt")
        click(bench, "the Save button")
        bench.await_title("monday.txt")
    follow("Write Order more toner and save it as friday.txt", "gnome-text-editor", tmp_path)
    assert (tmp_path / "friday.txt").read_text() == "Order more toner\n"


@pytest.mark.long
def test_a_picture_is_exported_from_gimp(bench, tmp_path):
    bench.open("gimp")
    with recording(bench, "--task", "Make a picture 640 wide and 480 high, and export it as banner.png"):
        click(bench, "the File menu")
        click(bench, "New...")
        click(bench, "the Width field", times=3)
        write(bench, "640")
        click(bench, "the Height field", times=3)
        write(bench, "480")
        click(bench, "the OK button")
        click(bench, "the File menu")
        click(bench, "Export As...")
        bench.await_title("Export Image")
        press(bench, "ctrl+a")
        write(bench, "banner.png")
        click(bench, "the Export button")
        bench.await_title("as PNG")
        click(bench, "the Export button")
        bench.await_title("exported")
    follow("Make a picture 300 wide and 125 high, and export it as badge.png", "gimp", tmp_path)
    with Image.open(tmp_path / "badge.png") as picture:
        assert picture.size == (300, 125)
