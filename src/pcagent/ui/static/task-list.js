// A list of tasks to demonstrate, and how far the person has come with it.

import { fill, fillLazily, h } from "./dom.js";
import { call, get } from "./server.js";
import { t } from "./text.js";
import { badge, button, failure, reporting } from "./widgets.js";

export function taskList(start) {
  const node = h(".panel");
  const chooser = h("input", { type: "file", hidden: true, onchange: reporting(replace) });

  async function replace() {
    const [file] = chooser.files;
    chooser.value = "";
    await call("PUT", ["task-list"], { query: { name: file.name }, file });
    await show();
  }

  function row({ id, text, level, files, state }) {
    const reject = () => call("POST", ["task-list", id, "bad"]).then(show);
    return h(
      "li.row",
      h(".grow", h("p.prose", text), files && h("p.muted", t("Files: {0}", files))),
      level && h("span.muted", t(level)),
      state ? badge(state) : button(t("Bad task"), reject, { kind: "quiet" }),
      button(state ? t("Again") : t("Start"), () => start(id)),
    );
  }

  async function show() {
    const { name, tasks, error } = (await get(["task-list"]).catch((error) => ({ error }))) ?? {};
    const [open, done] = [true, false].map((wanted) => tasks?.filter(({ state }) => !state === wanted));
    const choose = button(name ? t("Choose another file") : t("Choose a file"), () => chooser.click());
    const progress = tasks && h("span.muted", t("{0} of {1} done", done.length, tasks.length));
    fill(
      node,
      h(".row", h("h2.grow", name ?? t("Or work through a list")), progress, choose, chooser),
      error && failure(error),
      tasks
        ? fillLazily(h("ul.tasks"), [...open, ...done], row)
        : h("p.muted", t("A text file with one task a line, a table with a column named task, or PC Tracker's JSON.")),
    );
  }

  show();
  return node;
}
