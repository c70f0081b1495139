"""The back end for X11 displays: pixels and input from the X server, elements from AT-SPI."""

# Every process of a sandbox carries this variable, also those that pcagent itself starts there.
SANDBOX_VARIABLE = "PCAGENT_SANDBOX"
