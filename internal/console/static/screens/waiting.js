// The changes to a namespace that are on their way: proposed, scheduled or being rolled out.
import { call, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { links } from "../lib/links.js";
import { callout } from "../ui/feedback.js";
import { importBadge, importTitle, nameOf } from "../ui/status.js";

/** How many changes of each status are shown, and how many keys of each are looked up. */
const [MAX_CHANGES, MAX_KEYS] = [10, 1000];

/**
 * Returns a list of them, and the marks for a key's row. What cannot be read is left out.
 * @param {Api.Name} name
 * @param {AbortSignal} signal
 */
export async function waitingIn(name, signal) {
  /** @type {(route: string, query: import("../lib/api.js").Query) => Promise<any[]>} */
  const itemsOf = (route, query) =>
    call("GET", route, { query, signal }).then(
      ({ items }) => items,
      () => [],
    );
  const ofStatus = (/** @type {Api.Status} */ status) =>
    itemsOf("/imports", { app: name.app, env: name.env, status, limit: MAX_CHANGES });
  /** @type {Api.Import[]} */
  const imports = (await Promise.all([ofStatus("ROLLING"), ofStatus("PROPOSED"), ofStatus("SCHEDULED")])).flat();
  const keysOf = async (/** @type {Api.Import} */ { id }) => {
    /** @type {Api.Diff[]} */
    const diffs = await itemsOf(path`/imports/${id}/changes`, { q: `${nameOf(name)} `, limit: MAX_KEYS });
    return new Set(diffs.filter((diff) => nameOf(diff) === nameOf(name)).map(({ key }) => key));
  };
  const keys = await Promise.all(imports.map(keysOf));
  const lines = imports.map((imp) =>
    h("div", {}, importBadge(imp), " ", h("a", { href: links.import(imp.id) }, importTitle(imp))),
  );
  return {
    summary: lines.length > 0 && callout("info", lines),
    marksOf: (/** @type {string} */ key) =>
      imports.map((imp, i) => keys[i].has(key) && h("a", { href: links.import(imp.id) }, importBadge(imp))),
  };
}
