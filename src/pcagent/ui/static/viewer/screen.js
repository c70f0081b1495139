// One large frame. A click shows it at full size, and a region can be dragged out on it.

import { classes, html, useLayoutEffect, useRef, useState } from "ui/lib/html.js";
import { t } from "ui/lib/text.js";
import { Box, Marks } from "ui/viewer/marks.js";

/** With `onRegion`, a drag gives it the left, top, right and bottom of a region. */
export function Screen({ frames, view, label, isMarked, onRegion }) {
  const [node, canvas] = [useRef(), useRef()];
  // The marks change together with the picture under them.
  const [shown, setShown] = useState({});
  const [zoom, setZoom] = useState(null);

  useLayoutEffect(() => {
    let isWanted = true;
    const show = (more) => isWanted && setShown({ view, ...more });
    const unreadable = t("This picture cannot be read. Reload the page, or restore the episode from a copy.");
    if (!frames.has(view?.frame)) show({ absence: t("No picture was kept of this moment.") });
    else frames.paint(canvas.current, view.frame).then(() => show({ size: [canvas.current?.width, canvas.current?.height] }), () => show({ absence: unreadable }));
    return () => (isWanted = false);
  }, [frames, view]);

  useLayoutEffect(() => {
    if (zoom) node.current.scrollTo(zoom[0] - node.current.clientWidth / 2, zoom[1] - node.current.clientHeight / 2);
  }, [zoom]);

  const pointOf = ({ clientX, clientY }) => {
    const { left, top, width, height } = canvas.current.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map((share, axis) => Math.round(Math.min(Math.max(share, 0), 1) * shown.size[axis]));
  };
  const toggle = (event) => setZoom(zoom ? null : event.detail ? pointOf(event) : (view.points?.[0] ?? [0, 0]));
  return html`
    <div class=${classes("screen", { zoomed: zoom })} ref=${node} data-frame=${shown.size && shown.view.frame}>
      <div class="picture" hidden=${!shown.size} style=${{ "--width": shown.size?.[0], "--height": shown.size?.[1] }}>
        <canvas role="img" aria-label=${label} ref=${canvas} />
        ${isMarked && shown.view?.size && html`<${Marks} step=${shown.view} />`}
        ${onRegion && shown.size
          ? html`<${Picker} size=${shown.size} pointOf=${pointOf} onRegion=${onRegion} />`
          : html`<button class="cover" aria-label=${t("Full size")} aria-pressed=${Boolean(zoom)} onClick=${toggle} />`}
      </div>
      ${shown.absence && html`<p class="absence">${shown.absence}</p>`}
    </div>
  `;
}

function Picker({ size, pointOf, onRegion }) {
  const start = useRef(null);
  const [region, setRegion] = useState(null);
  const regionTo = (event) => {
    const [xs, ys] = pointOf(event).map((end, axis) => [start.current[axis], end].sort((a, b) => a - b));
    return [xs[0], ys[0], xs[1], ys[1]];
  };
  const press = (event) => {
    start.current = pointOf(event);
    event.currentTarget.setPointerCapture(event.pointerId);
  };
  const release = (event) => {
    const [left, top, right, bottom] = start.current ? regionTo(event) : [];
    start.current = null;
    if (right > left && bottom > top) onRegion([left, top, right, bottom]);
  };
  return html`
    <svg class="marks picker" viewBox="0 0 ${size.join(" ")}" onPointerDown=${press} onPointerUp=${release}
      onPointerMove=${(event) => start.current && setRegion(regionTo(event))}>
      ${region && html`<${Box} box=${region} />`}
    </svg>
  `;
}
