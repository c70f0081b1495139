// Draws an action over its frame: the element's box, the point or the drag, and the points that were turned down.

import { svg } from "./dom.js";

export function marks(step, large = true) {
  const [width, height] = step.size;
  const unit = width / (large ? 100 : 30);
  const rejected = large ? attemptsOf(step).filter(({ accepted, point }) => point && !accepted) : [];
  const shapes = () => [
    large && step.boxes.map(box),
    step.points.length === 2 && arrow(...step.points, unit),
    step.points.slice(0, 1).map(([cx, cy]) => svg("circle.point", { cx, cy, r: unit })),
  ];
  return svg(
    "svg.marks",
    { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" },
    svg("g.halo", shapes()),
    svg("g.ink", shapes()),
    rejected.map(({ point: [x, y], number }) =>
      svg("g.rejected", svg("circle", { cx: x, cy: y, r: unit }), svg("text", { x, y, "font-size": 1.3 * unit }, number)),
    ),
  );
}

/** Those of the step's misses, then its own, numbered as the details list them. */
export function attemptsOf(step) {
  const all = [...step.misses.flatMap((miss) => miss.attempts), ...step.attempts];
  all.forEach((attempt, index) => (attempt.number = index + 1));
  return all;
}

export function box([left, top, right, bottom]) {
  return svg("rect", { x: left, y: top, width: Math.max(0, right - left), height: Math.max(0, bottom - top), rx: 3 });
}

function arrow([x1, y1], [x2, y2], unit) {
  const angle = Math.atan2(y2 - y1, x2 - x1);
  const barb = (turn) => `${x2 - 1.6 * unit * Math.cos(angle + turn)} ${y2 - 1.6 * unit * Math.sin(angle + turn)}`;
  return svg("path", { d: `M${x1} ${y1} L${x2} ${y2} M${barb(0.5)} L${x2} ${y2} L${barb(-0.5)}` });
}
