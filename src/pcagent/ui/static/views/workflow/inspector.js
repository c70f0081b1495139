// One step of a workflow, and all that can be changed about it.

import { Button, Check, Icon } from "ui/lib/controls.js";
import { Editable } from "ui/lib/editable.js";
import { html } from "ui/lib/html.js";
import { ask } from "ui/lib/overlays.js";
import { t } from "ui/lib/text.js";
import { Enlargeable } from "ui/views/picture.js";
import { NewParameterDialog, TargetDialog } from "ui/views/workflow/dialogs.js";
import { showAgain } from "ui/views/workflow/starting.js";

const CLOSE_UP = [760, 320];
const AIMED = ["click", "hover", "fill", "choose", "tick", "read", "upload"];
const WITH_INPUT = [...AIMED, "drag", "scroll", "type", "type_secret", "press", "launch"];
// The keys that hold a text, and what each is called.
const TEXTS = {
  text: t("Text"), type: t("Text"), option: t("Option"), search: t("Search for"), file: t("File"), to: t("Yes or no"),
  name: t("Its name"), label: t("Its label"), below: t("Below"), column: t("Its column"), has: t("In the row that has"),
  title: t("Title"), contains: t("Text"), value: t("Value"), is: t("Is"), more_than: t("More than"), less_than: t("Less than"),
  repeat: t("Times"), files: t("Files"), list: t("List"), launch: t("Program"), end: t("Answer"), fail: t("Reason"), press: t("Keys"),
};

export function Inspector({ file, workflow, step, moves, remove, addCheck }) {
  const { number, verb, keys, picture, where } = step;
  const set = (changes) => file.revise({ kind: "keys", step: number, keys: changes });
  const flag = (key) => ({ checked: keys[key], onChange: (checked) => set({ [key]: checked || null }) });
  const teach = (request) => () => showAgain(file, workflow, request);
  const [isMain, isRun] = [where[0] === "steps" && where.length === 2, where[0] !== "lookup"];
  const texts = textsOf(verb === "tick" ? { to: "yes", ...keys } : keys).sort((a, b) => a.path.length - b.path.length);
  return html`
    <section class="inspector" aria-label=${t("Step {0}", number)}>
      <div class="row">
        <h2 class="grow">${t("Step {0}", number)}</h2>
        <${Button} kind="quiet" icon="arrow-up" label=${t("Move up")} hotkey="Alt+↑" repeats disabled=${!moves[0]} onClick=${() => moves[0]()} />
        <${Button} kind="quiet" icon="arrow-down" label=${t("Move down")} hotkey="Alt+↓" repeats disabled=${!moves[1]}
          onClick=${() => moves[1]()} />
        <${Button} kind="quiet" icon="trash" label=${t("Delete the step")} hotkey="Del" onClick=${remove} />
      </div>
      ${picture
        ? html`<${Enlargeable} picture=${picture} close=${CLOSE_UP} label=${t("The screen at step {0}", number)} />`
        : WITH_INPUT.includes(verb) && html`<div class="screenshot none"><${Icon} name="image-off" />${t("It gets its picture when it is next run.")}</div>`}
      ${texts.map((text) => html`<${Text} key=${`${number} ${text.path}`} file=${file} workflow=${workflow} step=${step} ...${text} />`)}
      ${(WITH_INPUT.includes(verb) || verb === "expect") && html`
        <${Check} ...${flag("optional")}
          hint=${verb === "expect" ? t("If it is not met, the row is unverified.") : t("Go on without it if its target is not there.")}>
          ${t("Optional")}
        <//>
      `}
      ${WITH_INPUT.includes(verb) && html`
        <${Check} ...${flag("commits")} hint=${t("A trial stops before it, and it is never repeated on a guess.")}>
          ${t("It saves or sends")}
        <//>
      `}
      <div class="actions">
        ${AIMED.includes(verb) && picture?.isRecorded && html`
          <${Button} icon="crosshair" onClick=${() => ask(TargetDialog, { file, step })}>${t("Pick another target")}<//>
        `}
        ${!["end", "fail"].includes(verb) && html`<${Button} icon="shield-check" onClick=${addCheck}>${t("Add a check after it")}<//>`}
        ${isRun && (WITH_INPUT.includes(verb) || verb === "expect") && html`
          <${Button} icon="mouse-pointer-click" onClick=${teach({ step: number })}>${t("Show this step again")}<//>
        `}
        ${isRun && !["end", "fail"].includes(verb) && html`
          <${Button} icon="plus" onClick=${teach({ after: number })}>${t("Show steps to follow it")}<//>
        `}
        ${isMain && verb !== "window" && html`
          <${Button} icon="circle-dot" onClick=${teach({ step: number, to_the_end: true })}>${t("Record again from here")}<//>
        `}
      </div>
    </section>
  `;
}

function Text({ file, workflow, step: { number, verb, keys }, path, label, text }) {
  const id = `${workflow.id}/step/${number}/${verb}/${path.join("/")}`;
  const save = (changed) =>
    file.revise(({ steps }) => {
      const now = steps[number - 1];
      if (now?.verb !== verb) throw { problem: t("The steps have changed meanwhile."), remedy: t("Look at the step again.") };
      return { kind: "keys", step: number, keys: { [path[0]]: withAt(now.keys, path, changed)[path[0]], ...(path.length === 1 && { doubt: null }) } };
    });
  const parameterize = () => {
    const { value, selectionStart, selectionEnd } = document.getElementById(id);
    const chosen = value.slice(selectionStart, selectionEnd) || value.replace(/\{[^{}]*\}/g, "\n").split("\n").find((part) => part.trim());
    return ask(NewParameterDialog, { file, step: number, text: chosen?.trim() ?? "", suggestion: keys[verb].label ?? "" });
  };
  const hasWording = path[0] !== "press" && path[0] !== "to" && /[\p{L}\p{N}]/u.test(text.replace(/\{[^{}]*\}/g, ""));
  return html`
    <div class="field">
      <div class="row">
        <span class="grow">${label}</span>
        ${hasWording && html`
          <${Button} kind="link" label=${t("Make a parameter: {0}", label)} onClick=${parameterize}>${t("Make a parameter")}<//>
        `}
      </div>
      <${Editable} key=${id} id=${id} kind="boxed" label=${label} value=${text} save=${save} />
    </div>
  `;
}

/** Each text in a step's keys, with the path that leads to it. */
function textsOf(part, path = []) {
  if (typeof part !== "string") return Object.entries(part ?? {}).flatMap(([key, inner]) => textsOf(inner, [...path, key]));
  const key = path.includes("has") && !["column", "role"].includes(path.at(-1)) ? "has" : path.at(-1);
  return Object.hasOwn(TEXTS, key) ? [{ path, label: TEXTS[key], text: part }] : [];
}

function withAt(part, [key, ...rest], value) {
  if (key === undefined) return value;
  return Array.isArray(part) ? part.with(key, withAt(part[key], rest, value)) : { ...part, [key]: withAt(part[key], rest, value) };
}
