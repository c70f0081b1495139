// A workflow's steps as a list, with branches and loops drawn as blocks.

import { Badge } from "ui/lib/controls.js";
import { html } from "ui/lib/html.js";
import { t } from "ui/lib/text.js";

const SECTIONS = {
  setup: t("Once, before the first row"),
  steps: t("For each row"),
  handlers: t("Whenever it turns up"),
  lookup: t("To find out whether a row was done"),
};

const blockOf = ({ where }) => where.slice(0, -1).join("/");

/** The steps that are in the same block as that one, with itself. */
export const siblingsOf = (steps, step) => steps.filter((other) => blockOf(other) === blockOf(step));

/** `item` draws one step, without those inside it. */
export function Outline({ steps, item }) {
  const blocks = Map.groupBy(steps, blockOf);
  const list = (block) => html`<ol class="steps">${blocks.get(block).map(entry)}</ol>`;

  function entry(step) {
    const inner = (key) => blocks.has(`${step.where.join("/")}/${key}`) && html`
      ${key === "else" && html`<p class="otherwise">${t("Otherwise")}</p>`}
      <div class="block">${list(`${step.where.join("/")}/${key}`)}</div>
    `;
    return html`
      <li key=${step.number} class=${step.last > step.number ? `holder ${step.verb}` : null}>
        ${item(step)}${["then", "do", "else"].map(inner)}
      </li>
    `;
  }

  const present = Object.keys(SECTIONS).filter((section) => blocks.has(section));
  return present.map((section) => html`${present.length > 1 && html`<h2 class="label section">${SECTIONS[section]}</h2>`}${list(section)}`);
}

export function Badges({ step: { keys } }) {
  return html`${keys.commits && html`<${Badge} tone="warn">${t("saves")}<//>`}${keys.optional && html`<${Badge}>${t("optional")}<//>`}`;
}
