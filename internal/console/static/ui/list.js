// Tables that the server pages. The browser holds one page, however long the list is.
import { call, passing, queryString } from "../lib/api.js";
import { fill, h, update } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { remember } from "../lib/links.js";
import { failure, loading } from "./feedback.js";
import { nameOf } from "./status.js";

/** @import {Query} from "../lib/api.js" */
/** @import {Child} from "../lib/dom.js" */

/**
 * In a narrow list each row becomes a card, whose cells show their columns' titles.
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
  const body = h("tbody", {}, rows);
  for (const cell of body.querySelectorAll("td")) cell.dataset.label = titles[cell.cellIndex];
  return h("table", style, h("thead", {}, head), body);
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
 * A row that keeps its place, its buttons and the focus when its list is drawn again.
 * @param {string} key
 * @param {Child[]} cells
 */
export function keyedRow(key, ...cells) {
  const element = row(...cells);
  element.dataset.key = key;
  return element;
}

/**
 * Rows under a heading for each namespace.
 * @template {Api.Name} T
 * @param {T[]} items
 * @param {number} columns
 * @param {(item: T) => HTMLElement} draw
 */
export function byNamespace(items, columns, draw) {
  return items.flatMap((item, i) => [
    (i === 0 || nameOf(items[i - 1]) !== nameOf(item)) &&
      h("tr", "group", h("th", { colspan: columns, scope: "colgroup" }, nameOf(item))),
    draw(item),
  ]);
}

/**
 * Returns a function that changes a list's filter, puts it in the URL, and starts the list again.
 * @template {Query} F
 * @param {F} filter
 * @param {{restart: () => unknown}} list
 */
export function narrowing(filter, list) {
  return (/** @type {Partial<F>} */ change) => {
    remember(Object.assign(filter, change));
    return list.restart();
  };
}

/**
 * @template T
 * @typedef {object} ListOptions
 * @property {string} route
 * @property {() => Query} [query]
 * @property {string} [edition] changes when the same route and query come to have other cursors
 * @property {number} [limit]
 * @property {(items: T[], page: Api.Page<T>) => Child} draw
 * @property {(page: Api.Page<T>) => Child} none what to show when there are no items
 * @property {(item: T) => boolean} [live] the page refreshes itself, and does so more often while this is true of an item
 * @property {AbortSignal} signal
 */

/**
 * @template T
 * @param {ListOptions<T>} options
 * @returns {{element: HTMLElement, restart: () => Promise<void>, refresh: () => Promise<void>, onFirstPage: () => boolean}}
 */
export function pagedList({ route, query, edition, limit = 50, draw, none, live, signal }) {
  const element = h("div", "list", loading());
  // The browser's history keeps the trail, so that Back returns to the same page.
  const name = () => route + queryString({ ...query?.(), reveal: undefined, limit, edition });
  /** @type {string[]} the cursor of each page up to the one shown */
  let trail = history.state?.[name()] ?? [""];
  let next = "";
  let request = new AbortController();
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
    if (quietly && document.hidden) return void (timer = setTimeout(() => load(cursors, true), 1000));
    const mine = (request = new AbortController());
    const later = (milliseconds = 1000) => void (timer = setTimeout(() => load(cursors, true), milliseconds));
    element.ariaBusy = quietly ? null : "true";
    try {
      /** @type {Api.Page<T>} */
      let page = { items: [], nextCursor: cursors.at(-1) };
      // A filtered page may be empty and still have a next.
      do page = await call("GET", route, { query: { ...query?.(), limit, cursor: page.nextCursor }, signal: mine.signal });
      while (page.items.length === 0 && page.nextCursor);
      if (mine.signal.aborted) return;
      [trail, next] = [cursors, page.nextCursor ?? ""];
      if (!quietly && (trail.length > 1 || history.state?.[name()]))
        history.replaceState({ ...history.state, [name()]: trail }, "");
      (quietly ? update : fill)(element, page.items.length > 0 ? draw(page.items, page) : none(page), pager());
      if (live) later(page.items.some(live) ? 1000 : 3000);
    } catch (error) {
      if (mine.signal.aborted) return;
      fill(
        element,
        failure(error, () => load(passing(error) ? cursors : [""])),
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

  function pager() {
    if (trail.length === 1 && !next) return null;
    return h(
      "div",
      "pager",
      h("span", {}, t("Page {n}", { n: trail.length })),
      h("button", { type: "button", disabled: trail.length === 1, onclick: () => turn(trail.slice(0, -1)) }, t("Previous")),
      h("button", { type: "button", disabled: !next, onclick: () => turn([...trail, next]) }, t("Next")),
    );
  }

  load(trail);
  return { element, restart: () => load([""]), refresh: () => load(trail), onFirstPage: () => trail.length === 1 };
}
