"""A GTK 4 window whose controls are greyed in several ways. It calls the C library, with no Python bindings."""

import ctypes

UI = b"""
<interface>
  <menu id="menu">
    <section>
      <item><attribute name="label">Zoom</attribute><attribute name="action">window.minimize</attribute></item>
    </section>
  </menu>
  <object class="GtkWindow" id="window">
    <property name="title">Controls</property>
    <child><object class="GtkBox">
      <property name="orientation">vertical</property>
      <property name="halign">center</property>
      <child><object class="GtkButton"><property name="label">Usable</property></object></child>
      <child><object class="GtkButton">
        <property name="label">No action</property><property name="action-name">win.none</property>
      </object></child>
      <child><object class="GtkBox">
        <property name="sensitive">false</property>
        <child><object class="GtkButton"><property name="label">In a greyed box</property></object></child>
        <child><object class="GtkCheckButton"><property name="label">Greyed tick</property></object></child>
      </object></child>
      <child><object class="GtkMenuButton"><property name="label">No menu</property></object></child>
      <child><object class="GtkMenuButton">
        <property name="label">Actions</property><property name="menu-model">menu</property>
      </object></child>
    </object></child>
  </object>
</interface>
"""

gtk = ctypes.CDLL("libgtk-4.so.1")


def call(name, *arguments):
    function = getattr(gtk, name)
    function.restype = ctypes.c_void_p
    return ctypes.c_void_p(function(*arguments))


call("gtk_init")
builder = call("gtk_builder_new_from_string", UI, ctypes.c_ssize_t(-1))
call("gtk_window_present", call("gtk_builder_get_object", builder, b"window"))
call("g_main_loop_run", call("g_main_loop_new", None, 0))
