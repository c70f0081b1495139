// The row of small frames, and the slider above it. Only the tiles in view exist, however long the episode is.

import { classes, html, useEffect, useLayoutEffect, useMemo, useRef, useState } from "ui/lib/html.js";
import { t } from "ui/lib/text.js";
import { Marks } from "ui/viewer/marks.js";

const PITCH = 148;
const THUMBNAIL_WIDTH = 272;
const SPARE = 2;
const TICKS = 400;

export function Filmstrip({ steps, frames, index, isFlagged, go }) {
  const strip = useRef();
  const [[left, width], setView] = useState([0, 0]);
  const measure = () => strip.current && setView([strip.current.scrollLeft, strip.current.clientWidth]);

  useLayoutEffect(() => {
    const { scrollLeft, clientWidth } = strip.current;
    strip.current.scrollLeft = Math.min(Math.max(scrollLeft, (index + 2) * PITCH - clientWidth), (index - 1) * PITCH);
    measure();
  }, [index, width]);
  useEffect(() => {
    const observer = new ResizeObserver(measure);
    observer.observe(strip.current);
    return () => observer.disconnect();
  }, []);

  const ticks = useMemo(() => {
    const places = steps.flatMap((step, at) => (isFlagged(step) ? Math.round((TICKS * at) / Math.max(1, steps.length - 1)) : []));
    return [...new Set(places)].map((place) => html`<i style=${{ "--at": place / TICKS }} />`);
  }, [steps]);
  const first = Math.max(0, Math.floor(left / PITCH) - SPARE);
  const tile = (step, offset) => html`
    <${Tile} key=${step.id} step=${step} frames=${frames} at=${first + offset} isCurrent=${first + offset === index}
      isFlagged=${isFlagged(step)} go=${go} />
  `;
  return html`
    <div class="filmstrip">
      <div class="slider">
        <div class="ticks">${ticks}</div>
        <input type="range" aria-label=${t("Step")} max=${steps.length - 1} value=${index} onInput=${(event) => go(event.target.valueAsNumber)} />
      </div>
      <div class="strip" tabindex="-1" ref=${strip} onScroll=${measure}
        onWheel=${(event) => event.deltaX || (strip.current.scrollLeft += event.deltaY)}>
        <div class="track" style=${{ width: `${steps.length * PITCH}px` }}>
          ${width > 0 && steps.slice(first, first + Math.ceil(width / PITCH) + 2 * SPARE).map(tile)}
        </div>
      </div>
    </div>
  `;
}

function Tile({ step, frames, at, isCurrent, isFlagged, go }) {
  const canvas = useRef();
  useEffect(() => void (frames.has(step.frame) && frames.paintPart(canvas.current, step.frame, THUMBNAIL_WIDTH).catch(() => {})), [frames]);
  return html`
    <button class=${classes("tile", { dropped: step.dropped, flagged: isFlagged })} tabindex="-1" title=${step.action}
      aria-current=${isCurrent} style=${{ left: `${at * PITCH}px` }} onClick=${() => go(at)}>
      <div class="thumbnail"><canvas width="0" ref=${canvas} />${step.size && html`<${Marks} step=${step} isSmall />`}</div>
      <div class="caption"><b>${step.kind !== "end" && step.id}</b> ${step.action.replace(/ (element|text|key):/, "")}</div>
    </button>
  `;
}
