// Asks what is to be redacted from an episode: a text, a region or a step. Nothing goes before its preview.

import { Button, Field } from "ui/lib/controls.js";
import { useShortcuts } from "ui/lib/hooks.js";
import { html, useState } from "ui/lib/html.js";
import { ask, FormDialog } from "ui/lib/overlays.js";
import { t } from "ui/lib/text.js";
import { work } from "ui/server.js";

const EDGES = [t("Left"), t("Top"), t("Right"), t("Bottom")];

/** Gives the viewer its `tools`, its `onRegion`, and the button for a step's `removal`. */
export function useRedactions({ id, revision }) {
  const [isPicking, setPicking] = useState(false);
  useShortcuts(isPicking ? { Escape: () => setPicking(false) } : {});
  const preview = (what) => work.start(["episodes", id, "redaction"], { revision, ...what });
  const picked = (region) => {
    setPicking(false);
    return ask(Region, { region, preview });
  };
  const picking = (step) => html`
    <strong class="grow">${t("Drag over what is to be blackened.")}</strong>
    <${Button} onClick=${() => picked(step.boxes[0] ?? [0, 0, 100, 100])}>${t("Type its edges")}<//>
    <${Button} onClick=${() => setPicking(false)}>${t("Cancel")}<//>
  `;
  const choosing = () => html`
    <span />
    <${Button} onClick=${() => ask(Text, { preview })}>${t("Redact text")}<//>
    <${Button} onClick=${() => setPicking(true)}>${t("Redact a region")}<//>
  `;
  return {
    tools: isPicking ? picking : choosing,
    onRegion: isPicking && picked,
    removal: (step) => html`<${Button} kind="risky" onClick=${() => preview({ steps: [step.id] })}>${t("Remove for good")}<//>`,
  };
}

function Text({ preview, done }) {
  const [text, setText] = useState("");
  return html`
    <${FormDialog} heading=${t("Redact text")} verb=${t("Find it")} done=${done} onSubmit=${() => preview({ texts: [text] })}>
      <${Field} label=${t("Text")} value=${text} onInput=${setText} required spellcheck=${false}
        hint=${t("It is looked for in every step and picture. You then choose which matches go.")} />
    <//>
  `;
}

function Region({ region, preview, done }) {
  const [edges, setEdges] = useState(region);
  const edge = (label, index) => html`
    <${Field} label=${label} type="number" required value=${edges[index]} onInput=${(value) => setEdges(edges.with(index, value))} />
  `;
  return html`
    <${FormDialog} heading=${t("Redact a region")} verb=${t("Preview")} done=${done} onSubmit=${() => preview({ regions: [edges.map(Number)] })}>
      <p>${t("These pixels are blackened in every picture of the episode.")}</p>
      <div class="edges">${EDGES.map(edge)}</div>
    <//>
  `;
}
