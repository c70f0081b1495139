// A workflow's steps as sentences in the reader's language, with their parameters marked.

import { html } from "ui/lib/html.js";
import { t } from "ui/lib/text.js";

const TOKEN = /(\{\{|\}\}|\{[^{}]+\})/;
const WILDCARDS = { "{*}": "…", "{#}": "#" };

export const ICONS = {
  click: "mouse-pointer-click", hover: "mouse-pointer", drag: "move", scroll: "mouse", fill: "text-cursor-input", type: "type",
  type_secret: "key-round", choose: "list", tick: "square-check", press: "keyboard", read: "scan-text", upload: "upload",
  launch: "rocket", window: "app-window", expect: "shield-check", if: "split", for_each: "repeat", repeat: "repeat",
  read_table: "table", end: "flag", fail: "circle-exclamation-point",
};

export const plain = (template) => template.replace(/\{([^{}|]+)[^{}]*\}/g, "$1");

/** With `values`, a parameter shows its value in place of its name. */
export function Template({ text, values }) {
  return text.split(TOKEN).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part === "{{" || part === "}}") return part[0];
    if (part in WILDCARDS) return html`<span class="wildcard" title=${part === "{*}" ? t("Any text") : t("Any number")}>${WILDCARDS[part]}</span>`;
    const [name, ...filters] = part.slice(1, -1).split("|").map((piece) => piece.trim());
    const value = values && Object.hasOwn(values, name) && values[name];
    return html`<mark title=${value ? name : null}>${value || name}${filters.length > 0 && html`<small>${filters.join(", ")}</small>`}</mark>`;
  });
}

export function Sentence({ step: { verb, keys }, values }) {
  const text = (template) => html`<b class="quoted"><${Template} text=${template} values=${values} /></b>`;
  const secret = (name) => html`<mark class="secret">${name}</mark>`;

  function target(given) {
    const { role, name, label, below, column, has, nth, picture, in: within } = typeof given === "string" ? { name: given } : given;
    const [kind, called] = [role && t(`role: ${role}`).replace("role: ", ""), name || label];
    let phrase = called ? (kind ? t("the {0} {1}", text(called), kind) : text(called)) : t("the {0}", kind ?? (picture ? t("place in its picture") : t("element")));
    if (name && label) phrase = t("{0} beside {1}", phrase, text(label));
    if (below) phrase = t("{0} below {1}", phrase, text(below));
    if (column) phrase = t("{0} in the column {1}", phrase, text(column));
    for (const inner of [has ?? []].flat()) phrase = t("{0} that has {1}", phrase, inner.name ? text(inner.name) : target(inner));
    if (nth) phrase = t("{0} (number {1})", phrase, nth);
    return within ? t("{0} in {1}", phrase, target(within)) : phrase;
  }

  function windowOf({ app, title, dialog }) {
    const name = title ? text(title) : app && text(app);
    if (!name) return dialog ? t("a dialog") : t("a window");
    return dialog ? t("the dialog {0}", name) : t("the window {0}", name);
  }

  function condition(given, holds = true) {
    const { visible, window, value, is, more_than, less_than, not } = typeof given === "string" ? { value: given } : given;
    if (not) return condition(not, !holds);
    if (visible) return holds ? t("{0} is there", target(visible)) : t("{0} is not there", target(visible));
    if (window) return holds ? t("{0} is in front", windowOf(window)) : t("{0} is not in front", windowOf(window));
    const tests = [is !== undefined && text(is), more_than && t("more than {0}", text(more_than)), less_than && t("less than {0}", text(less_than))];
    const test = tests.filter(Boolean).reduce((all, each) => (all ? t("{0} and {1}", all, each) : each), null) ?? t("yes");
    return holds ? t("{0} is {1}", text(value), test) : t("{0} is not {1}", text(value), test);
  }

  const own = keys[verb];
  const held = (sentence) => (keys.holding ? t("{0}, holding {1}", sentence, html`<kbd>${keys.holding.join("+")}</kbd>`) : sentence);
  const chord = () => html`<kbd>${own.replace(/\b\w/g, (letter) => letter.toUpperCase())}</kbd>`;
  const sentences = {
    click() {
      if (keys.button === "right") return held(t("Right-click {0}", target(own)));
      return held(keys.count > 1 ? t("Click {0} {1} times", target(own), keys.count) : t("Click {0}", target(own)));
    },
    hover: () => t("Point at {0}", target(own)),
    drag: () => held(t("Drag {0} to {1}", target(own), target(keys.to))),
    scroll: () => held(t("Turn the wheel over {0}", target(own))),
    fill() {
      if (keys.secret) return t("Fill {0} with the password {1}", target(own), secret(keys.secret));
      return keys.append ? t("Add {1} to {0}", target(own), text(keys.text)) : t("Fill {0} with {1}", target(own), text(keys.text));
    },
    type: () => t("Type {0}", text(own)),
    type_secret: () => t("Type the password {0}", secret(own)),
    choose: () => t("Choose {0} in {1}", text(keys.option), target(own)),
    tick: () => (!keys.to ? t("Tick {0}", target(own)) : keys.to === "no" ? t("Clear {0}", target(own)) : t("Set {0} to {1}", target(own), text(keys.to))),
    press: () => (keys.times > 1 ? t("Press {0} {1} times", chord(), keys.times) : t("Press {0}", chord())),
    read: () => t("Read {0} as {1}", target(own), html`<mark>${keys.as}</mark>`),
    upload: () => t("Upload {0} with {1}", text(keys.file), target(own)),
    launch: () => t("Start {0}", text(own)),
    window: () => t("Go to {0}", windowOf(own)),
    expect() {
      if (own.file) return t("Check that the file {0} was written", text(own.file));
      if (own.title) return t("Check that the title is {0}", text(own.title));
      return t("Check that the screen shows {0}", text(own.text ?? own.contains));
    },
    if: () => t("If {0}", condition(own)),
    for_each: () => t("For each {0} of {1}", html`<mark>${own}</mark>`, keys.shown ? target(keys.shown) : text(keys.files ?? keys.list)),
    repeat: () => t("Repeat {0} times", text(own)),
    read_table: () => t("Read all of {0}", target(own)),
    end: () => t("End with the answer {0}", text(own)),
    fail: () => t("Stop and fail: {0}", text(own)),
  };
  return html`<span class="sentence">${sentences[verb]()}</span>`;
}
