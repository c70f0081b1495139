"""Clients for language and pointing models."""
