// Every episode as a card, with search, filters and totals.

import { Badge, Empty, Failure, LinkButton, Select } from "ui/lib/controls.js";
import { useNear, useShortcuts } from "ui/lib/hooks.js";
import { html, useEffect, useLayoutEffect, useMemo, useRef, useState } from "ui/lib/html.js";
import { date, dotted, duration, t } from "ui/lib/text.js";
import { link, narrow, useTitle } from "ui/route.js";
import { address, useGet } from "ui/server.js";
import { Overview } from "ui/views/charts.js";

// These come first, so that a library which the server has not read yet still opens at once.
const BATCH = 24;
// An id begins with its date, so a shorter number is a word of a task.
const SHORTEST_ID = 8;
const ANNOTATION = { none: t("not annotated"), partial: t("partly annotated"), rules: t("annotated by rule"), full: t("annotated") };
const named = (...words) => Object.fromEntries(words.map((word) => [word, t(word)]));
const FILTERS = {
  origin: [t("Any origin"), named("human", "agent", "imported")],
  outcome: [t("Any outcome"), named("finished", "unverified", "failed", "stuck", "stopped", "interrupted", "running", "damaged")],
  annotation: [t("Any annotation"), ANNOTATION],
};

// Where the reader was when they opened an episode.
let left = null;

export default function Library({ query }) {
  useTitle(t("Library"));
  const newest = useGet(["episodes"], { query: { limit: BATCH } });
  const all = useGet(["episodes"]);
  const [back] = useState(() => (left?.hash === location.hash ? left : null));
  const [shown, setShown] = useState(back?.shown ?? BATCH);
  const [node, search, end] = [useRef(), useRef(), useRef()];
  const { total, episodes = [] } = all.data ?? newest.data ?? {};
  const found = useMemo(() => episodes.filter(matcher(query)), [episodes, query]);
  const isWhole = episodes.length === total;
  const needsMore = useNear(end, `${shown} ${found.length}`);

  useShortcuts({ "/": () => search.current?.focus() });
  useEffect(() => void (needsMore && shown < found.length && setShown(shown + BATCH)), [needsMore, shown]);
  useLayoutEffect(() => void (isWhole && back && node.current?.parentNode.scrollTo(0, back.top)), [isWhole]);

  if (newest.error) return html`<div class="page"><${Failure} error=${newest.error} /></div>`;
  if (!total) return total === 0 && html`<${NothingYet} />`;
  const remember = () => (left = { hash: location.hash, shown, top: node.current.parentNode.scrollTop });
  return html`
    <div class="library" ref=${node}>
      <h1 class="unseen">${t("Library")}</h1>
      <section>
        <div class="row filters">
          <input class="grow" type="search" ref=${search} aria-label=${t("Search tasks and ids")} placeholder=${t("Search tasks and ids")}
            value=${query.search ?? ""} onInput=${(event) => narrow({ search: event.target.value })} />
          ${Object.entries(FILTERS).map(([name, [any, options]]) => html`
            <${Select} label=${any} options=${{ "": any, ...options }} value=${query[name]} onChange=${(value) => narrow({ [name]: value })} />
          `)}
          <span class="muted" role="status">${isWhole ? t("{0} of {1}", found.length, total) : t("Reading {0} episodes…", total)}</span>
        </div>
        <div class="cards" onClick=${remember}>${found.slice(0, shown).map((episode) => html`<${Card} key=${episode.id} ...${episode} />`)}</div>
        ${isWhole && !found.length && html`
          <${Empty} icon="search" heading=${t("No episode matches")} advice=${t("Try fewer words or filters.")}>
            <${LinkButton} href=${link(["library"])}>${t("Show all")}<//>
          <//>
        `}
        <div ref=${end} />
      </section>
      <div class="overview">${isWhole && html`<${Overview} episodes=${found} />`}</div>
    </div>
  `;
}

function matcher(query) {
  const words = (query.search ?? "").toLowerCase().split(/\s+/);
  const filters = Object.keys(FILTERS).filter((name) => query[name]);
  const isIn = (word, { task, id }) =>
    (task ?? "").toLowerCase().includes(word) || (word.length >= SHORTEST_ID && id.includes(word)) || id.endsWith(`-${word}`);
  return (episode) => words.every((word) => isIn(word, episode)) && filters.every((name) => episode[name] === query[name]);
}

export function Thumbnail({ episode }) {
  const image = html`
    <img loading="lazy" alt="" src=${address(["episodes", episode, "thumbnail"])} onError=${(event) => (event.target.hidden = true)} />
  `;
  return html`<div class="thumbnail">${episode && image}</div>`;
}

function Card({ id, task, origin, outcome, length, seconds, created, annotation }) {
  return html`
    <a class="card" href=${link(["episode", id])}>
      <${Thumbnail} episode=${id} />
      <h2 class=${task ? "" : "muted"} title=${task}>${task ?? (created ? t("No task") : t("It cannot be opened"))}</h2>
      <div class="row">
        <${Badge} word=${outcome} />${origin && html`<${Badge} word=${origin} />`}<span class="muted">${ANNOTATION[annotation]}</span>
      </div>
      <p class="muted">${created ? dotted(t("{0} step|{0} steps", length), duration(seconds), date(created)) : id}</p>
    </a>
  `;
}

function NothingYet() {
  return html`
    <${Empty} icon="film" heading=${t("No episodes yet")} advice=${t("Every recording and every run is kept here, with a picture of each step.")}>
      <${LinkButton} kind="primary" href=${link(["record"])}>${t("Record a task")}<//>
      <${LinkButton} href=${link(["run"])}>${t("Run one with a model")}<//>
    <//>
  `;
}
