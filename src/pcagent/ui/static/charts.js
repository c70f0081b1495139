// The library's totals and its two charts.

import { h } from "./dom.js";
import { duration, number, percent, t } from "./text.js";

const LENGTHS = [5, 10, 20, 50, 100, Infinity];

const sum = (values) => values.reduce((total, value) => total + value, 0);

export function overview(episodes) {
  const total = (count) => sum(episodes.map(count));
  const figures = [
    [number(episodes.length), t("episodes")],
    [number(total(({ length }) => length)), t("steps")],
    [duration(total(({ seconds }) => seconds ?? 0)), t("of work")],
    [percent(total(({ outcome }) => outcome === "finished") / (episodes.length || 1)), t("finished")],
  ];
  return [
    h(".totals", figures.map(([figure, label]) => h("", h("strong", figure), label))),
    chart("columns", t("Steps an episode"), lengths(episodes), number),
    chart("bars", t("Actions"), actions(episodes), (count, all) => percent(count / all)),
  ];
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

function chart(kind, heading, rows, write) {
  const counts = rows.map(([, count]) => count);
  const bar = ([label, count]) =>
    h(
      "li",
      { title: number(count), "--share": count / Math.max(1, ...counts) },
      h("span", label),
      h("i"),
      h("b", write(count, sum(counts))),
    );
  return h("figure", h("h3", heading), h(`ul.${kind}`, rows.map(bar)));
}
