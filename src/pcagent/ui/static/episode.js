// An episode of the library in the viewer, with the means to correct it.

import { h } from "./dom.js";
import { Redactions } from "./redactions.js";
import { address, call, get, link } from "./server.js";
import { t } from "./text.js";
import { Viewer } from "./viewer.js";
import { button, confirmation, empty, reporting, segments } from "./widgets.js";

export async function episodeView({ parts: [id, step = 0], query: { evaluation }, signal, reload }) {
  const route = ["episodes", id];
  const removal = button(t("Delete"), () => askToDelete(route), { kind: "risky" });
  const episode = await get(route, { evaluation }).catch((error) => ({ error }));
  if (episode.error) {
    if (evaluation || episode.error.status !== 400) throw episode.error;
    return { title: id, node: empty(episode.error.problem, episode.error.remedy, removal) };
  }

  const correctable = !evaluation && episode.outcome !== "running";
  const redactions = new Redactions(id, () => viewer, reload, signal);
  const corrections = {
    episode: (json) => call("PATCH", route, { json }),
    step: async (step, json) => viewer.update(step, await call("PATCH", [...route, "steps", step.id], { json })),
    // The `finish` that ends a recording is implied, not stored.
    removeButton: (step) => episode.steps.indexOf(step) < episode.length && redactions.stepButton(step),
  };
  const saving = { href: address([...route, "page"], { evaluation }), download: `${id}.html` };
  const viewer = new Viewer(episode, {
    frameAddress: (name) => address([...route, "frames", name], { evaluation }),
    stepAddress: (step) => link(["episode", id, step], { evaluation }),
    step,
    signal,
    corrections: correctable && corrections,
    tools: correctable && redactions.buttons(),
    actions: [
      relatives(episode, evaluation),
      episode.outcome === "running" && button(t("Reload"), reload),
      correctable && difficulty(episode, corrections),
      correctable && episode.task && h("a.button", { href: rerun(episode) }, t("Run again")),
      h("a.button", saving, t("Save as one page")),
      correctable && removal,
    ],
  });
  return { title: episode.task ?? id, node: viewer.node };
}

function rerun({ id, task, origin, demonstration }) {
  return link(["run"], { task, like: origin === "human" ? id : demonstration });
}

function relatives({ demonstration, parent }, evaluation) {
  return [
    evaluation && h("a", { href: link(["results", "evaluations", evaluation]) }, t("Its evaluation")),
    demonstration && h("a", { href: link(["episode", demonstration]) }, t("Its demonstration")),
    parent && h("a", { href: link(["episode", parent]) }, t("The recording it was cut from")),
  ];
}

function difficulty({ difficulty, origin }, corrections) {
  // Not a drop-down, which would take the arrow keys for further choices.
  const levels = { easy: t("easy"), medium: t("medium"), hard: t("hard") };
  const rate = reporting((level) => corrections.episode({ difficulty: level }));
  return origin === "human" && segments(t("Difficulty"), levels, difficulty, rate);
}

function askToDelete(route) {
  const warning = t("Its steps and pictures are deleted for good. Episodes that were cut from it, and exports, remain.");
  confirmation(t("Delete this episode?"), warning, t("Delete"), async () => {
    await call("DELETE", route);
    location.hash = link(["library"]);
  });
}
