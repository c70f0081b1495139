"""The back end for X11 displays: pixels and input from the X server, elements from AT-SPI."""
