"""Turns a description into a verified point, or into the reason why there is none."""
