"""Keeps other users off the sandbox's display.

The server starts with a secret cookie. But a process has one XAUTHORITY and may drive many displays, so this
module, run once with the cookie, tells the server to let in this user's id as well.
"""

import os
import secrets
import socket
import struct
from pathlib import Path

from Xlib import X, xauth

from pcagent.desktop.x11.connection import connect


def write_cookie(path: Path) -> None:
    any_display = b""
    fields = socket.gethostname().encode(), any_display, b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16)
    path.write_bytes(struct.pack(">H", xauth.FamilyLocal) + b"".join(struct.pack(">H", len(f)) + f for f in fields))


if __name__ == "__main__":
    display = connect(os.environ["DISPLAY"])
    display.change_hosts(X.HostInsert, X.FamilyServerInterpreted, list(f"localuser\0#{os.getuid()}".encode()))
    display.sync()
