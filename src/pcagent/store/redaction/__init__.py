"""Removes steps, text or a screen region from an episode, and from all that was derived from it."""
