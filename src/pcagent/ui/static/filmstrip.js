// The row of small frames, and the slider above it. Only the tiles in view exist, however long the episode is.

import { fill, h } from "./dom.js";
import { marks } from "./marks.js";
import { t } from "./text.js";

const PITCH = 148;
const THUMBNAIL_WIDTH = 272;
const SPARE = 2;
const TICKS = 400;

export class Filmstrip {
  #steps;
  #frames;
  #go;
  #isFlagged;
  #current = 0;
  #tiles = new Map();
  #scratch = h("canvas");
  #painting = Promise.resolve();
  #track = h(".track");
  #ticks = h(".ticks");
  #strip = h(".strip", { onscroll: () => this.#layOut(), onwheel: (event) => this.#wheel(event) }, this.#track);
  #slider = h("input", { type: "range", "aria-label": t("Step"), oninput: () => this.#go(this.#slider.valueAsNumber) });
  node = h(".filmstrip", h(".slider", this.#ticks, this.#slider), this.#strip);

  constructor(steps, frames, isFlagged, go) {
    [this.#steps, this.#frames, this.#isFlagged, this.#go] = [steps, frames, isFlagged, go];
    this.#slider.max = steps.length - 1;
    this.#strip.tabIndex = -1;
    this.#track.style.width = `${steps.length * PITCH}px`;
    new ResizeObserver(() => this.select(this.#current)).observe(this.#strip);
    this.refresh();
  }

  select(index) {
    this.#slider.value = this.#current = index;
    const strip = this.#strip;
    strip.scrollLeft = Math.min(Math.max(strip.scrollLeft, (index + 2) * PITCH - strip.clientWidth), (index - 1) * PITCH);
    this.#layOut();
  }

  /** After the step at `index` has changed. */
  refresh(index) {
    const last = Math.max(1, this.#steps.length - 1);
    const places = this.#steps.flatMap((step, at) => (this.#isFlagged(step) ? Math.round((TICKS * at) / last) : []));
    fill(this.#ticks, [...new Set(places)].map((place) => h("i", { "--at": place / TICKS })));
    this.#remove(index);
    this.#layOut();
  }

  #layOut() {
    if (!this.#strip.clientWidth) return;
    const first = Math.max(0, Math.floor(this.#strip.scrollLeft / PITCH) - SPARE);
    const end = Math.min(this.#steps.length, first + Math.ceil(this.#strip.clientWidth / PITCH) + 2 * SPARE);
    for (const index of this.#tiles.keys()) if (index < first || index >= end) this.#remove(index);
    for (let index = first; index < end; index++) {
      if (!this.#tiles.has(index)) this.#tiles.set(index, this.#track.appendChild(this.#tile(index)));
      this.#tiles.get(index).setAttribute("aria-current", index === this.#current);
    }
  }

  #remove(index) {
    this.#tiles.get(index)?.remove();
    this.#tiles.delete(index);
  }

  #tile(index) {
    const step = this.#steps[index];
    const canvas = h("canvas", { width: 0 });
    this.#painting = this.#painting.then(() => this.#paint(canvas, step.frame)).catch(() => {});
    return h(
      `button.tile.${step.dropped ? "dropped" : ""}.${this.#isFlagged(step) ? "flagged" : ""}`,
      { tabindex: -1, title: step.action, "--left": `${index * PITCH}px`, onclick: () => this.#go(index) },
      h(".thumbnail", canvas, step.size && marks(step, false)),
      h(".caption", h("b", step.kind === "end" ? "" : step.id), " ", step.action.replace(/ (element|text|key):/, "")),
    );
  }

  /** One at a time, and after the large frame has had its turn. */
  async #paint(canvas, frame) {
    if (!canvas.isConnected || !this.#frames.has(frame)) return;
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    await this.#frames.paint(this.#scratch, frame);
    canvas.width = THUMBNAIL_WIDTH;
    canvas.height = (THUMBNAIL_WIDTH * this.#scratch.height) / this.#scratch.width;
    const context = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "medium" });
    context.drawImage(this.#scratch, 0, 0, canvas.width, canvas.height);
  }

  #wheel(event) {
    if (!event.deltaX) this.#strip.scrollLeft += event.deltaY;
  }
}
