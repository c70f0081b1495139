"""What is demonstrated, and what is held out. It was fixed before any model was trained."""

from pcagent.evaluation.instance import Instance
from pcagent.evaluation.template import templates

SHORT = templates(["editor-append", "editor-heading", "editor-rewrite", "editor-new-note", "web-search", "web-sign-up"])
[LONG], [UNSEEN_FAMILY] = templates(["cross-register"]), templates(["web-request"])
SHOWN_WORDINGS, UNSEEN_WORDING = 3, 3
FEW = 24


def _short(count, first_seed, pool, surprise, wording=None):
    """The families in turn. Each round has another wording."""
    for number in range(count):
        turn, family = divmod(number, len(SHORT))
        chosen = turn % SHOWN_WORDINGS if wording is None else wording
        surprised = (turn + family) % 4 == 0 if surprise is None else surprise
        yield Instance.draw(SHORT[family], first_seed + turn, pool, chosen, surprised)


def _long(count, first_seed, pool):
    return [Instance.draw(LONG, first_seed + n, pool, 0, surprise=False) for n in range(count)]


# The first 24 are four of each short family, one of them with a surprise.
DEMONSTRATIONS = [*_short(130, 0, "shown", None), *_long(3, 0, "shown")]
LIVE = [*_short(30, 1000, "unseen", False), *_short(12, 2000, "unseen", True), *_long(2, 1000, "unseen")]
OFFLINE = {
    "unseen values": list(_short(12, 3000, "unseen", None)),
    "unseen wording": list(_short(6, 4000, "unseen", False, UNSEEN_WORDING)),
    "unseen family": [Instance.draw(UNSEEN_FAMILY, n, "unseen", n, surprise=False) for n in range(3)],
}
