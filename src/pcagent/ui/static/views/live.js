// A run that is under way: what it is doing or waiting for, its buttons, and its screen.

import { Badge, Button, Notice, Spinner } from "ui/lib/controls.js";
import { html } from "ui/lib/html.js";
import { Message } from "ui/lib/messages.js";
import { t } from "ui/lib/text.js";
import { address, work } from "ui/server.js";
import { Desktop } from "ui/views/desktop.js";

/** It says only what the run itself has told. */
export function RunState({ run: { stopping, question, turn, pause, begun, countdown } }) {
  const states = [
    [stopping, "warn", t("stopping")],
    [question, "warn", t("waiting for you")],
    [turn, "warn", t("your turn")],
    [pause === "paused", "warn", t("paused")],
    [pause === "asked", "busy", t("pausing")],
    [!begun || countdown, "", t("starting")],
    [true, "busy", t("running")],
  ];
  const [, tone, word] = states.find(([holds]) => holds);
  return html`<span role="status"><${Badge} tone=${tone}>${word}<//></span>`;
}

export function RunButtons({ run, canStep }) {
  const order = (name) => () => work.order(run, name);
  const isHeld = Boolean(run.pause);
  return html`
    <fieldset class="row" disabled=${run.stopping}>
      ${canStep && (isHeld || run.stepwise) && html`
        <${Button} kind="primary" icon="step-forward" aria-disabled=${run.pause !== "paused"}
          onClick=${() => run.pause === "paused" && order("next")()}>
          ${t("Next step")}
        <//>
      `}
      ${!run.turn && html`
        <${Button} icon=${isHeld ? "play" : "pause"} onClick=${order(isHeld ? "resume" : "pause")}>${isHeld ? t("Resume") : t("Pause")}<//>
      `}
      <${Button} kind="risky" icon="square" onClick=${order("stop")}>${t("Stop")}<//>
    </fieldset>
  `;
}

/** What the run needs of the reader now, if anything. */
export function Prompt({ run, isOnThisScreen }) {
  if (run.countdown) return html`
    <${Notice} tone="busy" role="alert">${t("Bring up the window to work in. The agent begins in {0} s.", run.countdown)}<//>
  `;
  if (!run.question || run.fix) return null;
  const actions = html`
    <${Button} kind="primary" onClick=${() => work.order(run, "allow")}>${t("Allow")}<//>
    <${Button} onClick=${() => work.order(run, "refuse")}>${t("Refuse")}<//>
  `;
  return html`
    <${Notice} tone="warn" role="alert" actions=${actions}>
      <strong><${Message} text=${run.question} /></strong>
      ${isOnThisScreen && run.begun && html` ${t("In any window, Ctrl+Alt+Y allows it too.")}`}
    <//>
  `;
}

export function LiveScreen({ run }) {
  if (run.stream) return html`<${Desktop} work=${run} isYours=${Boolean(run.turn)} />`;
  const pictures = Object.entries(run.pictured ?? {});
  if (!pictures.length) return html`<p class="waiting"><${Spinner} />${run.begun ? t("Working…") : t("Starting…")}</p>`;
  return pictures.map(([desktop, at]) => html`<img key=${desktop} alt=${t("The agent's screen")} src=${address(["work", run.id, "pictures", desktop], { at })} />`);
}

export function RunFiles({ run }) {
  const file = (name) => html`<a href=${address(["work", run.id, "files", name])} download>${name}</a>`;
  return run.files?.length > 0 && html`<p class="row wrap">${t("Its files:")}${run.files.map(file)}</p>`;
}

export function Log({ run }) {
  return html`<details class="log"><summary>${t("Log")}</summary><pre>${run.lines.join("\n")}</pre></details>`;
}
