// A list of tasks to demonstrate, and how far the person has come with it.

import { Badge, Button, Failure, FileButton } from "ui/lib/controls.js";
import { Store, useStore } from "ui/lib/hooks.js";
import { html, useState } from "ui/lib/html.js";
import { t } from "ui/lib/text.js";
import { call, useGet } from "ui/server.js";

const BATCH = 50;
// These stay open, and come after the others.
const skipped = new Store([]);

export function TaskList({ start }) {
  const { data, error, reload } = useGet(["task-list"]);
  const [later, [shown, setShown]] = [useStore(skipped), useState(BATCH)];
  const { name, tasks } = data ?? {};
  const replace = (file) => call("PUT", ["task-list"], { query: { name: file.name }, file }).then(reload);
  const mark = (id, state) => call("PUT", ["task-list", id], { json: { state } }).then(reload);
  const skip = (id) => skipped.set([...later.filter((other) => other !== id), id]);
  // A bad task keeps its place, with the button that undoes that.
  const rank = ({ id, state }) => (state && state !== "bad" ? later.length : later.indexOf(id));

  const row = ({ id, text, level, files, state }) => html`
    <li class="row wrap" key=${id}>
      <div class="grow">
        <p class=${state === "bad" ? "prose muted" : "prose"}>${text}</p>${files && html`<p class="muted">${t("Files: {0}", files)}</p>`}
      </div>
      ${level && html`<span class="muted">${t(level)}</span>`}
      ${state ? html`<${Badge} word=${state} />` : html`
        <${Button} kind="quiet" onClick=${() => mark(id, "bad")}>${t("Bad task")}<//>
        <${Button} kind="quiet" onClick=${() => skip(id)}>${t("Skip")}<//>
      `}
      ${state === "bad"
        ? html`<${Button} onClick=${() => mark(id, null)}>${t("Undo")}<//>`
        : html`<${Button} onClick=${() => start(id)}>${state ? t("Again") : t("Start")}<//>`}
    </li>
  `;
  return html`
    <div class="panel">
      <div class="row wrap">
        <h2 class="grow">${name ?? t("Or work through a list")}</h2>
        ${tasks && html`<span class="muted">${t("{0} of {1} done", tasks.filter(({ state }) => state).length, tasks.length)}</span>`}
        <${FileButton} onFile=${replace}>${name ? t("Choose another file") : t("Choose a file")}<//>
      </div>
      ${error && html`<${Failure} error=${error} />`}
      ${tasks
        ? html`<ul class="tasks">${tasks.toSorted((a, b) => rank(a) - rank(b)).slice(0, shown).map(row)}</ul>`
        : html`<p class="muted">${t("A text file with one task a line, a table with a column named task, or PC Tracker's JSON.")}</p>`}
      ${tasks?.length > shown && html`<${Button} onClick=${() => setShown(shown + BATCH)}>${t("Show more")}<//>`}
    </div>
  `;
}
