// Values are shown exactly: an empty one, a space at either end and an invisible character can all be seen.
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { badge } from "./status.js";

/** How much of a long value is shown at first, in characters. */
const EXCERPT = 240;
const UNSEEN = /(^ +| +$|[\t\r\u00a0\u3000\p{Cf}]|[^\P{Cc}\n]|\n$)/u;

/** @type {Record<string, string>} */
const signs = { " ": "·", "\t": "⇥", "\r": "␍", "\n": "↵" };

/** @type {Record<string, string>} */
const emptyForms = { null: "null", emptyList: "[]", emptyMap: "{}" };

/**
 * @param {string} text
 * @param {number} from
 * @param {number} to
 */
function exactly(text, from, to) {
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
 * The part of text that is not in other, widened to whole words.
 * @param {string} text
 * @param {string} other
 */
function difference(text, other) {
  const shortest = Math.min(text.length, other.length);
  let head = 0;
  let tail = 0;
  while (head < shortest && text[head] === other[head]) head++;
  while (tail < shortest - head && text.at(-1 - tail) === other.at(-1 - tail)) tail++;
  const joined = (/** @type {string} */ c) => /[\w\ud800-\udfff]/.test(c);
  for (let i = 0; i < 40 && head > 0 && joined(text[head - 1]); i++) head--;
  for (let i = 0; i < 40 && tail > 0 && joined(text[text.length - tail]); i++) tail--;
  return [head, text.length - tail];
}

/**
 * An item's value. Given the value that it is compared with, it marks the difference and starts near it.
 * @param {Api.Item} item
 * @param {Api.Item} [against]
 */
export function valueOf({ value, form }, against) {
  if (value === undefined) return h("span", { class: "value masked", role: "img", "aria-label": t("Hidden secret") }, "••••••");
  if (value === "") return h("span", "absent", emptyForms[form ?? ""] ?? t("(empty)"));
  const differs = against?.value !== undefined && against.value !== value;
  const [start, end] = differs ? difference(value, against.value ?? "") : [0, 0];
  const element = h("span", "value");

  /** @param {boolean} whole */
  const draw = (whole) => {
    const from = whole || start < EXCERPT / 2 ? 0 : start - 40;
    const to = whole ? value.length : Math.min(value.length, from + EXCERPT);
    const stop = Math.min(end, to);
    fill(
      element,
      from > 0 && "…",
      exactly(value, from, start),
      stop > start && h("mark", {}, exactly(value, start, stop)),
      exactly(value, stop, to),
      to < value.length && "…",
      !whole &&
        to - from < value.length &&
        h("button", { type: "button", class: "link", onclick: () => draw(true) }, t("Show all")),
    );
  };
  draw(value.length <= EXCERPT);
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
 */
export function sideOf(item, other) {
  if (!item) return [h("span", "absent none", "—")];
  const note = (/** @type {string} */ name, /** @type {string} */ status) =>
    h("small", {}, t("{name}: {status}", { name, status }));
  const yesNo = (/** @type {boolean} */ flag) => (flag ? t("yes") : t("no"));
  return [
    valueOf(item, other),
    other &&
      item.description !== other.description &&
      (item.description ? note(t("Description"), item.description) : h("div", "flags", badge("warn", t("No description")))),
    other && item.hotReload !== other.hotReload && note(t("Hot reload"), yesNo(item.hotReload)),
    other && item.form !== other.form && note(t("Form"), formName(item)),
    other && item.position !== other.position && item.version > other.version && h("div", "flags", badge("plain", t("Moved"))),
    other && item.secret !== other.secret && h("div", "flags", badge("warn", item.secret ? t("Secret") : t("Not secret"))),
  ];
}
