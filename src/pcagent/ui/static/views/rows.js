// The rows of a table: how far they have come, a page of them, and one in full.

import { Badge, Button, LinkButton, Notice, Segments, toneOf } from "ui/lib/controls.js";
import { html } from "ui/lib/html.js";
import { Message, said } from "ui/lib/messages.js";
import { Dialog } from "ui/lib/overlays.js";
import { duration, number, t } from "ui/lib/text.js";
import { link, narrow } from "ui/route.js";
import { address, useGet } from "ui/server.js";
import { Verdict } from "ui/views/workflow/verdict.js";

export const DONE = ["finished", "answered", "unverified"];
const STATES = [...DONE, "possibly done", "failed", "cannot be run", "running", "pending"];

export const countOf = (counts, ...states) => states.reduce((sum, state) => sum + (counts[state] ?? 0), 0);

export function Progress({ counts, total }) {
  const part = (state) => counts[state] > 0 && html`<i class=${toneOf(state)} style=${{ flexGrow: counts[state] }} />`;
  return html`
    <div class="progress" role="progressbar" aria-label=${t("Rows done")} aria-valuemax=${total} aria-valuenow=${countOf(counts, ...DONE)}>
      ${STATES.map(part)}
    </div>
  `;
}

/** `base` is the route of the table on the server, and `columns` are those of its cells. */
export function Rows({ base, table: { counts, total, rows, page, pageSize, matching }, columns = [], only }) {
  const present = STATES.filter((state) => counts[state] || state === only);
  const filters = Object.fromEntries([["", `${t("all")} ${number(total)}`], ...present.map((state) => [state, `${t(state)} ${number(counts[state] ?? 0)}`])]);
  const turn = (offset) => () => narrow({ page: page + offset });
  const line = (row) => html`
    <tr key=${row.row} onClick=${(event) => event.target.closest("a, button") || narrow({ row: row.row })}>
      <td class="number"><${Button} kind="link" label=${t("Row {0}", row.row)} onClick=${() => narrow({ row: row.row })}>${number(row.row)}<//></td>
      <td class="fit"><${Badge} word=${row.state} /></td>
      ${columns.length ? columns.map((name) => html`<td class="cell" title=${row.cells[name]}>${row.cells[name]}</td>`) : html`<td>${row.task}</td>`}
      <td class="result">
        <${Result} base=${base} row=${row} />${!["finished", "answered"].includes(row.state) && row.reason && html`<p class="muted clamped">${brief(row.reason)}</p>`}
      </td>
      <td class="number muted">${row.state !== "pending" && duration(row.seconds)}</td>
    </tr>
  `;
  return html`
    <div class="row wrap">
      <${Segments} label=${t("Outcome")} options=${filters} value=${only ?? ""} onChange=${(state) => narrow({ only: state, page: null })} />
      <span class="grow" />
      ${matching > pageSize && html`
        <span class="muted">${t("{0}–{1} of {2}", page * pageSize + 1, page * pageSize + rows.length, matching)}</span>
        <${Button} icon="chevron-left" label=${t("Previous rows")} repeats disabled=${!page} onClick=${turn(-1)} />
        <${Button} icon="chevron-right" label=${t("Next rows")} repeats disabled=${(page + 1) * pageSize >= matching} onClick=${turn(1)} />
      `}
    </div>
    <div class="scrolls">
      <table class="rows">
        <thead>
          <tr>
            <th class="number">${t("Row")}</th><th>${t("Outcome")}</th>
            ${columns.length ? columns.map((name) => html`<th>${name}</th>`) : html`<th>${t("Task")}</th>`}
            <th>${t("Result")}</th><th class="number">${t("Time")}</th>
          </tr>
        </thead>
        <tbody>${rows.map(line)}</tbody>
      </table>
    </div>
  `;
}

/** The step as the file has it is in the row's own view. */
const brief = (reason) => said(reason.replace(/^(?:The workflow, s|S)tep (\d+)(?: \(line \d+\))?(?:, `.*?`)?: /s, "Step $1: "));

function Result({ base, row: { row, answer, values, records, files } }) {
  const texts = [answer, ...Object.entries(values).map((pair) => pair.join(": ")), records > 0 && t("{0} record|{0} records", records)];
  return html`
    ${texts.filter(Boolean).map((text) => html`<p>${text}</p>`)}
    ${files.map((name, index) => html`<p><a href=${address([...base, "rows", row, "files", index])} download>${name}</a></p>`)}
  `;
}

/** `actions` gives what can be done about the row. With a `workflow`, the step that failed is shown as that has it. */
export function RowDialog({ base, number, workflow, actions, when }) {
  const { data: row } = useGet([...base, "rows", number], { when });
  if (!row || row.row !== Number(number)) return null;
  const { state, cells, verdict, reason, episode } = row;
  return html`
    <${Dialog} heading=${t("Row {0}", row.row)} size=${verdict ? "wide" : ""} onClose=${() => narrow({ row: null })}>
      <div class="row wrap">
        <${Badge} word=${state} />
        ${Object.entries(cells).map(([name, value]) => html`<span class="chip"><span class="muted">${name}</span>${value}</span>`)}
      </div>
      ${state === "cannot be run" || (!verdict && reason) || (DONE.includes(state) && verdict && !DONE.includes(verdict.outcome))
        ? html`<${Notice} tone=${toneOf(state)}><${Message} text=${reason} /><//>`
        : verdict && state !== "running" && html`<${Verdict} verdict=${verdict} workflow=${workflow} values=${row.given} />`}
      <${Result} base=${base} row=${row} />
      ${actions?.(row)}
      ${episode && html`
        <div class="row">
          <${LinkButton} kind="quiet" icon="film" href=${link(["episode", episode, "end"])}>${t("Every step of this row")}<//>
        </div>
      `}
    <//>
  `;
}
