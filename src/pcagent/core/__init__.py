"""Values and pure logic that every other layer shares; no input or output."""
