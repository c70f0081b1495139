// Runs a workflow for each row of a table: the file, the progress, the rows to mend, and the results.

import { Button, Empty, Failure, FileButton, Icon, LinkButton, Notice, reporting, Select } from "ui/lib/controls.js";
import { queue, useListener } from "ui/lib/hooks.js";
import { classes, html, useState } from "ui/lib/html.js";
import { confirm } from "ui/lib/overlays.js";
import { dotted, duration, t } from "ui/lib/text.js";
import { link, narrow } from "ui/route.js";
import { address, call, get, MAX_MEGABYTES, useGet } from "ui/server.js";
import { LiveScreen, Prompt, RunButtons, RunState } from "ui/views/live.js";
import { useMachine } from "ui/views/place.js";
import { countOf, DONE, Progress, RowDialog, Rows } from "ui/views/rows.js";
import { Columns, FirstRows, TABLE_TYPES, TableFile } from "ui/views/workflow/columns.js";
import { start, Where } from "ui/views/workflow/starting.js";

const [BUSY_POLL, IDLE_POLL] = [1000, 4000];
const JOBS = [1, 2, 3, 4, 6, 8].map((count) => [String(count), t("{0} row at a time|{0} rows at a time", count)]);
const FIRST_FEW = 3;
const TWICE = t("Rows that are done are done a second time, which may enter them twice.");
const LISTED_ROWS = 12;
const inTurn = queue();

function changedAfterSaving(rows) {
  const listed = rows.slice(0, LISTED_ROWS).join(", ") + (rows.length > LISTED_ROWS ? ", …" : "");
  return t("Row {0} seems to have been done before it was changed in the file. Running it may enter it twice. If so, correct it in the application, and mark it as done.", listed);
}

export function TableStage({ file, workflow, run, query, sample }) {
  const [base, isBusy] = [["tables", workflow.id], Boolean(run?.active)];
  const asked = { query: { only: query.only, page: query.page }, every: isBusy ? BUSY_POLL : IDLE_POLL, when: workflow.version };
  const { data: table, error, reload } = useGet(base, asked);
  const [jobs, setJobs] = useState(run?.jobs ?? 1);
  const isSideBySide = workflow.place.private && !workflow.place.keeps_sign_ins;
  const hasBegun = table?.total > countOf(table?.counts ?? {}, "pending", "cannot be run");

  const upload = async (chosen) => {
    const send = () => call("PUT", base, { query: { name: chosen.name }, file: chosen }).then(reload);
    const effect = t("Rows that are the same stay done, and new or corrected rows are run. Rows that are not in the new file leave the results, so download those first.");
    await (hasBegun ? confirm(t("Replace the table with {0}?", chosen.name), effect, t("Replace"), send, "primary") : send());
  };
  const isDragging = useDrop((dropped) => isBusy || reporting(() => upload(dropped)));
  const choose = (change) =>
    inTurn(async () => {
      const { reading = {} } = await get(base);
      await call("PUT", [...base, "reading"], { json: { ...reading, ...change(reading) } });
      await reload();
    });
  const runRows = async (order) => {
    await inTurn(reload); // A value that was typed just now counts.
    const begin = () => start(file, [...base, "run"], { jobs: isSideBySide ? jobs : 1, ...order });
    const changed = order.again ? [] : table.changed.filter((row) => order.only?.includes(row) ?? true);
    return changed.length ? confirm(t("Run changed rows too?"), changedAfterSaving(changed), t("Run them too"), begin) : begin();
  };

  if (error) return html`<div class="page"><${Failure} error=${error} /></div>`;
  if (table === undefined) return null;
  if (!table) return html`
    <${NoTable} workflow=${workflow} isDragging=${isDragging} upload=${upload}
      takeSample=${sample && (() => call("PUT", [...base, "sample", sample]).then(reload))} />
  `;
  const settle = (row, done) => () => call("POST", [...base, "findings"], { json: { rows: [row], done } }).then(reload);
  const actions = (row) => html`<${Mending} row=${row} file=${file} isBusy=${isBusy} runRows=${runRows} settle=${settle} />`;
  return html`
    <div class=${classes("stage-columns", { dragging: isDragging })}>
      <fieldset class="column" disabled=${isBusy}>
        <${TableFile} table=${table} upload=${upload} choose=${choose} />
        ${table.columns && html`<${Columns} workflow=${workflow} table=${table} choose=${choose} hasBegun=${hasBegun} />`}
        <section class="panel">
          <${Where} file=${file} workflow=${workflow} />
          ${isSideBySide && html`
            <${Select} label=${t("Rows at a time")} options=${JOBS} value=${String(jobs)} onChange=${(count) => setJobs(Number(count))} />
          `}
        </section>
      </fieldset>
      <div class="column">
        ${table.rows
          ? html`
            <${Control} base=${base} table=${table} run=${run?.job === "table" ? run : null} isBusy=${isBusy} hasBegun=${hasBegun}
              runRows=${runRows} />
            ${!isBusy && table.demonstrated && html`
              <${Notice} tone="warn" actions=${html`<${Button} onClick=${settle(table.demonstrated, true)}>${t("Mark it as done")}<//>`}>
                ${t("Row {0} has the values of your demonstration, so it may be in the application already.", table.demonstrated)}
              <//>
            `}
            ${!isBusy && table.changed.length > 0 && html`
              <${Notice} tone="warn"
                actions=${table.changed.length === 1 && html`<${Button} onClick=${settle(table.changed[0], true)}>${t("Mark it as done")}<//>`}>
                ${changedAfterSaving(table.changed)}
              <//>
            `}
            ${sample && !isBusy && countOf(table.counts, ...DONE) === table.total && html`<${SampleDone} sample=${sample} />`}
            <${Rows} base=${base} table=${table}
              columns=${workflow.params.map(({ name }) => name).filter((name) => table.used.includes(name))} only=${query.only} />
            ${query.row && html`<${RowDialog} base=${base} number=${query.row} workflow=${workflow} actions=${actions} when=${table.counts} />`}
          `
          : table.columns && html`
            ${table.unmatched.length > 0 && html`<${Notice} tone="warn">${t("Choose a column for {0}.", table.unmatched.join(", "))}<//>`}
            <${FirstRows} columns=${table.columns} />
          `}
      </div>
    </div>
  `;
}

/** Gives whether a file is over the page. Left to itself, a browser would leave the page to show it. */
function useDrop(onFile) {
  const [isOver, setOver] = useState(false);
  useListener(document, "dragover", (event) => event.dataTransfer.types.includes("Files") && (event.preventDefault(), setOver(true)));
  useListener(document, "dragleave", (event) => event.relatedTarget || setOver(false));
  useListener(document, "drop", (event) => {
    event.preventDefault();
    setOver(false);
    if (event.dataTransfer.files.length) onFile(event.dataTransfer.files[0]);
  });
  return isOver;
}

function NoTable({ workflow, isDragging, upload, takeSample }) {
  if (!workflow.params.length) {
    return html`
      <${Empty} icon="table" heading=${t("Nothing changes from row to row yet")}
        advice=${t("None yet. Choose a step that enters a text, and make that a parameter.")}>
        <${LinkButton} href=${link(["workflow", workflow.id])}>${t("Check the steps")}<//>
      <//>
    `;
  }
  return html`
    <div class=${classes("dropzone", { dragging: isDragging })}>
      <span class="emblem"><${Icon} name="file-spreadsheet" /></span>
      <h2>${t("Drop a spreadsheet here")}</h2>
      <p>${t("One row for each time, with a column for {0}", workflow.params.map(({ name }) => html` <mark>${name}</mark>`))}</p>
      <div class="row wrap">
        ${takeSample && html`<${Button} kind="primary" onClick=${takeSample}>${t("Use the sample table")}<//>`}
        <${FileButton} kind=${takeSample ? "" : "primary"} accept=${TABLE_TYPES} onFile=${upload}>${t("Choose a file")}<//>
      </div>
      <small class="muted">${t("Excel, OpenDocument or CSV, up to {0} MB and {1} rows. It stays on this computer.", MAX_MEGABYTES, 100_000)}</small>
    </div>
  `;
}

function Control({ base, table, run, isBusy, hasBegun, runRows }) {
  const { counts, total, secondsLeft, hasFiles } = table;
  const [done, pending, failed, doubtful] = [DONE, ["pending"], ["failed"], ["possibly done"]].map((states) => countOf(counts, ...states));
  const left = (pending > 0 || counts.running) && duration(Math.ceil(secondsLeft));
  const again = () => confirm(t("Do every row again?"), TWICE, t("Do all again"), () => runRows({ again: true }));
  return html`
    <section class="panel control">
      <div class="row wrap">
        ${run?.active && html`<${RunState} run=${run} />`}
        <h2>${hasBegun ? t("{0} of {1} done", done, total) : t("{0} row is ready|{0} rows are ready", pending)}</h2>
        <span class="grow muted">${dotted(left && t("about {0} left", left))}</span>
        ${run?.active ? html`<${RunButtons} run=${run} />` : html`
          <fieldset class="row wrap" disabled=${isBusy}>
            ${!hasBegun && pending > FIRST_FEW && html`
              <${Button} onClick=${() => runRows({ limit: FIRST_FEW })}>${t("Run the first {0}", FIRST_FEW)}<//>
            `}
            ${failed > 0 && html`
              <${Button} icon="rotate-ccw" onClick=${() => runRows({ retry_failed: true })}>
                ${pending ? t("Retry {0} failed, and go on", failed) : t("Retry {0} failed", failed)}
              <//>
            `}
            ${pending > 0 && html`
              <${Button} kind="primary" icon="play" onClick=${() => runRows({})}>
                ${hasBegun ? t("Go on with {0} row|Go on with {0} rows", pending) : t("Run {0} row|Run {0} rows", pending)}
              <//>
            `}
          </fieldset>
        `}
      </div>
      <${Progress} counts=${counts} total=${total} />
      ${run?.active && html`<${Prompt} run=${run} isOnThisScreen=${!run.private} /><div class="monitors"><${LiveScreen} run=${run} /></div>`}
      ${run?.error && html`<${Failure} error=${run.error} />`}
      ${!isBusy && doubtful > 0 && html`
        <${Notice} tone="warn" actions=${html`<${Button} onClick=${() => narrow({ only: "possibly done", page: null })}>${t("Show them")}<//>`}>
          ${t("{0} row may have been saved before it stopped. It is left alone until you say.|{0} rows may have been saved before they stopped. They are left alone until you say.", doubtful)}
        <//>
      `}
      ${hasBegun && !run?.active && html`
        <div class="row wrap">
          <${LinkButton} kind=${pending || failed ? "" : "primary"} icon="download" href=${address([...base, "results"])} download>
            ${t("Results as .xlsx")}
          <//>
          ${hasFiles && html`<${LinkButton} icon="download" href=${address([...base, "files"])} download>${t("All files as .zip")}<//>`}
          <span class="grow" />
          <${Button} kind="quiet" disabled=${isBusy} onClick=${again}>${t("Do all again")}<//>
        </div>
      `}
    </section>
  `;
}

/** Only a row that is known to have saved nothing can be retried or taught. */
function Mending({ row: { row, state, verdict }, file, isBusy, runRows, settle }) {
  const { id } = file.value.workflow;
  const leaving = (act) => async () => (await act()) && narrow({ row: null });
  const byHand = html`<${Button} kind="quiet" onClick=${settle(row, true)}>${t("Mark it as done")}<//>`;
  const edit = verdict?.failure?.step && html`<${LinkButton} href=${link(["workflow", id, "steps"], { step: verdict.failure.step })}>${t("Edit the step")}<//>`;
  const again = () => confirm(t("Do row {0} again?", row), TWICE, t("Do it again"), () => runRows({ only: [row], again: true }));
  const choices = {
    "possibly done": [t("It stopped after a step that saves. Look in the application: is this row there?"), html`
      ${edit}
      <${Button} onClick=${settle(row, false)}>${t("No, it was not saved")}<//>
      <${Button} onClick=${settle(row, true)}>${t("Yes, it was saved")}<//>
    `],
    failed: [t("Nothing was saved. If the application has changed, show what to do. If a cell is wrong, correct it and replace the table."), html`
      ${byHand}${edit}
      <${Button} icon="rotate-ccw" onClick=${leaving(() => runRows({ only: [row], retry_failed: true }))}>${t("Retry")}<//>
      <${Button} kind="primary" icon="mouse-pointer-click" onClick=${leaving(() => start(file, [...file.route, "teach"], { row }))}>
        ${t("Show me")}
      <//>
    `],
    pending: ["", html`${byHand}<${Button} kind="primary" icon="play" onClick=${leaving(() => runRows({ only: [row] }))}>${t("Run this row")}<//>`],
  };
  const [advice, buttons] = choices[state] ?? (DONE.includes(state) ? ["", html`<${Button} onClick=${leaving(again)}>${t("Do it again")}<//>`] : []);
  return buttons && html`
    <fieldset class="row wrap mending" disabled=${isBusy}>
      <p class="grow">${isBusy ? t("Stop the run, or let it finish, to deal with this row.") : advice}</p>${buttons}
    </fieldset>
  `;
}

function SampleDone({ sample }) {
  const actions = html`
    <${LinkButton} href=${useMachine()?.samples[sample]} target="_blank" rel="noreferrer">${t("Open the sample site")}<//>
    <${LinkButton} kind="primary" href=${link(["new"])}>${t("Start with my own job")}<//>
  `;
  return html`
    <${Notice} tone="busy" icon="lightbulb" actions=${actions}>
      ${t("That is all there is to it. A table of 300 rows goes the same way.")}
    <//>
  `;
}
