// Steps through an episode. The server's page and the single file that `show --html` writes both use it.

import { details, tokensOf } from "./details.js";
import { fill, h, shortcuts } from "./dom.js";
import { editButton } from "./editable.js";
import { Filmstrip } from "./filmstrip.js";
import { Frames } from "./frames.js";
import { marks } from "./marks.js";
import { Screen } from "./screen.js";
import { date, duration, t } from "./text.js";
import { badge, button, dialog, notice, segments, toast, toneOf } from "./widgets.js";

// Browsers refuse to change the address as fast as a key repeats.
const ADDRESS_DELAY = 120;

export class Viewer {
  #episode;
  #steps;
  #frames;
  #options;
  #index;
  #mode = "before";
  #filmstrip;
  #after;
  #sharedMark;
  #addressTimer;
  #title = h(".title");
  #position = h("h2", { "aria-live": "polite" });
  #details = h(".details", { onedited: () => this.#showDetailsUnlessEditing() });
  #screens = h(".screens");

  /**
   * `options` has `frameAddress(name)`, `stepAddress(id)`, the `step` to begin at and a `signal` that ends it. The
   * server's page adds `corrections`, and buttons as `actions` and `tools`.
   */
  constructor(episode, options) {
    [this.#episode, this.#options, this.#steps] = [episode, options, withEnding(episode)];
    this.#frames = new Frames(episode.frames, options.frameAddress);
    this.screen = new Screen(this.#frames, t("The screen before this step"));
    this.#after = new Screen(this.#frames, t("The screen after this step"));
    // This mark is about the episode, and singles none out.
    this.#sharedMark = `the episode ended as ${episode.outcome}`;
    this.#filmstrip = new Filmstrip(this.#steps, this.#frames, this.#isFlagged, (index) => this.#go(index));
    const modes = { before: t("Before"), after: t("After"), both: t("Both") };
    this.modes = segments(t("Screen"), modes, this.#mode, (mode) => this.#go(this.#index, mode));
    this.toolbar = h(".row.toolbar", this.modes, h(".grow"), options.tools);
    this.node = h(
      ".viewer",
      h("header", h(".grow", this.#title, this.#summary()), h(".row", options.actions)),
      h(".stage", this.toolbar, this.#screens),
      h("aside", this.#navigation(), this.#details),
      this.#filmstrip.node,
    );
    this.#showTitle();
    this.#listen();
    this.goTo(options.step);
  }

  get step() {
    return this.#steps[this.#index];
  }

  /** To the step with that id or, if it is gone, the next. */
  goTo(id) {
    const index = id === "end" ? -1 : this.#steps.findIndex((step) => !(step.id < Number(id)));
    this.#go(index < 0 ? this.#steps.length - 1 : index);
  }

  /** Takes a step as the server has it after a correction. */
  update(step, { misses, ...corrected }) {
    Object.assign(step, corrected);
    this.#filmstrip.refresh(this.#steps.indexOf(step));
    if (step === this.step) this.#showDetailsUnlessEditing();
  }

  /** A field that is open has text in it. Each calls this as it closes. */
  #showDetailsUnlessEditing() {
    if (!this.#details.querySelector(".editor")) this.#showDetails();
  }

  #isFlagged = ({ flags, misses, mark, dropped, roundTrip }) =>
    !dropped && Boolean(flags.length || misses.length || roundTrip === "astray" || (mark && mark !== this.#sharedMark));

  get #following() {
    return this.#steps[this.#index + 1] ?? this.#episode.end;
  }

  #go(index, mode = this.#mode) {
    [this.#index, this.#mode] = [Math.min(Math.max(index, 0), this.#steps.length - 1), mode];
    const { step } = this;
    if (mode !== "after") this.screen.show(step, step.size && marks(step));
    if (mode !== "before") this.#after.show(this.#following);
    if (this.#screens.dataset.mode !== mode) {
      fill(this.#screens, mode !== "after" && this.screen.node, mode !== "before" && this.#after.node).dataset.mode = mode;
    }
    this.#showDetails();
    this.#details.scrollTop = 0;
    this.#filmstrip.select(this.#index);
    for (const offset of [1, 2, -1]) this.#frames.prefetch(this.#steps[this.#index + offset]?.frame);
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => {
      if (!this.#options.signal?.aborted) history.replaceState(null, "", this.#options.stepAddress(step.id));
    }, ADDRESS_DELAY);
  }

  #goToFlagged(direction) {
    const count = this.#steps.length;
    const order = this.#steps.map((_, offset) => (this.#index + direction * (offset + 1) + count) % count);
    const found = order.find((index) => this.#isFlagged(this.#steps[index]));
    if (found === undefined) toast(notice("good", t("No step is flagged.")));
    else this.#go(found);
  }

  #showDetails() {
    const { step } = this;
    const focused = this.#details.contains(document.activeElement) && document.activeElement.dataset.key;
    const { steps, length } = this.#episode;
    fill(this.#position, this.#index < length ? t("Step {0} of {1}", step.id, steps[length - 1].id) : t("The end"));
    fill(this.#details, details(step, this.#following, this.#options.corrections));
    if (focused) this.#buttonFor(focused)?.focus();
  }

  #buttonFor(key) {
    return this.#details.querySelector(`[data-key="${key}"]:not([hidden])`);
  }

  #showTitle() {
    const { task } = this.#episode;
    const shown = h(`h1.${task ? "" : "muted"}`, { title: task }, task ?? t("No task"));
    const save = async ([text]) => {
      await this.#options.corrections.episode({ task: text });
      this.#episode.task = text;
      this.#showTitle();
    };
    fill(this.#title, shown, this.#options.corrections && editButton(t("Task"), shown, [task ?? ""], save));
  }

  #summary() {
    const { outcome, origin, length, seconds, created, planner, answer, end } = this.#episode;
    const tokens = tokensOf(this.#steps);
    const facts = [t(origin), t("{0} step|{0} steps", length), duration(seconds), date(created), planner];
    const verdict = [answer && t("Answer: {0}", answer), end.evidence && t("Verified: {0}.", end.evidence), end.reason];
    const said = verdict.filter(Boolean).join(" ");
    return [
      h(".row.facts", badge(outcome), [...facts, tokens && t("Tokens: {0}", tokens)].filter(Boolean).join(" · ")),
      said && h(`p.verdict.${toneOf(outcome)}`, said),
    ];
  }

  #navigation() {
    return h(
      ".row.navigation",
      button("‹", () => this.#go(this.#index - 1), { "aria-label": t("Previous step"), key: "←" }),
      button("›", () => this.#go(this.#index + 1), { "aria-label": t("Next step"), key: "→" }),
      this.#position,
      button(t("Next flagged"), () => this.#goToFlagged(1), { key: "f" }),
      button("?", () => this.#help(), { kind: "quiet", "aria-label": t("Keys"), key: "?" }),
    );
  }

  #listen() {
    const by = (offset) => () => this.#go(this.#index + offset);
    const keys = {
      ArrowLeft: by(-1),
      ArrowRight: by(1),
      PageUp: by(-10),
      PageDown: by(10),
      Home: by(-Infinity),
      End: by(Infinity),
      b: () => this.modes.choose(this.#mode === "before" ? "after" : "before"),
      f: () => this.#goToFlagged(1),
      F: () => this.#goToFlagged(-1),
      "?": () => this.#help(),
    };
    for (const key of "deg") keys[key] = () => this.#buttonFor(key)?.click();
    shortcuts(keys, this.#options.signal);
  }

  #help() {
    const rows = [
      ["← →", t("Previous and next step")],
      ["PgUp PgDn", t("Ten steps")],
      ["Home End", t("First and last step")],
      ["b", t("Before or after")],
      ["f F", t("Next and previous flagged step")],
      ...(this.#options.corrections ? [["d", t("Drop or restore the step")], ["g e", t("Edit the target or the thought")]] : []),
    ];
    const list = h("dl", rows.map(([keys, what]) => [h("dt", keys.split(" ").map((key) => h("kbd", key))), h("dd", what)]));
    const element = dialog(t("Keys"), list, h(".row.end", button(t("Close"), () => element.close())));
  }
}

/** The last screen gets a place of its own, unless a `finish` or `fail` already shows it. */
function withEnding({ steps, end }) {
  if (["finish", "fail"].includes(steps.at(-1)?.kind) && !end.misses.length) return steps;
  const none = Object.fromEntries(["points", "boxes", "flags", "attempts", "feedback", "branches"].map((name) => [name, []]));
  return [...steps, { ...none, ...end, id: "end", kind: "end", action: t("The last screen") }];
}
