// One workflow: its heading, and its three stages.

import { Button, Empty, Failure, Icon, LinkButton, reporting } from "ui/lib/controls.js";
import { forgetDrafts } from "ui/lib/editable.js";
import { useShortcuts, useStore } from "ui/lib/hooks.js";
import { html, useEffect, useState } from "ui/lib/html.js";
import { said } from "ui/lib/messages.js";
import { ask, confirm } from "ui/lib/overlays.js";
import { t } from "ui/lib/text.js";
import { go, link, useTitle } from "ui/route.js";
import { address, call, work } from "ui/server.js";
import { isSample } from "ui/views/place.js";
import { TaskDialog } from "ui/views/workflow/dialogs.js";
import { WorkflowFile } from "ui/views/workflow/file.js";
import { plain, Template } from "ui/views/workflow/sentences.js";
import { Session, Taught } from "ui/views/workflow/session.js";
import { Source } from "ui/views/workflow/source.js";
import { Editor } from "ui/views/workflow/steps.js";
import { TableStage } from "ui/views/workflow/table.js";
import { TryStage } from "ui/views/workflow/try.js";

const POLL = 2000;
const STAGES = { steps: [t("Check the steps"), Editor], try: [t("Try it"), TryStage], table: [t("Run a table"), TableStage] };

export default function Workflow({ parts: [id, asked], query }) {
  const file = WorkflowFile.of(id);
  const [{ workflow, error }, state] = [useStore(file), useStore(work)];
  const [dismissed, setDismissed] = useState();
  const run = state.run?.workflow === id ? state.run : null;
  const stage = Object.hasOwn(STAGES, asked) ? asked : "steps";
  useTitle(workflow && plain(workflow.task ?? workflow.path));
  useEffect(() => void file.refresh(true), [run?.active, run?.learnt, state.redact?.active]);
  useEffect(() => {
    const timer = setInterval(() => file.refresh(), POLL);
    return () => clearInterval(timer);
  }, []);
  const [undo, redo] = [() => reporting(() => file.undo()), () => reporting(() => file.redo())];
  useShortcuts(stage === "steps" ? { "Ctrl+z": undo, "Ctrl+Z": redo, "Ctrl+y": redo } : {});

  if (error) {
    const back = html`<${LinkButton} href=${link(["workflows"])}>${t("Go to your workflows")}<//>`;
    return html`<${Empty} icon="triangle-exclamation-point" heading=${said(error.problem)} advice=${said(error.remedy)}>${back}<//>`;
  }
  if (!workflow || !state.isKnown) return null;
  if (run?.active && (run.job === "teach" || (run.job === "try" && stage === "try"))) return html`<${Session} workflow=${workflow} run=${run} />`;

  const remove = () => {
    const loss = t("Its file, its table and the files that its rows saved are deleted for good. Its recordings and runs stay in the library.");
    return confirm(t("Delete this workflow?"), loss, t("Delete"), async () => {
      await call("DELETE", file.route);
      forgetDrafts(id);
      go(["workflows"]);
    });
  };
  const tab = ([name, [label]], index) => html`
    <a href=${link(["workflow", id, name])} aria-current=${name === stage ? "page" : null}><span class="ordinal">${index + 1}</span>${label}</a>
  `;
  const [, Stage] = STAGES[stage];
  return html`
    <div class="workflow">
      <header>
        <div class="row">
          <h1 class="clipped">${workflow.task ? html`<${Template} text=${workflow.task} />` : workflow.path}</h1>
          ${workflow.task && html`
            <${Button} kind="quiet" icon="pencil" label=${t("Reword the task")} onClick=${() => ask(TaskDialog, { file })} />
          `}
          <span class="grow" />
          <${Button} kind="quiet" icon="undo-2" label=${t("Undo")} hotkey="Ctrl+Z" repeats disabled=${!workflow.canUndo} onClick=${undo} />
          <${Button} kind="quiet" icon="redo-2" label=${t("Redo")} hotkey="Ctrl+Y" repeats disabled=${!workflow.canRedo} onClick=${redo} />
          <a class="button quiet bare" href=${address([...file.route, "file"])} download aria-label=${t("Download the workflow")}
            title=${t("Download the workflow")}>
            <${Icon} name="download" />
          </a>
          ${workflow.isOurs && html`<${Button} kind="quiet" icon="trash" label=${t("Delete the workflow")} onClick=${remove} />`}
        </div>
        <nav class="stages" aria-label=${t("Stages")}>${Object.entries(STAGES).map(tab)}</nav>
      </header>
      ${run?.job === "teach" && run.id !== dismissed && html`
        <div class="banner"><${Taught} run=${run} dismiss=${() => setDismissed(run.id)} /></div>
      `}
      ${workflow.error
        ? html`<div class="page fills"><${Failure} error=${workflow.error} /><${Source} file=${file} workflow=${workflow} /></div>`
        : html`<${Stage} key=${stage} file=${file} workflow=${workflow} run=${run} query=${query} sample=${workflow.place.open.find(isSample)} />`}
    </div>
  `;
}
