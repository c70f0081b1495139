// The saved workflows or, while there are none, the way to a first one.

import { Badge, Failure, FileButton, Icon, LinkButton } from "ui/lib/controls.js";
import { useStore } from "ui/lib/hooks.js";
import { html } from "ui/lib/html.js";
import { date, dotted, t } from "ui/lib/text.js";
import { go, link, useTitle } from "ui/route.js";
import { call, useGet, work } from "ui/server.js";
import { Thumbnail } from "ui/views/library.js";
import { plain, Template } from "ui/views/workflow/sentences.js";

const PATH = [
  ["mouse-pointer-click", t("Show it once"), t("Do the job as you always do, in your own programs.")],
  ["list-checks", t("Check the steps"), t("Read what was understood, and try it without saving.")],
  ["table", t("Give it a table"), t("It does each row, and checks that the row was saved.")],
  ["download", t("Collect the results"), t("Where it is unsure it stops, and you show it what to do.")],
];

export default function Home() {
  useTitle(t("Workflows"));
  const { run, record } = useStore(work);
  const { data: workflows, error } = useGet(["workflows", ""], { when: record?.made });
  const open = async (file) => go(["workflow", (await call("POST", ["workflows", ""], { query: { name: file.name }, file })).id]);
  const opener = html`<${FileButton} kind="quiet" accept=".yaml,.yml" onFile=${open}>${t("Open a workflow file")}<//>`;
  if (error) return html`<div class="page"><${Failure} error=${error} /></div>`;
  if (!workflows?.length) return workflows && html`<${Welcome}>${opener}<//>`;
  return html`
    <div class="page">
      <div class="row wrap">
        <h1 class="grow">${t("Workflows")}</h1>
        <${LinkButton} kind="quiet" href=${link(["new"], { sample: "yes" })}>${t("Try the sample job")}<//>
        ${opener}
        <${LinkButton} kind="primary" icon="plus" href=${link(["new"])}>${t("New workflow")}<//>
      </div>
      <div class="cards large">
        ${workflows.map((each) => html`<${Card} key=${each.id} ...${each} isRunning=${run?.active && run.workflow === each.id} />`)}
      </div>
    </div>
  `;
}

function Card({ id, name, task, length, table, changed, episode, isBroken, isRunning }) {
  return html`
    <a class="card" href=${link(["workflow", id, table && !isBroken ? "table" : "steps"])}>
      <${Thumbnail} episode=${episode} />
      <h2 title=${task && plain(task)}>${task ? html`<${Template} text=${task} />` : name}</h2>
      <div class="row">
        ${isRunning && html`<${Badge} word="running" />`}
        ${isBroken && html`<${Badge} tone="bad">${t("has a mistake")}<//>`}
        <span class="muted">${dotted(length && t("{0} step|{0} steps", length), table, date(1000 * changed))}</span>
      </div>
    </a>
  `;
}

function Welcome({ children }) {
  return html`
    <div class="welcome">
      <h1>${t("Show it once. It does the rest.")}</h1>
      <p>${t("Do a repetitive job one time while pcagent watches. Then hand it a spreadsheet, and it does the job for every row.")}</p>
      <div class="row wrap">
        <${LinkButton} kind="primary large" icon="play" href=${link(["new"], { sample: "yes" })}>${t("Try the sample job")}<//>
        <${LinkButton} kind="large" href=${link(["new"])}>${t("Start with my own job")}<//>
      </div>
      <ol>
        ${PATH.map(([icon, heading, text]) => html`<li class="panel"><span class="emblem"><${Icon} name=${icon} /></span><h2>${heading}</h2><p>${text}</p></li>`)}
      </ol>
      ${children}
    </div>
  `;
}
