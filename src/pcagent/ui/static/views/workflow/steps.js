// What was understood: the parameters, each step with its picture, and the questions that are left.

import { Button, Icon, LinkButton, Notice, reporting, Segments, toast, toasts, useOneAtATime } from "ui/lib/controls.js";
import { forgetDrafts } from "ui/lib/editable.js";
import { useShortcuts } from "ui/lib/hooks.js";
import { classes, html, useEffect, useRef, useState } from "ui/lib/html.js";
import { Message } from "ui/lib/messages.js";
import { ask } from "ui/lib/overlays.js";
import { t } from "ui/lib/text.js";
import { link } from "ui/route.js";
import { Picture } from "ui/views/picture.js";
import { CheckDialog, ParameterDialog } from "ui/views/workflow/dialogs.js";
import { Inspector } from "ui/views/workflow/inspector.js";
import { Badges, Outline, siblingsOf } from "ui/views/workflow/outline.js";
import { ICONS, Sentence, Template } from "ui/views/workflow/sentences.js";
import { Source } from "ui/views/workflow/source.js";

const CLOSE_UP = [480, 168];
const PANES = { step: t("This step"), file: "YAML" };

/** The message's Undo takes back the last edit, which soon is another. */
function withdrawOnChange(file) {
  const [message, { version }] = [toasts.value, file.value.workflow];
  const withdraw = () => {
    if (file.value.workflow?.version === version) return;
    file.removeEventListener("change", withdraw);
    if (toasts.value === message) toasts.set(null);
  };
  file.addEventListener("change", withdraw);
}

export function Editor({ file, workflow, query, sample }) {
  const { steps, params } = workflow;
  const [wanted, select] = useState(Number(query.step) || (steps.find(({ verb }) => verb !== "window") ?? steps[0]).number);
  const [pane, setPane] = useState("step");
  const [list, dragged] = [useRef(), useRef()];
  const step = steps[Math.min(Math.max(wanted, 1), steps.length) - 1];
  // These renumber the steps, so a second one that was asked for meanwhile would hit another step.
  const [, oneAtATime] = useOneAtATime();
  const rearrange = (act) => oneAtATime(() => reporting(() => act().then(() => forgetDrafts(`${workflow.id}/step/`))));

  const move = (moved, other) => other && other !== moved && rearrange(async () => {
    await file.revise({ kind: "move", step: moved.number, to: other.number });
    select(other.number < moved.number ? other.number : other.last - (moved.last - moved.number));
  });
  const neighbour = (offset) => siblingsOf(steps, step)[step.where.at(-1) + offset];
  const remove = () => rearrange(async () => {
    await file.revise({ kind: "remove", step: step.number });
    toast("", html`${t("Step {0} is deleted.", step.number)} <${Button} kind="link" onClick=${() => file.undo()}>${t("Undo")}<//>`);
    withdrawOnChange(file);
  });
  const addCheck = async (after) => (await ask(CheckDialog, { file, after })) && select(after.last + 1);
  useShortcuts({
    ArrowUp: () => select(Math.max(step.number - 1, 1)),
    ArrowDown: () => select(Math.min(step.number + 1, steps.length)),
    "Alt+ArrowUp": () => move(step, neighbour(-1)),
    "Alt+ArrowDown": () => move(step, neighbour(1)),
    Delete: (event) => event.repeat || (list.current.contains(event.target) && remove()),
  });
  useEffect(() => {
    const current = list.current.querySelector(".step[aria-current=true]");
    current.scrollIntoView({ block: "nearest" });
    if (document.activeElement.matches(".step")) current.focus();
  }, [step.number, workflow.version]);

  const takes = (each) => dragged.current && siblingsOf(steps, each).includes(dragged.current);
  const item = (each) => html`
    <div class="step-holder" draggable onDragStart=${() => (dragged.current = each)} onDragEnd=${() => (dragged.current = null)}
      onDragOver=${(event) => takes(each) && event.preventDefault()} onDrop=${() => move(dragged.current, each)}>
      <button class=${classes("step", { minor: each.verb === "window" })} aria-current=${each === step} tabindex=${each === step ? 0 : -1}
        onClick=${() => select(each.number)}>
        <span class="number">${each.number}</span>
        <span class="verb ${each.verb}"><${Icon} name=${ICONS[each.verb]} /></span>
        <span class="grow"><${Sentence} step=${each} /> <${Badges} step=${each} /></span>
        ${each.picture && each.verb !== "window" && html`<${Picture} picture=${each.picture} close=${CLOSE_UP} widest=${CLOSE_UP[0]} />`}
      </button>
    </div>
    ${each.keys.doubt && html`<${Question} file=${file} step=${each} />`}
    ${each.picture?.isLost && html`
      <${Notice} tone="warn">${t("Nothing on the screen told this target from others. Point at it again, or show the step again.")}<//>
    `}
  `;
  const [doubts, main] = [steps.filter(({ keys }) => keys.doubt), steps.filter(({ where }) => where[0] === "steps" && where.length === 2)];
  const commit = steps[workflow.lastCommit - 1] ?? main.at(-1);
  return html`
    <div class="editor" data-pane=${pane}>
      <div class="outline" ref=${list}>
        ${sample && html`
          <${Notice} tone="busy" icon="lightbulb">
            ${t("This is what pcagent understood. The marked words are parameters: they change from row to row. If it reads right, try it.")}
          <//>
        `}
        ${doubts.length > 0 && html`
          <${Notice} tone="warn" actions=${html`<${Button} onClick=${() => select(doubts[0].number)}>${t("Go to it")}<//>`}>
            ${t("There is {0} question for you before this can run with other values.|There are {0} questions for you before this can run with other values.", doubts.length)}
          <//>
        `}
        <div class="row wrap parameters">
          <h2 class="label">${t("Parameters")}</h2>
          ${params.map((each) => html`
            <${Button} kind="parameter" title=${t("Rename it, or make it a fixed text")}
              onClick=${() => ask(ParameterDialog, { file, parameter: each })}>
              <mark>${each.name}</mark> <span class="muted clipped">${each.steps.length ? each.example : t("not used")}</span>
            <//>
          `)}
          ${!params.length && html`<span class="muted">${t("None yet. Choose a step that enters a text, and make that a parameter.")}</span>`}
        </div>
        <${Outline} steps=${steps} item=${item} />
        ${!workflow.isChecked && html`
          <${Notice} tone="warn" actions=${html`<${Button} onClick=${() => addCheck(commit)}>${t("Add a check")}<//>`}>
            ${t("How would you know that it worked? Without a check, rows end as unverified.")}
          <//>
        `}
        <div class="row end">
          <${LinkButton} kind="primary" href=${link(["workflow", workflow.id, "try"])}>
            ${t("Next: try it")}<${Icon} name="arrow-right" />
          <//>
        </div>
      </div>
      <div class="panes"><${Segments} label=${t("Beside the steps")} options=${PANES} value=${pane} onChange=${setPane} /></div>
      <${Inspector} file=${file} workflow=${workflow} step=${step} remove=${remove} addCheck=${() => addCheck(step)}
        moves=${[-1, 1].map((offset) => neighbour(offset) && (() => move(step, neighbour(offset))))} />
      <${Source} file=${file} workflow=${workflow} step=${step} />
    </div>
  `;
}

/** What the compiler could not decide. Each answer settles it. */
function Question({ file, step: { number, keys, readings } }) {
  const [key, texts] = readings ?? [];
  const settle = (changes) => () => file.revise({ kind: "keys", step: number, keys: { ...changes, doubt: null } });
  const answer = (text) => html`
    <${Button} onClick=${settle({ [key]: text })}><span>${/\{\w/.test(text) ? html`<${Template} text=${text} />` : t("Always “{0}”", html`<${Template} text=${text} />`)}</span><//>
  `;
  return html`
    <${Notice} tone="warn" icon="circle-question-mark" role="group" aria-label=${t("A question about step {0}", number)}>
      <strong>${key ? t("What should this step enter?") : t("Is this step right?")}</strong> <${Message} text=${keys.doubt} />
      <div class="row wrap answers">${key ? texts.map(answer) : html`<${Button} onClick=${settle({})}>${t("It is right")}<//>`}</div>
    <//>
  `;
}
