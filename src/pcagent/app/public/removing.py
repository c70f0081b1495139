"""`Redaction` and `remove`, which destroy parts of an episode or all of it."""

from collections.abc import Iterable

from pcagent.app import curating, redacting
from pcagent.app.public.episodes import Episode
from pcagent.app.redaction_text import preview_lines
from pcagent.core.errors import UserError
from pcagent.core.geometry import Box


class Redaction:
    """Finds what would go from an episode and its copies. Print it to see that; nothing changes until `apply`."""

    def __init__(
        self,
        episode: Episode,
        *,
        steps: Iterable[int] = (),
        texts: Iterable[str] = (),
        regions: Iterable[tuple[int, int, int, int]] = (),
        originals: bool = False,
    ) -> None:
        try:
            boxes = [Box(*map(int, region)) for region in regions]
        except (TypeError, ValueError) as error:
            raise UserError("That is not a list of regions.", "Give [(left, top, right, bottom)].") from error
        self._folder, listed = episode.folder, [texts] if isinstance(texts, str) else list(texts)
        self._shown = redacting.preview(str(self._folder), set(steps), listed, boxes, originals)

    @property
    def matches(self) -> tuple[redacting.Match, ...]:
        """Each has `number`, `text`, `line`, `sure`, and `boxes` if it is on the screen."""
        return self._shown.matches

    def apply(self, matches: Iterable[redacting.Match] | None = None) -> Episode:
        """Removes the steps, the regions and those matches, by default the sure ones. Opens the episode again."""
        redacting.apply(self._shown, None if matches is None else {match.number for match in matches})
        return Episode(self._folder)

    def __str__(self) -> str:
        return "\n".join(preview_lines(self._shown)) or "Nothing was found."


def remove(episode: Episode, *, copies: bool = False) -> None:
    """Deletes it for good. With `copies`, also the episodes that share steps with it."""
    for folder in [*(curating.sharing_steps([episode.folder]) if copies else ()), episode.folder]:
        curating.remove(str(folder))
