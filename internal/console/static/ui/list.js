// Tables that the server pages. The browser holds one page, however long the list is.
import { call, passing } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { failure, loading } from "./feedback.js";

/** @import {Query} from "../lib/api.js" */
/** @import {Child} from "../lib/dom.js" */

/**
 * @param {string} style
 * @param {string[]} titles
 * @param {Child} rows
 */
export function table(style, titles, rows) {
  const head = h(
    "tr",
    {},
    titles.map((title) => h("th", { scope: "col" }, title)),
  );
  return h("table", style, h("thead", {}, head), h("tbody", {}, rows));
}

/** @param {Child[]} cells */
export function row(...cells) {
  return h(
    "tr",
    {},
    cells.map((cell) => h("td", {}, cell)),
  );
}

/**
 * @template T
 * @typedef {object} ListOptions
 * @property {string} route
 * @property {() => Query} [query]
 * @property {number} [limit]
 * @property {(items: T[], page: Api.Page<T>) => Child} draw
 * @property {() => Child} none what to show when there are no items
 * @property {(item: T) => boolean} [live] the page refreshes itself while this is true of an item
 * @property {AbortSignal} signal
 */

/**
 * @template T
 * @param {ListOptions<T>} options
 * @returns {{element: HTMLElement, restart: () => Promise<void>, refresh: () => Promise<void>, onFirstPage: () => boolean}}
 */
export function pagedList({ route, query, limit = 50, draw, none, live, signal }) {
  const element = h("div", "list", loading());
  let trail = [""]; // the cursor of each page up to the one shown
  let request = new AbortController();
  let shown = "";
  let timer = 0;
  signal.addEventListener("abort", () => request.abort());

  /**
   * @param {string[]} cursors
   * @param {boolean} [quietly]
   */
  async function load(cursors, quietly) {
    clearTimeout(timer);
    request.abort();
    if (signal.aborted) return;
    const mine = (request = new AbortController());
    const later = () => void (timer = setTimeout(() => load(cursors, true), 1000));
    element.ariaBusy = quietly ? null : "true";
    try {
      /** @type {Api.Page<T>} */
      let page = { items: [], nextCursor: cursors.at(-1) };
      // A filtered page may be empty and still have a next.
      do page = await call("GET", route, { query: { ...query?.(), limit, cursor: page.nextCursor }, signal: mine.signal });
      while (page.items.length === 0 && page.nextCursor);
      trail = cursors;
      const json = JSON.stringify(page);
      if (!quietly || json !== shown) fill(element, page.items.length > 0 ? draw(page.items, page) : none(), pager(page));
      shown = json;
      if (live && page.items.some(live)) later();
    } catch (error) {
      if (mine.signal.aborted) return;
      shown = "";
      fill(
        element,
        failure(error, () => load(cursors)),
      );
      if (quietly && passing(error)) later();
    }
    element.ariaBusy = null;
  }

  /** @param {string[]} cursors */
  async function turn(cursors) {
    await load(cursors);
    if (element.getBoundingClientRect().top < 0) element.parentElement?.scrollIntoView();
  }

  /** @param {Api.Page<T>} page */
  function pager({ nextCursor }) {
    if (trail.length === 1 && !nextCursor) return null;
    return h(
      "div",
      "pager",
      h("span", {}, t("Page {n}", { n: trail.length })),
      h("button", { disabled: trail.length === 1, onclick: () => turn(trail.slice(0, -1)) }, t("Previous")),
      h("button", { disabled: !nextCursor, onclick: () => turn([...trail, nextCursor ?? ""]) }, t("Next")),
    );
  }

  load(trail);
  return { element, restart: () => load([""]), refresh: () => load(trail), onFirstPage: () => trail.length === 1 };
}
