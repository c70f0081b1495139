// Removes text, a region or a step from an episode, for good.

import { h, shortcuts } from "./dom.js";
import { work } from "./server.js";
import { t } from "./text.js";
import { button, confirmation, dialog, failure, notice, toast } from "./widgets.js";

export class Redactions {
  #id;
  #viewer;
  #reload;
  #signal;

  constructor(id, viewer, reload, signal) {
    [this.#id, this.#viewer, this.#reload, this.#signal] = [id, viewer, reload, signal];
  }

  buttons() {
    return [button(t("Redact text"), () => this.#askForText()), button(t("Redact a region"), () => this.#pickRegion())];
  }

  stepButton({ id }) {
    const warning = t("Its input and picture are removed for good. Later pictures may still show what it typed.");
    const ask = () => confirmation(t("Remove step {0}?", id), warning, t("Remove"), () => this.#redact({ steps: [id] }));
    return button(t("Remove for good"), ask, { kind: "risky" });
  }

  #askForText() {
    const field = h("input", { required: true, autocomplete: "off", spellcheck: "false", "aria-label": t("Text") });
    const warning = t(
      "It is removed for good from every step, and blackened wherever it can be read in a picture. OCR can miss some, so look through the pictures afterwards.",
    );
    confirmation(t("Redact text"), warning, t("Redact"), () => this.#redact({ texts: [field.value] }), field);
  }

  #pickRegion() {
    const viewer = this.#viewer();
    const picking = new AbortController();
    const signal = AbortSignal.any([picking.signal, this.#signal]);
    const picked = (region) => {
      picking.abort();
      this.#askForRegion(region);
    };
    const typeIt = () => picked(viewer.step.boxes[0] ?? [0, 0, 100, 100]);
    const choices = [button(t("Type its edges"), typeIt), button(t("Cancel"), () => picking.abort())];
    const hint = h(".row.toolbar", h("strong.grow", t("Drag over what is to be blackened.")), choices);
    viewer.modes.choose("before");
    viewer.toolbar.replaceWith(hint);
    choices[0].focus();
    signal.addEventListener("abort", () => hint.replaceWith(viewer.toolbar));
    shortcuts({ Escape: () => picking.abort() }, signal);
    viewer.screen.pickRegion(picked, signal);
  }

  #askForRegion(region) {
    const fields = region.map((value) => h("input", { type: "number", required: true, value }));
    const labels = [t("Left"), t("Top"), t("Right"), t("Bottom")].map((name, index) => h("label", name, fields[index]));
    const redact = () => this.#redact({ regions: [fields.map((field) => field.valueAsNumber)] });
    const warning = t("These pixels are blackened for good, in every picture of the episode.");
    confirmation(t("Redact a region"), warning, t("Redact"), redact, h(".edges", labels));
  }

  async #redact(what) {
    await work.start(["episodes", this.#id, "redaction"], what);
    const bar = h("progress");
    const waiting = dialog(t("Redacting…"), bar, h(".row.end", button(t("Cancel"), () => work.order("redact", "stop"))));
    waiting.oncancel = (event) => event.preventDefault();
    const done = new AbortController();
    work.watch(({ redact: { active, progress, found, error } }) => {
      if (progress) bar.value = progress[0] / progress[1];
      if (active) return;
      done.abort();
      waiting.close();
      if (error) toast(failure(error));
      if (found) toast(report(found));
      if (!this.#signal.aborted) this.#reload();
    }, done.signal);
  }
}

function report({ steps, mentions, frames }) {
  if (!(steps || mentions || frames)) return notice("warn", t("Nothing was found. If you can see it, redact its region."));
  return notice("good", t("Steps removed: {0}. Mentions removed: {1}. Pictures blackened: {2}.", steps, mentions, frames));
}
