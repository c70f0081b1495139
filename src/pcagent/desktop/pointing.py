"""How every back end moves and presses the pointer, so that programs take it for a hand."""

from pcagent.core.geometry import Point

# Impress reads a press that arrives together with the move as the start of a drag.
HOVER_MS = 80
CLICK_MS = 20
# Toolkits begin a drag, and find its drop target, only after several moves.
DRAG_MOVES = 12
DRAG_MOVE_MS = 15


def drag_path(start: Point, end: Point) -> list[Point]:
    """Without the start."""
    shares = (move / DRAG_MOVES for move in range(1, DRAG_MOVES + 1))
    return [Point(*(round(a + (b - a) * share) for a, b in zip(start, end, strict=True))) for share in shares]
