"""Reads the recordings of other tools into the library."""
