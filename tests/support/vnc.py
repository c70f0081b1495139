"""A sandbox whose X server is TigerVNC's, on loopback."""

import socket
import warnings
from pathlib import Path
from unittest.mock import patch

from vncdotool.rfb import des_encrypt, reverse_bits

from pcagent.core.geometry import Size
from pcagent.desktop.sandbox.sandbox import Sandbox
from tests.support.bench import Bench

PASSWORD, VIEW_ONLY_PASSWORD = "s3same!", "onlylook"
SIZE = Size(640, 480)
# Every VNC password file is scrambled with this key.
_FILE_KEY = reverse_bits(bytes([23, 82, 107, 6, 35, 78, 88, 7]))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def server_command(folder, port, security="VncAuth"):
    both = "".join(password.ljust(8, "\0") for password in (PASSWORD, VIEW_ONLY_PASSWORD))
    with warnings.catch_warnings(action="ignore"):
        (folder / "passwd").write_bytes(des_encrypt(_FILE_KEY, both.encode()))
    flags = f"-interface 127.0.0.1 -rfbport {port} -SecurityTypes {security} -UseBlacklist=0"
    return ["Xtigervnc", *flags.split(), "-PasswordFile", str(folder / "passwd")]


def served_sandbox(folder, port):
    """A kind of `Sandbox` that listens on that port. Its password file goes in the folder."""
    server = server_command(folder, port)

    class Served(Sandbox):
        def start(self, command, environ=None):
            if Path(command[0]).name == "Xvfb":
                at = command.index("-screen")
                size = command[at + 2].removesuffix("x24")
                command = [*server, *command[1:at], "-geometry", size, *command[at + 3 :]]
            return super().start(command, environ)

    return Served


class VncBench(Bench):
    """With the editor open. Its own `desktop` is the X11 one, which sets the stage and judges the effect."""

    def __init__(self, files):
        self.port = free_port()
        self.url = f"vnc://127.0.0.1:{self.port}"
        with patch("tests.support.bench.Sandbox", served_sandbox(files.parent, self.port)):
            super().__init__(files, SIZE)
            self.open_editor()
