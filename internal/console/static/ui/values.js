// Values are shown exactly: an empty one, a space at either end and an invisible character can all be seen.
import { stretches } from "../lib/diff.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { badge } from "./status.js";

/** @import {Child} from "../lib/dom.js" */

/** How much of a long value is shown at first, and how much on each side of a difference, in characters. */
const EXCERPT = 240;
const CONTEXT = 40;
const UNSEEN = /(^ +| +$|[\t\r\u00a0\u3000\p{Cf}]|[^\P{Cc}\n]|\n$)/u;

/** @type {Record<string, string>} */
const signs = { " ": "·", "\t": "⇥", "\r": "␍", "\n": "↵" };

/** @type {Record<string, string>} */
const emptyForms = { null: "null", emptyList: "[]", emptyMap: "{}" };

/**
 * A part of a text, with what cannot be seen made visible.
 * @param {string} text
 * @param {number} from
 * @param {number} to
 */
export function exactly(text, from, to) {
  let at = from;
  return text
    .slice(from, to)
    .split(UNSEEN)
    .map((part, i) => {
      const atEnd = at === 0 || at + part.length === text.length;
      at += part.length;
      if (i % 2 === 0 || (/^[ \n]/.test(part) && !atEnd)) return part;
      const names = [...part].map((c) => signs[c] ?? `U+${c.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`);
      return h("span", { class: "unseen", title: t("Space or invisible character") }, names.join(""));
    });
}

/**
 * A text with each of some stretches marked. Unless it is to be whole, what lies far from them all is left out.
 * @param {string} text
 * @param {number[][]} marked
 * @param {boolean} whole
 */
function withMarks(text, marked, whole) {
  /** @type {Child[]} */
  const parts = [];
  let [at, cut] = [0, false];
  /** @type {(to: number, afterMark: boolean, beforeMark: boolean) => void} */
  const plain = (to, afterMark, beforeMark) => {
    const [head, tail] = [marked.length === 0 ? EXCERPT : afterMark ? CONTEXT : 0, beforeMark ? CONTEXT : 0];
    if (whole || to - at <= head + tail + CONTEXT) return void parts.push(exactly(text, at, to));
    parts.push(exactly(text, at, at + head), h("span", "absent", "…"), exactly(text, to - tail, to));
    cut = true;
  };
  for (const [i, [from, to]] of marked.entries()) {
    plain(from, i > 0, true);
    parts.push(to > from && h("mark", {}, exactly(text, from, to)));
    at = to;
  }
  plain(text.length, true, false);
  return { parts, cut };
}

/**
 * An item's value. Given the value that it is compared with, it marks every difference, and hides none.
 * @param {Api.Item} item
 * @param {Api.Item} [against]
 * @param {boolean} [whole] whether to show all of a long value at once
 */
export function valueOf({ value, form }, against, whole = false) {
  if (value === undefined) return h("span", { class: "value masked", role: "img", "aria-label": t("Hidden secret") }, "••••••");
  if (value === "") return h("span", "absent", emptyForms[form ?? ""] ?? t("(empty)"));
  const marked = against?.value === undefined ? [] : stretches(value, against.value);
  const element = h("span", "value");
  /** @param {boolean} all */
  const draw = (all) => {
    const { parts, cut } = withMarks(value, marked, all);
    fill(element, parts, cut && h("button", { type: "button", class: "link", onclick: () => draw(true) }, t("Show all")));
  };
  draw(whole || value.length <= EXCERPT);
  return element;
}

/** @param {Api.Item} item */
export function flagsOf({ secret, hotReload, form }) {
  return [
    secret && badge("warn", t("Secret")),
    hotReload && badge("plain", t("Hot reload")),
    form === "file" && badge("plain", t("Whole file")),
  ];
}

/** @param {Api.Item} item */
function formName({ form }) {
  if (form === "file") return t("Whole file");
  if (form === "variable") return t("Variable");
  return form ? t("Unquoted") : t("Text");
}

/**
 * One side of a comparison: the value, and the attributes in which it differs from the other side.
 * @param {Api.Item | undefined} item
 * @param {Api.Item | undefined} other
 * @param {boolean} [whole] whether to show all of a long value at once
 */
export function sideOf(item, other, whole) {
  return item ? [valueOf(item, other, whole), attributesOf(item, other)] : [h("span", "absent none", "—")];
}

/**
 * Those in which an item differs from another.
 * @param {Api.Item} item
 * @param {Api.Item | undefined} other
 */
export function attributesOf(item, other) {
  const note = (/** @type {string} */ name, /** @type {string} */ status) =>
    h("small", {}, t("{name}: {status}", { name, status }));
  const yesNo = (/** @type {boolean} */ flag) => (flag ? t("yes") : t("no"));
  return [
    other &&
      item.description !== other.description &&
      (item.description ? note(t("Description"), item.description) : h("div", "flags", badge("warn", t("No description")))),
    other && item.hotReload !== other.hotReload && note(t("Hot reload"), yesNo(item.hotReload)),
    other && item.form !== other.form && note(t("Form"), formName(item)),
    other && item.position !== other.position && item.version > other.version && h("div", "flags", badge("plain", t("Moved"))),
    other && item.secret !== other.secret && h("div", "flags", badge("warn", item.secret ? t("Secret") : t("Not secret"))),
  ];
}
