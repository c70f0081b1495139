// Draws an action over its frame: the element's box, the point or the drag, and the points that were turned down.

import { html } from "ui/lib/html.js";

export function Marks({ step, isSmall }) {
  const [width, height] = step.size;
  const unit = width / (isSmall ? 30 : 100);
  const rejected = isSmall ? [] : attemptsOf(step).map((attempt, index) => ({ ...attempt, number: index + 1 }));
  const shapes = html`
    ${!isSmall && step.boxes.map((box) => html`<${Box} box=${box} />`)}
    ${step.points.length === 2 && html`<path d=${arrow(...step.points, unit)} />`}
    ${step.points.slice(0, 1).map(([x, y]) => html`<circle class="point" cx=${x} cy=${y} r=${unit} />`)}
  `;
  return html`
    <svg class="marks" viewBox="0 0 ${width} ${height}" aria-hidden="true">
      <${Inked}>${shapes}<//>
      ${rejected.filter(({ accepted, point }) => point && !accepted).map(({ point: [x, y], number }) => html`
        <g class="rejected"><circle cx=${x} cy=${y} r=${unit} /><text x=${x} y=${y} font-size=${1.3 * unit}>${number}</text></g>
      `)}
    </svg>
  `;
}

/** Those of the step's misses, then its own. They are numbered in this order. */
export const attemptsOf = (step) => [...step.misses.flatMap((miss) => miss.attempts), ...step.attempts];

/** With a white edge, to be seen on any screen. */
export const Inked = ({ children }) => html`<g class="halo">${children}</g><g class="ink">${children}</g>`;

export function Box({ box: [left, top, right, bottom], ...rest }) {
  return html`<rect x=${left} y=${top} width=${Math.max(0, right - left)} height=${Math.max(0, bottom - top)} rx="3" ...${rest} />`;
}

function arrow([x1, y1], [x2, y2], unit) {
  const angle = Math.atan2(y2 - y1, x2 - x1);
  const barb = (turn) => `${x2 - 1.6 * unit * Math.cos(angle + turn)} ${y2 - 1.6 * unit * Math.sin(angle + turn)}`;
  return `M${x1} ${y1} L${x2} ${y2} M${barb(0.5)} L${x2} ${y2} L${barb(-0.5)}`;
}
