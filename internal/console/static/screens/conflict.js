// Every write names the version that it started from, so nobody's change is lost unseen.
import { call, callOnce, Code, hasCode, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { dateTime, t } from "../lib/i18n.js";
import { button } from "../ui/controls.js";
import { callout } from "../ui/feedback.js";
import { row, table } from "../ui/list.js";
import { sideOf } from "../ui/values.js";

/** @import {Query} from "../lib/api.js" */
/** @import {Child} from "../lib/dom.js" */

/**
 * @param {Api.Name} name
 * @param {string} key
 */
export function itemRoute({ app, env }, key) {
  return path`/configs/${app}/${env}/items/${key}`;
}

/**
 * @param {Api.Version} theirs
 * @param {Api.Item | undefined} seen
 */
function whatTheyDid(theirs, seen) {
  const by = { name: theirs.operator, time: dateTime(theirs.createdAt) };
  if (theirs.deleted) return t("{name} deleted it on {time}.", by);
  if (seen && theirs.masked) return t("{name} changed this secret on {time}.", by);
  if (theirs.value === seen?.value) return t("{name} changed its description or flags on {time}, and not its value.", by);
  return t("{name} set it on {time}.", by);
}

/**
 * What a conflict shows, and the words of the one button that goes on in spite of it.
 * @typedef {(theirs: Api.Item | undefined) => {differences: Child, proceed: string}} Explain
 */

/**
 * Writes an item if it is still at the version that the person has seen. If it is not, this shows who changed it
 * and how. From then on the dialog's own button and Enter do nothing: only the conflict's button writes.
 * @param {Api.Name} name
 * @param {Api.Item | undefined} item
 * @param {Explain} explain
 */
export function guardedWriter(name, item, explain) {
  const conflict = h("div", { class: "conflict", tabindex: -1 });
  let known = { key: item?.key, version: item?.version ?? 0 };
  let undecided = false;

  /** @param {string} key */
  async function showConflict(key) {
    /** @type {Api.Page<Api.Version>} */
    const { items } = await call("GET", path`/configs/${name.app}/${name.env}/history`, { query: { key, limit: 1 } });
    const [theirs] = items;
    known = { key, version: theirs.deleted ? 0 : theirs.version };
    undecided = true;
    const { differences, proceed } = explain(theirs.deleted ? undefined : theirs);
    const goOn = () => {
      undecided = false;
      fill(conflict);
      conflict.closest("form")?.requestSubmit();
    };
    fill(
      conflict,
      callout(
        "bad",
        h("strong", {}, item ? t("Not saved: this key changed while you had it open") : t("Not saved: this key already exists")),
        h("p", {}, whatTheyDid(theirs, item)),
        differences,
        button(proceed, goOn, "danger"),
      ),
    );
  }

  /** @type {(method: string, key: string, query: Query, body?: object) => Promise<Api.Import | Api.Item | undefined>} */
  const write = async (method, key, query, body) => {
    if (!undecided || key !== known.key) {
      try {
        const headers = { "If-Match": `"${known.key === key ? known.version : 0}"` };
        return await callOnce(method, itemRoute(name, key), { body, headers, query });
      } catch (error) {
        if (!hasCode(error, Code.versionMismatch)) throw error;
      }
      await showConflict(key);
    }
    conflict.focus();
    return undefined;
  };
  return { conflict, write };
}

/**
 * Some versions of an item, each marked where it differs from theirs.
 * @param {([title: string, item: Api.Item] | undefined)[]} versions
 * @param {Api.Item} theirs
 */
export function sideBySide(versions, theirs) {
  const sides = versions.filter((side) => side !== undefined);
  const other = sides.find(([, item]) => item !== theirs)?.[1];
  const cells = sides.map(([, item]) => sideOf(item, item === theirs ? other : theirs));
  const titles = sides.map(([title]) => title);
  return h("div", "list", table("differences", titles, row(...cells)));
}
