// The frame round every view, and the choice of view by the address.

import { fill, h } from "./dom.js";
import { episodeView } from "./episode.js";
import { libraryView } from "./library.js";
import { recordView } from "./record.js";
import { resultsView } from "./results.js";
import { runView } from "./run.js";
import { work } from "./server.js";
import { t } from "./text.js";
import { empty, failure, preferences } from "./widgets.js";

const VIEWS = { library: libraryView, episode: episodeView, record: recordView, run: runView, results: resultsView };
const TABS = { library: t("Library"), record: t("Record"), run: t("Run"), results: t("Results") };

const tabs = new Map(Object.entries(TABS).map(([name, label]) => [name, h("a", { href: `#/${name}` }, label)]));
const outage = h(".outage", { role: "alert" });
const main = h("main", { tabindex: -1 });
let leaving = new AbortController();

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const url = new URL(location.hash.slice(1) || "/library", location.origin);
  const [, name, ...parts] = url.pathname.split("/");
  document.querySelector("dialog")?.close();
  for (const [each, tab] of tabs) tab.setAttribute("aria-current", each === (name === "episode" ? "library" : name) ? "page" : "false");
  const context = { query: Object.fromEntries(url.searchParams), signal, reload: show };
  const view = Object.hasOwn(VIEWS, name) ? VIEWS[name] : libraryView;
  const { title, node } = await view({ ...context, parts: parts.map(decodeURIComponent) }).catch((error) => {
    if (!error.problem) throw error;
    const back = h("a.button", { href: "#/library" }, t("Go to the library"));
    return { title: error.problem, node: empty(error.problem, error.remedy, back) };
  });
  if (signal.aborted) return;
  // The recorder knows this window by the end of its title, and systems cut a long one short.
  document.title = `${title.slice(0, 100)} · pcagent`;
  fill(main, node).focus();
  main.scrollTop = 0;
}

// The token is in a cookie by now. Left in the address, it would show in recordings.
history.replaceState(null, "", `/${location.hash}`);
const brand = h("a.brand", { href: "#/library" }, h("img", { src: "icon.svg", alt: "" }), "pcagent");
fill(document.body, h("header.bar", brand, h("nav", [...tabs.values()]), h(".grow"), preferences()), outage, main);
work.watch((state) => {
  fill(outage, state.error && failure(state.error));
  for (const kind of ["run", "record"]) {
    tabs.get(kind).dataset.state = !state[kind]?.active ? "" : state[kind].question ? "asking" : "busy";
  }
});
work.refresh();
addEventListener("hashchange", show);
show();
