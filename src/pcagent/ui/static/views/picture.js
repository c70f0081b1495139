// One frame of an episode with its target marked, whole or as a close-up.

import { Icon } from "ui/lib/controls.js";
import { useNear } from "ui/lib/hooks.js";
import { html, useEffect, useRef, useState } from "ui/lib/html.js";
import { ask, Dialog } from "ui/lib/overlays.js";
import { t } from "ui/lib/text.js";
import { address } from "ui/server.js";
import { Frames } from "ui/viewer/frames.js";
import { Box, Inked } from "ui/viewer/marks.js";

// A field's label is to its left or above it, so a close-up of a wide target keeps its start.
const LEAD = 0.12;

/** The revision is in the address, so that no picture from before a redaction is taken from memory. */
export const frameAddress = ({ episode, revision, evaluation }) => (name) => address(["episodes", episode, "frames", name], { evaluation, revision });

/** `close` is the width and height of the part round the target. Children are drawn over it, in the frame's pixels. */
export function Picture({ picture, close, widest = 2560, label, children }) {
  const [node, canvas] = [useRef(), useRef()];
  const [region, setRegion] = useState(null);
  const isNear = useNear(node);
  const { box, point, episode, revision, frame } = picture;
  useEffect(() => {
    if (!isNear) return;
    const part = close && (box || point) ? (...size) => around(box ?? [...point, ...point], close, size) : undefined;
    new Frames(picture.files, frameAddress(picture)).paintPart(canvas.current, frame, widest, part).then(setRegion, () => setRegion(null));
  }, [isNear, episode, revision, frame, String(box)]);
  const mark = box ? html`<${Box} box=${box} />` : point && html`<circle cx=${point[0]} cy=${point[1]} r="12" />`;
  return html`
    <div class="screenshot" ref=${node} data-frame=${region && frame}>
      <canvas ref=${canvas} width="0" role="img" aria-label=${label} aria-hidden=${!label} />
      ${region && html`<svg class="marks" viewBox=${region.join(" ")} aria-hidden="true"><${Inked}>${mark}<//>${children}</svg>`}
    </div>
  `;
}

/** It opens whole when it is pressed. */
export function Enlargeable({ picture, close, widest, label }) {
  if (!picture) return html`<div class="screenshot none"><${Icon} name="image-off" />${t("No picture")}</div>`;
  const Whole = ({ done }) => html`<${Dialog} heading=${label} size="huge" onClose=${done}><${Picture} picture=${picture} label=${label} /><//>`;
  return html`
    <button type="button" class="enlargeable" aria-label=${t("Enlarge: {0}", label)} onClick=${() => ask(Whole)}>
      <${Picture} picture=${picture} close=${close} widest=${widest} />
    </button>
  `;
}

function around([left, top, right, bottom], close, size) {
  const [width, height] = close.map((side, axis) => Math.min(side, size[axis]));
  const x = Math.min((left + right - width) / 2, left - LEAD * width);
  const y = Math.min((top + bottom - height) / 2, top - LEAD * height);
  return [Math.min(Math.max(x, 0), size[0] - width), Math.min(Math.max(y, 0), size[1] - height), width, height].map(Math.round);
}
