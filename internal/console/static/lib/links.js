// The URL of each screen. They live in the fragment, so the server has one page to serve.
import { path, queryString } from "./api.js";

/** @import {Query} from "./api.js" */

/**
 * What a screen is given. The signal aborts when the person leaves.
 * @typedef {{params: string[], query: Record<string, string>, signal: AbortSignal}} Visit
 */

export const links = {
  upload: "#/import",
  imports: "#/imports",
  namespaces: "#/configs",
  approvals: "#/approvals",
  audit: "#/audit",
  exports: "#/exports",
  newExport: "#/exports/new",
  /** @type {(report: string, query?: Query) => string} */
  report: (report, query) => `#/exports/new${queryString({ report, ...query })}`,
  /** @param {Query} [query] */
  search: (query) => `#/search${queryString(query)}`,
  /** @param {Query} [query] */
  restore: (query) => `#/restore${queryString(query)}`,
  /** @param {string} id */
  import: (id) => path`#/imports/${id}`,
  /** @type {(name: Api.Name, query?: Query) => string} */
  namespace: ({ app, env }, query) => path`#/configs/${app}/${env}` + queryString(query),
  /** @type {(name: Api.Name, key: string) => string} */
  history: ({ app, env }, key) => path`#/configs/${app}/${env}/history` + queryString({ key }),
  /** @type {(name: Api.Name, tab: "layers" | "sets" | "instances" | "access") => string} */
  tab: ({ app, env }, tab) => path`#/configs/${app}/${env}/${tab}`,
  /** @type {(name: Api.Name, other?: string, query?: Query) => string} */
  compare: ({ app, env }, other, query) => path`#/configs/${app}/${env}/compare` + queryString({ with: other, ...query }),
};

/** The screen's URL without its query, and the query. */
export function here() {
  const [, route, search] = /^([^?]*)(.*)$/s.exec(location.hash) ?? [];
  return { route, query: Object.fromEntries(new URLSearchParams(search)) };
}

/**
 * Shows a screen, afresh if it is the current one.
 * @param {string} link
 */
export function go(link) {
  if (link === location.hash) dispatchEvent(new Event("hashchange"));
  else location.hash = link;
}

/**
 * Puts a search or a filter in the URL without showing the screen afresh.
 * @param {Query} changes
 */
export function remember(changes) {
  const { route, query } = here();
  history.replaceState(history.state, "", route + queryString({ ...query, ...changes }));
}

let visits = 0;
addEventListener("hashchange", () => visits++);

/** Returns a function that says whether the person is still on this screen. A slow reply must not take them anywhere if not. */
export function stillHere() {
  const visit = visits;
  return () => visit === visits;
}
