// All that is known about one step.

import { Badge, Button, Notice } from "ui/lib/controls.js";
import { Editable } from "ui/lib/editable.js";
import { classes, html } from "ui/lib/html.js";
import { Message } from "ui/lib/messages.js";
import { duration, t } from "ui/lib/text.js";
import { attemptsOf } from "ui/viewer/marks.js";

const FLAGS = {
  masked: t("The text is masked: a password, not seen on the screen, or redacted."),
  uncertain: t("The text is uncertain. Compare it with the picture."),
  gap: t("Something was done here while the recording was paused. Drop this step if that was no part of the task."),
};
const MAKERS = { rules: t("by rule"), person: t("by a person"), source: t("imported") };

export function tokensOf(steps) {
  const usages = steps.flatMap((step) => [step, ...step.misses]).flatMap(({ usage }) => usage ?? []);
  const total = (field) => usages.reduce((sum, usage) => sum + usage[field], 0);
  return usages.length ? t("{0} in, {1} out", total("input_tokens"), total("output_tokens")) : null;
}

/** `after` is the view that followed. With no `corrections`, nothing can be changed. */
export function Details({ step, after, corrections }) {
  const correct = corrections && step.kind !== "end" && ((change) => corrections.step(step, change));
  const authored = { prefix: `${corrections?.prefix}/${step.id}`, correct };
  const attempts = attemptsOf(step);
  const attempt = (each) => html`<${Attempt} ...${each} number=${attempts.indexOf(each) + 1} />`;
  const miss = ({ action, thought, reason, attempts }) => html`
    <div class="box"><code>${action}</code><p class="muted">${thought}</p><p><${Message} text=${reason} /></p>${attempts.map(attempt)}</div>
  `;
  const targets = step.points.map((_, index) => step.targets[index] ?? "");
  return html`
    <div class="details" tabindex="0" role="group" aria-label=${t("This step")}>
      <code class=${classes("action", { dropped: step.dropped })}>${step.action}</code>
      ${warnings(step).map((text) => html`<${Notice} tone="warn">${text}<//>`)}
      ${step.dropped && html`<${Notice}>${t("Dropped: it is not exported, learnt or followed. Its picture is still there.")}<//>`}
      ${targets.length > 0 && html`
        <${Authored} heading=${t("Target")} field="targets" text=${targets.join("\n")} maker=${step.targetsBy} ...${authored} />
      `}
      ${step.kind !== "end" && html`
        <${Authored} heading=${t("Thought")} field="thought" text=${step.thought ?? ""} maker=${step.thoughtBy} ...${authored} />
      `}
      <${Section} heading=${t("Not carried out")} parts=${step.misses.map(miss)} />
      <${Section} heading=${t("Grounding")} parts=${step.attempts.map(attempt)} />
      <${Section} heading=${t("The planner was told")} parts=${step.feedback.map((text) => html`<p>${text}</p>`)} />
      <${Section} heading=${t("Other ways")}
        parts=${step.branches.map(({ action, thought }) => html`<div class="box"><code>${action}</code><p>${thought}</p></div>`)} />
      <${Facts} step=${step} after=${after} />
    </div>
    ${correct && html`
      <div class="row wrap step-tools">
        <${Button} hotkey="d" onClick=${() => correct(dropping(step))}>${step.dropped ? t("Restore step") : t("Drop step")}<//>
        ${step.mark && !step.dropped && html`<${Button} onClick=${() => correct({ dropped: false })}>${t("Learn it anyway")}<//>`}
        ${step.dropped === false && html`<${Button} onClick=${() => correct({ revert: "lifted" })}>${t("Put its mark back")}<//>`}
        <span class="grow" />
        ${corrections.removal(step)}
      </div>
    `}
  `;
}

/** To restore takes the drop back, and so leaves a mark that the step had before. */
export const dropping = (step) => (step.dropped ? { revert: "dropped" } : { dropped: true });

function warnings({ flags, mark, dropped, roundTrip }) {
  return [
    ...flags.map((flag) => FLAGS[flag]),
    ...(mark && !dropped ? [t("Not learnt: {0}.", t(mark))] : []),
    ...(roundTrip === "astray" ? [t("This description leads the grounder somewhere else.")] : []),
  ];
}

const Section = ({ heading, parts }) => parts.length > 0 && html`<section><h3>${heading}</h3>${parts}</section>`;

/** A drag has two targets, a line each. */
function Authored({ heading, field, text, maker, prefix, correct }) {
  const [id, isOneOfTwo] = [`${prefix}/${field}`, text.includes("\n")];
  const save = (changed) => correct({ [field]: field === "thought" ? changed : isOneOfTwo ? changed.split("\n") : [changed] });
  const revert = html`<${Button} kind="link" label=${t("Revert: {0}", heading)} onClick=${() => correct({ revert: field })}>${t("Revert")}<//>`;
  return html`
    <section>
      <div class="row">
        <h3>${heading}</h3>
        ${maker && html`
          <span class="maker" title=${maker.prompt_hash && t("Prompt {0}", maker.prompt_hash)}>
            ${MAKERS[maker.by] ?? t("by {0}", maker.model)}
          </span>
        `}
        ${correct && maker?.by === "person" && revert}
      </div>
      ${correct
        ? html`<${Editable} key=${id} id=${id} label=${heading} value=${text} save=${save} placeholder=${t("None yet. Write one.")} data-field=${field} />`
        : html`<p class=${text.trim() ? "prose" : "muted"}>${text.trim() || t("None.")}</p>`}
    </section>
  `;
}

function Attempt({ number, accepted, source, point, element, reason }) {
  return html`
    <div class="attempt">
      <b>${number}</b>
      <div>
        <div class="row">
          <${Badge} tone=${accepted ? "good" : "bad"}>${accepted ? t("accepted") : t("rejected")}<//>${t(source)} ${point && `(${point.join(", ")})`}
        </div>
        ${element && html`<p>${element}</p>`}
        <p class="muted">${reason}</p>
      </div>
    </div>
  `;
}

function Facts({ step, after }) {
  const rows = [
    [t("Read"), step.value],
    [t("Performed"), step.performed !== step.action && step.performed],
    [t("Element"), step.element],
    [t("Window"), step.window],
    [t("Began at"), duration(step.time)],
    [t("Took"), duration(after?.time - step.time)],
    [t("Tokens"), tokensOf([step])],
    [t("Part of"), step.followed && t("step {0} of the workflow", step.followed)],
  ];
  return html`<dl>${rows.filter(([, value]) => value).map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}
