// Puts frames together from an episode's own files: a whole picture, then patches laid over it.

import { queue } from "ui/lib/hooks.js";

const KEPT_PIXELS = 60_000_000;

const bitmaps = new Map(); // By address. The least recently used comes first.
const painted = new WeakMap();
const scratch = document.createElement("canvas");
const inTurn = queue();
let pixels = 0;

export class Frames {
  #files = new Map();

  /** `address` gives the URL of a file's name, such as 000008+640+96.webp. */
  constructor(names, address) {
    for (const name of names) {
      const [number, ...corner] = name.match(/\d+/g).map(Number);
      this.#files.set(number, { address: address(name), corner });
    }
  }

  has(number) {
    return this.#files.has(number);
  }

  prefetch(number) {
    if (this.has(number)) this.#load(number).catch(() => {});
  }

  /** Resolves to false if the canvas was asked for another frame meanwhile. Rejects if a file is missing or damaged. */
  async paint(canvas, number) {
    const state = painted.get(canvas) ?? {};
    painted.set(canvas, state);
    const wanted = (state.wanted = {});
    const layers = await this.#load(number);
    if (state.wanted !== wanted) return false;
    const context = canvas.getContext("2d", { alpha: false });
    for (const { bitmap, corner } of layers.slice(layers.findIndex((layer) => layer.address === state.shown) + 1)) {
      if (!corner.length && (canvas.width !== bitmap.width || canvas.height !== bitmap.height)) {
        Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
      }
      context.drawImage(bitmap, corner[0] ?? 0, corner[1] ?? 0);
    }
    state.shown = layers.at(-1).address;
    return true;
  }

  /**
   * Paints a part of a frame, up to `widest` pixels across, and gives that part's left, top, width and height. `part`
   * is given the frame's size. Such paintings wait for each other, and for a large frame.
   */
  paintPart(canvas, number, widest, part = (width, height) => [0, 0, width, height]) {
    return inTurn(async () => {
      if (!canvas.isConnected) return null;
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      await this.paint(scratch, number);
      const region = part(scratch.width, scratch.height);
      canvas.width = Math.min(widest, region[2]);
      canvas.height = (canvas.width * region[3]) / region[2];
      const context = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "medium" });
      context.drawImage(scratch, ...region, 0, 0, canvas.width, canvas.height);
      return region;
    });
  }

  async #load(last) {
    const layers = [];
    for (let number = last; !layers.length || layers[0].corner.length; number--) {
      if (!this.has(number)) throw new Error(`Frame ${number} is missing.`);
      layers.unshift(this.#files.get(number));
    }
    return Promise.all(layers.map(async (layer) => ({ ...layer, bitmap: await bitmapAt(layer.address) })));
  }
}

function bitmapAt(address) {
  const entry = bitmaps.get(address) ?? fetched(address);
  bitmaps.delete(address);
  bitmaps.set(address, entry);
  for (const [oldest, each] of bitmaps) {
    if (pixels <= KEPT_PIXELS) break;
    if (each.pixels) bitmaps.delete(oldest);
    pixels -= each.pixels;
  }
  return entry.bitmap;
}

function fetched(address) {
  const entry = { pixels: 0 };
  entry.bitmap = fetch(address)
    .then((response) => response.blob())
    .then(createImageBitmap);
  entry.bitmap.then(
    ({ width, height }) => (pixels += entry.pixels = width * height),
    () => bitmaps.delete(address),
  );
  return entry;
}
