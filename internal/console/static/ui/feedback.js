// The loading, empty and error states, and notices.
import { ApiError } from "../lib/api.js";
import { byId, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { columnName, serverText } from "../lib/messages.js";

/** @import {Child} from "../lib/dom.js" */
/** @typedef {"good" | "warn" | "bad" | "info" | "plain"} Tone */

export function loading() {
  return h("div", { class: "state loading", role: "status" }, t("Loading…"));
}

/**
 * @param {string} title
 * @param {string} [advice]
 * @param {Child} [action]
 */
export function empty(title, advice, action) {
  return h("div", "state", h("strong", {}, title), advice && h("p", {}, advice), action);
}

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Stands in for something that could not be loaded.
 * @param {unknown} error
 * @param {() => void} again
 */
export function failure(error, again) {
  const state = empty(t("This could not be loaded"), errorText(error), h("button", { onclick: again }, t("Try again")));
  state.role = "alert";
  return state;
}

/** @param {unknown} error */
export function errorText(error) {
  const details = error instanceof ApiError ? error.details : [];
  return [
    messageOf(error),
    ...details.map((d) => t("{name}: {status}", { name: columnName(d.field), status: serverText(d.message) })),
  ].join("\n");
}

/**
 * @param {Tone} tone
 * @param {Child[]} children
 */
export function callout(tone, ...children) {
  return h("div", { class: `callout ${tone}`, role: tone === "bad" && "alert" }, ...children);
}

/**
 * Shows a message below the page, where it covers nothing. One that has a link or tells of a failure stays until it is dismissed.
 * @param {string} text
 * @param {{tone?: Tone, href?: string, dismissed?: () => void}} [options]
 */
export function notice(text, { tone = "good", href, dismissed } = {}) {
  /** @type {() => void} */
  const onclick = () => {
    box.remove();
    dismissed?.();
  };
  const box = h(
    "div",
    `notice ${tone}`,
    h("span", {}, text),
    href && h("a", { href, onclick }, t("Open")),
    h("button", { class: "quiet", "aria-label": t("Dismiss"), onclick }, "×"),
  );
  const notices = byId("notices");
  if (notices.childElementCount >= 3) notices.firstElementChild?.remove();
  notices.append(box);
  if (!href && tone !== "bad") setTimeout(onclick, 5000);
}

/**
 * @param {number} percent
 * @param {string} label
 */
export function progressBar(percent, label) {
  return h("progress", { max: 100, value: percent, "aria-label": label });
}

/** @param {Child[]} points */
export function bullets(points) {
  const items = points.filter(Boolean).map((point) => h("li", {}, point));
  return items.length > 0 && h("ul", {}, items);
}
