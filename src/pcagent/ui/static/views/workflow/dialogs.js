// The edits to a workflow that take more than a click: its task, a parameter, a check, and another target.

import { Button, Failure, Field, Notice, Segments, Select } from "ui/lib/controls.js";
import { html, useState } from "ui/lib/html.js";
import { FormDialog } from "ui/lib/overlays.js";
import { t } from "ui/lib/text.js";
import { useGet } from "ui/server.js";
import { Box } from "ui/viewer/marks.js";
import { Picture } from "ui/views/picture.js";
import { Template } from "ui/views/workflow/sentences.js";

const CHECKS = { contains: t("The screen shows"), title: t("The title is"), file: t("A file is written") };
const PARAMETER_FATES = { parameter: t("It changes from row to row"), text: t("It is always the same") };
const SUGGESTED = 6;

export function TaskDialog({ file, done }) {
  const [task, setTask] = useState(file.value.workflow.task);
  return html`
    <${FormDialog} heading=${t("Reword the task")} verb=${t("Save")} done=${done} onSubmit=${() => file.revise({ kind: "task", task })}>
      <${Field} label=${t("Task")} required value=${task} onInput=${setTask} hint=${t("A parameter stands in braces.")} />
    <//>
  `;
}

export function ParameterDialog({ file, parameter: { name, example, steps }, done }) {
  const [[fate, setFate], [to, setName], [value, setValue]] = [useState("parameter"), useState(name), useState(example ?? "")];
  const save = () => (fate === "text" ? file.revise({ kind: "text", name, value }) : to !== name && file.revise({ kind: "rename", name, to }));
  const used = steps.length ? t("It is used in step {0}.", steps.join(", ")) : t("No step uses it.");
  return html`
    <${FormDialog} heading=${t("Parameter {0}", name)} verb=${t("Save")} done=${done} onSubmit=${save}>
      <${Segments} label=${t("What it is")} options=${PARAMETER_FATES} value=${fate} onChange=${setFate} />
      ${fate === "text"
        ? html`<${Field} label=${t("Text")} value=${value} onInput=${setValue} hint="${t("It becomes this text, and needs no column.")} ${used}" />`
        : html`<${Field} label=${t("Name")} required value=${to} onInput=${setName} hint=${used} />`}
    <//>
  `;
}

export function NewParameterDialog({ file, step, text: first, suggestion, done }) {
  const [[text, setText], [name, setName]] = [useState(first), useState(suggestion.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim())];
  const known = file.value.workflow.params.map((each) => each.name);
  return html`
    <${FormDialog} heading=${t("Make a parameter")} verb=${t("Save")} done=${done}
      onSubmit=${() => file.revise({ kind: "parameter", step, text, name })}>
      <${Field} label=${t("Name")} required list="known-parameters" value=${name} onInput=${setName}
        hint=${known.includes(name) ? t("There is such a parameter. The step will use it.") : t("A table's column of this name is found by itself.")} />
      <datalist id="known-parameters">${known.map((each) => html`<option value=${each} />`)}</datalist>
      <${Field} label=${t("The part that changes")} required value=${text} onInput=${setText}
        hint=${t("Checks and targets that have this text change with it.")} />
    <//>
  `;
}

export function CheckDialog({ file, after, done }) {
  const { data: seen = [] } = useGet([...file.route, "steps", after.number, "texts"]);
  const [[kind, setKind], [text, setText]] = [useState("contains"), useState("")];
  // One that was on the screen is held to all of its text, as the compiler's own are.
  const expect = { [kind === "contains" && seen.includes(text) ? "text" : kind]: text };
  const save = () => file.revise({ kind: "add", after: after.number, keys: { expect } }).then(() => true);
  const names = file.value.workflow.params.map(({ name }) => `{${name}}`).join(" ");
  return html`
    <${FormDialog} heading=${t("Add a check after step {0}", after.number)} verb=${t("Add")} done=${done} onSubmit=${save}>
      <${Segments} label=${t("Kind of check")} options=${CHECKS} value=${kind} onChange=${setKind} />
      <${Field} label=${kind === "file" ? t("File") : t("Text")} required value=${text} onInput=${setText}
        hint=${names && t("It may hold {0}", names)} />
      ${kind === "contains" && seen.length > 0 && html`
        <h3>${t("On the screen after that step")}</h3>
        <div class="suggestions">
          ${seen.slice(0, SUGGESTED).map((each) => html`<${Button} aria-pressed=${each === text} onClick=${() => setText(each)}><span><${Template} text=${each} /></span><//>`)}
        </div>
      `}
    <//>
  `;
}

export function TargetDialog({ file, step: { number, picture }, done }) {
  const { data: targets, error } = useGet([...file.route, "steps", number, "targets"]);
  const [chosen, choose] = useState("");
  const save = () => chosen !== "" && file.edit(() => ({ target: [number, Number(chosen)] }));
  const area = ({ box: [left, top, right, bottom] }) => (right - left) * (bottom - top);
  // The smallest lie on top, where the pointer reaches them.
  const shapes = targets?.map((each, index) => ({ ...each, index })).sort((a, b) => area(b) - area(a));
  const options = targets?.map(({ role, name }, index) => [String(index), `${name || "–"} (${t(`role: ${role}`).replace("role: ", "")})`]) ?? [];
  return html`
    <${FormDialog} heading=${t("Point at the target of step {0}", number)} size="huge" verb=${t("Use this target")} done=${done} onSubmit=${save}>
      <${Picture} picture=${chosen === "" ? picture : { ...picture, box: null, point: null }} label=${t("The screen at step {0}", number)}>
        ${shapes?.map(({ box, index, name }) => html`
          <${Box} box=${box} class=${String(index) === chosen ? "candidate chosen" : "candidate"} data-name=${name}
            onClick=${() => choose(String(index))} />
        `)}
      <//>
      ${error && html`<${Failure} error=${error} />`}
      ${targets?.length === 0
        ? html`<${Notice}>${t("The program reported nothing else on this screen. Show the step again instead.")}<//>`
        : html`<${Select} label=${t("Target")} required options=${[["", t("Click it above, or choose it here")], ...options]} value=${chosen} onChange=${choose} />`}
    <//>
  `;
}
