"""What is practised, and what is held out. The held-out draws were fixed before any planner was trained.

The planner learns from values of the pool `shown`, and is scored on the pool `unseen`, with other seeds.
It works alone. A second scoring, after a change, takes the next `scoring` number and so new draws.
"""

from pcagent.app import practising
from pcagent.evaluation import miniwob
from pcagent.evaluation.instance import Instance
from pcagent.evaluation.sources import draws
from pcagent.evaluation.template import templates

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"

MOVING = [
    *("web-sign-up", "web-search", "web-booking", "web-cancel"),
    *("web-look-up", "web-expense", "web-record", "cross-note"),
]
STILL = ["editor-append", "editor-heading", "editor-rewrite"]
SHORT = [*MOVING, *STILL, "web-missing-guest"]
LONG = ["cross-register", "cross-phones", "web-approvals", "web-stocktake", "web-survey"]
NEVER_TRAINED_ON = ["web-request", "web-parcel", "web-enrol"]
# Those that a workflow can teach and a text can show: none needs a colour, an icon or a drag.
MINIWOB = [
    f"{miniwob.SOURCE}/{name}"
    for name in (
        *("choose-list", "click-button", "click-button-sequence", "click-checkboxes", "click-checkboxes-large"),
        *("click-checkboxes-transfer", "click-collapsible", "click-dialog", "click-dialog-2", "click-link"),
        *("click-option", "click-tab", "click-test", "click-test-2", "copy-paste", "enter-password", "enter-text"),
        *("enter-text-2", "enter-text-dynamic", "focus-text", "focus-text-2", "form-sequence-2", "login-user"),
        *("multi-orderings", "read-table", "unicode-test"),
    )
]


def _practice(counts, is_corrected=False, skipped=0):
    seeds = practising.seeds
    drawn = (draws(names, seeds(count, is_corrected, skipped), "shown", shortened=True) for names, count in counts)
    return sorted((draw for some in drawn for draw in some), key=lambda draw: draw.seed)


# The labels of these are drawn too, so they stand for forms in general.
ANY_FORM = ["web-record", "web-details"]
PRACTICE = {
    "short": _practice([(SHORT, 8), (["web-details"], 8)]) + _practice([(ANY_FORM, 18)], skipped=8),
    "long": _practice([(LONG, 10)]),
    "miniwob": _practice([(MINIWOB, 5)]),
}
CORRECTED = _practice([(SHORT, 2), (ANY_FORM[1:], 6), (LONG, 2), (MINIWOB, 2)], is_corrected=True)


def held_out(scoring):
    def seeds(count):
        return range(100 * scoring, 100 * scoring + count)

    return {
        "50 steps or more": draws(LONG, seeds(4), "unseen", surprise=False),
        "short, with a surprise": draws([*MOVING, *STILL], seeds(3), "unseen", surprise=True),
        "short, whose layout moves": draws(MOVING, seeds(7)[3:], "unseen", surprise=False),
        "forms never trained on": draws(NEVER_TRAINED_ON, seeds(10), "unseen", surprise=False),
        "MiniWoB++": draws(MINIWOB, seeds(10)),
    }


# The controls learn only the short tasks, each for the same number of updates, and are scored live on the same draws.
CONTROL_UPDATES = 100
# A recording holds no answer, so the task that asks for one cannot be demonstrated.
_SHOWN = templates([name for name in (*MOVING, *STILL) if name != "web-look-up"])
DEMONSTRATIONS = [Instance.draw(template, seed, "shown") for seed in range(500, 504) for template in _SHOWN]
CONTROL_CORRECTED = _practice([(SHORT, 3)], is_corrected=True, skipped=100)
CONTROL_DRAWS = draws([*MOVING, *STILL], range(900, 902), "unseen")
