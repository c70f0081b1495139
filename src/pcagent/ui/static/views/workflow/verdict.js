// How a run of a workflow ended. For a failure: what the step expected, beside what it found.

import { Notice, toneOf } from "ui/lib/controls.js";
import { html } from "ui/lib/html.js";
import { Message, said } from "ui/lib/messages.js";
import { t } from "ui/lib/text.js";
import { Enlargeable } from "ui/views/picture.js";
import { Sentence } from "ui/views/workflow/sentences.js";

// A canvas is shrunk more smoothly by painting than by layout.
const HALF = 640 * devicePixelRatio;

export function Verdict({ verdict, workflow, values }) {
  const { failure, picture } = verdict;
  if (!failure) {
    return html`
      <${Notice} tone=${isDry(verdict, workflow) ? "good" : toneOf(verdict.outcome)} role="status">
        <${Summary} verdict=${verdict} workflow=${workflow} />
      <//>
      <div class="last-screen"><${Enlargeable} picture=${picture} label=${t("The last screen")} /></div>
    `;
  }
  const step = workflow?.steps[failure.step - 1];
  return html`
    <div class="comparison">
      <section>
        <h2 class="label">${step ? t("Expected, at step {0}", step.number) : t("Expected")}</h2>
        <p>${step ? html`<${Sentence} step=${step} values=${{ ...verdict.values, ...values }} />` : failure.expected}</p>
        <${Enlargeable} picture=${step?.picture} widest=${HALF} label=${t("The screen when it was shown")} />
      </section>
      <section class="bad">
        <h2 class="label">${t("Found")}</h2>
        <p class="found ${/^\p{L}/u.test(failure.found) ? "" : "quotes"}"><${Message} text=${failure.found} /></p>
        <${Enlargeable} picture=${picture} widest=${HALF} label=${t("The screen when it stopped")} />
      </section>
    </div>
  `;
}

/** Whether it did all that comes before a step that saves, and no more. */
export const isDry = ({ outcome, sent, nextStep }, workflow) => outcome === "stopped" && sent !== "commit" && Boolean(workflow?.steps[nextStep - 1]?.keys.commits);

function Summary({ verdict, workflow }) {
  const { outcome, evidence, reason, answer, values, nextStep } = verdict;
  if (isDry(verdict, workflow)) return html`
    <strong>${t("Every step before step {0} worked.", nextStep)}</strong> ${t("That one saves, so it was left out.")}
  `;
  const headline = { finished: t("It worked."), unverified: t("Every step was done, but nothing shows that it worked.") }[outcome];
  return html`
    <strong>${headline}</strong> ${evidence && t("Verified: {0}.", said(evidence))} ${answer && t("Answer: {0}", answer)} <${Message} text=${reason} />
    ${Object.entries(values).map(([name, value]) => html`<p><mark>${name}</mark> ${value}</p>`)}
  `;
}
