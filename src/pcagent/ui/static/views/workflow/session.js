// A trial or a teaching run that is under way: the desktop, and the steps with the current one marked.

import { Button, Failure, Icon, Notice, Spinner } from "ui/lib/controls.js";
import { classes, html, useEffect, useRef } from "ui/lib/html.js";
import { Message } from "ui/lib/messages.js";
import { t } from "ui/lib/text.js";
import { work } from "ui/server.js";
import { LiveScreen, Log, Prompt, RunButtons, RunState } from "ui/views/live.js";
import { Badges, Outline } from "ui/views/workflow/outline.js";
import { ICONS, Sentence, Template } from "ui/views/workflow/sentences.js";

const CHANGES = { added: ["plus", t("added")], removed: ["minus", t("removed")] };

export function Session({ workflow, run }) {
  const list = useRef();
  useEffect(() => list.current?.querySelector("[aria-current=step]")?.scrollIntoView({ block: "center" }), [run.step, run.fix, !run.turn]);
  const item = (step) => html`
    <div class="line" aria-current=${step.number === run.step ? "step" : null}>
      <span class="number">${step.number}</span>
      ${step.number === run.step && !run.pause && !run.turn ? html`<${Spinner} />` : html`<${Icon} name=${ICONS[step.verb]} />`}
      <span class="grow"><${Sentence} step=${step} values=${run.values} /> <${Badges} step=${step} /></span>
    </div>
  `;
  return html`
    <div class="session">
      <header class="row wrap">
        <${RunState} run=${run} />
        <h1 class="grow clipped">${run.row && `${t("Row {0}", run.row)} · `}<${Template} text=${workflow.task} values=${run.values} /></h1>
        <${RunButtons} run=${run} canStep=${run.job === "try"} />
      </header>
      <div class="banner"><${Prompt} run=${run} isOnThisScreen=${!run.private} /></div>
      <div class="live"><${LiveScreen} run=${run} /></div>
      <section class="side">
        ${run.turn && html`<${Turn} run=${run} step=${workflow.steps[run.step - 1]} />`}
        ${run.job === "teach" && !run.turn && !run.fix && html`
          <p class="advice">${run.learnt ? t("The change is kept, and the run goes on.") : t("The workflow runs until it needs you.")}</p>
        `}
        ${run.fix && run.question
          ? html`<${Fix} run=${run} />`
          : html`<div class="feed" ref=${list} tabindex="0" role="group" aria-label=${t("Steps")}><${Outline} steps=${workflow.steps} item=${item} /></div>`}
        <${Log} run=${run} />
      </section>
    </div>
  `;
}

function Turn({ run, step }) {
  const { request, why } = run.turn;
  return html`
    <div class="turn warn" role="alert">
      <h2>${t("Your turn")}</h2>
      ${why && html`<p class="muted">${t("Step {0}", run.step)}: <${Message} text="${why}." /></p>`}
      <p><${Message} text=${request} /></p>
      ${step?.keys.commits && html`<p><strong>${t("Step {0} saves for real. If nothing is to be saved, press Stop.", step.number)}</strong></p>`}
      ${run.row && html`<p>${t("Afterwards the workflow finishes this row for real.")}</p>`}
      <${Button} kind="primary" icon="check" hotkey="Ctrl+Alt+F" onClick=${() => work.order(run, "finish")}>${t("I have shown it")}<//>
    </div>
  `;
}

function Fix({ run }) {
  const line = (step) => html`
    <li class=${classes("line", { [step.change]: true })}>
      <span class="sign" role="img" aria-label=${CHANGES[step.change]?.[1] ?? t("unchanged")}>
        ${CHANGES[step.change] && html`<${Icon} name=${CHANGES[step.change][0]} />`}
      </span>
      <span class="grow"><${Sentence} step=${step} /> <${Badges} step=${step} /></span>
    </li>
  `;
  return html`
    <div class="turn busy fills" role="alert">
      <h2>${t("From that, the workflow would change like this")}</h2>
      <ul class="changes">${run.fix.map(line)}</ul>
      <div class="row wrap">
        <${Button} kind="primary" icon="check" onClick=${() => work.order(run, "allow")}>${t("Keep the change")}<//>
        <${Button} onClick=${() => work.order(run, "refuse")}>${t("Only this once")}<//>
      </div>
    </div>
  `;
}

/** What came of a teaching run. */
export function Taught({ run, dismiss }) {
  const actions = html`<${Button} kind="quiet" icon="x" label=${t("Dismiss")} onClick=${dismiss} />`;
  if (run.error) return html`<${Failure} error=${run.error} actions=${actions} />`;
  const trouble = run.verdict?.outcome === "failed" && run.verdict.reason;
  return html`
    <${Notice} tone=${(run.learnt || run.isRowDone) && !trouble ? "good" : "warn"} role="status" actions=${actions}>
      ${run.isRowDone && html`<strong>${t("Row {0} is done.", run.row)}</strong>${" "}`}
      <strong>${run.learnt ? t("The workflow has learnt that.") : t("The workflow is as it was.")}</strong>${" "}
      <${Message} text=${[...(run.remarks ?? []), trouble || ""].join(" ")} />
    <//>
  `;
}
