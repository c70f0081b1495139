// State that outlives a component, keys, and what is in view.

import { useEffect, useLayoutEffect, useReducer, useRef, useState } from "ui/lib/html.js";

export class Store extends EventTarget {
  constructor(value) {
    super();
    this.value = value;
  }

  set(value) {
    this.value = value;
    this.dispatchEvent(new Event("change"));
  }
}

export function useStore(store) {
  const [, redraw] = useReducer((count) => count + 1, 0);
  useListener(store, "change", redraw);
  return store.value;
}

export function useLatest(value) {
  const ref = useRef();
  ref.current = value;
  return ref;
}

export function useListener(target, type, listener) {
  const latest = useLatest(listener);
  useLayoutEffect(() => {
    const hear = (event) => latest.current(event);
    target.addEventListener(type, hear);
    return () => target.removeEventListener(type, hear);
  }, [target, type]);
}

/** Calls `keys[event.key]` or `keys["Ctrl+z"]`, unless the key is meant for a field or a dialog. */
export function useShortcuts(keys) {
  useListener(document, "keydown", (event) => {
    const name = `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${event.key}`;
    const isTaken = event.target.closest("textarea, select, input:not([type=range], [type=checkbox])");
    if (isTaken || document.querySelector("dialog[open]") || !Object.hasOwn(keys, name)) return;
    event.preventDefault();
    keys[name](event);
  });
}

/** Whether the element has come near the screen, since `again` last changed. */
export function useNear(ref, again) {
  const [near, setNear] = useState();
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && setNear({ again }), {
      rootMargin: "400px",
    });
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, [again]);
  return Boolean(near) && near.again === again;
}

/** Runs tasks one after another, each whatever became of the last. */
export function queue() {
  let last = Promise.resolve();
  return (task) => {
    const result = last.then(task);
    last = result.catch(() => {});
    return result;
  };
}
