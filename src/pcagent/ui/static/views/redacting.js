// A redaction that is under way: its progress, and the preview to choose from. It is shown over any view, in every tab.

import { Button, Check, Notice, reporting, toast } from "ui/lib/controls.js";
import { html, useEffect, useRef, useState } from "ui/lib/html.js";
import { Dialog, FormDialog } from "ui/lib/overlays.js";
import { dotted, t } from "ui/lib/text.js";
import { link } from "ui/route.js";
import { work as all } from "ui/server.js";
import { Box } from "ui/viewer/marks.js";
import { Picture } from "ui/views/picture.js";

const CLOSE_UP = [560, 90];
const QUOTED = 8;

export default function Redacting({ work }) {
  const watched = useRef();
  useEffect(() => {
    if (work.active) watched.current = work.id;
    else if (watched.current === work.id) report(work);
  }, [work.id, work.active]);
  if (!work.active || work.stopping) return null;
  const stop = () => reporting(() => all.order(work, "stop"));
  if (work.preview) return html`<${Preview} key=${work.id} work=${work} stop=${stop} />`;
  const heading = work.applying ? t("Redacting…") : t("Looking through the episode…");
  return html`
    <${Dialog} heading=${heading} onClose=${stop}>
      <progress aria-label=${heading} value=${work.progress ? work.progress[0] / work.progress[1] : 0} />
      <div class="row"><span class="grow muted">${t("If you cancel, nothing is changed.")}</span><${Button} onClick=${stop}>${t("Cancel")}<//></div>
    <//>
  `;
}

function report({ error, found }) {
  if (error) reporting(() => Promise.reject(error));
  if (found) toast("good", t("Steps removed: {0}. Mentions removed: {1}. Pictures blackened: {2}.", found.steps, found.mentions, found.frames));
}

function Preview({ work, stop }) {
  const { matches, changes, originals, elsewhere, request } = work.preview;
  const [chosen, setChosen] = useState(() => matches.filter(({ sure }) => sure).map(({ number }) => number));
  if (!matches.length && !changes.length) {
    return html`
      <${Dialog} heading=${t("Nothing was found")} onClose=${stop}>
        <p>${t("If you can see it in a picture, redact its region.")}</p>
        <div class="row end"><${Button} onClick=${stop}>${t("OK")}<//></div>
      <//>
    `;
  }
  const choose = (number, isChosen) => setChosen(isChosen ? [...chosen, number] : chosen.filter((other) => other !== number));
  const apply = async () => (await all.order(work, "apply", { chosen }), true);
  const own = changes.find(({ episode }) => episode === work.episode);
  return html`
    <${FormDialog} heading=${t("This will be removed for good")} size=${matches.length ? "wide" : ""} verb=${t("Redact")} kind="danger"
      done=${(isApplied) => isApplied || stop()} onSubmit=${apply}>
      ${matches.length > 0 && html`
        <ul class="matches">
          ${matches.map((match) => html`<${Match} ...${match} isChosen=${chosen.includes(match.number)} choose=${choose} />`)}
        </ul>
        <p class="muted">${t("OCR can miss a text, so look through the pictures afterwards.")}</p>
      `}
      ${own && html`<ul class="bullets">${losses(own, request).map((loss) => html`<li>${loss}</li>`)}</ul>`}
      ${changes.length > Boolean(own) && html`
        <p>
          ${t("The same goes from {0} episode that shares its steps.|The same goes from {0} episodes that share its steps.", changes.length - Boolean(own))}
        </p>
      `}
      ${own?.authored.length > 0 && html`
        <${Notice} tone="warn">
          ${t("{0} will stay in the task, in typing or in corrections. Redact it as a text too.", quoted(own.authored))}
        <//>
      `}
      ${originals.length > 0 && html`<${Notice} tone="warn">${t("The episode that this was made from keeps it: {0}", originals.join(", "))}<//>`}
      ${elsewhere.length > 0 && html`
        <${Notice} tone="warn">
          ${t("These have it too, and are not changed:")}
          ${elsewhere.slice(0, QUOTED).map((each) => html`<${Elsewhere} ...${each} />`)}
          ${elsewhere.length > QUOTED && html`<p>${t("and {0} more", elsewhere.length - QUOTED)}</p>`}
        <//>
      `}
    <//>
  `;
}

/** It opens in another tab, and is there once this dialog is closed. */
function Elsewhere({ path, view }) {
  return html`<p>${view ? html`<a href=${link(view)} target="_blank">${path.split(/[\\/]/).at(-1)}</a>` : html`<code>${path}</code>`}</p>`;
}

function Match({ number, text, sure, boxes, picture, frames, mentions, isChosen, choose }) {
  const stored = mentions ? t("stored {0} time|stored {0} times", mentions) : t("in the keys that were struck");
  const hint = dotted(picture ? t("in {0} picture|in {0} pictures", frames) : stored, !sure && t("only alike"));
  return html`
    <li>
      <${Check} checked=${isChosen} hint=${hint} onChange=${(checked) => choose(number, checked)}>${text}<//>
      ${picture && html`
        <${Picture} picture=${{ ...picture, box: boxes[0] }} close=${CLOSE_UP}>
          ${boxes.map((box) => html`<${Box} box=${box} class=${isChosen ? "doomed" : "spared"} />`)}
        <//>
      `}
    </li>
  `;
}

function losses(changes, { texts }) {
  const { steps, frames, removed_words, thoughts, targets, elements, values, task, screens, answers } = changes;
  return [
    steps.length > 0 && t("Step {0}, with its input and its picture. Later pictures may still show what it typed.", steps.join(", ")),
    frames.length > 0 && !texts.length && t("Part of {0} picture|Part of {0} pictures", frames.length),
    removed_words.length > 0 && t("{0}, from titles, elements, thoughts and results", quoted(removed_words)),
    thoughts.length > 0 && t("The generated thoughts of step {0}, whose writer saw it", thoughts.join(", ")),
    targets.length > 0 && t("The description of the target of step {0}", targets.join(", ")),
    elements.length > 0 && t("The element that step {0} aimed at", elements.join(", ")),
    values.length > 0 && t("What was read in step {0}", values.join(", ")),
    task && t("The task that was written in hindsight"),
    screens && t("The lists of each screen's controls"),
    answers && t("Saved replies of models"),
  ].filter(Boolean);
}

const quoted = (texts) => texts.slice(0, QUOTED).map((text) => `“${text}”`).join(", ") + (texts.length > QUOTED ? ", …" : "");
