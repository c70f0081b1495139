// One large frame. A click shows it at full size, and a region can be dragged out on it.

import { fill, h, svg } from "./dom.js";
import { box } from "./marks.js";
import { t } from "./text.js";

export class Screen {
  #frames;
  #view;
  #canvas = h("canvas", { role: "img" });
  #overlay = h(".overlay");
  #picture = h(".picture", { hidden: true, onclick: (event) => this.#zoom(event) }, this.#canvas, this.#overlay);
  #absence = h("p.absence", { hidden: true });
  node = h(".screen", this.#picture, this.#absence);

  constructor(frames, label) {
    this.#frames = frames;
    this.#canvas.setAttribute("aria-label", label);
  }

  /** The marks change together with the picture under them. */
  async show(view, ...marks) {
    this.#view = view;
    let absence = this.#frames.has(view?.frame) ? "" : t("No picture was kept of this moment.");
    try {
      if (!absence) await this.#frames.paint(this.#canvas, view.frame);
    } catch {
      absence = t("This picture cannot be read. Reload the page, or restore the episode from a copy.");
    }
    if (this.#view !== view) return;
    this.#picture.style.setProperty("--width", this.#canvas.width);
    this.#picture.style.setProperty("--height", this.#canvas.height);
    fill(this.#overlay, marks);
    fill(this.#absence, absence).hidden = !absence;
    this.#picture.hidden = Boolean(absence);
    this.node.dataset.frame = absence ? "" : view.frame;
  }

  /** Calls back with the left, top, right and bottom of each region that is dragged out, until `signal`. */
  pickRegion(picked, signal) {
    const sheet = svg("svg.marks.picker", { viewBox: `0 0 ${this.#canvas.width} ${this.#canvas.height}` });
    let start;
    const region = (event) => {
      const [xs, ys] = this.#pointOf(event).map((end, axis) => [start[axis], end].sort((a, b) => a - b));
      return [xs[0], ys[0], xs[1], ys[1]];
    };
    sheet.onclick = (event) => event.stopPropagation();
    sheet.onpointerdown = (event) => {
      start = this.#pointOf(event);
      sheet.setPointerCapture(event.pointerId);
    };
    sheet.onpointermove = (event) => start && fill(sheet, box(region(event)));
    sheet.onpointerup = (event) => {
      const [left, top, right, bottom] = start ? region(event) : [];
      start = null;
      // Later, so that the click which follows still falls on the sheet.
      if (right > left && bottom > top) setTimeout(picked, 0, [left, top, right, bottom]);
    };
    this.#picture.append(sheet);
    signal.addEventListener("abort", () => sheet.remove());
  }

  #pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.#canvas.getBoundingClientRect();
    const within = (share, side) => Math.round(Math.min(Math.max(share, 0), 1) * side);
    return [within((clientX - left) / width, this.#canvas.width), within((clientY - top) / height, this.#canvas.height)];
  }

  #zoom(event) {
    const [x, y] = this.#pointOf(event);
    this.node.classList.toggle("zoomed");
    this.node.scrollTo(x - this.node.clientWidth / 2, y - this.node.clientHeight / 2);
  }
}
