// Starts a run of a task in plain words, and shows its screen and its thoughts as they come.

import { Badge, Button, Check, Failure, Field, Form, LinkButton, Notice } from "ui/lib/controls.js";
import { useStore } from "ui/lib/hooks.js";
import { html, useEffect, useRef, useState } from "ui/lib/html.js";
import { Message, said, worded } from "ui/lib/messages.js";
import { t } from "ui/lib/text.js";
import { link, narrow, useTitle } from "ui/route.js";
import { useGet, work } from "ui/server.js";
import { LiveScreen, Log, Prompt, RunButtons, RunFiles, RunState } from "ui/views/live.js";
import { PlaceFields, useMachine } from "ui/views/place.js";

/** It shows either a run or the form for one, so the two cannot be of different tasks. */
export default function Run({ query }) {
  useTitle(t("Run"));
  const [state, machine] = [useStore(work), useMachine()];
  const [left, setLeft] = useState(null);
  const run = state.run?.job === "task" ? state.run : null;
  if (run && (run.active || (run.id !== left && !query.task))) return html`<${Watched} key=${run.id} run=${run} leave=${() => setLeft(run.id)} />`;
  if (!state.isKnown || !machine) return null;
  const asked = { task: query.task ?? "", like: query.like, place: { private: machine.hasSandbox, open: query.open?.split("\n") ?? [] } };
  return html`<${Request} machine=${machine} first=${query.task || !run ? asked : run.request} />`;
}

function Request({ machine, first }) {
  const [request, setRequest] = useState(first);
  const change = (changes) => setRequest({ ...request, ...changes });
  const submit = async () => {
    await work.start(["work", "run"], request);
    narrow({ task: null, like: null, open: null });
  };
  const advice = machine.model
    ? t("The agent follows the closest demonstration. Where there is none, this model plans: {0}.", machine.model)
    : t("The agent follows the closest demonstration in your library. For tasks that it was never shown, start `pcagent ui` with a model.");
  return html`
    <div class="page narrow">
      <h1>${t("Type a task, and watch it being done")}</h1>
      <p class="muted">${worded(advice)}</p>
      <${Form} class="panel" onSubmit=${submit}>
        <${Field} label=${t("Task")} required placeholder=${t("What should the agent do?")} value=${request.task}
          onInput=${(task) => change({ task })} />
        <${PlaceFields} machine=${machine} place=${request.place} onChange=${(place) => change({ place })} />
        ${first.like && html`
          <${Check} checked=${request.like} onChange=${(checked) => change({ like: checked ? first.like : null })}>
            ${t("Follow the chosen demonstration")}
          <//>
        `}
        <${Check} checked=${request.confirm} onChange=${(confirm) => change({ confirm })}>${t("Ask before each action")}<//>
        <div class="row"><${Button} kind="primary" icon="play">${t("Run")}<//></div>
      <//>
    </div>
  `;
}

function Watched({ run, leave }) {
  const { data: episode } = useGet(run.episode && ["episodes", run.episode], { when: [run.lines.length, run.lines.at(-1), run.active] });
  const feed = useRef();
  useEffect(() => feed.current.lastChild?.scrollIntoView({ block: "nearest" }), [episode?.steps.length]);
  const missed = ({ action, reason }) => html`
    <li class="missed"><span>×</span><div><code>${action}</code><p><${Message} text=${reason} /></p></div></li>
  `;
  const entry = ({ id, misses, thought, action }) => html`
    ${misses.map(missed)}
    <li><a href=${link(["episode", episode.id, id])}>${id}</a><div><p>${thought}</p><code>${action}</code></div></li>
  `;
  // The run indents what is no step: a pause, a crash, or a model that does not answer.
  const news = run.active && !run.question && run.lines.at(-1)?.match(/^ {5}(?!not done|the model:)(.*)/)?.[1];
  const isOver = !run.active && episode && episode.outcome !== "running";
  return html`
    <div class="session">
      <header class="row wrap">
        ${run.active ? html`<${RunState} run=${run} />` : isOver && html`<${Badge} word=${episode.outcome} />`}
        <h1 class="grow clipped" title=${run.request.task}>${run.request.task}</h1>
        ${isOver && html`<${LinkButton} href=${link(["episode", episode.id, "end"])}>${t("Open the episode")}<//>`}
        ${run.active ? html`<${RunButtons} run=${run} />` : html`<${Button} kind="primary" onClick=${leave}>${t("New run")}<//>`}
      </header>
      <div class="banner">
        ${run.active && html`<${Prompt} run=${run} isOnThisScreen=${!run.request.place.private} />`}
        ${news && html`<${Notice} role="status"><${Message} text=${news} /><//>`}
        ${run.error && html`<${Failure} error=${run.error} />`}
        ${!run.active && !run.error && !run.episode && html`<${Notice}>${t("The run was stopped before it began.")}<//>`}
        ${isOver && !run.error && html`<${Ending} episode=${episode} run=${run} />`}
      </div>
      <div class="live">${(run.active || run.pictured) && html`<${LiveScreen} run=${run} />`}</div>
      <section class="side">
        <ol class="feed" ref=${feed} tabindex="0" aria-label=${t("Steps")}>${episode?.steps.map(entry)}${episode?.end.misses.map(missed)}</ol>
        <${Log} run=${run} />
      </section>
    </div>
  `;
}

function Ending({ episode: { answer, end }, run }) {
  const text = [answer, end.evidence && t("Verified: {0}.", said(end.evidence)), said(end.reason)].filter(Boolean).join(" ");
  return (text || run.files?.length > 0) && html`<${Notice} role="status">${worded(text)}<${RunFiles} run=${run} /><//>`;
}
