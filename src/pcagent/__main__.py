"""`python -m pcagent`."""

from pcagent.cli import main

main()
