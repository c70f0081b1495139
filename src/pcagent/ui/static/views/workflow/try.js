// Tries a workflow on one set of values, and shows how that went.

import { Button, Check, Empty, Failure, Form, Icon, LinkButton, Notice, reporting, Segments } from "ui/lib/controls.js";
import { html, useState } from "ui/lib/html.js";
import { t } from "ui/lib/text.js";
import { link } from "ui/route.js";
import { RunFiles } from "ui/views/live.js";
import { start, useValues, Where } from "ui/views/workflow/starting.js";
import { isDry, Verdict } from "ui/views/workflow/verdict.js";

const REACHES = { commit: t("Up to the step that saves"), end: t("To the end") };

export function TryStage({ file, workflow, run, sample }) {
  const [values, fields] = useValues(workflow);
  const last = run?.job === "try" ? run : null;
  const commit = workflow.steps.find(({ keys }) => keys.commits);
  const [[reach, setReach], [stepwise, setStepwise]] = [useState("commit"), useState(last?.stepwise ?? false)];
  const isDryRun = Boolean(commit) && reach === "commit";
  const submit = () => reporting(() => start(file, [...file.route, "try"], { values, stepwise, stop_before_commit: isDryRun }));
  const warning = commit
    ? t("This saves for real. A table does not know of it, so use values that are not in yours.")
    : t("No step is marked as saving, so every step is done for real.");
  return html`
    <${Form} class="stage-columns" onSubmit=${submit}>
      <div class="column">
        ${sample && html`
          <${Notice} tone="busy" icon="lightbulb">
            ${t("Change the name, and press Try it. You watch the form being filled in, and nothing is saved.")}
          <//>
        `}
        ${fields.length > 0 && html`<section class="panel"><h2>${t("Values")}</h2>${fields}</section>`}
        <section class="panel"><${Where} file=${file} workflow=${workflow} /></section>
      </div>
      <div class="column">
        <section class="panel">
          <div class="row wrap">
            ${commit && html`<${Segments} label=${t("How far")} options=${REACHES} value=${reach} onChange=${setReach} />`}
            <${Check} checked=${stepwise} onChange=${setStepwise}>${t("Step by step")}<//>
            <span class="grow" />
            <${Button} kind="primary" icon="play">${t("Try it")}<//>
          </div>
          ${isDryRun ? html`<p class="muted">${t("It stops before step {0}, so nothing is saved.", commit.number)}</p>` : html`<${Notice} tone="warn">${warning}<//>`}
        </section>
        ${last
          ? html`<${Outcome} file=${file} workflow=${workflow} run=${last} />`
          : html`<${Empty} icon="eye" heading=${t("Watch one row being done")} advice=${t("You see the screen live, and can pause or stop at any moment.")} />`}
      </div>
    <//>
  `;
}

function Outcome({ file, workflow, run }) {
  const { verdict, error, values } = run;
  if (error) return html`<${Failure} error=${error} />`;
  if (!verdict) return html`<${Notice}>${t("The run was stopped before it began.")}<//>`;
  const { failure, sent, outcome, id } = verdict;
  const teach = () => start(file, [...file.route, "teach"], { values, stop_before_commit: run.stopsBeforeCommit });
  const hasWorked = isDry(verdict, workflow) || ["finished", "unverified"].includes(outcome);
  return html`
    ${failure && html`
      <${Notice} tone="bad" role="alert">
        <strong>${t("It stopped.")}</strong> ${sent === "commit" ? t("It may have saved these values.") : workflow.lastCommit && t("Nothing was saved.")}
      <//>
    `}
    <${Verdict} verdict=${verdict} workflow=${workflow} values=${values} />
    <${RunFiles} run=${run} />
    <div class="row wrap">
      <${LinkButton} kind="quiet" icon="film" href=${link(["episode", id, "end"])}>${t("Every step of this run")}<//>
      <span class="grow" />
      ${failure?.step && html`<${LinkButton} href=${link(["workflow", workflow.id, "steps"], { step: failure.step })}>${t("Edit the step")}<//>`}
      ${failure && html`<${Button} kind="primary" icon="mouse-pointer-click" onClick=${teach}>${t("Show me")}<//>`}
      ${hasWorked && html`
        <${LinkButton} kind="primary" href=${link(["workflow", workflow.id, "table"])}>
          ${t("Next: run a table")}<${Icon} name="arrow-right" />
        <//>
      `}
    </div>
  `;
}
