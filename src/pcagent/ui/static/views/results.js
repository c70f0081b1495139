// Row runs and evaluations, as tables that link to their episodes. They keep up with work that is under way.

import { Badge, Empty, Failure, LinkButton, Notice, Segments, toneOf } from "ui/lib/controls.js";
import { html } from "ui/lib/html.js";
import { Message, worded } from "ui/lib/messages.js";
import { date, dotted, duration, number, percent, t } from "ui/lib/text.js";
import { link, narrow, useTitle } from "ui/route.js";
import { useGet } from "ui/server.js";
import { Progress, RowDialog, Rows } from "ui/views/rows.js";

const every = 2000;

export default function Results({ parts: [kind, id], query }) {
  const [route, View] = kind === "tables" ? [[kind, id], RowRun] : kind === "evaluations" ? [[kind, id], Evaluation] : [[""], Listing];
  const { data, error } = useGet(["results", ...route], { query: kind === "tables" ? { only: query.only, page: query.page } : {}, every });
  return html`<div class="page">${error ? html`<${Failure} error=${error} />` : data && html`<${View} data=${data} query=${query} />`}</div>`;
}

function Listing({ data: { tables, evaluations, problems } }) {
  useTitle(t("Results"));
  const newest = (items) => items.toSorted((a, b) => b.changed - a.changed);
  const when = [t("Last change"), ({ changed }) => date(1000 * changed), "fit"];
  const tally = ([state, count]) => html`<${Badge} word=${state}>${number(count)} ${t(state)}<//>`;
  const runs = [
    [t("Task"), ({ id, task, workflow }) => html`<a href=${link(workflow ? ["workflow", workflow, "table"] : ["results", "tables", id])}>${task}</a>`],
    [t("Table"), ({ file }) => file],
    [t("Rows"), ({ counts }) => html`<div class="row wrap">${Object.entries(counts).map(tally)}</div>`],
    when,
  ];
  const scores = [
    [t("Folder"), ({ id, folder }) => html`<a href=${link(["results", "evaluations", id])} title=${folder}>${nameOf(folder)}</a>`],
    [t("Planner"), ({ planner }) => planner],
    [t("Success"), ({ success }) => `${share(success)} (${interval(success)})`, "fit"],
    when,
  ];
  return html`
    ${problems.map((problem) => html`<${Notice} tone="bad"><${Message} text=${problem} /><//>`)}
    ${tables.length > 0 && html`<h1>${t("Row runs")}</h1><${Table} rows=${newest(tables)} columns=${runs} />`}
    ${evaluations.length > 0 && html`<h1>${t("Evaluations")}</h1><${Table} rows=${newest(evaluations)} columns=${scores} />`}
    ${!tables.length && !evaluations.length && html`
      <${Empty} icon="table" heading=${t("No results yet")}
        advice=${t("Tables that were run, here or in a terminal, and evaluations appear here.")}>
        <${LinkButton} href=${link(["workflows"])}>${t("Go to your workflows")}<//>
      <//>
    `}
  `;
}

function RowRun({ data, query }) {
  useTitle(data.task);
  const [base, left] = [["results", "tables", data.id], data.counts.running && duration(data.secondsLeft)];
  const advice = ({ state }) =>
    ["failed", "possibly done"].includes(state) && html`<p class="muted">${t("This table was started in a terminal. Go on with it there, so that no row is done twice.")}</p>`;
  return html`
    <h1>${data.task}</h1>
    <p class="muted">${dotted(data.file, date(1000 * data.changed), left && t("about {0} left", left))}</p>
    <${Progress} ...${data} />
    <${Rows} base=${base} table=${data} only=${query.only} />
    ${query.row && html`<${RowDialog} base=${base} number=${query.row} actions=${advice} when=${data.counts} />`}
  `;
}

function Evaluation({ data: { id, folder, planner, rates, results }, query }) {
  useTitle(nameOf(folder));
  const rows = results.map((result) => ({ ...result, outcome: result.success ? "success" : (result.cause ?? "fault of the set-up") }));
  const groups = new Map([["all", rows], ...Map.groupBy(rows, ({ outcome }) => outcome)]);
  const labels = Object.fromEntries([...groups].map(([name, members]) => [name, `${t(name)} ${number(members.length)}`]));
  const chosen = groups.has(query.only) ? query.only : "all";
  // A failure opens at its end, where the reason is.
  const task = ({ episode, task, success }) =>
    episode ? html`<a href=${link(["episode", episode, ...(success ? [] : ["end"])], { evaluation: id })}>${task}</a>` : task;
  const columns = [
    [t("Task"), (row) => html`${task(row)}<p class="muted">${row.instance}</p>`],
    [t("Outcome"), ({ outcome }) => html`<${Badge} word=${outcome} tone=${toneOf(outcome) || "bad"} />`, "fit"],
    [t("Steps"), ({ steps }) => steps, "number"],
    [t("Time"), ({ seconds }) => duration(seconds), "number"],
    [t("Tokens"), ({ tokens }) => number(tokens), "number"],
    [t("Reason"), ({ detail }) => worded(detail), "muted"],
  ];
  const rate = ([kind, each]) => html`<div>${t(kind)}<strong>${share(each)}</strong>${t("95% interval: {0}", interval(each))}</div>`;
  return html`
    <h1>${nameOf(folder)}</h1>
    <p class="muted">${planner}</p>
    <div class="panel totals rates">${Object.entries(rates).map(rate)}</div>
    <${Segments} label=${t("Outcome")} options=${labels} value=${chosen} onChange=${(only) => narrow({ only })} />
    <${Table} rows=${groups.get(chosen)} columns=${columns} />
  `;
}

const nameOf = (path) => path.split(/[\\/]/).at(-1);
const share = ({ hits, tries }) => `${hits}/${tries} · ${percent(hits / (tries || 1))}`;
const interval = ({ interval }) => interval.map(percent).join("–");

/** Each column is a heading, a function that gives a row's cell, and perhaps a class. */
function Table({ rows, columns }) {
  return html`
    <div class="scrolls">
      <table>
        <thead><tr>${columns.map(([heading, , kind]) => html`<th class=${kind}>${heading}</th>`)}</tr></thead>
        <tbody>${rows.map((row) => html`<tr>${columns.map(([, cell, kind]) => html`<td class=${kind}>${cell(row)}</td>`)}</tr>`)}</tbody>
      </table>
    </div>
  `;
}
