"""Three showcases, each one command: see README.md."""
