"""Turns a screenshot into the elements that accessibility would report."""
