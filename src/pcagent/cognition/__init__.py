"""Adds to a recording what the person meant."""
