// The library's totals and its two charts.

import { html } from "ui/lib/html.js";
import { duration, number, percent, t } from "ui/lib/text.js";

const LENGTHS = [5, 10, 20, 50, 100, Infinity];

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Nothing is known of a damaged episode, so it counts for nothing. */
export function Overview({ episodes: all }) {
  const episodes = all.filter(({ outcome }) => outcome !== "damaged");
  const total = (count) => sum(episodes.map(count));
  const steps = total(({ length }) => length);
  const figures = [
    [number(episodes.length), t("episode|episodes", episodes.length)],
    [number(steps), t("step|steps", steps)],
    [duration(total(({ seconds }) => seconds)), t("of work")],
    [episodes.length > 0 && percent(total(({ outcome }) => outcome === "finished") / episodes.length), t("finished")],
  ];
  return html`
    <div class="panel totals">${figures.map(([figure, label]) => figure && html`<div><strong>${figure}</strong>${label}</div>`)}</div>
    ${steps > 0 && html`
      <${Chart} kind="columns" heading=${t("Steps an episode")} rows=${lengths(episodes)} write=${number} />
      <${Chart} kind="bars" heading=${t("Actions")} rows=${actions(episodes)} write=${(count) => percent(count / steps)} />
    `}
  `;
}

function lengths(episodes) {
  return LENGTHS.map((most, index) => {
    const over = LENGTHS[index - 1] ?? -1;
    const count = episodes.filter(({ length }) => length > over && length <= most).length;
    return [most === Infinity ? `>${over}` : `${over + 1}–${most}`, count];
  });
}

function actions(episodes) {
  const counts = new Map();
  for (const [kind, count] of episodes.flatMap(({ actions }) => Object.entries(actions))) {
    counts.set(kind, (counts.get(kind) ?? 0) + count);
  }
  return [...counts].sort((a, b) => b[1] - a[1]).map(([kind, count]) => [t(kind.replace("_", " ")), count]);
}

function Chart({ kind, heading, rows, write }) {
  const most = Math.max(1, ...rows.map(([, count]) => count));
  const bar = ([label, count]) => html`
    <li title=${number(count)} style=${{ "--share": count / most }}><span>${label}</span><i /><b>${write(count)}</b></li>
  `;
  return html`<figure class="panel"><h2 class="label">${heading}</h2><ul class=${kind}>${rows.map(bar)}</ul></figure>`;
}
