"""Turns annotated episodes into training sets."""
