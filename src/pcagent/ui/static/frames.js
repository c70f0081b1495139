// Puts frames together from an episode's own files: a whole picture, then patches laid over it.

const KEPT_PIXELS = 60_000_000;

export class Frames {
  #files = new Map();
  #bitmaps = new Map(); // The least recently used comes first.
  #pixels = 0;
  #painted = new WeakMap();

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
    const state = this.#painted.get(canvas) ?? {};
    this.#painted.set(canvas, state);
    state.wanted = number;
    const layers = await this.#load(number);
    if (state.wanted !== number) return false;
    const context = canvas.getContext("2d", { alpha: false });
    for (const { bitmap, corner } of layers.slice(layers.findIndex((layer) => layer.number === state.shown) + 1)) {
      if (!corner.length && (canvas.width !== bitmap.width || canvas.height !== bitmap.height)) {
        Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
      }
      context.drawImage(bitmap, corner[0] ?? 0, corner[1] ?? 0);
    }
    state.shown = number;
    return true;
  }

  async #load(last) {
    const layers = [];
    for (let number = last; !layers.length || layers[0].corner.length; number--) {
      if (!this.has(number)) throw new Error(`Frame ${number} is missing.`);
      layers.unshift({ number, ...this.#files.get(number) });
    }
    return Promise.all(layers.map(async (layer) => ({ ...layer, bitmap: await this.#bitmap(layer.address) })));
  }

  #bitmap(address) {
    const entry = this.#bitmaps.get(address) ?? this.#fetch(address);
    this.#bitmaps.delete(address);
    this.#bitmaps.set(address, entry);
    for (const [oldest, { pixels }] of this.#bitmaps) {
      if (this.#pixels <= KEPT_PIXELS) break;
      if (pixels) this.#bitmaps.delete(oldest);
      this.#pixels -= pixels;
    }
    return entry.bitmap;
  }

  #fetch(address) {
    const entry = { pixels: 0 };
    entry.bitmap = fetch(address)
      .then((response) => response.blob())
      .then(createImageBitmap);
    entry.bitmap.then(
      ({ width, height }) => (this.#pixels += entry.pixels = width * height),
      () => this.#bitmaps.delete(address),
    );
    return entry;
  }
}
