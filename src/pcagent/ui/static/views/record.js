// Records a demonstration in any of the three modes, for the library.

import { Badge, Button, Failure, Field, Form, LinkButton, Notice, Segments, Select } from "ui/lib/controls.js";
import { useStore } from "ui/lib/hooks.js";
import { html, useState } from "ui/lib/html.js";
import { worded } from "ui/lib/messages.js";
import { t } from "ui/lib/text.js";
import { link, narrow, useTitle } from "ui/route.js";
import { call, useGet, work } from "ui/server.js";
import { PlaceFields, useMachine } from "ui/views/place.js";
import { Recording } from "ui/views/recording.js";
import { TaskList } from "ui/views/task-list.js";

const MODES = { given: t("A given task"), free: t("A free task"), endless: t("No task") };
const ADVICE = {
  given: t("Say what you are about to do. Text that you type and that also stands here can be changed in later runs."),
  free: t("Do something that you often do, and say afterwards what it was."),
  endless: t("Work as usual for as long as you like. `pcagent annotate` later cuts the recording into tasks."),
};
const LEVELS = { "": t("Difficulty"), easy: t("easy"), medium: t("medium"), hard: t("hard") };

export default function Record({ query }) {
  useTitle(t("Record"));
  const [{ record, isKnown }, machine] = [useStore(work), useMachine()];
  const [task, setTask] = useState("");
  const [place, setPlace] = useState({ private: false, open: [] });
  const mode = Object.hasOwn(MODES, query.mode) ? query.mode : "given";
  if (record?.active) return html`<${Recording} record=${record} />`;
  const start = (brief) => work.start(["work", "record"], { ...brief, place });
  return isKnown && machine && html`
    <div class="page narrow">
      <h1>${t("Record")}</h1>
      <p class="muted">
        ${t("A recording goes into the library, to train a model or to be followed. For a job that you repeat, start a {0}.", html`<a href=${link(["new"])}>${t("new workflow")}</a>`)}
      </p>
      ${record && !record.request.for_a_workflow && html`<${Outcome} key=${record.id} record=${record} />`}
      <${Form} class="panel" onSubmit=${() => start({ task: mode === "given" ? task : null, endless: mode === "endless" })}>
        <${Segments} label=${t("Mode")} options=${MODES} value=${mode} onChange=${(chosen) => narrow({ mode: chosen })} />
        <p>${worded(ADVICE[mode])}</p>
        ${mode === "given" && html`
          <${Field} label=${t("Task")} required placeholder=${t("Make a poster for Alan Kay")} value=${task} onInput=${setTask} />
        `}
        <${PlaceFields} machine=${machine} place=${place} onChange=${setPlace} byHand />
        <div class="row"><${Button} kind="primary" icon="circle-dot">${t("Start recording")}<//></div>
      <//>
      ${mode === "given" && html`<${TaskList} start=${(id) => start({ task_id: id })} />`}
    </div>
  `;
}

function Outcome({ record: { error, ending, saved = [], request } }) {
  if (error) return html`<${Failure} error=${error} />`;
  if (!saved.length) return html`<${Notice}>${ending === "discard" ? t("Discarded.") : t("Nothing was recorded.")}<//>`;
  return html`
    <div class="panel">
      <div class="row">
        <${Badge} word=${{ fail: "failed", interrupt: "interrupted" }[ending] ?? "finished"} />
        <h2 class="grow">${t("Saved {0} episode|Saved {0} episodes", saved.length)}</h2>
        <${LinkButton} href=${link(["episode", saved.at(-1)])}>${t("Look through it")}<//>
      </div>
      ${ending === "discard" && html`<p>${t("What came after was discarded.")}</p>`}
      ${!request.endless && html`<${Description} id=${saved[0]} />`}
    </div>
  `;
}

function Description({ id }) {
  const { data: episode, reload } = useGet(["episodes", id]);
  const [changes, setChanges] = useState({});
  const [isSaved, setSaved] = useState(false);
  if (!episode) return null;
  if (isSaved) return html`<p role="status">${episode.task}</p>`;
  const save = async () => {
    await call("PATCH", ["episodes", id], { json: { ...changes, revision: episode.revision } });
    await reload();
    setSaved(true);
  };
  return html`
    <${Form} class="row wrap bottom" onSubmit=${save}>
      <${Field} label=${t("What was the task?")} required value=${changes.task ?? episode.task ?? ""}
        onInput=${(task) => setChanges({ ...changes, task })} />
      <${Select} label=${t("Difficulty")} options=${LEVELS} value=${changes.difficulty ?? episode.difficulty}
        onChange=${(level) => setChanges({ ...changes, difficulty: level || null })} />
      <${Button} kind="primary">${t("Save")}<//>
    <//>
  `;
}
