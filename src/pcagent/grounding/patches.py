"""Candidates from how the target looked in a demonstration."""

from collections.abc import Iterator

from pcagent.grounding.results import Candidate, NotFound, Search


class PatchSource:
    name = "the demonstration's picture"

    def propose(self, search: Search) -> Iterator[Candidate | NotFound]:
        hint = search.hint
        if hint is None or hint.frame is None:
            return
        from pcagent.vision.matching import find_spot  # OpenCV is slow to load.

        if found := find_spot(hint.frame, hint.point, search.seen.frame):
            yield Candidate(found[0], evidence=f"it looks {found[1]:.0%} as it did in the demonstration")
        else:
            yield NotFound("absent", "No one place looks as it did in the demonstration.")
