"""The bar at the foot of the sandbox: one button an application, which starts it or brings it to the front.

It is a GTK window, because the buttons of the usual light panels have no accessible names to be found by.
"""

import ctypes
import os
import subprocess
import time
from ctypes import c_char_p, c_int, c_void_p
from functools import partial
from typing import Any

from pcagent.desktop.sandbox.applications import APPLICATIONS, Application
from pcagent.desktop.sandbox.home import DOCK_HEIGHT
from pcagent.desktop.x11.connection import connect
from pcagent.desktop.x11.windows import Windows

START_SECONDS = 30
_TYPE_HINT_DOCK = 6


def gtk(function: str, *arguments: Any) -> c_void_p:
    types = (c_int if type(a) is int else c_char_p if type(a) is bytes else c_void_p for a in arguments)
    return c_void_p(ctypes.CFUNCTYPE(c_void_p, *types)((function, ctypes.CDLL("libgtk-3.so.0")))(*arguments))


def main() -> None:
    windows, screen = Windows(os.environ["DISPLAY"]), connect(os.environ["DISPLAY"]).screen()
    gtk("g_set_prgname", b"pcagent-dock")
    gtk("gtk_init", None, None)
    bar, row, status = gtk("gtk_window_new", 0), gtk("gtk_box_new", 0, 4), gtk("gtk_label_new", b"")
    gtk("gtk_window_set_title", bar, b"Dock")
    gtk("gtk_window_set_type_hint", bar, _TYPE_HINT_DOCK)
    gtk("gtk_window_set_accept_focus", bar, 0)
    gtk("gtk_window_set_default_size", bar, screen.width_in_pixels, DOCK_HEIGHT)
    gtk("gtk_window_move", bar, 0, screen.height_in_pixels - DOCK_HEIGHT)
    gtk("gtk_container_add", bar, row)
    handlers = []  # GTK holds only their addresses.
    for application in APPLICATIONS.values():
        if application.program.path():
            button = gtk("gtk_button_new_with_label", application.label.encode())
            handlers.append(ctypes.CFUNCTYPE(None)(partial(_summon, application, windows, status)))
            gtk("g_signal_connect_data", button, b"clicked", handlers[-1], None, None, 0)
            gtk("gtk_container_add", row, button)
    gtk("gtk_container_add", row, status)
    gtk("gtk_widget_show_all", bar)
    gtk("gtk_main")


def _summon(application: Application, windows: Windows, status: c_void_p) -> None:
    def its_window() -> int | None:
        return next((id for id, name in windows.managed() if application.window_class in name.lower()), None)

    if id := its_window():
        windows.activate(id)
        return
    subprocess.Popen(application.command())
    # The running count tells a person, and an agent that waits for a still screen, that the click was taken.
    began = time.monotonic()
    while not its_window() and (waited := time.monotonic() - began) < START_SECONDS:
        gtk("gtk_label_set_text", status, f"Starting {application.label}… {waited:.1f} s".encode())
        gtk("gtk_main_iteration_do", 0)
        time.sleep(0.02)
    gtk("gtk_label_set_text", status, b"")


if __name__ == "__main__":
    main()
