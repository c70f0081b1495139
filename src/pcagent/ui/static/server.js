// Talks to the server, and keeps up with the work that it has under way.

import { Store } from "ui/lib/hooks.js";
import { useEffect, useRef, useState } from "ui/lib/html.js";
import { t } from "ui/lib/text.js";
import { path } from "ui/route.js";

export const MAX_MEGABYTES = 50;
const BUSY_POLL = 250;
const IDLE_POLL = 2000;
// A slow answer is asked for less often, so that looking at a long table does not slow down its run.
const REST_FACTOR = 5;

// Unlike a cookie, what is stored here is kept from the other ports of this host.
const printed = new URLSearchParams(location.search).get("token");
if (printed) localStorage.setItem("token", printed);

export const address = (parts, query) => `/api${path(parts, { ...query, token: localStorage.getItem("token") })}`;

/** Throws `{problem, remedy}`. */
export async function call(method, parts, { query, json, file } = {}) {
  if (file?.size > MAX_MEGABYTES << 20) throw { problem: t("{0} is over {1} MB.", file.name, MAX_MEGABYTES), remedy: t("Split it.") };
  const headers = { "Content-Type": file ? "application/octet-stream" : "application/json" };
  const response = await fetch(address(parts, query), { method, headers, body: file ?? JSON.stringify(json) }).catch(() => {
    throw { problem: t("The server does not answer."), remedy: t("Start `pcagent ui` again, and open the new address.") };
  });
  if (response.ok) return response.json();
  const unexpected = { problem: t("The server met an error of its own."), remedy: t("Its terminal says more.") };
  throw { status: response.status, ...(await response.json().catch(() => unexpected)) };
}

export const get = (parts, query) => call("GET", parts, { query });

/** Gives `{data, error, reload}`. It asks again when `when` changes, and `every` so many milliseconds. */
export function useGet(parts, { query, every, when } = {}) {
  const [state, setState] = useState({});
  const reload = useRef();
  useEffect(() => {
    let [timer, latest] = [];
    reload.current = async () => {
      const [began, own] = [performance.now(), (latest = {})];
      const answer = await get(parts, query).then((data) => ({ data }), (error) => ({ error }));
      if (latest !== own) return;
      // What was shown stays while the server is away.
      setState((last) => (answer.error && !answer.error.status && "data" in last ? last : answer));
      clearTimeout(timer);
      if (every) timer = setTimeout(reload.current, Math.max(every, REST_FACTOR * (performance.now() - began)));
    };
    if (parts) reload.current();
    return () => {
      clearTimeout(timer);
      latest = null;
    };
  }, [parts && address(parts, query), every, JSON.stringify(when)]);
  return { ...state, reload: () => reload.current() };
}

/** By kind: `run`, `record` and `redact`. Also an `error` while the server is away, and whether it `isKnown` yet. */
class Work extends Store {
  #timer;
  #polling = Promise.resolve();

  /** One after another, so that an old answer cannot overtake a newer one. */
  refresh() {
    return (this.#polling = this.#polling.then(() => this.#poll()));
  }

  async #poll() {
    const state = { ...(await get(["work"]).catch((error) => ({ error }))), isKnown: true };
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.refresh(), Object.values(state).some((each) => each.active) ? BUSY_POLL : IDLE_POLL);
    if (JSON.stringify(state) !== JSON.stringify(this.value)) this.set(state);
  }

  /** Gives the new work's id. */
  async start(parts, json) {
    const id = await call("POST", parts, { json });
    await this.refresh();
    return id;
  }

  order({ id, asked }, name, more) {
    return this.start(["work", id, "commands"], { name, question: asked, ...more });
  }
}

export const work = new Work({});
