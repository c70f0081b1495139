// Every episode as a card, with search, filters and totals.

import { overview } from "./charts.js";
import { fill, fillLazily, h, shortcuts } from "./dom.js";
import { address, get, link } from "./server.js";
import { date, duration, t } from "./text.js";
import { badge, empty, reporting, select } from "./widgets.js";

// These come first, so that a library which the server has not read yet still opens at once.
const FIRST = 24;
const ANNOTATION = {
  none: t("not annotated"),
  partial: t("partly annotated"),
  rules: t("annotated by rule"),
  full: t("annotated"),
};
const named = (...words) => Object.fromEntries(words.map((word) => [word, t(word)]));
const FILTERS = {
  origin: [t("Any origin"), named("human", "agent", "imported")],
  outcome: [t("Any outcome"), named("finished", "unverified", "failed", "stuck", "stopped", "interrupted", "running", "damaged")],
  annotation: [t("Any annotation"), ANNOTATION],
};

export async function libraryView({ query, signal }) {
  let { total, episodes } = await get(["episodes"], { limit: FIRST });
  if (!total) return { title: t("Library"), node: nothingYet() };
  const [aside, grid, status] = [h("aside"), h(".cards"), h("span.muted", { role: "status" })];
  const cards = new Map();
  const cardOf = (episode) => cards.get(episode.id) ?? cards.set(episode.id, card(episode)).get(episode.id);

  function show() {
    const found = episodes.filter(matcher(query));
    const complete = episodes.length === total;
    fill(status, complete ? t("{0} of {1}", found.length, total) : t("Reading {0} episodes…", total));
    fill(aside, complete && overview(found));
    const focused = document.activeElement;
    fillLazily(grid, found, cardOf);
    if (grid.contains(focused)) focused.focus();
    const clear = h("a.button", { href: link(["library"]) }, t("Show all"));
    if (complete && !found.length) fill(grid, empty(t("No episode matches"), t("Try fewer words or filters."), clear));
  }

  function narrow(name, value) {
    query[name] = value;
    history.replaceState(null, "", link(["library"], query));
    show();
  }

  const oninput = () => narrow("search", search.value);
  const search = h("input.grow", { type: "search", placeholder: t("Search tasks and ids"), value: query.search, oninput });
  search.ariaLabel = search.placeholder;
  const filters = Object.entries(FILTERS).map(([name, [any, options]]) =>
    select(any, { "": any, ...options }, query[name], (value) => narrow(name, value)),
  );
  shortcuts({ "/": () => search.focus() }, signal);
  show();
  if (episodes.length < total) {
    reporting(async () => {
      ({ total, episodes } = await get(["episodes"]));
      show();
    })();
  }
  return { title: t("Library"), node: h(".library", aside, h("section", h(".row.filters", search, filters, status), grid)) };
}

function matcher(query) {
  const words = (query.search ?? "").toLowerCase().split(/\s+/);
  const filters = Object.keys(FILTERS).filter((name) => query[name]);
  return (episode) => {
    const text = `${episode.task ?? ""} ${episode.id}`.toLowerCase();
    return words.every((word) => text.includes(word)) && filters.every((name) => episode[name] === query[name]);
  };
}

function card({ id, task, origin, outcome, length, seconds, created, annotation }) {
  const src = address(["episodes", id, "thumbnail"]);
  return h(
    "a.card",
    { href: link(["episode", id]) },
    h(".thumbnail", h("img", { loading: "lazy", alt: "", src, onerror: (event) => event.target.remove() })),
    h(`h2.${task ? "" : "muted"}`, { title: task }, task ?? t("No task")),
    h(".row", badge(outcome), origin && badge(origin), annotation && h("span.muted", ANNOTATION[annotation])),
    h("p.muted", created ? [t("{0} step|{0} steps", length), duration(seconds), date(created)].join(" · ") : id),
  );
}

function nothingYet() {
  return empty(
    t("No episodes yet"),
    t("Show pcagent a task once, and it can do it again with other values. `pcagent import` adds other people's recordings."),
    h("a.button.primary", { href: link(["record"]) }, t("Record a task")),
    h("a.button", { href: link(["run"]) }, t("Run one with a model")),
  );
}
