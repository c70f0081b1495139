"""Runs the command line as `python -m pcagent`."""

from pcagent.cli import main

main()
