"""A private desktop: a separate screen, not a security boundary."""
