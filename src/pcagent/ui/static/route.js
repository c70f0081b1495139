// The address after the #: which view is shown, and of what.

import { Store } from "ui/lib/hooks.js";
import { useEffect } from "ui/lib/html.js";

/** Joins a route's parts, none of which can add a part of its own. Empty values of `query` are left out. */
export function path(parts, query = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `/${parts.map(encodeURIComponent).join("/")}${search && `?${search}`}`;
}

export const link = (parts, query) => `#${path(parts, query)}`;
export const go = (parts, query) => void (location.hash = link(parts, query));

function parsed(visit) {
  const [pathname, search] = location.hash.slice(2).split("?");
  const [name, ...parts] = pathname.split("/").map(decodeURIComponent);
  return { name, parts, query: Object.fromEntries(new URLSearchParams(search)), visit };
}

export const route = new Store(parsed(0));
addEventListener("hashchange", () => route.set(parsed(route.value.visit + 1)));

/** Changes the query of the view that is shown, and adds no entry to the history. */
export function narrow(changes) {
  const { name, parts, query, visit } = route.value;
  history.replaceState(null, "", link([name, ...parts], { ...query, ...changes }));
  route.set(parsed(visit));
}

/** The recorder knows this window by the end of its title, and systems cut a long one short. */
export function useTitle(title) {
  useEffect(() => void (title && (document.title = `${title.slice(0, 100)} · pcagent`)), [title]);
}
