"""Picks, among the elements on a screen, the one that a description means, or refuses if that is in doubt.

Rules throw out what the description contradicts. The ranker weighs what is left against "none of them".
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process, utils

from pcagent.core.geometry import Size
from pcagent.core.screen import Element
from pcagent.grounding.describe import describe
from pcagent.grounding.description import Description
from pcagent.grounding.evidence import Evidence, Features, Looks, Match
from pcagent.grounding.layout import in_reading_order
from pcagent.grounding.places import Contradicted, Narrowing
from pcagent.grounding.ranker import UNEXPLAINED, Ranker, shipped
from pcagent.grounding.results import NOTHING_FITS, NotFound
from pcagent.grounding.surroundings import Surroundings
from pcagent.grounding.vocabulary import ORDINALS

_LISTED = 5
_DOUBTS = {*UNEXPLAINED, "anchor unknown", "anchor astray", "value unknown", "state unknown", "towards the side"}
_SLIGHT_DOUBT = 0.45


@dataclass(frozen=True)
class Option:
    """One thing that the description may mean. It has several elements if nothing tells them apart."""

    elements: list[Element]
    features: Features

    @property
    def is_usable(self) -> bool:
        return len(self.elements) == 1 and self.elements[0].enabled and not self.elements[0].covered


def choose(
    description: Description, elements: Sequence[Element], screen: Size, looks: Looks | None = None
) -> Element | NotFound:
    """With `looks`, icons are also known by what they show."""
    options, objection = options_for(description, elements, screen, looks)
    meant = decide(options, shipped("pixels" if any(element.drawn for element in elements) else "accessibility"))
    if not meant:
        return NotFound("absent", (objection or NOTHING_FITS) + _nearest(description, elements))
    if meant[0].covered:
        return NotFound("unusable", f"{_capital(meant[0])} is behind another window or a dialog.")
    if len(meant) > 1:
        return _ambiguity(in_reading_order(meant))
    return meant[0] if meant[0].enabled else NotFound("unusable", f"{_capital(meant[0])} is disabled.")


def options_for(
    description: Description, elements: Sequence[Element], screen: Size, looks: Looks | None
) -> tuple[list[Option], str]:
    """With them comes what spoke against an element of the very name, if something did."""
    around = Surroundings(elements)
    target = description.parsed(around.captions)
    evidence = Evidence(target, around, looks)
    groups: dict[object, dict[Element, Match]] = defaultdict(dict)
    for element in elements:
        if match := evidence.match(element):
            groups[match.key][element] = match
    options, objection = [], ""
    for group in groups.values():
        exposed = [element for element in group if not element.covered] or list(group)
        match = group[exposed[0]]
        narrowing = Narrowing(target, around, screen, exposed, named=not match.features["kind alone"])
        try:
            narrowing.run(match.is_counted)
        except Contradicted as said:
            if match.features["exact"] and not objection:
                objection = f"{_capital(exposed[0])} is there, but “{said}” does not fit it."
            continue
        features = group[narrowing.elements[0]].features | narrowing.features
        if features["by column"] and not (
            narrowing.is_anchored or features.get("counted") or features.get("in its state")
        ):
            continue  # A column's name alone means its header.
        several = len(narrowing.elements) > 1 and not features["name said"]
        options.append(Option(narrowing.elements, features | {"several": several} | _completeness(features)))
    # What has the very name is there, so anything else is a near miss.
    for option in options if objection and target.head.words else ():
        is_named = any(option.features[name] for name in ("exact", "by column", "complete, and name said"))
        option.features["outnamed"] = not is_named
    return options, objection


def _completeness(features: Features) -> Features:
    """That nothing at all is left unexplained says more than the sum of what is explained."""
    doubts = sum(amount for name, amount in features.items() if name in _DOUBTS)
    is_complete = doubts < _SLIGHT_DOUBT
    return {
        "complete, and name said": is_complete and features["name said"],
        "complete, and unnamed": is_complete and features["unnamed"] and features["of the kind"],
        "holder missing, unnamed": features.get("holder missing", 0) * features["kind alone"],
    }


def decide(options: Sequence[Option], ranker: Ranker) -> list[Element]:
    """The element that is meant; or several, of which one is; or none."""
    if not options:
        return []
    if len(options) == 1 and _is_certain(options[0]):
        return options[0].elements
    ranked = sorted(zip(ranker.chances([o.features for o in options]), options, strict=True), key=lambda each: -each[0])
    best = ranked[0][1]
    alike = [(chance, option) for chance, option in ranked if is_same_click(option, best)]
    if sum(chance for chance, _ in alike) >= ranker.sure:
        likely = (option for chance, option in alike if chance > 1 - ranker.sure or option is best)
        return min(likely, key=lambda option: option.elements[0].box.area).elements
    rivals = [option for _, option in ranked[1:] if not is_same_click(option, best)][:1]
    if rivals and rivals[0].is_usable and best.is_usable:
        chances = [chance for chance, option in ranked if option is best or option is rivals[0]]
        if sum(chances) >= ranker.sure and min(chances) > 1 - ranker.sure:
            return [*best.elements, *rivals[0].elements]
    return []


def _is_certain(option: Option) -> bool:
    """ "The second field in the page" says only what programs report, which leaves nothing to weigh."""
    features = option.features
    is_by_nearness = "anchor far" in features or "at the extreme" in features
    return bool(features["complete, and unnamed"]) and not is_by_nearness and not option.elements[0].drawn


def is_same_click(option: Option, best: Option) -> bool:
    """A link and the cell round it are one thing to click."""
    if option is best or len(option.elements) > 1 or len(best.elements) > 1:
        return option is best
    small, large = sorted((option.elements[0].box, best.elements[0].box), key=lambda box: box.area)
    return large.contains(small.centre) and large.height < 3 * small.height


def _ambiguity(twins: list[Element]) -> NotFound:
    def whereabouts(element: Element) -> str:
        holder = next((above for above in element.ancestors if above.name not in ("", element.name)), None)
        return (f' in "{holder.name}"' if holder else "") + f" at {element.box.centre}"

    options = "; ".join(f"{nth}, {e}{whereabouts(e)}" for nth, e in zip(ORDINALS, twins[:_LISTED], strict=False))
    example = describe(twins[1])
    if twins[0].caption == twins[1].caption:
        example = example.replace("the", "the second", 1)
    return NotFound(
        "ambiguous",
        f"That fits {len(twins)} elements: {options}. Say which, such as: {example}.",
        candidates=tuple(twins),
    )


def _nearest(description: Description, elements: Sequence[Element]) -> str:
    captions = {str(element): element.caption for element in elements if element.caption and not element.covered}
    wanted = description.quotation or description.text
    near = process.extract(
        wanted, captions, scorer=fuzz.token_set_ratio, processor=utils.default_process, limit=_LISTED, score_cutoff=50
    )
    if not near:
        return " Quote its label, or for an icon the name that its tooltip would show; scroll if it is out of view."
    return f" The nearest names: {'; '.join(label for _, _, label in near)}."


def _capital(element: Element) -> str:
    return str(element)[0].upper() + str(element)[1:]
