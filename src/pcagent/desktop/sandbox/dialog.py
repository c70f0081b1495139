"""A dialog window with two buttons, as a program of its own: TITLE TEXT BUTTON BUTTON. It prints the one pressed."""

import ctypes
import sys
from functools import partial

from pcagent.desktop.sandbox.dock import gtk

_TYPE_HINT_DIALOG, _CENTRED, _VERTICAL = 1, 1, 1


def main(title: str, text: str, *buttons: str) -> None:
    gtk("g_set_prgname", b"notifier")
    gtk("gtk_init", None, None)
    window, column, row = gtk("gtk_window_new", 0), gtk("gtk_box_new", _VERTICAL, 24), gtk("gtk_box_new", 0, 12)
    gtk("gtk_window_set_title", window, title.encode())
    gtk("gtk_window_set_type_hint", window, _TYPE_HINT_DIALOG)
    gtk("gtk_window_set_position", window, _CENTRED)
    gtk("gtk_window_set_keep_above", window, 1)
    gtk("gtk_container_set_border_width", window, 32)
    gtk("gtk_box_set_homogeneous", row, 1)
    gtk("gtk_container_add", window, column)
    gtk("gtk_container_add", column, gtk("gtk_label_new", text.encode()))
    gtk("gtk_container_add", column, row)
    handlers = [ctypes.CFUNCTYPE(None)(partial(_leave, label)) for label in ("", *buttons)]  # GTK holds only addresses.
    gtk("g_signal_connect_data", window, b"destroy", handlers[0], None, None, 0)
    for label, handler in zip(buttons, handlers[1:], strict=True):
        button = gtk("gtk_button_new_with_label", label.encode())
        gtk("gtk_widget_set_can_focus", button, 0)  # Or a space in text that was typed blindly would press it.
        gtk("g_signal_connect_data", button, b"clicked", handler, None, None, 0)
        gtk("gtk_container_add", row, button)
    gtk("gtk_widget_show_all", window)
    gtk("gtk_main")


def _leave(label: str) -> None:
    print(label, flush=True)
    gtk("gtk_main_quit")


if __name__ == "__main__":
    main(*sys.argv[1:])
