// Steps through an episode. The server's page and the single file that `show --html` writes both use it.

import { Badge, Button, reporting, Segments, toast, toneOf } from "ui/lib/controls.js";
import { Editable } from "ui/lib/editable.js";
import { useShortcuts } from "ui/lib/hooks.js";
import { html, useEffect, useMemo, useState } from "ui/lib/html.js";
import { said, worded } from "ui/lib/messages.js";
import { ask, Dialog } from "ui/lib/overlays.js";
import { date, dotted, duration, t } from "ui/lib/text.js";
import { Details, dropping, tokensOf } from "ui/viewer/details.js";
import { Filmstrip } from "ui/viewer/filmstrip.js";
import { Frames } from "ui/viewer/frames.js";
import { Screen } from "ui/viewer/screen.js";

// Browsers refuse to change the address as fast as a key repeats.
const ADDRESS_DELAY = 120;
const MODES = { before: t("Before"), after: t("After"), both: t("Both") };

/**
 * It begins at the step with the id `first`. The server's page adds `corrections`, `tools` for the step that is shown,
 * and `onRegion` while a region is to be dragged out.
 */
export function Viewer({ episode, first, frameAddress, stepAddress, corrections, actions, tools, onRegion }) {
  const steps = useMemo(() => withEnding(episode), [episode.steps]);
  const frames = useMemo(() => new Frames(episode.frames, frameAddress), [episode.frames]);
  const [wanted, setWanted] = useState(() => indexOf(steps, first));
  const [chosenMode, setMode] = useState("before");
  const within = (index) => Math.min(Math.max(index, 0), steps.length - 1);
  const [index, mode] = [within(wanted), onRegion ? "before" : chosenMode];
  const [step, following] = [steps[index], steps[index + 1] ?? episode.end];

  // The mark of an episode that has failed is on every step, and singles none out.
  const isFlagged = ({ flags, misses, mark, dropped, roundTrip }) =>
    !dropped && Boolean(flags.length || misses.length || roundTrip === "astray" || (mark && mark !== `the episode ended as ${episode.outcome}`));
  const by = (offset) => () => setWanted((last) => within(within(last) + offset));
  const toFlagged = (direction) => () => {
    const order = steps.map((_, offset) => (index + direction * (offset + 1) + steps.length) % steps.length);
    const found = order.find((at) => isFlagged(steps[at]));
    found === undefined ? toast("good", t("No step is flagged.")) : setWanted(found);
  };
  const edit = (field) => () => document.querySelector(`[data-field=${field}]`)?.select();
  const help = () => ask(Keys, { isCorrectable: corrections });
  useShortcuts({
    ArrowLeft: by(-1),
    ArrowRight: by(1),
    PageUp: by(-10),
    PageDown: by(10),
    Home: by(-Infinity),
    End: by(Infinity),
    b: () => setMode((last) => (last === "before" ? "after" : "before")),
    f: toFlagged(1),
    F: toFlagged(-1),
    d: (event) => corrections && step.kind !== "end" && !event.repeat && reporting(() => corrections.step(step, dropping(step))),
    g: edit("targets"),
    e: edit("thought"),
    "?": help,
  });

  useEffect(() => {
    for (const offset of [1, 2, -1]) frames.prefetch(steps[index + offset]?.frame);
    const { hash } = location;
    const timer = setTimeout(() => location.hash === hash && history.replaceState(null, "", stepAddress(step.id)), ADDRESS_DELAY);
    return () => clearTimeout(timer);
  }, [index]);

  const last = episode.steps[episode.length - 1];
  return html`
    <div class="viewer">
      <header><${Heading} episode=${episode} corrections=${corrections} /><div class="row">${actions}</div></header>
      <div class="stage">
        <div class="row wrap toolbar">
          ${!onRegion && html`<${Segments} label=${t("Screen")} options=${MODES} value=${mode} onChange=${setMode} /><span class="grow" />`}
          ${tools?.(step)}
        </div>
        <div class="screens">
          ${mode !== "after" && html`
            <${Screen} frames=${frames} view=${step} label=${t("The screen before this step")} isMarked onRegion=${onRegion} />
          `}
          ${mode !== "before" && html`<${Screen} frames=${frames} view=${following} label=${t("The screen after this step")} />`}
        </div>
      </div>
      <section class="side">
        <div class="row navigation">
          <${Button} icon="chevron-left" label=${t("Previous step")} hotkey="←" repeats onClick=${by(-1)} />
          <${Button} icon="chevron-right" label=${t("Next step")} hotkey="→" repeats onClick=${by(1)} />
          <h2 aria-live="polite">${index < episode.length ? t("Step {0} of {1}", step.id, last.id) : t("The end")}</h2>
          <${Button} hotkey="f" repeats onClick=${toFlagged(1)}>${t("Next flagged")}<//>
          <${Button} kind="quiet" icon="keyboard" label=${t("Keys")} hotkey="?" onClick=${help} />
        </div>
        <${Details} step=${step} after=${following} corrections=${corrections} />
      </section>
      <${Filmstrip} steps=${steps} frames=${frames} index=${index} isFlagged=${isFlagged} go=${setWanted} />
    </div>
  `;
}

function Heading({ episode, corrections }) {
  const { task, outcome, origin, length, seconds, created, planner, answer, end } = episode;
  const tokens = useMemo(() => tokensOf([...episode.steps, end]), [episode.steps]);
  const verdict = [answer && t("Answer: {0}", answer), end.evidence && t("Verified: {0}.", said(end.evidence)), said(end.reason)].filter(Boolean);
  const id = `${corrections?.prefix}/task`;
  return html`
    <div class="grow">
      <h1 class=${corrections ? "unseen" : ""}>${task ?? t("No task")}</h1>
      ${corrections && html`
        <div class="title">
          <${Editable} key=${id} id=${id} kind="heading" label=${t("Task")} placeholder=${t("No task")} value=${task ?? ""}
            save=${(text) => corrections.episode({ task: text })} />
          ${episode.isTaskCorrected && html`
            <${Button} kind="link" label=${t("Revert: {0}", t("Task"))} onClick=${() => corrections.episode({ revert: "task" })}>
              ${t("Revert")}
            <//>
          `}
        </div>
      `}
      <div class="row facts">
        <${Badge} word=${outcome} />
        <span title=${planner}>
          ${dotted(t(origin), t("{0} step|{0} steps", length), duration(seconds), date(created), planner, tokens && t("Tokens: {0}", tokens))}
        </span>
      </div>
      ${verdict.length > 0 && html`<p class="verdict ${toneOf(outcome)}">${worded(verdict.join(" "))}</p>`}
    </div>
  `;
}

function Keys({ isCorrectable, done }) {
  const rows = [
    ["← →", t("Previous and next step")],
    ["PgUp PgDn", t("Ten steps")],
    ["Home End", t("First and last step")],
    ["b", t("Before or after")],
    ["f F", t("Next and previous flagged step")],
    ...(isCorrectable ? [["d", t("Drop or restore the step")], ["g e", t("Edit the target or the thought")]] : []),
  ];
  const row = ([keys, what]) => html`<dt>${keys.split(" ").map((key) => html`<kbd>${key}</kbd>`)}</dt><dd>${what}</dd>`;
  return html`<${Dialog} heading=${t("Keys")} onClose=${done}><dl>${rows.map(row)}</dl><//>`;
}

/** Of the step with that id or, if it is gone, of the next. */
function indexOf(steps, id) {
  const index = id === "end" ? -1 : steps.findIndex((step) => !(step.id < Number(id)));
  return index < 0 ? steps.length - 1 : index;
}

/** The last screen gets a place of its own, unless a `finish` or `fail` already shows it. */
function withEnding({ steps, end }) {
  if (["finish", "fail"].includes(steps.at(-1)?.kind) && !end.misses.length) return steps;
  const none = Object.fromEntries(["points", "boxes", "flags", "attempts", "feedback", "branches"].map((name) => [name, []]));
  return [...steps, { ...none, ...end, id: "end", kind: "end", action: t("The last screen") }];
}
