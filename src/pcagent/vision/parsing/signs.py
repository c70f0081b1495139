"""Tells icons and marks from words by their looks, before anything is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from pcagent.core.geometry import Box
from pcagent.vision.parsing.lines import foot
from pcagent.vision.parsing.segments import Blob, Segments, blob_in, bounds, distance
from pcagent.vision.parsing.shapes import Mark, Shape, mark_of, switch_at

# Two tints that are further apart are two colours.
OTHER_TINT = 0.3


@dataclass(frozen=True, eq=False)
class Sign:
    """An icon or, with a `mark`, a shape whose meaning is known."""

    blob: Blob
    mark: Mark | None = None

    @property
    def box(self) -> Box:
        return self.blob.box

    @property
    def shape(self) -> Shape | None:
        return self.mark.shape if self.mark else None


def switches(segments: Segments) -> list[Sign]:
    found = list[Sign]()
    for blob in segments.blobs:
        if not any(sign.box.contains(blob.box.centre) for sign in found) and (switch := switch_at(blob.box, segments)):
            found.append(Sign(*switch))
    return found


def set_apart(chain: Sequence[Blob], segments: Segments) -> tuple[list[Sign], list[Blob]]:
    """The signs in a run of blobs, and what may be words."""
    *blobs, last = *_peeled(chain[0], segments), *chain[1:]
    blobs += _without_arrow(last, segments)
    marked = (Sign(blob, mark_of(blob, segments.pixels, segments.unit)) for blob in blobs)
    signs = [sign for sign in marked if _is_a_sign(sign.blob, sign.mark, blobs, segments.unit)]
    return signs, [blob for blob in blobs if all(sign.blob is not blob for sign in signs)]


def tidied(signs: Sequence[Sign], segments: Segments) -> list[Sign]:
    """One for each icon, and none for specks and remains of borders."""
    parts = (part for sign in signs for part in _squares(sign, segments))
    return _whole_icons([part for part in parts if part.mark or _may_be_an_icon(part.box, segments.unit)], segments)


def _peeled(blob: Blob, segments: Segments) -> list[Blob]:
    """An icon may stand as close before its word as the letters do to each other."""
    box, unit = blob.box, segments.unit
    blank = np.flatnonzero(blob.ink[:, : round(2.3 * unit)].max(axis=0) < blob.contrast / 4)
    for x in blank[(blank >= 0.7 * unit) & (blank <= box.width - unit)][:1].tolist():
        icon = blob_in(segments.pixels, box._replace(right=box.left + x), blob.ground)
        word = blob_in(segments.pixels, box._replace(left=box.left + x + 1), blob.ground)
        if icon and word and icon.is_one_shape:
            mark, is_apart = mark_of(icon, segments.pixels, unit), word.box.left - icon.box.right >= 2
            sticks_out = icon.box.top < word.box.top and icon.box.bottom > foot([word]) + 1
            is_a_box = mark is not None and word.box.left - icon.box.right >= max(3, 0.22 * icon.box.height)
            if mark and mark.shape == Shape.TICK_BOX:
                return [icon, word]
            is_coloured = distance(icon.tint, word.tint) > OTHER_TINT
            is_an_arrow = mark is not None and mark.shape in (Shape.DOWN, Shape.RIGHT, Shape.TICK)
            is_unlike = (
                (is_an_arrow or is_a_box or sticks_out or is_coloured) if is_apart else sticks_out and is_coloured
            )
            if is_unlike and icon.box.width >= 0.7 * icon.box.height:
                return [icon, word]
    return [blob]


def _without_arrow(blob: Blob, segments: Segments) -> list[Blob]:
    """The arrow of a narrow drop-down list follows its text at once."""
    box, unit = blob.box, segments.unit
    blank = np.flatnonzero(blob.ink.max(axis=0) < blob.contrast / 4)
    for x in blank[(blank >= max(unit, box.width - 1.3 * unit)) & (blank < box.width - 4)][-1:].tolist():
        word = blob_in(segments.pixels, box._replace(right=box.left + x), blob.ground)
        arrow = blob_in(segments.pixels, box._replace(left=box.left + x + 1), blob.ground)
        if word and arrow and mark_of(arrow, segments.pixels, unit) == Mark(Shape.DOWN):
            return [word, arrow] if arrow.box.bottom < foot([word]) else [blob]
    return [blob]


def _is_a_sign(blob: Blob, mark: Mark | None, chain: Sequence[Blob], unit: int) -> bool:
    """Whether its looks alone say that it is no word. The recogniser settles the rest."""
    box, others = blob.box, [other for other in chain if other is not blob]
    is_at_an_end = blob is chain[0] or blob is chain[-1]
    if mark and mark.shape in (Shape.TICK_BOX, Shape.RADIO, Shape.SWITCH):
        if not others or gap_round(blob, chain) >= 0.22 * box.height:
            return not others or box.height >= 0.9 * median(other.box.height for other in others)
        return box.bottom > foot(others) or box.top < bounds(others).top  # An O stands on the line.
    if mark and (not others or (is_at_an_end and gap_round(blob, chain) >= 2)):
        return True
    if blob.contrast < 45 and box.height > 2 * unit:
        return True
    if box.width > 1.6 * box.height or box.height < 0.7 * unit:
        return False
    words = [other for other in others if other.box.width > 1.6 * other.box.height > 0.8 * unit]
    if not words:
        return box.height > 1.3 * unit and box.width > 0.8 * box.height and gap_round(blob, chain) > 0.3 * box.height
    rest, nearest = bounds(words), min(words, key=lambda word: abs(word.box.centre.x - box.centre.x))
    sticks_out = box.top < rest.top and box.bottom > rest.bottom and box.width > 0.6 * box.height
    is_coloured = is_at_an_end and distance(blob.tint, nearest.tint) > OTHER_TINT and box.width > 0.75 * box.height
    return (sticks_out and box.height > 1.2 * rest.height) or (is_coloured and blob.is_one_shape)


def gap_round(blob: Blob, chain: Sequence[Blob]) -> int:
    """Between it and the nearest other blob of its line."""
    box = blob.box
    return min((max(o.box.left - box.right, box.left - o.box.right) for o in chain if o is not blob), default=10_000)


def _may_be_an_icon(box: Box, unit: int) -> bool:
    return min(9, 0.6 * unit) <= max(box.width, box.height) <= 8 * unit and box.width <= 3 * max(box.height, 0.6 * unit)


def _squares(sign: Sign, segments: Segments) -> list[Sign]:
    """The buttons of a title bar touch each other."""
    box, count = sign.box, round(sign.box.width / sign.box.height)
    if (
        sign.mark
        or not 3 <= count <= 4
        or box.height < max(10, 0.6 * segments.unit)
        or (sign.blob.ink > 20).mean() < 0.4
    ):
        return [sign]
    edges = [box.left + box.width * n // count for n in range(count + 1)]
    parts = (
        segments.blob_in(box._replace(left=left, right=right), sign.blob.ground) for left, right in pairwise(edges)
    )
    return [Sign(part) for part in parts if part]


def _whole_icons(signs: list[Sign], segments: Segments) -> list[Sign]:
    """An icon may be drawn in several parts."""
    whole, reach = [sign for sign in signs if sign.mark], max(2, segments.unit // 4)
    icons = list[Sign]()
    for sign in sorted((sign for sign in signs if not sign.mark), key=lambda sign: sign.box.left):
        near = sign.box.grown(reach)
        for index, icon in enumerate(icons):
            if icon.box.right <= near.left or not near.intersection(icon.box).area:
                continue
            both = icon.box.union(sign.box)
            is_compact = max(both.width, both.height) <= max(2.4 * segments.unit, 1.2 * icon.box.height)
            if is_compact and (blob := segments.blob_in(both, sign.blob.ground)):
                icons[index] = Sign(blob)
                break
        else:
            icons.append(sign)
    return whole + icons
