// An episode of the library in the viewer, with the means to correct it.

import { Button, Check, Empty, LinkButton, Segments, toast } from "ui/lib/controls.js";
import { forgetDrafts } from "ui/lib/editable.js";
import { queue, useStore } from "ui/lib/hooks.js";
import { html, useEffect, useState } from "ui/lib/html.js";
import { said } from "ui/lib/messages.js";
import { ask, FormDialog } from "ui/lib/overlays.js";
import { t } from "ui/lib/text.js";
import { go, link, useTitle } from "ui/route.js";
import { address, call, get, useGet, work } from "ui/server.js";
import { Viewer } from "ui/viewer/viewer.js";
import { frameAddress } from "ui/views/picture.js";
import { useRedactions } from "ui/views/redactions.js";

const LEVELS = { easy: t("easy"), medium: t("medium"), hard: t("hard") };
const WHILE_RUNNING = 1500;
const inTurn = queue();

export default function Episode({ parts: [id, step = 0], query: { evaluation } }) {
  const { redact } = useStore(work);
  const [isRunning, setRunning] = useState(false);
  const { data, error } = useGet(["episodes", id], { query: { evaluation }, when: redact?.found && redact.id, every: isRunning && WHILE_RUNNING });
  useEffect(() => setRunning(data?.outcome === "running"), [data]);
  useTitle(data ? (data.task ?? id) : error && said(error.problem));
  if (data) return html`<${Opened} loaded=${data} first=${step} evaluation=${evaluation} />`;
  return error && html`
    <${Empty} icon="triangle-exclamation-point" heading=${said(error.problem)} advice=${said(error.remedy)}>
      <${LinkButton} href=${link(["library"])}>${t("Go to the library")}<//>
      ${!evaluation && error.status === 400 && html`<${Button} kind="risky" onClick=${() => askToDelete(id)}>${t("Delete")}<//>`}
    <//>
  `;
}

function Opened({ loaded, first, evaluation }) {
  const [corrected, setCorrected] = useState({});
  const episode = corrected.base === loaded ? corrected.episode : loaded;
  const { id, revision, origin, demonstration, parent } = episode;
  const isCorrectable = !evaluation && episode.outcome !== "running";
  const redactions = useRedactions(episode);
  // A draft may hold what has just been redacted.
  useEffect(() => forgetDrafts(`${id}@${revision - 1}`), [revision]);

  const change = async (parts, json, apply) => {
    const answer = await inTurn(() => call("PATCH", ["episodes", id, ...parts], { json: { ...json, revision } }));
    setCorrected((last) => ({ base: loaded, episode: apply(last.base === loaded ? last.episode : loaded, answer) }));
  };
  const corrections = {
    prefix: `${id}@${revision}`,
    episode: (json) => change([], json, (last, answer) => ({ ...last, ...answer })),
    step: (step, json) =>
      change(["steps", step.id], json, (last, answer) => ({ ...last, steps: last.steps.map((each) => (each.id === step.id ? answer : each)) })),
    // The `finish` that ends a recording is implied, not stored.
    removal: (step) => episode.steps.indexOf(step) < episode.length && redactions.removal(step),
  };
  // Difficulty is no drop-down, which would take the arrow keys for further choices.
  const actions = html`
    ${evaluation && html`<a href=${link(["results", "evaluations", evaluation])}>${t("Its evaluation")}</a>`}
    ${demonstration && html`<a href=${link(["episode", demonstration])}>${t("Its demonstration")}</a>`}
    ${parent && html`<a href=${link(["episode", parent])}>${t("The recording it was cut from")}</a>`}
    ${isCorrectable && origin === "human" && html`
      <${Segments} label=${t("Difficulty")} options=${LEVELS} value=${episode.difficulty}
        onChange=${(difficulty) => corrections.episode({ difficulty })} />
    `}
    ${isCorrectable && episode.task && html`<${Again} episode=${episode} />`}
    <${Button} icon="download" label=${t("Save as one page")} onClick=${() => save(id, evaluation)} />
    ${isCorrectable && html`<${Button} kind="risky" icon="trash" label=${t("Delete")} onClick=${() => askToDelete(id)} />`}
  `;
  return html`
    <${Viewer} episode=${episode} first=${first} frameAddress=${frameAddress({ episode: id, revision, evaluation })}
      stepAddress=${(step) => link(["episode", id, step], { evaluation })} corrections=${isCorrectable && corrections}
      actions=${actions} tools=${isCorrectable ? redactions.tools : null} onRegion=${redactions.onRegion} />
  `;
}

/** A row is run again only from its table, whose journal would otherwise have it done twice. */
function Again({ episode: { id, task, origin, outcome, demonstration } }) {
  const { data } = useGet(["results", "episodes", id]);
  if (!data) return null;
  const { table, row, followed, made, open } = data;
  if (table) {
    const href = link(table.workflow ? ["workflow", table.workflow, "table"] : ["results", "tables", table.id], { row });
    return html`<${LinkButton} icon="table" href=${href}>${row ? t("Row {0} of its table", row) : t("Its table")}<//>`;
  }
  if (followed) return html`<${LinkButton} icon="play" href=${link(["workflow", followed, "try"])}>${t("Run again")}<//>`;
  const compile = async () => {
    const compiled = await call("POST", ["workflows", "compiled", id]);
    if (compiled.remarks.length) toast("warn", said(compiled.remarks.join(" ")));
    go(["workflow", compiled.id]);
  };
  return html`
    <${LinkButton} href=${link(["run"], { task, like: origin === "human" ? id : demonstration, open: open.join("\n") })}>${t("Run again")}<//>
    ${made
      ? html`<${LinkButton} href=${link(["workflow", made])}>${t("Its workflow")}<//>`
      : outcome === "finished" && html`<${Button} onClick=${compile}>${t("Make a workflow")}<//>`}
  `;
}

/** Not by a plain link, which would save a refusal as the file. */
async function save(id, evaluation) {
  const response = await fetch(address(["episodes", id, "page"], { evaluation }));
  if (!response.ok) throw await response.json();
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: `${id}.html` }).click();
  URL.revokeObjectURL(href);
}

async function askToDelete(id) {
  const copies = await get(["episodes", id, "copies"]);
  const Deletion = ({ done }) => {
    const [withCopies, setWithCopies] = useState(false);
    const remove = () => call("DELETE", ["episodes", id], { query: { with_copies: withCopies } }).then(() => go(["library"]));
    return html`
      <${FormDialog} heading=${t("Delete this episode?")} verb=${t("Delete")} kind="danger" done=${done} onSubmit=${remove}>
        <p>${t("Its steps and pictures are deleted for good. Workflows and exports that were made from it remain.")}</p>
        ${copies.length > 0 && html`
          <${Check} checked=${withCopies} onChange=${setWithCopies}>
            ${t("Also delete {0} episode that has the same steps|Also delete {0} episodes that have the same steps", copies.length)}
          <//>
        `}
      <//>
    `;
  };
  await ask(Deletion);
}
