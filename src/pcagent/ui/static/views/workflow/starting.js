// What is asked before a workflow runs: where, if that is not known yet; its values; and its passwords.

import { Button, Field, Notice } from "ui/lib/controls.js";
import { drafts } from "ui/lib/editable.js";
import { html, useState } from "ui/lib/html.js";
import { ask, FormDialog } from "ui/lib/overlays.js";
import { t } from "ui/lib/text.js";
import { call, work } from "ui/server.js";
import { PlaceFields, PlaceSummary, useMachine } from "ui/views/place.js";

// By workflow, for as long as this tab is open. Neither is ever put in the browser's storage.
const [passwords, lastValues] = [new Map(), new Map()];

/** Gives the work's id, or nothing if the reader thinks better of it. */
export async function start(file, route, order) {
  await file.refresh(); // It waits for the edits that are on their way.
  const { place, secrets: names, id } = file.value.workflow;
  if (Object.keys(drafts.value).some((draft) => draft.startsWith(id))) {
    throw { problem: t("A change to this workflow is not saved yet."), remedy: t("Save it, or discard it with Escape or Discard.") };
  }
  if (place.private && !place.open.length && !(await ask(PlaceDialog, { file }))) return null;
  const begin = (secrets) => work.start(route, { ...order, secrets });
  return names.length ? ask(SecretsDialog, { id, names, begin }) : begin({});
}

export function useValues({ id, params }) {
  const [given, setGiven] = useState(lastValues.get(id) ?? {});
  const values = Object.fromEntries(params.map((each) => [each.name, given[each.name] ?? each.default ?? each.example ?? ""]));
  const set = (name, value) => setGiven(lastValues.set(id, { ...given, [name]: value }).get(id));
  return [values, params.map(({ name }) => html`<${Field} key=${name} label=${name} value=${values[name]} onInput=${(value) => set(name, value)} />`)];
}

export function Where({ file, workflow, disabled }) {
  return html`
    <div class="row">
      <${PlaceSummary} machine=${useMachine()} place=${workflow.place} />
      <${Button} kind="link" label=${t("Change where it runs")} disabled=${disabled} onClick=${() => ask(PlaceDialog, { file })}>${t("Change")}<//>
    </div>
  `;
}

export async function showAgain(file, workflow, request) {
  const values = await ask(TeachDialog, { workflow, request });
  if (values) await start(file, [...file.route, "teach"], { ...request, values });
}

function TeachDialog({ workflow, request: { step, after, to_the_end }, done }) {
  const [values, fields] = useValues(workflow);
  const commit = workflow.steps.find(({ keys }) => keys.commits);
  const [heading, plan] = to_the_end
    ? [t("Record again from here"), t("The workflow runs up to step {0}. Then you do the rest of the job, and that replaces the steps from there on.", step)]
    : step
      ? [t("Show this step again"), t("The workflow runs up to step {0}. Then you do that step as it should be done.", step)]
      : [t("Show steps to follow it"), t("The workflow runs through step {0}. Then you do what should come next.", after)];
  return html`
    <${FormDialog} heading=${heading} verb=${t("Start")} done=${done} onSubmit=${() => values}>
      <p>${plan}</p>
      ${fields}
      ${!to_the_end && (step ?? after) < commit?.number
        ? html`<${Notice} tone="good">${t("It stops before step {0}, so nothing is saved.", commit.number)}<//>`
        : html`<${Notice} tone="warn">${t("This does the real job. Give values that you want saved.")}<//>`}
    <//>
  `;
}

function PlaceDialog({ file, done }) {
  const [machine, [place, setPlace]] = [useMachine(), useState(file.value.workflow.place)];
  const save = async () => {
    await call("PUT", [...file.route, "place"], { json: place });
    await file.refresh(true);
    return true;
  };
  return machine && html`
    <${FormDialog} heading=${t("Where should it run?")} verb=${t("Save")} done=${done} onSubmit=${save}>
      <p>${t("It must begin on the screen on which its demonstration began.")}</p>
      <${PlaceFields} machine=${machine} place=${place} onChange=${setPlace} />
    <//>
  `;
}

function SecretsDialog({ id, names, begin, done }) {
  const [secrets, setSecrets] = useState(() => Object.fromEntries(names.map((name) => [name, passwords.get(id)?.[name] ?? ""])));
  const field = (name) => html`
    <${Field} label=${name} type="password" required value=${secrets[name]}
      onInput=${(value) => setSecrets({ ...secrets, [name]: value })} />
  `;
  return html`
    <${FormDialog} heading=${t("This workflow types a password")} verb=${t("Start")} done=${done}
      onSubmit=${() => begin(passwords.set(id, secrets).get(id))}>
      ${names.map(field)}
      <p class="muted">${t("It is typed only into a password field, and is never saved or logged. This tab forgets it when you close it.")}</p>
    <//>
  `;
}
