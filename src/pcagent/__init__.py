"""Show a computer how you work, then leave the work to it.

The public interface is the `pcagent` command and the episode format. Every module in this package is private:
its names may change in any release.
"""

__all__: list[str] = []
