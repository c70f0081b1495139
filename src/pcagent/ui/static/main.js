// The frame round every view, and the choice of view by the address.

import { Empty, Failure, Preferences } from "ui/lib/controls.js";
import { useStore } from "ui/lib/hooks.js";
import { html, render, useEffect, useErrorBoundary, useRef, useState } from "ui/lib/html.js";
import { Overlays } from "ui/lib/overlays.js";
import { t } from "ui/lib/text.js";
import { link, route } from "ui/route.js";
import { work } from "ui/server.js";

// Each view's module, and the tab that it is under.
const VIEWS = {
  workflows: ["home", "workflows"],
  new: ["new", "workflows"],
  workflow: ["workflow/workflow", "workflows"],
  library: ["library", "library"],
  episode: ["episode", "library"],
  record: ["record", "record"],
  run: ["run", "run"],
  results: ["results", "results"],
};
const TABS = { workflows: t("Workflows"), library: t("Library"), record: t("Record"), run: t("Run"), results: t("Results") };

function App() {
  const [{ name, parts, query, visit }, state] = [useStore(route), useStore(work)];
  const [module, tab] = VIEWS[Object.hasOwn(VIEWS, name) ? name : "workflows"];
  // A workflow keeps its undo and its drafts from one of its tabs to the next.
  const key = name === "workflow" ? parts[0] : visit;
  const main = useRef();
  useEffect(() => main.current.focus(), [key]);
  return html`
    <header class="bar">
      <a class="brand" href=${link(["workflows"])}><img src="icon.svg" alt="" /><span>pcagent</span></a>
      <nav aria-label=${t("Views")}>
        ${Object.entries(TABS).map(([each, label]) => html`<a href=${link([each])} aria-current=${each === tab ? "page" : null}>${label}</a>`)}
      </nav>
      <${Activity} ...${state} />
      <${Preferences} />
    </header>
    ${state.error && html`<div class="outage" role="alert"><${Failure} error=${state.error} /></div>`}
    <main tabindex="-1" ref=${main} key=${key}><${Lazy} key=${module} module=${module} parts=${parts} query=${query} /></main>
    ${state.redact && html`<${Lazy} module="redacting" work=${state.redact} />`}
    <${Overlays} />
  `;
}

/** Leads back to the work that is under way, from any view. */
function Activity({ run, record }) {
  if (record?.active) {
    return html`<a class="activity bad" href=${link([record.request.for_a_workflow ? "new" : "record"])}>${t("Recording")}</a>`;
  }
  if (!run?.active) return null;
  const isWaiting = run.question || run.turn || run.pause === "paused";
  const href = link(run.workflow ? ["workflow", run.workflow, run.job === "try" ? "try" : "table"] : ["run"]);
  return html`<a class="activity ${isWaiting ? "warn" : "busy"}" href=${href}>${isWaiting ? t("Waiting for you") : t("Running")}</a>`;
}

function Lazy({ module, ...props }) {
  const [loaded, setLoaded] = useState();
  const [fault] = useErrorBoundary(reportError);
  useEffect(() => void import(`ui/views/${module}.js`).then(setLoaded, () => setLoaded({})), []);
  if (!fault && (!loaded || loaded.default)) return loaded && html`<${loaded.default} ...${props} />`;
  return html`
    <${Empty} icon="triangle-exclamation-point" heading=${t("This view could not be shown")}
      advice=${t("Nothing is lost, and work that is under way goes on.")}>
      <button onClick=${() => location.reload()}>${t("Reload")}</button>
    <//>
  `;
}

// The token is stored by now. Left in the address, it would show in recordings.
history.replaceState(null, "", `/${location.hash}`);
render(html`<${App} />`, document.getElementById("root"));
work.refresh();
