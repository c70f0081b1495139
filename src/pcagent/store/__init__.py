"""Episodes on disk; docs/episodes.md gives the format."""
