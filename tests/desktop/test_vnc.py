"""Work over VNC, against TigerVNC. The same screen is watched through X11."""

import os
import signal
import socket
import subprocess
import threading
from contextlib import closing, contextmanager

import pytest

from pcagent.app import acting, running
from pcagent.app.approval import Approval
from pcagent.app.desktops import open_session
from pcagent.app.options import RunOptions
from pcagent.app.rows import TableRun
from pcagent.app.settings import Settings
from pcagent.batch.runner import Selection
from pcagent.core.action_text import parse_action
from pcagent.core.actions import Click, Drag, Keys, Scroll, Type
from pcagent.core.errors import DesktopError, UserError
from pcagent.core.geometry import Point
from pcagent.core.keys import NAMED_KEYS
from pcagent.core.steps import End, Step
from pcagent.desktop import conformance
from pcagent.desktop.vnc import connection, keysyms
from pcagent.desktop.vnc import desktop as vnc_desktop
from pcagent.desktop.vnc.address import Address
from pcagent.desktop.x11 import xkb
from pcagent.desktop.x11.connection import connect
from pcagent.store.tables import Source
from pcagent.workflow import driver
from tests.support.bench import eventually, pcagent
from tests.support.vnc import PASSWORD, VIEW_ONLY_PASSWORD, VncBench, free_port, server_command


@pytest.fixture(scope="module")
def _machine(tmp_path_factory):
    with closing(VncBench(tmp_path_factory.mktemp("vnc") / "files")) as started:
        yield started


@pytest.fixture
def machine(_machine, monkeypatch):
    """An empty file in the editor, and the settings that lead there."""
    monkeypatch.setenv("PCAGENT_DESKTOP", _machine.url)
    monkeypatch.setenv("PCAGENT_VNC_PASSWORD", PASSWORD)
    _machine.run("setxkbmap", "us")
    _machine.do("press key: esc", "hotkey (ctrl, a)", "press key: delete")
    return _machine


@pytest.fixture
def remote(machine):
    with open_session(None, print, Settings()) as place:
        yield place.desktop


def held(machine):
    return max((e for e in machine.desktop.elements() if e.editable), key=lambda e: e.box.area).text


def run(task, **options):
    options, settings = RunOptions(**options), Settings()
    return running.run(task, options, settings, Approval(options, settings, print))


def demonstrate(machine, library, task, *actions):
    """An episode with the windows and elements that a recording on that machine has."""
    writer = library.create("human", task)
    for id, text in enumerate(actions, 1):
        grounded = eventually(
            lambda text=text: getattr(g := machine.grounder.ground(parse_action(text)), "action", 0) and g
        )
        writer.add_steps(
            [Step(id, writer.add_observation(machine.desktop.observe()), grounded.action, grounded.elements)]
        )
        machine.desktop.perform(grounded.action)
        machine.desktop.settle()
    return writer.close(End("finished", writer.add_observation(machine.desktop.observe()))).id


def use_model(monkeypatch, model):
    monkeypatch.setenv("PCAGENT_BASE_URL", model.url)
    monkeypatch.setenv("PCAGENT_MODEL", model.name)


@pytest.mark.parametrize("check", conformance.CHECKS)
def test_conformance(machine, remote, check):
    check(remote, probe=machine.desktop)


def test_each_named_key_has_the_symbol_that_x11_gives_it():
    assert {key: keysyms.keysym_of(key) for key in NAMED_KEYS} == {key: xkb.keysym_of(key) for key in NAMED_KEYS}


def test_text_is_exact_under_another_layout_and_with_caps_lock_on(machine, remote):
    text = 'Grüße 你好 раз 🙂 =IF(A1<5,"<b>","")\n\tC:\\new @€ {y|z} #~'
    machine.run("setxkbmap", "de")
    remote.perform(Keys(("capslock",)))
    for action in Type("old"), Keys(("ctrl", "a")), Type(text):
        remote.perform(action)
    assert machine.saved_text() == text


def test_a_character_that_the_server_drops_is_named(machine, remote, monkeypatch):
    """TigerVNC binds each new character to a spare key. In the end, this keyboard has none."""
    remote.perform(Type("é"))  # Its first press is lost, since the last key came from another keyboard.
    eventually(lambda: held(machine) == "é")
    monkeypatch.setattr(vnc_desktop, "ECHO_SECONDS", 0.5)
    with closing(connect(machine.environ["DISPLAY"])) as display:
        rows = display.get_keyboard_mapping(8, 248)
        for keycode in (keycode for keycode, row in enumerate(rows, 8) if not any(row)):
            display.change_keyboard_mapping(keycode, [(xkb.keysym_of("f24"),)])
        display.sync()
    machine.desktop.settle()
    with pytest.raises(DesktopError, match="Character 1 of the text, '龍'"):
        remote.perform(Type("龍b"))
    assert held(machine) == "é"


def test_the_pointer_selects_drags_and_scrolls(machine, remote):
    machine.do("type text: one two three")
    first, last = (
        eventually(lambda word=word: machine.desktop.find_text(word))[0][0].centre for word in ("one", "three")
    )
    for action in Click(last, count=2), Type("3"):
        remote.perform(action)
    eventually(lambda: held(machine) == "one two 3")
    for action in Drag(Point(500, first.y), Point(0, first.y)), Type("x"):
        remote.perform(action)
    eventually(lambda: held(machine) == "x")
    machine.desktop.perform(Type("\n" * 60))
    eventually(lambda: not machine.desktop.find_text("x"))
    machine.desktop.settle()
    remote.perform(Scroll(0, 40, Point(400, 300)))
    eventually(lambda: machine.desktop.find_text("x"))


def test_a_menu_is_opened_by_its_text_from_the_command_line(machine, monkeypatch):
    monkeypatch.delenv("PCAGENT_DESKTOP")
    result = pcagent("act", "--desktop", machine.url, 'click element: the "Search" menu')
    assert (result.returncode, result.stderr) == (0, "")
    eventually(lambda: any(element.name.startswith("Find") for element in machine.desktop.elements()))


def test_a_workflow_fills_and_ticks_by_labels_and_reads_them_back(machine, library, tmp_path):
    (file := tmp_path / "replace.yaml").write_text(
        """
        format: 1
        task: Prepare to replace
        steps:
          - click: {role: menu, name: Search}
          - click: {role: menu item, name: Find and Replace...}
          - {fill: {role: field, label: Replace with}, text: Ada 1815}
          - {tick: {role: checkbox, name: Match case}, to: "yes"}
          - {tick: {role: checkbox, name: Wrap around}, to: "no"}
        """
    )
    episode = run("", workflow=file)
    reported = machine.desktop.elements()
    assert "could not be read back" not in (episode.end.reason or "")
    assert [e.label for e in reported if e.editable and e.text == "Ada 1815"] == ["Replace with:"]
    assert [e.name for e in reported if e.role == "check box" and e.checked] == ["Match case"]


@pytest.mark.long
def test_a_demonstration_is_followed_for_each_row(machine, library, tmp_path):
    steps = "click element: the text area", "hotkey (ctrl, a)", "type text: Greetings to Alan Kay"
    steps += ("click element: the File menu", 'click element: the "Save" menu item')
    machine.do("type text: Nobody yet")
    demonstrate(machine, library, "Greet Alan Kay", *steps)
    (table := tmp_path / "people.csv").write_text("name\nAda Lovelace\nBarbara Liskov\n")
    saved = []

    def say(line):
        print(line)
        if line.startswith("row "):
            saved.append(eventually(lambda: not machine.title.startswith("*")) and machine._note.read_text())

    run = TableRun("Greet {name}", Source(table), RunOptions(), Settings(), Selection())
    batch = run.run(Approval(RunOptions(), Settings(), say), None, 1)
    assert batch.error is None
    assert saved == ["Greetings to Ada Lovelace", "Greetings to Barbara Liskov"]
    assert {result.outcome for result in batch.results} <= {"finished", "unverified"}
    assert not any(PASSWORD.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_a_view_only_server_fails_whoever_plans(machine, library, model, monkeypatch):
    shown = demonstrate(machine, library, "Write hello", "type text: hello")
    monkeypatch.setenv("PCAGENT_VNC_PASSWORD", VIEW_ONLY_PASSWORD)
    monkeypatch.setattr(driver, "PATIENCE_SECONDS", 0.3)
    monkeypatch.setattr(acting, "ECHO_SECONDS", 0.3)
    ends = [run("Write goodbye", like=shown).end]
    use_model(monkeypatch, model)
    model.plan("type text: goodbye", "finish")
    ends.append(run("Write goodbye", fresh=True).end)
    assert [(end.outcome, "view-only" in end.reason) for end in ends] == [("failed", True)] * 2

    remarks = []
    with pytest.raises(DesktopError, match="view-only"):
        list(acting.act(["press key: f10", "type text: goodbye"], Settings(), remarks.append))
    assert ["view-only" in remark for remark in remarks] == [True]
    assert held(machine) == "hello"


def test_nothing_is_typed_into_a_locked_screen(machine, library, monkeypatch):
    """A terminal that covers the screen and takes the keys stands in for the lock."""
    demonstrate(machine, library, "Write hello", "type text: hello")
    script = "stty raw; printf Password:; cat >keys"
    lock = machine.sandbox.start(["xterm", "-fullscreen", "-rv", "-title", "Lock", "-e", "sh", "-c", script])
    try:
        machine.await_title("Lock")
        eventually(lambda: sum(machine.desktop.observe().frame.getpixel((400, 300))) < 100)
        monkeypatch.setattr(driver, "PATIENCE_SECONDS", 0.3)
        episode = run("Write goodbye")
        assert (episode.end.outcome, "locked" in episode.end.reason) == ("failed", True)
        assert [step.action.kind for step in episode.steps] == ["fail"]
    finally:
        os.kill(lock, signal.SIGTERM)
        machine.await_title("Mousepad")


def test_a_risky_word_is_read_off_the_screen_under_a_bare_point(machine, model, monkeypatch):
    machine.do("type text: keep this", "hotkey (ctrl, a)", "click element: the Edit menu")
    item = eventually(lambda: next((e for e in machine.desktop.elements() if e.name.startswith("Delete")), None))
    use_model(monkeypatch, model)
    model.plan(f"click {item.box.centre}")
    episode = run("Tidy up")
    assert (episode.end.outcome, episode.step_count) == ("stopped", 0)
    assert '"delete" is on the list' in episode.end.reason


@pytest.mark.parametrize(
    ("password", "complaint"), [("wr0ng-one", "refused the password"), ("", "needs a password"), ("pässe", "ASCII")]
)
def test_a_wrong_or_missing_password_is_named_and_never_quoted(machine, monkeypatch, password, complaint):
    monkeypatch.setenv("PCAGENT_VNC_PASSWORD", password)
    with pytest.raises(DesktopError, match=complaint) as caught:
        acting.locate("the File menu", Settings())
    assert "PCAGENT_VNC_PASSWORD" in caught.value.remedy
    assert not password or password not in str(caught.value)


def test_a_secret_is_refused_before_any_step(machine, monkeypatch):
    monkeypatch.setenv("PIN", "4711")
    with pytest.raises(UserError, match="over VNC"):
        run("Sign in", secrets=["PIN"])


@contextmanager
def bare_server(folder, security="VncAuth"):
    """TigerVNC with nothing on it."""
    port = free_port()
    command = [*server_command(folder, port, security), "-geometry", "320x240", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            process.display = ":" + process.stdout.readline().strip()
            yield process, Address("127.0.0.1", port)
        finally:
            process.terminate()
            process.send_signal(signal.SIGCONT)


def test_a_dropped_connection_leaves_a_whole_episode_that_names_it(tmp_path, library, model, monkeypatch):
    with bare_server(tmp_path) as (server, address):

        def drop(request):
            server.terminate()
            server.wait()
            return "Thought: On we go.\nAction: press key: b"

        model.plan("press key: a")
        model.replies.append(drop)
        use_model(monkeypatch, model)
        monkeypatch.setenv("PCAGENT_DESKTOP", f"vnc://{address}")
        monkeypatch.setenv("PCAGENT_VNC_PASSWORD", PASSWORD)
        with pytest.raises(DesktopError, match="was lost"):
            run("Press keys")
    episode = library.find("latest")
    assert (episode.end.outcome, episode.step_count, episode.end.torn) == ("stopped", 1, False)
    assert f"{address} was lost" in episode.end.reason
    assert episode.frame(episode.steps[0].view).size == (320, 240)


def test_a_new_size_is_followed_and_a_paused_server_given_up_on(tmp_path, monkeypatch):
    with bare_server(tmp_path, "None") as (server, address), closing(vnc_desktop.VncDesktop(address, None)) as desktop:
        assert desktop.size() == (320, 240)
        subprocess.run(["xrandr", "-display", server.display, "-s", "640x480"], check=True)
        eventually(lambda: desktop.size() == (640, 480))
        server.send_signal(signal.SIGSTOP)
        monkeypatch.setattr(connection, "SILENCE_SECONDS", 0.2)
        with pytest.raises(DesktopError, match="has not answered"):
            eventually(lambda: not desktop.observe())


def test_a_server_that_insists_on_tls_is_named(tmp_path):
    with bare_server(tmp_path, "TLSVnc") as (_, address), pytest.raises(DesktopError, match="TLS"):
        vnc_desktop.VncDesktop(address, PASSWORD)


def test_a_port_with_nothing_or_something_else_on_it_is_named():
    with socket.socket() as other:
        other.bind(("127.0.0.1", 0))
        address = Address(*other.getsockname())
        with pytest.raises(DesktopError, match=f"Cannot reach a VNC server at {address}"):
            vnc_desktop.VncDesktop(address, None)

        def greet():
            with other.accept()[0] as client:
                client.sendall(b"SSH-2.0-StandIn\r\n")
                client.recv(1)

        other.listen()
        threading.Thread(target=greet, daemon=True).start()
        with pytest.raises(DesktopError, match="is not VNC"):
            vnc_desktop.VncDesktop(address, None)


@pytest.mark.parametrize(
    "url", ["vm:5901", "http://vm", "vnc://", "vnc://vm:0", "vnc://vm:hunter2", "vnc://:hunter2@vm"]
)
def test_a_bad_address_is_refused_without_being_quoted(url):
    with pytest.raises(UserError, match="address") as caught:
        Address.parse(url)
    assert "hunter2" not in str(caught.value)


def test_an_address_has_a_default_port():
    assert [str(Address.parse(url)) for url in ("vnc://VM", "vnc://[::1]:5902/")] == ["vm:5900", "[::1]:5902"]
