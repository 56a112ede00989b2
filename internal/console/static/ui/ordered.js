// Rows that a person can add, remove and reorder.
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

/** @import {Child} from "../lib/dom.js" */

/**
 * @template T
 * @typedef {object} OrderedParts
 * @property {HTMLInputElement | HTMLTextAreaElement} control holds the rows as text, so that they are sent and kept like any field
 * @property {(text: string) => T[]} parse
 * @property {(entries: T[]) => string} print
 * @property {(entry: T, n: number) => Child} draw its controls change the entry; n counts from 1
 * @property {() => T} blank
 * @property {string} add the words of the button that adds one
 */

/**
 * @template T
 * @param {OrderedParts<T>} parts
 */
export function orderedRows({ control, parse, print, draw, blank, add }) {
  const rows = h("ol", "ordered");
  let entries = parse(control.value);
  const save = () => {
    control.value = print(entries);
    control.dispatchEvent(new Event("input"));
  };
  /** @type {(change: () => unknown, focused: number, selector: string) => void} */
  const rearrange = (change, focused, selector) => {
    change();
    save();
    show();
    const row = rows.children[Math.min(focused, entries.length - 1)];
    /** @type {HTMLElement | null} */ (
      row?.querySelector(`${selector}:enabled`) ?? row?.querySelector("input, textarea")
    )?.focus();
  };
  /** @type {(entry: T, i: number) => HTMLElement} */
  const rowOf = (entry, i) => {
    const n = i + 1;
    /** @type {(sign: string, label: string, style: string, to: number) => HTMLElement} */
    const mover = (sign, label, style, to) => {
      const onclick = () => rearrange(() => entries.splice(to, 0, ...entries.splice(i, 1)), to, `.${style}`);
      return h("button", { type: "button", class: style, "aria-label": label, disabled: !(to in entries), onclick }, sign);
    };
    const remove = () => rearrange(() => entries.splice(i, 1), i, "input");
    return h(
      "li",
      {},
      h("div", "grow", draw(entry, n)),
      mover("↑", t("Move {n} up", { n }), "up", i - 1),
      mover("↓", t("Move {n} down", { n }), "down", i + 1),
      h("button", { type: "button", "aria-label": t("Remove {n}", { n }), onclick: remove }, "×"),
    );
  };
  const show = () => fill(rows, entries.map(rowOf));
  control.hidden = true;
  control.ariaLabel = add;
  rows.addEventListener("input", save);
  // A draft, or a colleague's version, has been put into it.
  control.addEventListener("change", () => {
    entries = parse(control.value);
    show();
  });
  show();
  const onclick = () => rearrange(() => entries.push(blank()), entries.length, "input");
  return h("div", {}, rows, h("button", { type: "button", onclick }, add), control);
}
